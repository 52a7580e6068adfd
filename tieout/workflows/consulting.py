"""Asking a step of a language model: one retry at low priority, and then the flow goes on without it."""

import asyncio

from temporalio import workflow
from temporalio.exceptions import ActivityError, ApplicationError

from tieout.activities.consulting import GRACE_SECONDS, excuse_for
from tieout.activities.step import Receipt, Step
from tieout.inference.language import ModelDown, ModelOverflow, ModelTimeout
from tieout.workflows.flow import Brief
from tieout.workflows.supervision import StepFailed

_KEPT_FOR_THE_REST = 0.1
"""The share of a request's time that models may not use, so that it can still be answered without them."""
_NO_USE_RETRYING = (ModelDown.__name__, ModelOverflow.__name__)


def has_model(brief: Brief) -> bool:
    """Whether one is set up. While it is down, `consult` says so at once."""
    return brief.question.says("model", "model_down")


async def consult(brief: Brief, step: Step, *inputs: Receipt, part: int = 0, option: str = "") -> Receipt:
    """The receipt of a `model_step`, or else one that says `DEGRADED`.

    That one stands in for the inputs: an answer derived from it says what happened.
    """
    supervision = brief.supervision
    cause = "budget" if brief.question.says("model") else ModelDown.__name__ if has_model(brief) else "absent"
    for low_priority in (False, True) if brief.question.says("model") else ():
        left = _seconds_left(brief)
        if left <= 0 or not (supervision.may_return_to(step, part) and supervision.may_engage(step)):
            break
        stage = min(float(brief.question.value("model_seconds")), left) + GRACE_SECONDS
        try:
            async with asyncio.timeout(left):  # The wait in the queue counts too.
                return await supervision.ask(
                    step, *inputs, part=part, option=option, seconds=stage, low_priority=low_priority
                )
        except TimeoutError:
            cause = ModelTimeout.__name__
        except StepFailed as failure:
            cause = _cause(failure)
        if cause in _NO_USE_RETRYING:
            break
    return await supervision.ask(excuse_for(step), *inputs, part=part, option=cause)


def _seconds_left(brief: Brief) -> float:
    spent = (workflow.now() - workflow.info().start_time).total_seconds()
    return brief.supervision.budget.time_to_live * (1 - _KEPT_FOR_THE_REST) - spent


def _cause(failure: StepFailed) -> str:
    error = failure.__cause__.cause if isinstance(failure.__cause__, ActivityError) else None
    return error.type or "" if isinstance(error, ApplicationError) else ModelTimeout.__name__
