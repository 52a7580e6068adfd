"""Starts again whatever was entered in the store but, through a crash or an outage, never reached Temporal."""

import asyncio
import logging
from datetime import UTC, datetime, timedelta

from sqlalchemy.exc import OperationalError

from tieout.activities.ingest import Job
from tieout.activities.outcome import DECISION
from tieout.api.desk import Desk
from tieout.domain.answer import Status
from tieout.domain.errors import Unavailable
from tieout.store import Workspace

_EVERY = timedelta(seconds=15)
logger = logging.getLogger(__name__)


async def keep_recovering(desk: Desk) -> None:
    before = datetime.now(UTC)
    while True:
        try:
            for workspace in await asyncio.to_thread(desk.store.workspaces):
                await _recover(desk, workspace, before)
        except (Unavailable, OperationalError) as error:
            logger.warning("recovery postponed: %s", type(error).__name__)
        before = datetime.now(UTC)
        await asyncio.sleep(_EVERY.total_seconds())


async def _recover(desk: Desk, workspace: Workspace, before: datetime) -> None:
    """Harmless where nothing was lost: a workflow starts once, and a repeated signal changes nothing."""
    for document in (await asyncio.to_thread(workspace.documents.catalog)).documents.values():
        if document.is_being_read:
            await desk.workflows.start_ingest(Job(workspace.name, document.id, document.pending))
    for entry in await asyncio.to_thread(workspace.ledger.unfinished):
        if entry.answer.status is Status.RUNNING and entry.request.accepted_at < before:
            await desk.workflows.start_question(entry.request)
        if entry.answer.status is Status.PENDING_REVIEW:
            for message in await asyncio.to_thread(workspace.ledger.trace, entry.request.id):
                if message.id == DECISION:
                    await desk.workflows.review(entry.request.id, message.signals[0])
