"""Whether a plan answers the whole question, and not an easier one that shares most of its words."""

from tieout.agents.binder.labels import fields, printed
from tieout.agents.executor.figures import Figure
from tieout.agents.understanding.tokens import metric_named
from tieout.domain.fact import Fact
from tieout.domain.plan import Conversation, Evidence, NoteKind, Plan
from tieout.domain.quantity import PERCENT, Quantity
from tieout.domain.question import Question
from tieout.finance.metrics import METRICS
from tieout.finance.vocabulary import load


def answers(question: Question, plan: Plan, evidence: Evidence, conversation: Conversation | None) -> bool:
    is_swapped = bool(conversation and conversation.answered and conversation.results) and _only_swaps_name(question)
    if not (question.unread or question.unit or question.unexplained or is_swapped):
        return True
    used = {handle for task in plan.tasks for handle in task.handles}
    facts = tuple(fact for fact in evidence.facts if fact.id in used)
    values = [value for task in plan.tasks if task.program and (value := Figure(task.program, facts).value())]
    if is_swapped and conversation and any(_kind(each) != _kind(conversation.results[-1].quantity) for each in values):
        return False
    if question.unread and any(note.kind is NoteKind.DERIVED for task in plan.tasks for note in task.notes):
        return False  # Four quarters add up to the year, whichever of them was meant.
    if len(facts) == 1 and len(question.measures) == 1 and _is_beside_it(facts[0], question):
        return False
    if _asks_for_flow(question) and all(fact.period and fact.period.is_instant for fact in facts):
        return False
    return _are_printed(question.unread, facts) and (
        not values or any(_is_of_kind(each, question.unit) for each in values)
    )


def _are_printed(words: tuple[str, ...], facts: tuple[Fact, ...]) -> bool:
    """ "Not" and "up" are accounted for by a row such as "Orders not yet shipped"."""
    rows = "|".join(fields(fact).placed for fact in facts) if words else ""
    return all(printed(word).strip() and printed(word) in rows for word in words)


def _is_beside_it(fact: Fact, question: Question) -> bool:
    """The line that only qualifies the one asked for, or a row's own rate where its share was asked for."""
    (asked,) = question.measures
    if asked.op == "percent":
        own = (rate for rate in load("matching")["own_rates"] if rate not in question.text.lower())
        return any(printed(rate) in fields(fact).placed for rate in own)
    is_other_line = bool(asked.metric and fact.metric) and fact.metric != asked.metric
    return is_other_line and not asked.text.isascii() and fact.metric in map(metric_named, asked.qualifiers)


def _only_swaps_name(question: Question) -> bool:
    """After one director's pay, 那某某呢 asks for pay, and not for whatever else is printed by that name."""
    return not question.metrics and not question.unit and [each.op for each in question.measures] == ["either"]


def _asks_for_flow(question: Question) -> bool:
    """The year's depreciation of machinery is not the balance of it."""
    metrics = [METRICS.get(each.metric or "") for each in question.measures]
    is_flow = all(metric and metric.unit == "money" and not metric.instant for metric in metrics)
    is_of_span = bool(question.periods) and not any(period.is_instant for period in question.periods)
    return is_flow and is_of_span and question.unit != "count"


def _kind(value: Quantity) -> str:
    return "percent" if value.unit == PERCENT else "money" if value.is_money else "count"


def _is_of_kind(value: Quantity, wanted: str | None) -> bool:
    """A figure that states no unit may be of any kind, and a price per share is asked for in many ways."""
    if wanted is None or value.unit is None or value.per:
        return True
    return _kind(value) == ("count" if wanted == "ratio" else wanted)
