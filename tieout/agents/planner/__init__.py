"""Plans an answer by the cheapest sure way: rules, then the ranker, then the sentences that speak to the question."""

from dataclasses import replace

from tieout.agents import retriever
from tieout.agents.planner import ranker, rules
from tieout.domain.plan import Conversation, Evidence, Plan, Shape, Task
from tieout.domain.query import Operation, Query, Route


def plan(
    query: Query, route: Route, evidence: Evidence, conversation: Conversation | None, *, abstain: bool = True
) -> Plan:
    if query.parts and route is not Route.REPORT:
        plans = [
            plan(
                part,
                Route.PASSAGE if part.wants_reason or not part.wants_figure else Route.FACT,
                evidence,
                conversation,
                abstain=abstain,
            )
            for part in query.parts
        ]
        return Plan(tuple(task for each in plans for task in each.tasks))
    if route is Route.REPORT:
        return _or_sentences(rules.report(query, evidence), query, evidence)

    wants_figure = query.wants_figure or (route is not Route.PASSAGE and not query.wants_reason)
    by_rules = (
        rules.plan(query, evidence, conversation) if wants_figure or query.operation is Operation.EXPLAIN else Plan()
    )
    if _gives_figures(by_rules) and ranker.can_check(by_rules, query, evidence):
        checked = ranker.plan(query, evidence, conversation, by_rules, abstain=abstain)
        return checked or _or_sentences(Plan(), query, evidence)
    if _gives_figures(by_rules) or query.unknown_entities:
        return by_rules if by_rules.tasks else _nothing(query)
    if not query.wants_reason and (ranked := ranker.plan(query, evidence, conversation, abstain=abstain)):
        return ranked
    return _or_sentences(by_rules, query, evidence)


def _gives_figures(found: Plan) -> bool:
    return any(task.program or task.support for task in found.tasks)


def _or_sentences(found: Plan, query: Query, evidence: Evidence) -> Plan:
    if _gives_figures(found):
        return found
    missing = replace(found, shape=Shape.PARTS) if found.tasks else _nothing(query)
    # A line of the statements that is not there for the period is not made up for by prose about another.
    is_plain = (
        query.wants_figure and query.metrics and not query.unexplained and not query.basis.guidance and found.tasks
    )
    if is_plain or not (sentences := retriever.best_sentences(query, evidence.passages)):
        return missing
    return Plan((replace(_nothing(query).tasks[0], excerpts=tuple(sentences)),), planner="sentences")


def _nothing(query: Query) -> Plan:
    entity = query.entities[0] if len(query.entities) == 1 else None
    subject = " ".join(measure.text for measure in query.measures) or query.topic or query.text
    return Plan((Task(subject, entity, query.periods[-1] if query.periods else None),))
