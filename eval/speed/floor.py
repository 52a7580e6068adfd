"""The least that any question could cost: a workflow of five empty local activities, on the same Temporal server."""

import asyncio
import secrets
import time
from datetime import timedelta

from temporalio import activity, workflow
from temporalio.client import Client
from temporalio.worker import UnsandboxedWorkflowRunner, Worker


@activity.defn
async def nothing() -> None:
    pass


@workflow.defn
class Empty:
    @workflow.run
    async def run(self) -> None:
        for _ in range(5):
            await workflow.execute_local_activity(nothing, start_to_close_timeout=timedelta(seconds=10))


async def _measure(address: str, runs: int, at_once: int) -> tuple[list[float], float]:
    client, times = await Client.connect(address), []

    async def loop(count: int) -> None:
        for _ in range(count):
            began = time.perf_counter()
            await client.execute_workflow(
                Empty.run, id=secrets.token_hex(8), task_queue="floor", request_eager_start=True
            )
            times.append(time.perf_counter() - began)

    async with Worker(
        client, task_queue="floor", workflows=[Empty], activities=[nothing], workflow_runner=UnsandboxedWorkflowRunner()
    ):
        await loop(5)
        times.clear()
        began = time.perf_counter()
        await asyncio.gather(*(loop(runs // at_once) for _ in range(at_once)))
        return times, len(times) / (time.perf_counter() - began)


def floor(address: str, runs: int, at_once: int = 1) -> tuple[list[float], float]:
    """Each run's time, and the runs a second."""
    return asyncio.run(_measure(address, runs, at_once))
