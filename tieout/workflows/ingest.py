import asyncio
from datetime import timedelta

from temporalio import workflow
from temporalio.exceptions import ActivityError

from tieout.activities.ingest import Ingestion, Job
from tieout.activities.step import Queue
from tieout.workflows.policies import HEARTBEAT, PATIENT, sibling_queue

_LONG = timedelta(hours=6)
_SHORT = timedelta(minutes=2)


@workflow.defn
class Ingest:
    """Facts and keyword search first; vectors fill in behind. A failure undoes everything."""

    @workflow.run
    async def run(self, job: Job) -> None:
        try:
            if not await self._on(Queue.READING, "read_document", job):
                return
            await workflow.execute_local_activity_method(
                Ingestion.make_effective, job, start_to_close_timeout=_SHORT, retry_policy=PATIENT
            )
        except (ActivityError, asyncio.CancelledError):
            await self._on(Queue.READING, "undo_document", job)
            raise
        await self._on(Queue.EMBEDDING, "embed_document", job)

    async def _on(self, queue: Queue, activity: str, job: Job) -> object:
        return await workflow.execute_activity(
            activity,
            job,
            task_queue=sibling_queue(workflow.info().task_queue, queue),
            start_to_close_timeout=_LONG,
            heartbeat_timeout=HEARTBEAT,
            retry_policy=PATIENT,
        )


@workflow.defn
class Erase:
    """A workflow, so that an erasure begun is an erasure finished."""

    @workflow.run
    async def run(self, job: Job) -> None:
        await workflow.execute_activity_method(
            Ingestion.erase_document,
            job,
            start_to_close_timeout=_LONG,
            heartbeat_timeout=HEARTBEAT,
            retry_policy=PATIENT,
        )
