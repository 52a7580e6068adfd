import asyncio
import random
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
from temporalio.client import Client

from eval.chaos.cluster import Cluster
from eval.chaos.workload import QUESTIONS, Round


def ledger_faults(cluster: Cluster, round_: Round) -> list[str]:
    workspace = cluster.api.store.workspace(round_.workspace)
    entries, faults = workspace.ledger.entries(limit=None), []
    if len(entries) != len(QUESTIONS) or set(workspace.documents.catalog().documents) != set(round_.documents):
        faults.append("a request was lost or entered twice")
    for entry in entries:
        trace, budget = workspace.ledger.trace(entry.request.id), entry.request.budget
        visits = Counter(message.id.rpartition(".")[0] for message in trace if message.type != "SubTask")
        if sum(message.type == "Published" for message in trace) != 1:
            faults.append(f"{entry.request.id} was not answered exactly once")
        if max(visits.values()) > 1 + budget.round_trips:
            faults.append(f"{entry.request.id} exceeded its round trips")
        if len({message.payload["number"] for message in trace if message.type == "SubTask"}) > budget.sub_tasks:
            faults.append(f"{entry.request.id} exceeded its sub-tasks")
    return faults


async def still_running(address: str) -> int:
    client = await Client.connect(address)
    for _ in range(120):
        if not (count := (await client.count_workflows("ExecutionStatus='Running'")).count):
            break
        await asyncio.sleep(0.5)
    return count


def run(folder: Path, kills: int, seed: int, pause: float) -> dict:
    chance, killed, finished = random.Random(seed), Counter(), []
    cluster = Cluster(folder)
    cluster.worker.command[:1] = [sys.executable, "-m", "eval.chaos.spoiling_worker"]
    with cluster, ThreadPoolExecutor(2) as threads:
        expected = Round(cluster.api, "undisturbed").run()

        def keep_working(lane: int) -> None:
            while killed.total() < kills:
                round_ = Round(cluster.api, f"round-{lane}-{len(finished)}")
                finished.append((round_, round_.run()))

        working = [threads.submit(keep_working, lane) for lane in range(2)]
        while killed.total() < kills and not any(each.done() for each in working):
            time.sleep(chance.uniform(0.2, 2 * pause))
            cluster.kill(victim := chance.choice(("worker", "api", "temporal")))
            killed[victim] += 1
            while not cluster.is_ready():
                time.sleep(0.1)
        for each in working:
            each.result()

        faults = [fault for round_, _ in finished for fault in ledger_faults(cluster, round_)]
        faults += [
            f"{round_.workspace}, {name}: {answers[name]} is not {expected[name]}"
            for round_, answers in finished
            for name in QUESTIONS
            if answers[name] != expected[name]
        ]
        if running := asyncio.run(still_running(cluster.temporal.address)):
            faults.append(f"{running} workflows were left running")
    documents = sum(len(round_.documents) for round_, _ in finished)
    approvals = sum(answer[-1] for _, answers in finished for answer in answers.values())
    return {
        "kills": dict(killed),
        "documents": documents,
        "questions": len(finished) * len(QUESTIONS),
        "approvals": approvals,
        "faults": faults,
    }


@click.command()
@click.option("--kills", default=100)
@click.option("--seed", default=1)
@click.option("--pause", default=2.0, help="Mean seconds of work between a recovery and the next kill.")
def main(kills, seed, pause):
    """Exit with 1 if anything was lost, repeated, over budget, left running or answered differently."""
    with tempfile.TemporaryDirectory() as folder:
        outcome = run(Path(folder), kills, seed, pause)
    click.echo(outcome)
    sys.exit(bool(outcome["faults"]))


if __name__ == "__main__":
    main()
