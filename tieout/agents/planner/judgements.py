"""The figures that decide a judgement, over the periods that matter. The verdict is only what arithmetic gives."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tieout.agents import judgement
from tieout.agents.binder.lookup import Library, to_date
from tieout.agents.executor.figures import is_balance
from tieout.agents.judgement import Judgement
from tieout.agents.planner import rules
from tieout.agents.planner.desk import Desk
from tieout.domain.fact import Statement
from tieout.domain.period import Period
from tieout.domain.plan import Evidence, Plan, Shape, Task
from tieout.domain.query import Measure
from tieout.domain.question import Baseline, Operation, Question
from tieout.finance.periods import spellings


def plan(question: Question, evidence: Evidence) -> Plan | None:
    """None unless every company has all the figures of one choice."""
    asked = judgement.read(question)
    if asked is None or not question.entities or question.unknown_entities:
        return None
    if question.among:
        ranked = (
            rules.plan(replace(question, measures=each, unexplained=()), evidence, None) for each in asked.choices
        )
        return next((replace(each, planner="judgement") for each in ranked if _is_ranking(each)), None)
    operation = Operation.GROWTH if asked.by_growth else Operation.VALUE
    plain = replace(question, operation=operation, unit=None, falling=False, extreme=None, unexplained=())
    if any(period.months == 12 > period.month for period in question.periods):  # "In the year to March"
        plain = replace(plain, baseline=Baseline.YEAR_AGO)
    periods = question.own_periods or (question.periods,) * len(question.entities)
    desks = [
        _desks(replace(plain, periods=own), entity, evidence)
        for entity, own in zip(question.entities, periods, strict=True)
    ]
    for choice in asked.choices:
        found = [next(filter(None, (_tasks(desk, choice, asked) for desk in own)), []) for own in desks]
        if all(found):
            return Plan(tuple(task for tasks in found for task in tasks), _shape(question, asked), "judgement")
    return None


def _is_ranking(found: Plan) -> bool:
    return len(found.tasks) > 1 and all(task.program for task in found.tasks)


def _desks(question: Question, entity: str, evidence: Evidence) -> list[Desk]:
    """One statement if it prints all; else the statements of the last period's report; else all that is found."""
    last = max((period.closes for period in question.periods), default=0)
    earlier = {each.id for each in evidence.documents if each.profile.period and each.profile.period.closes < last}
    everything = Library(question, entity, evidence)
    formal = [each for each in everything.facts if everything.authority.is_formal(each)]
    primary = replace(evidence, facts=tuple(each for each in formal if each.source.document_id not in earlier))
    singly = (
        replace(
            primary, facts=tuple(f for f in primary.facts if f.statement is kind or everything.authority.corrects(f))
        )
        for kind in (Statement.INCOME, Statement.BALANCE, Statement.CASH_FLOW)
    )
    libraries = (*(Library(question, entity, each) for each in (*singly, primary)), everything)
    return [Desk(question, entity, library) for library in libraries]


def _shape(question: Question, asked: Judgement) -> Shape:
    return Shape.SMALLEST if question.extreme == "smallest" else Shape.LARGEST if asked.compares else Shape.TREND


def _tasks(desk: Desk, measures: Sequence[Measure], asked: Judgement) -> list[Task]:
    """The longest run of periods that one report prints; else those that the question names, wherever printed."""
    reports = {fact.id: fact.source.document_id for fact in desk.library.facts}
    named = desk.question.periods or tuple(desk.latest(measures[0])[:1])
    if len(named) > 2 and len(spellings(desk.question.topic)) < 2:  # "The trend" names no first year.
        named, asked = named[-1:], replace(asked, periods=len(named))
    named = named[1:] if asked.by_growth and len(named) == 2 and asked.periods == 1 else named
    for periods in _runs(named, asked.periods, all(map(is_balance, measures)), desk.question.baseline):
        if asked.moves and len(periods) < 2:
            break
        tasks = [task for measure in measures for task in _each(desk, measure, periods)]
        used = {reports[handle] for task in tasks if task.program for handle in task.program.handles}
        if all(task.program for task in tasks) and (len(used) == 1 or len(periods) <= min(len(named), 2)):
            return tasks
    return []


def _each(desk: Desk, measure: Measure, periods: Sequence[Period]) -> list[Task]:
    if desk.question.operation is Operation.GROWTH:
        return [task for period in periods for task in desk.tasks(measure, [period])]
    return desk.tasks(measure, periods)


def _runs(named: Sequence[Period], count: int, of_balances: bool, baseline: Baseline | None) -> Iterator[list[Period]]:
    """The longest first. A balance is held against the last year's end, as reports hold it."""
    if len(named) > 1:
        yield list(named)
        yield [named[0], named[-1]]
    elif named:
        (last,) = named
        before = to_date(last).shifted(-12)
        if baseline is Baseline.PREVIOUS:
            before = last.shifted(-(last.months or 3))
        elif of_balances and baseline is not Baseline.YEAR_AGO:
            before = Period(last.year - 1, 12, 0)
        run = [before.shifted(before.closes - last.closes), before, last][-count:]
        yield from (run[start:] for start in range(len(run)))
