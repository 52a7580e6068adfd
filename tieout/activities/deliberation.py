"""The steps of a deliberation. A persona's steps have its seat as their part."""

import msgspec

from tieout.activities.case import Case
from tieout.activities.consulting import model_step
from tieout.activities.figures import report_check, report_draft
from tieout.activities.intake import blank_answer
from tieout.activities.recheck import now_of
from tieout.activities.step import Report, step
from tieout.agents import research
from tieout.agents.deliberation import consensus, memo, panel, personas
from tieout.domain.answer import Answer
from tieout.domain.deliberation import Opinion, Panel, Resolution, Round, Tally
from tieout.domain.message import Sector
from tieout.domain.question import Question
from tieout.domain.reports import Checked
from tieout.domain.research import Research
from tieout.inference.language import Model

STOPPED = "stopped"
_REMEMBERED = 200


@step("moderator", Sector.SUPERVISOR, Panel)
def convene(case: Case) -> Report:
    earlier = [each for each in case.workspace.ledger.past(Resolution.__name__, _REMEMBERED) if each.at <= now_of(case)]
    # A precedent is shown only to a request that may see all the documents it rested on.
    visible = [each for each in earlier if all(case.shelf.holds(used.partition(".")[0]) for used in each.evidence)]
    past = [msgspec.convert(message.payload, Resolution) for message in visible]
    convened = panel.convene(case.input(Question), case.shelf.documents, past, int(case.request.budget.sub_tasks))
    return Report(convened, (f"seats={len(convened.seats)}",))


@step("persona", Sector.RESEARCH, Research, specialist=True)
def gather_evidence(case: Case) -> Report:
    persona = case.input(Panel).seats[case.call.part].persona
    found = personas.gather(persona, case.input(Question), case.shelf, case.services.index, now_of(case))
    return Report(found, ("found",) if found.outcomes else (), evidence=research.evidence(found.outcomes))


@model_step("persona", Sector.RESEARCH, Opinion, specialist=True)
def give_opinion(case: Case, model: Model) -> Report:
    question, convened = case.input(Question), case.input(Panel)
    evidence = {each.persona or "": personas.as_lines(each, question, case.shelf) for each in case.every(Research)}
    seat, stage = convened.seats[case.call.part], Round(case.call.option)
    return Report(personas.opine(model, question, convened, seat, evidence, stage, case.maybe(Tally)))


@step("moderator", Sector.SUPERVISOR, Tally)
def count_opinions(case: Case) -> Report:
    last = case.maybe(Tally)
    rounds = (*(last.rounds if last else ()), Round(case.call.option))
    tally = consensus.count(case.input(Panel), case.every(Opinion), rounds)
    return Report(tally, (f"next={consensus.next_round(tally) or ''}", *(tally.unmet or ("consensus",))))


@step("report", Sector.RESEARCH, Answer)
def write_memo(case: Case) -> Report:
    reported = case.input(Panel), case.every(Research), case.maybe(Tally)
    return report_draft(memo.write(blank_answer(case), case.input(Question), *reported, case.shelf))


@step("checker", Sector.COMPLIANCE, Checked)
def check_memo(case: Case) -> Report:
    draft, tally = case.input(Answer), case.maybe(Tally)
    outcomes = memo.outcomes_in(case.input(Panel), case.every(Research))
    failed = research.failed_checks(draft, case.input(Question), outcomes, case.workspace.shelf(case.request.scope))
    needs_nobody = not outcomes or case.call.option == STOPPED or (tally and not tally.unmet)
    hold = "no_consensus" if tally and tally.opinions else "not_deliberated"
    return report_check(case, draft, failed, hold=None if needs_nobody else hold)


@step("moderator", Sector.SUPERVISOR, Resolution)
def record_decision(case: Case) -> Report:
    """It is remembered only if the answer then goes out."""
    question, convened, tally = case.input(Question), case.input(Panel), case.input(Tally)
    resolved = panel.resolve(question, convened, tally, case.every(Opinion), case.request.accepted_at.date())
    return Report(resolved, evidence=case.messages(Answer)[0].evidence)
