"""An ordinary question: one retrieval, then a sub-task for each of its parts. A model gets only what is left open."""

from functools import partial

from tieout.activities.consulting import DEGRADED
from tieout.activities.figures import (
    EITHER,
    EXCERPTS,
    FIGURE,
    WIDER,
    WORDS,
    calculate,
    check,
    plan,
    preview,
    retrieve,
    write,
)
from tieout.activities.narrating import PASSED, REFUSED, REPAIR, UNWORDED, narrate, verify, write_up
from tieout.activities.picking import confirm, propose, route_by_model, use_tool
from tieout.activities.step import Receipt
from tieout.workflows.arbiter import LEAST_CONFIDENCE
from tieout.workflows.consulting import consult, has_model
from tieout.workflows.flow import Brief, Drafted

_TRIES = 3


async def ordinary(brief: Brief) -> Drafted:
    supervision, ask = brief.supervision, brief.supervision.ask
    parts = int(brief.question.value("parts"))
    approach = "" if not brief.setbacks else EXCERPTS if "rejected" in brief.setbacks else WIDER
    found = await ask(retrieve, brief.routing, option=approach)
    may_consult, again = has_model(brief) and not brief.setbacks, bool(brief.setbacks)
    if parts == 1 and not may_consult:
        straight_through = partial(supervision.relay, (plan, calculate, write, check), found, option=approach)
        (receipts,) = await supervision.sub_tasks([straight_through], again)
        return Drafted(found, receipts[-1])
    worked: dict[int, Receipt] = {}
    left: set[str] = set()

    async def work_on(part: int) -> None:
        planned = await ask(plan, found, part=part, option=approach)
        last = await _plan_with_model(brief, planned, part) if may_consult else planned
        left.update(last.signals, () if last.says("settled") else planned.signals)
        worked[part] = await ask(calculate, last, part=part)
        if parts > 1:
            await ask(preview, worked[part], part=part, option=str(LEAST_CONFIDENCE))

    def in_order() -> list[Receipt]:
        return [worked[part] for part in sorted(worked)]

    async def salvage() -> Receipt | None:
        return await ask(check, await ask(write, *in_order()), option="stopped") if worked else None

    supervision.salvage = salvage
    await supervision.sub_tasks([partial(work_on, part) for part in range(parts)], again)
    if may_consult and WORDS in left and DEGRADED not in left:
        written = await _write_with_model(brief, in_order())
    else:
        written = await ask(write, *in_order())
    return Drafted(found, await ask(check, written))


async def _plan_with_model(brief: Brief, planned: Receipt, part: int) -> Receipt:
    """Whatever it returns was derived from `planned`, so that plan stands unless a better one came of it."""
    last = await consult(brief, route_by_model, planned, part=part) if planned.says(EITHER) else planned
    if not last.says(FIGURE):
        return last
    for tries_left in reversed(range(_TRIES)):
        last = await consult(brief, propose, last, part=part, option="" if tries_left else "last")
        if last.says("vetted"):
            return await consult(brief, confirm, last, part=part)
        if last.says("tool") and tries_left:
            last = await brief.supervision.ask(use_tool, last, part=part)
        elif not last.says("error"):
            break
    return last


async def _write_with_model(brief: Brief, worked: list[Receipt]) -> Receipt:
    """A draft and at most two repairs, each checked by code and then by the verifier."""
    ask, problems = brief.supervision.ask, ""
    for _ in range(_TRIES):
        last = await consult(brief, narrate, *worked, option=problems)
        if last.says(PASSED):
            last = await consult(brief, verify, last)
        if last.says(PASSED):
            return await ask(write_up, *worked, last, option=PASSED)
        if last.says(REFUSED, UNWORDED):
            return await ask(write_up, *worked, option=last.signals[0])
        if not last.says(REPAIR):
            return await ask(write, *worked, last)
        problems = last.id
    return await ask(write_up, *worked, option=UNWORDED)
