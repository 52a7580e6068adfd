"""Housekeeping: starts what a crash, an outage or a restore kept from Temporal, and forgets what is past retention."""

import asyncio
import logging
from datetime import UTC, datetime, timedelta

from sqlalchemy.exc import OperationalError

from tieout.activities.ingest import Job
from tieout.activities.outcome import DECISION
from tieout.agents import writer
from tieout.api.desk import Desk
from tieout.domain.answer import Status
from tieout.domain.document import State
from tieout.domain.errors import Unavailable
from tieout.domain.request import Request
from tieout.finance.words import language_of
from tieout.store import Workspace

_EVERY = timedelta(seconds=15)
logger = logging.getLogger(__name__)


async def keep_house(desk: Desk, retention: timedelta | None) -> None:
    before = datetime.now(UTC)
    while True:
        try:
            for workspace in await asyncio.to_thread(desk.store.workspaces):
                await _recover(desk, workspace, before)
                if retention:
                    await asyncio.to_thread(workspace.ledger.forget, before - retention)
        except (Unavailable, OperationalError) as error:
            logger.warning("housekeeping postponed: %s", type(error).__name__)
        except Exception:
            logger.exception("housekeeping failed")
        before = datetime.now(UTC)
        await asyncio.sleep(_EVERY.total_seconds())


async def _recover(desk: Desk, workspace: Workspace, before: datetime) -> None:
    """Harmless where nothing was lost: a workflow starts once, and a repeated signal changes nothing."""
    for document in (await asyncio.to_thread(workspace.documents.catalog)).documents.values():
        if document.is_being_read or (document.state is State.EFFECTIVE and not document.indexed):
            edition = document.pending if document.is_being_read else document.edition
            await desk.workflows.start_ingest(Job(workspace.name, document.id, edition))
    for entry in await asyncio.to_thread(workspace.ledger.unfinished):
        if entry.request.accepted_at < before and not await desk.workflows.start_question(entry.request):
            await asyncio.to_thread(_close, workspace, entry.request)
        if entry.answer.status is Status.PENDING_REVIEW:
            for message in await asyncio.to_thread(workspace.ledger.trace, entry.request.id):
                if message.id == DECISION:
                    await desk.workflows.review(entry.request.id, message.signals[0])


def _close(workspace: Workspace, request: Request) -> None:
    """Its workflow failed or was terminated. If it has been answered in the meantime, this changes nothing."""
    language, blank = language_of(request.text), request.blank_answer(Status.FAILED)
    workspace.ledger.settle(request, writer.notice(blank, Status.FAILED, language, "failed", stage="workflow"))
