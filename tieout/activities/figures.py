"""The steps of an ordinary question: retrieve, plan, calculate, write, check."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

from tieout.activities.case import Case
from tieout.activities.intake import blank_answer, conversation_of
from tieout.activities.step import Report, step
from tieout.agents import calculator, compliance, planner, retriever, writer
from tieout.agents.cache import Planned, cache_key
from tieout.agents.checks import Draft, failed_checks
from tieout.agents.embargo import Embargo
from tieout.agents.planted import without_planted
from tieout.domain.answer import Answer, Status
from tieout.domain.fact import Fact
from tieout.domain.message import Message, Sector
from tieout.domain.plan import Evidence, Outcome, Plan, Shape, Task
from tieout.domain.question import Operation, Question, Route, Routing
from tieout.domain.reports import Checked, Clearance, Found, Partial, Worked
from tieout.store import Shelf

WIDER = "wider"
EXCERPTS = "excerpts"
FIGURE, WORDS, EITHER = "figure", "words", "either"
"""What a plan leaves for a language model to find, if there is one."""
_WIDER_PASSAGES = 20
_SURE_OF_ROUTE = 0.5


def part_of(case: Case) -> Question:
    question = case.input(Question)
    return question.parts[case.call.part] if question.parts else question


def evidence_of(case: Case) -> Evidence:
    """What retrieval found, after whatever the model's tools have added to it."""
    messages = sorted(case.messages(Found), key=lambda message: message.at, reverse=True)
    *added, first = (_evidence_in(case, message) for message in messages)
    if not added:
        return first
    facts = {fact.id: fact for each in (*added, first) for fact in each.facts}
    documents = {document.id: document for each in (first, *added) for document in each.documents}
    passages = dict.fromkeys(passage for each in (*added, first) for passage in each.passages)
    return replace(first, documents=tuple(documents.values()), facts=tuple(facts.values()), passages=tuple(passages))


def _evidence_in(case: Case, message: Message) -> Evidence:
    found, shelf = case.payload(message, Found), case.shelf

    def load() -> Evidence:
        facts = {fact.id: fact for fact in shelf.facts(found.facts)}
        documents = tuple(shelf.document(each) for each in found.documents if shelf.holds(each))
        in_order = tuple(facts[handle] for handle in found.facts if handle in facts)
        passages = tuple(shelf.passages(found.passages))
        stated = retriever.attributes(case.input(Question), documents, shelf)
        return Evidence(documents, in_order, passages, message.degraded, found.complete, found.likely_pages, stated)

    return case.once(message.id, load)


def outcomes_of(case: Case) -> list[Outcome]:
    """Of the sub-tasks that the draft was written from, in the order of the question's parts."""
    sources = next((message.inputs for message in case.messages(Answer)), case.call.inputs)
    worked = [case.payload(message, Worked) for message in case.messages(Worked) if message.id in sources]
    return [outcome for each in worked for outcome in each.outcomes]


def _key(case: Case) -> Hashable:
    return cache_key(
        case.call.workspace, case.shelf, case.input(Question), case.input(Routing).route, conversation_of(case)
    )


def _cached(case: Case) -> Planned | None:
    usable = case.request.abstain and not case.call.option
    return case.once(Planned, lambda: case.services.plans.get(_key(case), case.input(Question))) if usable else None


def keep_in_cache(case: Case) -> None:
    """Only once the answer has gone out, so that a rollback has nothing to take back."""
    question, plans = case.input(Question), tuple(case.every(Plan))
    whole = len(plans) == (len(question.parts) or 1) and not any(each.degraded or each.calls for each in case.history)
    # A dossier read again from the ledger has today's corpus, which need not be the one that was searched.
    if whole and case.request.abstain and case.dossier.derived.get(Found) == case.shelf.version:
        case.services.plans.put(_key(case), Planned(question.text, evidence_of(case), plans))


@step("retriever", Sector.DATA, Found, specialist=True)
def retrieve(case: Case) -> Report:
    cached = _cached(case)
    case.once(Found, lambda: case.shelf.version)
    return report_found(case, cached.evidence, "cached") if cached else report_found(case, _gather(case))


def report_found(case: Case, evidence: Evidence, *signals: str) -> Report:
    case.once(case.call.message_id, lambda: evidence)
    found = Found(
        tuple(document.id for document in evidence.documents),
        tuple(fact.id for fact in evidence.facts),
        tuple((passage.document_id, passage.number) for passage in evidence.passages),
        evidence.complete,
        evidence.likely_pages,
    )
    return Report(found, signals, degraded=evidence.degraded)


def _gather(case: Case) -> Evidence:
    question, shelf, index = case.input(Question), case.shelf, case.services.index
    evidence = retriever.retrieve(question, case.input(Routing).route, shelf, index)
    conversation = conversation_of(case)
    more = shelf.facts(h for result in (conversation.results if conversation else ()) for h in result.program.handles)
    passages = evidence.passages
    if case.call.option and not evidence.complete:
        passages = tuple(dict.fromkeys((*passages, *retriever.search(question, shelf, index, _WIDER_PASSAGES))))
        more += shelf.facts_in_passages((passage.document_id, passage.number) for passage in passages)
    more = retriever.without_unasked_research(question, more, (shelf.document(f.source.document_id) for f in more))
    facts = {fact.id: fact for fact in (*evidence.facts, *more)}
    documents = {each.id: each for each in (*evidence.documents, *(shelf.document(f.source.document_id) for f in more))}
    unread = tuple(
        f"pages of {document.filename} could not be read: {', '.join(map(str, document.unread_pages))}"
        for document in documents.values()
        if document.unread_pages
    )
    whole = replace(evidence, documents=tuple(documents.values()), facts=tuple(facts.values()), passages=passages)
    return replace(whole, degraded=evidence.degraded + unread)


@step("planner", Sector.RESEARCH, Plan, specialist=True)
def plan(case: Case) -> Report:
    question, evidence = part_of(case), evidence_of(case)
    degraded: tuple[str, ...] = ()
    if case.call.option == EXCERPTS:
        excerpts = tuple(retriever.best_sentences(question, evidence.passages))
        made = Plan((Task(question.topic or question.text, excerpts=excerpts),), planner=EXCERPTS)
        degraded = ("a draft was discarded, so only the documents' own words are given",)
    elif cached := _cached(case):
        made = cached.plans[case.call.part]
    else:
        route = case.input(Routing).route
        made = planner.plan(question, route, evidence, conversation_of(case), abstain=case.request.abstain)
    report = report_plan(without_planted(made), degraded)
    return replace(report, signals=(*report.signals, *_left_for_a_model(case, "open" in report.signals)))


def _left_for_a_model(case: Case, is_open: bool) -> tuple[str, ...]:
    question, routing, evidence = part_of(case), case.input(Routing), evidence_of(case)
    if (
        question.unknown_entities
        or question.operation is Operation.EXPLAIN
        or not (evidence.facts or evidence.passages)
    ):
        return ()
    if routing.route is Route.REPORT or (is_open and question.wants_reason):
        return (WORDS,)
    # Where a line of the statements is asked for by its name, the rules know that it is not there.
    is_plain = question.wants_figure and question.metrics and not question.unexplained and not evidence.complete
    if not is_open or is_plain:
        return ()
    if question.wants_figure:
        return (FIGURE,)
    if routing.confidence < _SURE_OF_ROUTE:
        return (EITHER,)
    return (FIGURE, WORDS) if routing.route is Route.CALCULATION else (WORDS,)


def report_plan(made: Plan, degraded: tuple[str, ...] = ()) -> Report:
    settled = bool(made.tasks) and all(
        task.program or task.spans or task.support or task.declined for task in made.tasks
    )
    handles = tuple(dict.fromkeys(handle for task in made.tasks for handle in task.handles))
    confidence = min((task.confidence for task in made.tasks if task.program or task.spans), default=1.0)
    return Report(made, ("settled" if settled else "open",), confidence, handles, degraded)


@step("calculator", Sector.DATA, Worked)
def calculate(case: Case) -> Report:
    made, source = case.input(Plan), case.messages(Plan)[0]
    outcomes = calculator.calculate(made, {fact.id: fact for fact in evidence_of(case).facts})
    signals = ("error",) if any(outcome.error for outcome in outcomes) else ()
    return Report(Worked(outcomes, made.shape), signals, source.confidence, source.evidence)


def draft_of(case: Case, outcomes: Sequence[Outcome]) -> Answer:
    question, evidence, worked = case.input(Question), evidence_of(case), case.every(Worked)
    shape = worked[0].shape if not question.parts else Shape.PARTS
    facts = {fact.id: fact for fact in evidence.facts}
    outcomes = [_without_embargoed_offers(each, facts, case.shelf) if each.task.offers else each for each in outcomes]
    draft = writer.write(
        blank_answer(case), question, shape, outcomes, facts, evidence.documents, case.shelf.successors()
    )
    # A cheap route that needed more has escalated, and the answer says which route it took in the end.
    escalated = draft.route is Route.FACT and draft.calculation and case.request.route is None
    return replace(draft, route=Route.CALCULATION) if escalated else draft


def _without_embargoed_offers(outcome: Outcome, facts: Mapping[str, Fact], shelf: Shelf) -> Outcome:
    embargo = Embargo(shelf)
    offers = tuple(each for each in outcome.task.offers if each in facts and not embargo.on_fact(facts[each]))
    return replace(outcome, task=replace(outcome.task, offers=offers))


@step("writer", Sector.RESEARCH, Answer)
def write(case: Case) -> Report:
    return report_draft(draft_of(case, outcomes_of(case)))


def report_draft(draft: Answer) -> Report:
    cited = tuple(dict.fromkeys(citation.fact_id or citation.document_id for citation in draft.citations))
    confidence = min((claim.confidence for claim in draft.claims), default=1.0)
    return Report(draft, (f"status={draft.status}",), confidence, cited)


@step("checker", Sector.COMPLIANCE, Checked)
def check(case: Case) -> Report:
    question, draft = case.input(Question), case.input(Answer)
    # Read afresh: a document withdrawn since retrieval must not be cited.
    shelf = case.workspace.shelf(case.request.scope)
    if case.call.option:  # The request was stopped, and its answer says that it is not whole.
        question = replace(
            question,
            parts=(),
            entities=tuple({c.company for c in draft.citations if c.company} & set(question.entities)),
        )
    failed = failed_by(draft, question, outcomes_of(case), shelf)
    sure = min((claim.confidence for claim in draft.claims if claim.value or draft.spans), default=1.0)
    return report_check(case, draft, failed, sure if case.request.abstain else 1.0)


def failed_by(draft: Answer, question: Question, outcomes: Sequence[Outcome], shelf: Shelf) -> tuple[str, ...]:
    """A company that is quoted has been answered for, and a refusal gives none of what was worked out."""
    quoted = [Outcome(Task("", each.company)) for each in draft.citations if each.company and not each.fact_id]
    return failed_checks(Draft(draft, question, () if draft.status is Status.REFUSED else (*outcomes, *quoted), shelf))


def report_check(
    case: Case, draft: Answer, failed: tuple[str, ...], confidence: float = 1.0, hold: str | None = None
) -> Report:
    """How every flow ends, for the arbiter."""
    cited = dict.fromkeys(citation.document_id for citation in draft.citations)
    unopenable = tuple(each for each in cited if not case.workspace.documents.opens(each))
    flags = {"failed": failed, "unopenable": unopenable, "hold": hold}
    return Report(
        Checked(failed, unopenable, hold), tuple(name for name, raised in flags.items() if raised), confidence
    )


@step("writer", Sector.RESEARCH, Partial)
def preview(case: Case) -> Report:
    """Empty unless the part passes the checks and compliance on its own."""
    question, draft = part_of(case), draft_of(case, outcomes_of(case))
    sure = draft.status is Status.ANSWERED and case.messages(Worked)[0].confidence >= float(case.call.option)
    cleared = sure and compliance.comply(draft, question.language).clearance is Clearance.PASS
    passed = cleared and not failed_checks(Draft(draft, question, outcomes_of(case), case.shelf))
    return Report(
        Partial(case.call.part, draft.text if passed and not Embargo(case.shelf).on_any(draft.citations) else "")
    )
