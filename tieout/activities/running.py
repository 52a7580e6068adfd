"""Running blocking work as an activity: in a thread, with heartbeats, and retried only where that can help."""

import asyncio
import contextvars
import logging
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Executor
from typing import TypeVar

from sqlalchemy.exc import OperationalError
from temporalio import activity
from temporalio.exceptions import ApplicationError

from tieout.activities.case import Call
from tieout.activities.step import Clerk, Receipt, Step
from tieout.domain.errors import TieoutError

T = TypeVar("T")
_OUTAGES = (OperationalError, OSError)
_TRIES_FOR_A_FAULT = 3
logger = logging.getLogger(__name__)


async def in_thread(
    work: Callable[[], T], cancelled: threading.Event | None = None, threads: Executor | None = None
) -> T:
    info = activity.info()
    future = asyncio.get_running_loop().run_in_executor(threads, contextvars.copy_context().run, work)
    try:
        while info.heartbeat_timeout and not (await asyncio.wait([future], timeout=1))[0]:
            activity.heartbeat()
        return await future
    except asyncio.CancelledError:
        future.cancel()
        if cancelled:
            cancelled.set()
        raise
    except Exception as error:
        raise _for_history(error, info) from None


def _for_history(error: Exception, info: activity.Info) -> ApplicationError:
    """Only its kind: the message may quote a document, and histories hold ids alone."""
    expected = isinstance(error, TieoutError)
    if not expected:
        fields = {
            "request_id": (info.workflow_id or "").partition("@")[0],
            "step": info.activity_type,
            "try": info.attempt,
        }
        logger.error("step failed", exc_info=error, extra={"fields": fields})
    hopeless = expected or (not isinstance(error, _OUTAGES) and info.attempt >= _TRIES_FOR_A_FAULT)
    return ApplicationError(type(error).__name__, type=type(error).__name__, non_retryable=hopeless)


def as_activity(step: Step, clerk: Clerk) -> Callable[[Call], Awaitable[Receipt]]:
    @activity.defn(name=step.name)
    async def run(call: Call) -> Receipt:
        cancelled = threading.Event()
        return await in_thread(lambda: clerk.run(step, clerk.open(call, cancelled)), cancelled)

    return run
