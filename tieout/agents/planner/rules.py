"""The rule planner: which figures a question needs, for which companies, and how they stand to one another."""

from collections.abc import Sequence
from dataclasses import replace

from tieout.agents.binder import verbatim
from tieout.agents.binder.authority import Unsettled
from tieout.agents.binder.lookup import Library
from tieout.agents.executor.figures import Figure, is_balance
from tieout.agents.executor.measures import Evaluator, View
from tieout.agents.planner import subjects
from tieout.agents.planner.desk import Desk
from tieout.agents.planner.lowering import LibrarySource, on_basis
from tieout.domain.errors import Declined
from tieout.domain.period import Period
from tieout.domain.plan import Conversation, Evidence, Plan, Shape, Task
from tieout.domain.quantity import PERCENT, Quantity
from tieout.domain.query import Measure, Periods
from tieout.domain.question import Operation, Question
from tieout.finance import programs
from tieout.finance.numbers import find_numbers
from tieout.finance.queries import built_in


def plan(
    question: Question, evidence: Evidence, conversation: Conversation | None, library: type[Library] = Library
) -> Plan:
    given = _given(evidence, conversation)
    if question.operation is Operation.EXPLAIN:
        return Plan((_explained(question, given),))
    if question.operation is Operation.GUIDANCE:
        return _against_guidance(question, evidence)
    desks = _desks(question, evidence, given, library)
    is_own = (
        question.operation is Operation.VALUE or not conversation
    )  # A follow-up may have its operation from before.
    if len(desks) == 1 and is_own and (plain := verbatim.reworded(question, desks[0].library)) is not question:
        question, desks = plain, _desks(plain, evidence, given, library)
    if len(desks) == 1 and (printed := desks[0].as_printed()):
        return Plan(tuple(printed))
    if op := _op_across(question, desks):
        return Plan((_across(op, question, desks),))
    tasks = [task for desk in desks for task in desk.answer(_periods(desk, desks))]
    if len(desks) == 1 and len({task.program for task in tasks}) == 1 and tasks[0].program:  # One row's two names.
        tasks = tasks[:1]
    tasks += [Task(task.subject, name, task.period) for task in tasks[:1] for name in question.unknown_entities]
    if not _is_whole(question, tasks):
        tasks = [Task(task.subject, task.entity, task.period) for task in tasks[:1]]
    return Plan(tuple(tasks), _shape(question))


def report(question: Question, evidence: Evidence) -> Plan:
    """The key figures that the documents print, as the stored overview lists them."""
    tasks, keys = [], built_in.metrics("overview")
    for desk in _desks(replace(question, operation=Operation.VALUE, unit=None), evidence, ()):
        growth = replace(desk, question=replace(desk.question, operation=Operation.GROWTH))
        periods = desk.question.periods[-1:] or desk.latest(Measure(metric=keys[0]))[:1]
        for key in keys:
            with_growth = f"growth({key})" in built_in.queries()["overview"].query.measures
            tasks += desk.tasks(Measure(metric=key), periods)
            tasks += growth.tasks(Measure(metric=key), periods) if with_growth else []
    return Plan(tuple(task for task in tasks if task.program) or tuple(tasks[:1]))


def _desks(
    question: Question, evidence: Evidence, given: tuple[Figure, ...], library: type[Library] = Library
) -> list[Desk]:
    entities = question.entities or (() if question.unknown_entities else (None,))
    periods = question.own_periods or (question.periods,) * len(entities)
    return [
        Desk(replace(question, periods=own), entity, library(question, entity, evidence), given)
        for entity, own in zip(entities, periods, strict=True)
    ]


def _is_whole(question: Question, tasks: Sequence[Task]) -> bool:
    """A ranking needs all its rivals. A list of loose names with one missing may have been no list at all."""
    if question.extreme and (len(tasks) < 2 or (question.among and not all(task.program for task in tasks))):
        return False
    leaves = [leaf for each in question.measures for leaf in each.leaves]
    is_loose = len(question.measures) > 1 and any(not leaf.metric or leaf.qualifiers for leaf in leaves)
    return not is_loose or all(task.program or task.support for task in tasks)


def _shape(question: Question) -> Shape:
    if question.extreme or question.operation is Operation.COMPARE:
        return Shape.SMALLEST if question.extreme == "smallest" else Shape.LARGEST
    is_one_series = len(question.entities) < 2 and len(question.measures) < 2
    return Shape.TREND if question.operation is Operation.TREND and is_one_series else Shape.PARTS


def _periods(desk: Desk, desks: Sequence[Desk]) -> Sequence[Period]:
    """With none asked, the latest that all have; but companies whose years end apart each get their own latest."""
    if any(each.question.periods for each in desks):
        return desk.question.periods
    ends = {report.profile.calendar.end_month for each in desks for report in each.library.reports(None)[:1]}
    if len(ends) < 2 or not desk.question.measures:
        return _latest_in_common(desks)
    measure = desk.question.measures[0]
    return [period for period in desk.latest(measure) if period.months == 12 or is_balance(measure)][:1]


def _latest_in_common(desks: Sequence[Desk]) -> Sequence[Period]:
    """Companies and measures are set side by side for one period."""
    pairs = [(desk, measure) for desk in desks for measure in desk.question.measures]
    each = [periods for desk, measure in pairs if len(pairs) > 1 and (periods := desk.latest(measure))]
    return [period for periods in each[:1] for period in periods if all(period in others for others in each)][:1]


def _op_across(question: Question, desks: Sequence[Desk]) -> str | None:
    """What makes one figure of several companies or measures: "how much more than B?", "A and B combined"."""
    count = len(desks) * len(question.measures)
    if (
        count < 2
        or question.unknown_entities
        or question.extreme
        or any(len(desk.question.periods) > 1 for desk in desks)
    ):
        return None
    ops = {Operation.SUM: "add", Operation.AVERAGE: "average"}
    if question.between and count == 2:
        ops |= {Operation.CHANGE: "subtract", Operation.GROWTH: "growth"}
        ops |= (
            {Operation.RATIO: "percent" if question.unit == "percent" else "divide"}
            if len(desks) == 2 and not question.measures[0].op
            else {}
        )
    return ops.get(question.operation)


def _across(op: str, question: Question, desks: Sequence[Desk]) -> Task:
    period = next(iter(question.periods or _periods(desks[0], desks)), None)
    task = Task(subjects.across(op, question), desks[0].entity if len(desks) == 1 else None, period)
    evaluator = Evaluator(LibrarySource({desk.entity: desk.library for desk in desks}), View(desks[0].entity))
    operands = tuple(_placed(each, desk, desks, period) for desk in desks for each in question.measures)
    try:
        first = evaluator.figure(operands[0], period)
        if op == "growth" and first and (value := first.value()) and value.unit == PERCENT:  # Margins differ by points.
            op, task = "subtract", replace(task, subject=subjects.across("subtract", question))
        measure = Measure(op={"add": "sum", "average": "mean"}.get(op, op), args=operands)
        figure = first and evaluator.figure(measure, period)
        if figure and op == "subtract" and question.falling and (gap := figure.value()) and gap.amount < 0:
            measure, task = Measure(op="abs", args=(measure,)), replace(task, subject=subjects.across("gap", question))
            figure = evaluator.figure(measure, period)
    except Unsettled as conflict:
        return replace(task, support=conflict.handles)
    except Declined as reason:
        return replace(task, declined=str(reason))
    task = replace(task, measure=on_basis(measure, question))
    return replace(task, program=figure.program, notes=figure.notes) if figure else task


def _placed(measure: Measure, desk: Desk, desks: Sequence[Desk], period: Period | None) -> Measure:
    """With its company, and its period where that is not the others'."""
    own = next(iter(_periods(desk, desks)), period)
    measure = Measure(op="at", args=(measure,), periods=(Periods.of(own),)) if own and own != period else measure
    return Measure(desk.entity, op="of", args=(measure,)) if desk.entity and desks[1:] else measure


def _against_guidance(question: Question, evidence: Evidence) -> Plan:
    guided = replace(question, operation=Operation.VALUE, basis=replace(question.basis, guidance=True))
    guidance = plan(guided, evidence, None).tasks[:1]
    periods = tuple(task.period for task in guidance if task.period)
    actual = replace(guided, basis=replace(question.basis, guidance=False), periods=periods, own_periods=())
    both = guidance + plan(actual, evidence, None).tasks[:1]
    gap = _beyond_guidance(*both, evidence, question.language) if question.between and len(both) == 2 else None
    return Plan((gap,)) if gap else Plan(both, Shape.GUIDANCE)


def _beyond_guidance(guided: Task, actual: Task, evidence: Evidence, language: str) -> Task | None:
    """How far the actual figure is outside the range, if it is."""
    if not guided.program or not actual.program:
        return None
    low, high = (programs.end_of(end, guided.program) for end in ("lower", "upper"))
    for key, more, less in (("over_guidance", actual.program, high), ("under_guidance", low, actual.program)):
        program = programs.call("subtract", more, less)
        if (gap := Figure(program, evidence.facts).value()) and gap.amount > 0:
            return replace(
                actual, subject=subjects.worded(key, language, actual.subject), program=program, measure=None
            )
    return None


def _given(evidence: Evidence, conversation: Conversation | None) -> tuple[Figure, ...]:
    results = reversed(conversation.results) if conversation and conversation.answered else ()
    handles = [(result.program, set(result.program.handles)) for result in results]
    return tuple(
        Figure(program, tuple(fact for fact in evidence.facts if fact.id in used)) for program, used in handles
    )


def _explained(question: Question, given: Sequence[Figure]) -> Task:
    """The earlier figure that the question quotes, or else the last. The answer shows its working."""
    quoted = [Quantity(abs(mention.quantity.amount)) for mention in find_numbers(question.text)]
    task = Task(
        subjects.worded("last", question.language), question.entities[0] if len(question.entities) == 1 else None
    )
    for figure in given:
        value = figure.value()
        if value and (not quoted or any(each.agrees_with(Quantity(abs(value.amount))) for each in quoted)):
            periods = [fact.period for fact in figure.facts if fact.period]
            return replace(
                task, period=max(periods, key=lambda each: each.closes, default=None), program=figure.program
            )
    return task
