"""The steps that every flow ends with: compliance, rollback, review and publication."""

from dataclasses import replace

import urllib3

from tieout.activities.case import Case
from tieout.activities.figures import keep_in_cache, outcomes_of
from tieout.activities.intake import blank_answer, conversation_of
from tieout.activities.step import Queue, Report, step
from tieout.agents import compliance, deliberation, writer
from tieout.agents.memory import remember
from tieout.domain.answer import Answer, Status
from tieout.domain.message import Progress, Sector, lineage
from tieout.domain.plan import Plan
from tieout.domain.query import Query, Route
from tieout.domain.reports import Checked, Compliance, Decision, Hold, Published, Rollback, SubTask
from tieout.finance.words import language_of

DECISION = "decision"
"""The id of the one message that settles a review. Whoever writes it first, a reviewer or the deadline, decides."""


def _language(case: Case) -> str:
    query = case.maybe(Query)
    return query.language if query else language_of(case.request.text)


@step("compliance", Sector.COMPLIANCE, Compliance)
def comply(case: Case) -> Report:
    result = compliance.comply(case.input(Answer), _language(case))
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


@step("arbiter", Sector.SUPERVISOR, Hold)
def hold(case: Case) -> Report:
    waiting = writer.notice(blank_answer(case), Status.PENDING_REVIEW, _language(case), "pending_review")
    case.workspace.ledger.settle(case.request, waiting)
    return Report(Hold(case.call.option), case.services.abilities, status=Progress.WAITING_REVIEW)


@step("supervisor", Sector.SUPERVISOR, Hold, queue=Queue.MAIN)
def call_reviewers(case: Case) -> Report:
    held = case.input(Hold)
    event = {"event": "review_needed", "workspace": case.call.workspace, "id": case.request.id, "reason": held.reason}
    try:
        response = urllib3.request("POST", case.services.review_webhook or "", json=event, timeout=10, retries=False)
    except urllib3.exceptions.HTTPError as error:
        raise ConnectionError("The review webhook did not answer.") from error
    if response.status >= 300:
        raise ConnectionError(f"The review webhook answered {response.status}.")
    return Report(held, status=Progress.WAITING_REVIEW)


@step("reviewer", Sector.SUPERVISOR, Decision)
def decide(case: Case) -> Report:
    """Stands only if no reviewer's decision is on record: for the deadline, or a bare signal from Temporal."""
    decision, _, comment = case.call.option.partition(":")
    bare = decision != "expired"
    return Report(Decision(decision, "operator" if bare else None, comment, override=bare), (decision,))


@step("checker", Sector.COMPLIANCE, Checked)
def check_again(case: Case) -> Report:
    """A review can take days, in which a source may be withdrawn, made private, corrected or superseded."""
    request, cited = case.request, case.input(Answer).citations
    shelf, handles = case.workspace.shelf(request.scope), {each.fact_id for each in cited if each.fact_id}
    successors = case.workspace.shelf(replace(request.scope, as_of=None)).successors()
    replaced = {earlier for earlier, later in successors.items() if later.uploaded_at > request.accepted_at}
    gone = any(not shelf.holds(each.document_id) or each.document_id in replaced for each in cited)
    failed = ("sources_unchanged",) if gone or len(shelf.facts(handles)) < len(handles) else ()
    return Report(Checked(failed), ("failed",) if failed else ())


@step("supervisor", Sector.SUPERVISOR, Published)
def publish(case: Case) -> Report:
    """Releases the draft; the option names a budget that cut it short."""
    answer, query, cleared = case.input(Answer), case.input(Query), case.maybe(Compliance)
    stopped = case.call.option or None
    why = [writer.notice(answer, answer.status, query.language, f"stopped_{stopped}").text] if stopped else []
    caveat = deliberation.note_for(query) if case.maybe(Plan) and answer.claims else None
    degraded = [note for message in reversed(case.history) for note in message.degraded]
    answer = replace(
        answer,
        text="\n".join(filter(None, [answer.text, caveat, *(cleared.conditions if cleared else ()), *why])),
        degraded=tuple(dict.fromkeys([*answer.degraded, *degraded, *([f"stopped: {stopped}"] if stopped else [])])),
    )
    forgettable = answer.route in (Route.CHAT, Route.REFUSE)
    memory = None if forgettable else remember(conversation_of(case), query, outcomes_of(case))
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
    answer = writer.notice(blank_answer(case), Status(status), _language(case), wording, stage=stage)
    stopped = wording.removeprefix("stopped_") if wording.startswith("stopped_") else None
    case.workspace.ledger.settle(case.request, replace(answer, degraded=(f"stopped: {stopped}",) if stopped else ()))
    return Report(Published(answer.status, False, stopped), (f"status={answer.status}",))
