"""The steps that every flow ends with: compliance, rollback and publication."""

from dataclasses import replace
from datetime import UTC, datetime

from tieout.activities.case import Case
from tieout.activities.figures import keep_in_cache, outcomes_of
from tieout.activities.intake import blank_answer, conversation_of
from tieout.activities.step import Report, step
from tieout.agents import compliance, deliberation, release, writer
from tieout.agents.embargo import Embargo
from tieout.agents.memory import remember
from tieout.domain.answer import Answer, Status
from tieout.domain.errors import Forbidden
from tieout.domain.message import Progress, Sector, lineage
from tieout.domain.plan import Plan
from tieout.domain.question import Question, Route
from tieout.domain.reports import Compliance, Hold, Published, Rollback, SubTask
from tieout.finance.words import language_of

DECISION = "decision"
"""The id of the one message that settles a review. Whoever writes it first, a reviewer or the deadline, decides."""


def language_asked(case: Case) -> str:
    question = case.maybe(Question)
    return question.language if question else language_of(case.request.text)


@step("compliance", Sector.COMPLIANCE, Compliance)
def comply(case: Case) -> Report:
    result = compliance.comply(case.input(Answer), language_asked(case))
    return Report(result, (result.clearance,))


@step("supervisor", Sector.SUPERVISOR, SubTask)
def note_sub_task(case: Case) -> Report:
    progress = Progress(case.call.option)
    return Report(SubTask(case.call.part, progress), status=progress)


@step("arbiter", Sector.SUPERVISOR, Rollback)
def roll_back(case: Case) -> Report:
    """Discards its input, and everything derived from that."""
    messages, (root,) = case.reload(), case.call.inputs
    derived = [each for each in messages if any(earlier.id == root for earlier in lineage(messages, [each]))]
    case.dossier.derived.clear()
    case.dossier.shelf = None
    return Report(Rollback(case.call.option, tuple(each for each in derived if each != case.call.message_id)))


@step("supervisor", Sector.SUPERVISOR, Published)
def publish(case: Case) -> Report:
    """Releases the draft; the option names a budget that cut it short."""
    answer, question, cleared = case.input(Answer), case.input(Question), case.maybe(Compliance)
    if not release.may_release(answer, case.history, case.workspace.ledger.has(case.request.id, Hold.__name__)):
        raise Forbidden("The ledger does not show that this draft may go out.")
    if _is_under_embargo(case, answer):
        return _end_without_draft(case, Status.NOT_FOUND, "embargoed")
    stopped = case.call.option or None
    why = [writer.notice(answer, answer.status, question.language, f"stopped_{stopped}").text] if stopped else []
    caveat = deliberation.note_for(question) if case.maybe(Plan) and answer.claims else None
    degraded = [note for message in reversed(case.history) for note in message.degraded]
    added = tuple(filter(None, [caveat, *(cleared.conditions if cleared else ()), *why]))
    answer = replace(
        answer,
        text="\n".join(filter(None, [answer.text, *added])),
        table=answer.table and replace(answer.table, notes=answer.table.notes + added),
        degraded=tuple(dict.fromkeys([*answer.degraded, *degraded, *([f"stopped: {stopped}"] if stopped else [])])),
    )
    forgettable = answer.route in (Route.CHAT, Route.REFUSE)
    memory = None if forgettable else remember(conversation_of(case), question, outcomes_of(case), answer.offers)
    case.workspace.ledger.settle(case.request, answer, memory)
    if case.maybe(Plan) and not stopped:
        keep_in_cache(case)
    return Report(
        Published(answer.status, True, stopped), ("released", f"status={answer.status}", f"route={answer.route}")
    )


@step("supervisor", Sector.SUPERVISOR, Published)
def withhold(case: Case) -> Report:
    """Ends the request with no draft. The option is "status:wording:stage"."""
    status, wording, stage = case.call.option.split(":")
    return _end_without_draft(case, Status(status), wording, stage)


def _is_under_embargo(case: Case, answer: Answer) -> bool:
    """A review may have taken days, so a question about the present counts the corrections made meanwhile."""
    scope = case.request.scope
    if scope.pin is None:
        return False
    is_of_now = scope.as_of is None or scope.as_of >= case.request.accepted_at
    return Embargo(case.workspace.shelf(replace(scope, as_of=datetime.now(UTC)) if is_of_now else scope)).on_any(
        answer.citations
    )


def _end_without_draft(case: Case, status: Status, wording: str, stage: str = "") -> Report:
    answer = writer.notice(blank_answer(case), status, language_asked(case), wording, stage=stage)
    stopped = wording.removeprefix("stopped_") if wording.startswith(("stopped_", "outdated")) else None
    case.workspace.ledger.settle(case.request, replace(answer, degraded=(f"stopped: {stopped}",) if stopped else ()))
    return Report(Published(answer.status, False, stopped), (f"status={answer.status}",))
