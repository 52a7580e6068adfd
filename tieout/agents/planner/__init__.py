"""Plans an answer by the cheapest sure way: rules, then the ranker, then the sentences that speak to the question."""

from dataclasses import replace

from tieout.agents import judgement, retriever
from tieout.agents.binder.labels import is_dated_row
from tieout.agents.planner import attributes, estimates, faithful, judgements, ranker, rules
from tieout.agents.planner.scored import Scored
from tieout.domain.document import Kind
from tieout.domain.plan import Conversation, Evidence, Plan, Shape, Task
from tieout.domain.question import Operation, Question, Route


def plan(
    question: Question, route: Route, evidence: Evidence, conversation: Conversation | None, *, abstain: bool = True
) -> Plan:
    if question.wants_research:
        return estimates.plan(question, evidence) or _or_sentences(Plan(), question, evidence)
    if not question.parts and (stated := attributes.plan(question, evidence)):
        return Plan(tuple(stated), planner="attributes")
    if route is Route.REPORT:
        return _overview(question, evidence)
    if question.parts:
        plans = (plan(part, _route_of(part), evidence, conversation, abstain=abstain) for part in question.parts)
        return Plan(tuple(task for each in plans for task in each.tasks))

    if judged := judgements.plan(question, evidence):
        return judged
    may_be_figure = question.wants_figure or (route is not Route.PASSAGE and not question.wants_reason)
    by_rules = Plan()
    if may_be_figure or question.operation is Operation.EXPLAIN:
        by_rules = rules.plan(question, evidence, conversation)
    is_strict, scored = abstain and _has_reports(evidence), Scored(question, evidence, conversation)
    is_checked = is_strict and _gives_figures(by_rules)
    is_misread = is_checked and not faithful.answers(question, by_rules, evidence, conversation)
    doubted = scored.doubted(by_rules) if is_checked and not is_misread else None
    is_misread = is_misread or doubted is not None
    by_rules = Plan() if is_misread else by_rules
    is_verdict = question.unexplained and (question.extreme or judgement.is_open(question))
    if is_verdict and not _is_complete(by_rules) and _has_reports(evidence):
        by_rules = (
            by_rules if question.unknown_entities else Plan()
        )  # Some of the figures would be taken for a yes or no.
    if (
        _gives_figures(by_rules)
        and _may_be_wrong(by_rules, evidence)
        and ranker.can_check(by_rules, question, evidence)
    ):
        checked = ranker.plan(question, evidence, conversation, by_rules, abstain=abstain)
        return checked or _or_sentences(Plan(), question, evidence)
    if _gives_figures(by_rules) or question.unknown_entities:
        return by_rules if by_rules.tasks else Plan((_missing(question),))
    # In a long report, rules mostly decline because two rows fit, and the ranker, trained on single pages, guesses.
    may_rank = not (question.wants_reason or is_misread) and (
        not is_strict or (evidence.complete and not question.unread)
    )
    if may_rank and (ranked := ranker.plan(question, evidence, conversation, abstain=abstain)):
        return ranked
    if may_be_figure and is_strict and not is_verdict and (bound := scored.plan()):
        return bound
    found = _or_sentences(by_rules, question, evidence)
    return scored.with_offers(found, doubted) if may_be_figure else found


def _overview(question: Question, evidence: Evidence) -> Plan:
    """The key figures, and management's word on the year. Asked of one business or event, they are beside the point."""
    if (
        retriever.has_own_subject(question)
        and (said := _or_sentences(Plan(), question, evidence)).planner == "sentences"
    ):
        return said
    found = _or_sentences(rules.report(question, evidence), question, evidence)
    said_of_year = retriever.commentary(question, evidence) if _gives_figures(found) else []
    told = (replace(_missing(question), excerpts=tuple(said_of_year)),) if said_of_year else ()
    return replace(found, tasks=(*found.tasks, *told))


def _route_of(part: Question) -> Route:
    return Route.FACT if part.wants_figure else Route.PASSAGE


def _has_reports(evidence: Evidence) -> bool:
    stated = {fact.source.document_id for fact in evidence.facts if fact.statement}
    reports = (each for each in evidence.documents if each.profile.kind is not Kind.OTHER or each.id in stated)
    return any(each.profile.company for each in reports)


def _may_be_wrong(found: Plan, evidence: Evidence) -> bool:
    """Rules are sure of a company's reports and of series by day, but not of loose pages."""
    if _has_reports(evidence):
        return False
    used = {handle for task in found.tasks for handle in task.handles}
    return not all(is_dated_row(fact) for fact in evidence.facts if fact.id in used)


def _is_complete(found: Plan) -> bool:
    return all(task.program or task.support for task in found.tasks)


def _gives_figures(found: Plan) -> bool:
    return any(task.program or task.support or task.declined for task in found.tasks)


def _or_sentences(found: Plan, question: Question, evidence: Evidence) -> Plan:
    if _gives_figures(found):
        return found
    # A line of the statements that is not there for the period is not made up for by prose about another.
    is_plain = question.wants_figure and question.metrics and not question.unexplained and not question.basis.guidance
    if (question.among or not (is_plain and found.tasks)) and (sentences := retriever.excerpts(question, evidence)):
        return Plan((replace(_missing(question), excerpts=tuple(sentences)),), planner="sentences")
    return replace(found, shape=Shape.PARTS) if found.tasks else Plan((_missing(question),))


def _missing(question: Question) -> Task:
    entity = question.entities[0] if len(question.entities) == 1 else None
    names = [measure.text for measure in question.measures]
    subject = ", ".join(names) if len(names) == 1 or (names and question.unknown_entities) else question.topic
    return Task(subject.strip() or question.text, entity, question.periods[-1] if question.periods else None)
