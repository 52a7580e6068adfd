"""A model's pick is a guess. It becomes a plan only if code, on its own, finds nothing that fits as well."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tieout.agents.binder.authority import Authority, same_size
from tieout.agents.binder.labels import is_cell, mentions, printed, telling
from tieout.agents.binder.lookup import covers
from tieout.agents.picker.needs import Needs
from tieout.agents.picker.shortlist import Shortlist
from tieout.agents.planner.subjects import of_measure, worded
from tieout.domain.errors import CalculationError
from tieout.domain.fact import Aspect, Fact
from tieout.domain.plan import Plan, Program, Task
from tieout.domain.quantity import PERCENT, Quantity
from tieout.domain.query import Measure
from tieout.domain.question import Baseline, Operation, Question
from tieout.finance import metrics, programs

OPERATIONS = {
    "value": "fact",
    "difference": "subtract",
    "growth": "growth",
    "sum": "add",
    "average": "average",
    "ratio": "divide",
    "share": "percent",
}
_OVER_TIME = {
    Operation.CHANGE: ("subtract", "change"),
    Operation.GROWTH: ("growth", "growth"),
    Operation.SUM: ("add", "sum"),
    Operation.AVERAGE: ("average", "mean"),
}
"""The operator that each asks for, and the key of its wording."""
_CONFIDENCE = 0.75
_LEAST_GUESS = 0.3


@dataclass(frozen=True, slots=True)
class Pick:
    op: str
    facts: tuple[str, ...]


class Rejected(Exception):
    """Its one argument is the reason."""


def vet(picks: Sequence[Pick], shortlist: Shortlist) -> Plan:
    """Raises `CalculationError` for what cannot be calculated, and `Rejected` for what is not what was asked."""
    question, known = shortlist.question, {fact.id: fact for fact in shortlist.facts}
    tasks = [_task(pick, [known[handle] for handle in pick.facts], shortlist) for pick in picks]
    used = [known[handle] for pick in picks for handle in pick.facts]
    companies = {fact.entity for fact in (used if question.entities else shortlist.eligible)} - {None}
    _require(companies == set(question.entities) if question.entities else len(companies) <= 1, "another company")
    closes = {period.closes for fact in used if (period := shortlist.period_of(fact))}
    _require({period.closes for period in question.periods} <= closes, "a period is left out")
    _require(set(shortlist.needs.all) <= set().union(*map(shortlist.needs.met_by, used)), "words are unaccounted for")
    return Plan(tuple(tasks), planner="model")


def _require(holds: object, reason: str) -> None:
    if not holds:
        raise Rejected(reason)


def _task(pick: Pick, facts: list[Fact], shortlist: Shortlist) -> Task:
    program, known = _program(pick, facts), {fact.id: fact for fact in facts}
    quantity = programs.evaluate(program, known)
    _require(_fits_unit(quantity, shortlist.question), "another unit")
    _require(len({fact.entity for fact in facts}) == 1, "companies are mixed")
    for fact in facts:
        _require(shortlist.needs.named_by(fact), "the question does not name it")
        _require(not _is_replaced(fact, shortlist), "it has been corrected")
    timely = [_is_timely(fact, shortlist) for fact in facts]
    if guessed := _as_guessed(known, quantity, shortlist):
        _require(any(timely), "another period")
        _require(not any(map(shortlist.needs.says_more, facts)), "it says more than the question")
        return replace(guessed, confidence=_CONFIDENCE)
    _require(all(timely), "another period")
    subject = _subject_as_parsed(program.op, facts, shortlist)
    return Task(subject, facts[0].entity, shortlist.period_of(facts[0]), program, confidence=_CONFIDENCE)


def _as_guessed(facts: dict[str, Fact], quantity: Quantity, shortlist: Shortlist) -> Task | None:
    """The ranker's task, if it came to the same figure from the same facts and was not far from sure.

    In a whole report something always looks alike, so there its guess is no second opinion.
    """
    for task in shortlist.guess if shortlist.evidence.complete else ():
        is_alike = task.program and task.confidence >= _LEAST_GUESS and set(task.program.handles) == set(facts)
        if task.program and is_alike and programs.evaluate(task.program, facts).amount == quantity.amount:
            return task
    return None


def _program(pick: Pick, facts: list[Fact]) -> Program:
    least, most = {"value": (1, 1), "sum": (2, len(facts)), "average": (2, len(facts))}.get(pick.op, (2, 2))
    if not least <= len(set(pick.facts)) == len(facts) <= most:
        raise CalculationError(f"“{pick.op}” takes {least} different fact(s). Give that many.")
    operands = [programs.fact(fact) for fact in facts]
    return operands[0] if pick.op == "value" else programs.call(OPERATIONS[pick.op], *operands)


def _subject_as_parsed(op: str, facts: list[Fact], shortlist: Shortlist) -> str:
    """Where the ranker guessed otherwise, operation and operands must be those that the question spells out."""
    question = shortlist.question
    for measure in question.measures:
        needs = Needs(measure.leaves, question.text)
        if measure.op == op and len(measure.args) == len(facts) and question.operation not in _OVER_TIME:
            leaves = [(Needs([arg], question.text), fact) for arg, fact in zip(measure.args, facts, strict=True)]
            is_in_period = not question.periods or _closes(facts, shortlist)[0] in [
                each.closes for each in question.periods
            ]
            if is_in_period and all(_is_closest(fact, own, shortlist) for own, fact in leaves):
                return of_measure(measure, question.language)
        elif not measure.op and all(_is_closest(fact, needs, shortlist) for fact in facts):
            name = _name(facts[0], measure, question.language)
            if op == "fact" and question.operation is Operation.VALUE and _is_of_period_asked(facts[0], shortlist):
                return name
            wanted, wording = _OVER_TIME.get(question.operation, ("", ""))
            if op == wanted and not question.falling and not question.between and _spans_periods(op, facts, shortlist):
                return worded(wording, question.language, name)
    raise Rejected("another fact or operation fits as well")


def _is_closest(fact: Fact, needs: Needs, shortlist: Shortlist) -> bool:
    def fits(each: Fact) -> bool:
        return each.aspect is not Aspect.CHANGE and needs.met_by(each) == set(needs.all) and not needs.says_more(each)

    def standing(each: Fact) -> tuple[object, ...]:
        return needs.closeness(each), _closes([each], shortlist)

    rivals = (each for each in shortlist.eligible if each.entity == fact.entity and not same_size(each, fact))
    if shortlist.question.periods:
        rivals = (each for each in rivals if _closes([each], shortlist) == _closes([fact], shortlist))
    is_rate = fact.quantity.unit == PERCENT
    alike = (each for each in rivals if not shortlist.question.unit or (each.quantity.unit == PERCENT) == is_rate)
    # Which words of a sentence go with which of its figures is too unsure to tell them apart by.
    beaten = (standing(each) < standing(fact) and not _in_one_sentence(each, fact) for each in alike if fits(each))
    return fits(fact) and needs.named_by(fact) > 0 and all(beaten)


def _in_one_sentence(one: Fact, other: Fact) -> bool:
    return not is_cell(one) and one.source.quote == other.source.quote and one.quantity.unit == other.quantity.unit


def _closes(facts: Sequence[Fact], shortlist: Shortlist) -> list[int]:
    return [period.closes if (period := shortlist.period_of(fact)) else 0 for fact in facts]


def _spans_periods(op: str, facts: list[Fact], shortlist: Shortlist) -> bool:
    asked, closes = (
        sorted({each.closes for each in shortlist.question.periods}, reverse=True),
        _closes(facts, shortlist),
    )
    if len({telling(fact.label) for fact in facts}) > 1:
        return False
    if op in ("add", "average"):
        return sorted(closes, reverse=True) == asked
    is_yearly = len(asked) == 1 and shortlist.question.baseline in (None, Baseline.YEAR_AGO)
    return closes == ([asked[0], asked[0] - 12] if is_yearly else asked)


def _is_of_period_asked(fact: Fact, shortlist: Shortlist) -> bool:
    asked = shortlist.question.periods
    return not asked or any(covers(shortlist.period_of(fact), period, None) for period in asked)


def _is_timely(fact: Fact, shortlist: Shortlist) -> bool:
    """Of a period asked about, or for a change, of the year before."""
    question, own = shortlist.question, shortlist.period_of(fact)
    moves = question.operation in (Operation.CHANGE, Operation.GROWTH) and len(question.periods) == 1
    return _is_of_period_asked(fact, shortlist) or (moves and covers(own, question.periods[0].shifted(-12), None))


def _is_replaced(fact: Fact, shortlist: Shortlist) -> bool:
    authority = Authority(shortlist.documents)
    return shortlist.question.basis.restated is not False and any(
        authority.replaces(other, fact)
        for other in shortlist.eligible
        if (other.metric == fact.metric if fact.metric else telling(other.label) == telling(fact.label))
        and other.entity == fact.entity
        and (other.period and fact.period and other.period.same_as(fact.period))
    )


def _fits_unit(quantity: Quantity, question: Question) -> bool:
    is_rate = quantity.unit == PERCENT
    fits = {
        "percent": is_rate,
        "ratio": not quantity.is_money,
        "money": quantity.is_money or quantity.unit is None,
        "count": not quantity.is_money and not is_rate,
    }
    may_be_rate = question.operation is not Operation.VALUE or mentions(printed(question.text), "rates")
    return fits.get(question.unit or "", may_be_rate or not is_rate)


def _name(fact: Fact, asked: Measure, language: str) -> str:
    """The row's own words, so that the answer is true of its figure whatever was asked."""
    names = [metrics.bare(text).strip() for text in (fact.label, *fact.headers) if telling(text)[1]]
    return " ".join(dict.fromkeys(names)) if names and is_cell(fact) else of_measure(asked, language)
