"""A question of judgement: each persona forms a view alone, and the panel debates until it agrees or may not go on."""

from functools import partial

from tieout.activities.consulting import DEGRADED
from tieout.activities.deliberation import (
    STOPPED,
    check_memo,
    convene,
    count_opinions,
    gather_evidence,
    give_opinion,
    record_decision,
    write_memo,
)
from tieout.activities.step import Receipt
from tieout.domain.deliberation import Round
from tieout.workflows.consulting import consult
from tieout.workflows.flow import Brief, Drafted
from tieout.workflows.supervision import side_by_side


async def deliberation(brief: Brief) -> Drafted:
    supervision, ask = brief.supervision, brief.supervision.ask
    supervision.ordinary = False
    panel = await ask(convene, brief.routing)
    evidence: dict[int, Receipt] = {}

    async def sit(seat: int) -> Receipt:
        found = evidence[seat] = await ask(gather_evidence, panel, part=seat)
        if brief.setbacks or not found.says("found"):  # Once a memo has been discarded, a person gets the evidence.
            return found
        return await consult(brief, give_opinion, found, part=seat, option=Round.OPENING)

    async def evidence_so_far() -> Receipt | None:
        return await ask(check_memo, await ask(write_memo, *evidence.values()), option=STOPPED) if evidence else None

    supervision.salvage = evidence_so_far
    seats = range(int(panel.value("seats")))
    views = await supervision.sub_tasks([partial(sit, seat) for seat in seats], again=bool(brief.setbacks))
    tally = await ask(count_opinions, *views, option=Round.OPENING)
    speakers = [seat for seat in seats if evidence[seat].says("found") and not views[seat].says(DEGRADED)]
    while (stage := tally.value("next")) and supervision.may_return_to(count_opinions):
        speakers = [seat for seat in speakers if supervision.may_return_to(give_opinion, seat)]
        if len(speakers) < 2:
            break
        views = await side_by_side([consult(brief, give_opinion, tally, part=seat, option=stage) for seat in speakers])
        tally = await ask(count_opinions, *views, option=stage)
        speakers = [seat for seat, view in zip(speakers, views, strict=True) if not view.says(DEGRADED)]

    checked = await ask(check_memo, await ask(write_memo, tally))
    if tally.says("consensus") and not checked.says("failed"):
        await ask(record_decision, checked)
    return Drafted(panel, checked)
