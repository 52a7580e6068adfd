"""An ordinary question: one retrieval, then a sub-task for each of its parts."""

from functools import partial

from tieout.activities.figures import EXCERPTS, WIDER, calculate, check, plan, preview, retrieve, write
from tieout.activities.step import Receipt
from tieout.workflows.arbiter import LEAST_CONFIDENCE
from tieout.workflows.flow import Brief, Drafted


async def ordinary(brief: Brief) -> Drafted:
    supervision, ask = brief.supervision, brief.supervision.ask
    parts = int(brief.query.value("parts"))
    approach = "" if not brief.setbacks else EXCERPTS if "rejected" in brief.setbacks else WIDER
    found = await ask(retrieve, brief.routing, option=approach)
    worked: dict[int, Receipt] = {}

    async def work_on(part: int) -> None:
        planned = await ask(plan, found, part=part, option=approach)
        worked[part] = await ask(calculate, planned, part=part)
        if parts > 1:
            await ask(preview, worked[part], part=part, option=str(LEAST_CONFIDENCE))

    async def draft(option: str = "") -> Receipt:
        written = await ask(write, *(worked[part] for part in sorted(worked)))
        return await ask(check, written, option=option)

    async def salvage() -> Receipt | None:
        return await draft("stopped") if worked else None

    supervision.salvage = salvage
    await supervision.sub_tasks([partial(work_on, part) for part in range(parts)], again=bool(brief.setbacks))
    return Drafted(found, await draft())
