"""The command, in processes of its own."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from eval.chaos.__main__ import run as run_chaos
from eval.server import Server
from tests.harness import SAMPLES, eventually, report
from tieout.client import Client
from tieout.domain.request import Upload
from tieout.runtime.children import free_port

pytestmark = pytest.mark.slow
REVENUE = "What was Harlowe Freight's revenue in 2024?"


def test_the_demo_prints_right_answers_and_exits_with_no_terminal(tmp_path):
    demo = Server(tmp_path).run("demo")
    assert demo.returncode == 0, demo.stderr
    for expected in (
        "8.00%",
        "23,218.37 万元",
        "4,680,273,691.54 元",
        "10.11%",
        "Fiscal years differ",
        "Not found",
        "can't give investment advice",
    ):
        assert expected in demo.stdout
    waiting, _, approved = demo.stdout.partition("$ tieout review")
    assert ("等待人工复核" in waiting, "VaR" in waiting, "VaR" in approved, "Restarting" in demo.stderr) == (
        True,
        False,
        True,
        True,
    )


def test_commands_start_what_they_need_when_no_server_runs(tmp_path):
    (tmp_path / "report.md").write_text(report())
    (tmp_path / "empty.pdf").touch()
    tieout = Server(tmp_path / "data")
    ingest = tieout.run("ingest", str(tmp_path / "report.md"), str(tmp_path / "empty.pdf"))
    assert (ingest.returncode, "effective" in ingest.stdout, "empty" in ingest.stderr) == (1, True, True)
    assert json.loads(tieout.run("ask", REVENUE, "--json").stdout)["value"]["amount"] == "750000000"


def test_work_accepted_before_kill_9_finishes_once_after_a_restart(tmp_path):
    server = Server(tmp_path).start()
    client = Client(server.url, server.run("keys", "create", "--workspace", "desk", "--role", "admin").stdout.strip())
    (tmp_path / "report.md").write_text(report())
    client.upload(tmp_path / "report.md")
    documents = [client.upload(path, wait=0) for path in SAMPLES.glob("*.pdf")]
    with ThreadPoolExecutor(10) as threads:
        asked = list(threads.map(lambda _: client.call(dict, "POST", "/v1/questions", {"text": REVENUE}), range(30)))
    children = psutil.Process(server.process.pid).children(recursive=True)
    server.stop(signal.SIGKILL)

    with server:
        assert {client.document(each.id, wait=120).state for each in documents} == {"effective"}
        assert {client.answer(each["id"], wait=120).value.amount for each in asked} == {"750000000"}
        for each in asked:
            assert eventually(lambda each=each: [m["type"] for m in client.trace(each["id"])].count("Published")) == 1
        assert len(client.documents()) == len(documents) + 1
        children += psutil.Process(server.process.pid).children(recursive=True)
    eventually(lambda: not any(child.is_running() and child.status() != "zombie" for child in children), seconds=10)


def test_a_backup_taken_under_load_restores_to_the_same_answers_and_open_reviews(tmp_path):
    (tmp_path / "report.md").write_text(report(more="The fund offers a guaranteed return."))
    with Server(tmp_path / "live") as live, ThreadPoolExecutor(2) as threads:
        key = live.key("desk")
        client = Client(live.url, key)
        client.upload(tmp_path / "report.md")
        before, held = client.ask(REVENUE), client.ask("What does Harlowe Freight say the fund offers?")
        backup = threads.submit(live.run, "backup", str(tmp_path / "backup"))
        threads.submit(lambda: [client.upload(path) for path in SAMPLES.glob("norvale*.pdf")])
        while not backup.done():
            client.ask(REVENUE)
        assert backup.result().returncode == 0, backup.result().stderr

    restored = Server(tmp_path / "restored")
    assert restored.run("restore", str(tmp_path / "backup")).returncode == 0
    assert "already holds data" in restored.run("restore", str(tmp_path / "backup")).stderr
    with restored:
        client = Client(restored.url, key)
        assert client.answer(before.id) == before
        assert client.ask(REVENUE).citations == before.citations
        assert client.search("cold-chain routes")
        assert {client.document(each.id, wait=60).state for each in client.documents()} == {"effective"}
        assert restored.client("desk", "reviewer").review(held.id, "approve").status == "evidence_only"


def test_a_backup_that_finds_no_originals_says_so(tmp_path):
    (tmp_path / "report.md").write_text(report())
    tieout = Server(tmp_path / "data")
    tieout.store.workspace("desk").create().documents.stage(tmp_path / "report.md", "report.md", Upload())
    done = Server(tmp_path / "data", TIEOUT_ORIGINALS=str(tmp_path / "elsewhere")).run("backup", str(tmp_path / "b"))
    assert (done.returncode, "Check TIEOUT_ORIGINALS" in done.stderr) == (1, True)


@pytest.mark.parametrize("url", ["postgresql://tieout:hunter2@127.0.0.1:{port}/tieout", "tieout:hunter2@db"])
def test_a_database_that_cannot_be_opened_is_explained_without_its_password(tmp_path, url):
    done = Server(tmp_path, TIEOUT_DATABASE_URL=url.format(port=free_port())).run("reindex")
    assert (done.returncode, done.stderr.count("\n"), "TIEOUT_DATABASE_URL" in done.stderr) == (1, 1, True), done.stderr
    assert "hunter2" not in done.stderr


def test_a_version_is_tried_on_past_questions_rolled_out_and_rolled_back(tmp_path):
    (tmp_path / "report.md").write_text(report())
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules" / "compliance.toml").write_text('restricted = ["Harlowe Freight"]')
    with Server(tmp_path / "data") as server:
        client = server.client("desk")
        client.upload(tmp_path / "report.md")
        assert (client.ask(REVENUE).version, client.ask("Hello").status) == ("base", "answered")
        assert "No worker serves" in server.run("rollout", "strict", "10").stderr

        with Server(tmp_path / "data", "worker", "--version", "strict", TIEOUT_VOCABULARY=str(tmp_path / "rules")):
            trial = server.run("eval", "strict").stdout
            assert ("+ pending_review" in trial, "1 of 2 answers changed" in trial, client.reviews()) == (
                True,
                True,
                [],
            )
            server.run("rollout", "strict", "50")
            versions = [client.ask("Hello", conversation_id=str(number % 12)).version for number in range(24)]
            assert (set(versions), versions[:12]) == ({"base", "strict"}, versions[12:])
            server.run("rollout", "strict", "0")
            assert {client.ask("Hello").version for _ in range(6)} == {"base"}


def test_a_short_chaos_run_loses_nothing(tmp_path):
    outcome = run_chaos(tmp_path, kills=6, seed=2, pause=1, harm=0.6)
    assert (outcome["faults"], sum(outcome["kills"].values())) == ([], 6)
