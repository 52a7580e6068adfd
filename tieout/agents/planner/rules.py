"""The rule planner: a question's operation, over the figures that its measures come to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from tieout.agents.planner import ranking, subjects
from tieout.agents.planner.authority import Unsettled
from tieout.agents.planner.figures import Figure, combine, series
from tieout.agents.planner.lookup import Library
from tieout.domain.errors import CalculationError
from tieout.domain.fact import Aspect
from tieout.domain.period import Period
from tieout.domain.plan import Conversation, Evidence, Plan, Shape, Task
from tieout.domain.quantity import PERCENT, Quantity
from tieout.domain.query import Baseline, Measure, Operation, Query
from tieout.finance import programs
from tieout.finance.formulas import KEY_FIGURES, inputs
from tieout.finance.metrics import METRICS
from tieout.finance.numbers import find_numbers

_LATEST_TRIED = 4
_MOST_TASKS = 60
_OVER_PERIODS = (Operation.CHANGE, Operation.GROWTH, Operation.CAGR, Operation.AVERAGE, Operation.SUM)


def plan(query: Query, evidence: Evidence, conversation: Conversation | None) -> Plan:
    if query.operation is Operation.EXPLAIN:
        return _explained(query, evidence, conversation)
    if query.operation is Operation.GUIDANCE:
        sides = [
            replace(query, operation=Operation.VALUE, basis=replace(query.basis, guidance=side))
            for side in (True, False)
        ]
        guided = plan(sides[0], evidence, conversation).tasks[:1]
        periods = tuple(task.period for task in guided if task.period)
        return Plan(guided + plan(replace(sides[1], periods=periods), evidence, conversation).tasks[:1], Shape.GUIDANCE)

    last = _last(evidence, conversation)
    desks = [_Desk(query, entity, Library(query, entity, evidence), last) for entity in _entities(query)]
    for at, periods in enumerate(query.own_periods):
        desks[at] = replace(desks[at], query=replace(query, periods=periods))
    if len(desks) == 1 and (printed := desks[0].as_printed()):
        return Plan(tuple(printed))
    if (across := _across(query, desks)) is not None:
        return Plan((across,))
    tasks: list[Task] = []
    for desk in desks:
        periods = desk.query.periods or _latest_in_common(desks)
        tasks += [task for measure in desk.measures(periods) for task in desk.tasks(measure, periods)]
    tasks += [Task(tasks[0].subject, name, tasks[0].period) for name in query.unknown_entities if tasks]
    return Plan(tuple(tasks[:_MOST_TASKS]), _shape(query))


def report(query: Query, evidence: Evidence) -> Plan:
    """The key figures that the documents print, with the growth of those that are sums of money."""
    tasks = []
    for entity in _entities(query):
        desk = _Desk(replace(query, operation=Operation.VALUE, unit=None), entity, Library(query, entity, evidence))
        growth = replace(desk, query=replace(desk.query, operation=Operation.GROWTH))
        periods = query.periods[-1:] or desk.latest(Measure(metric=KEY_FIGURES[0]))[:1]
        for key in KEY_FIGURES:
            tasks += desk.tasks(Measure(metric=key), periods)
            is_flow = key in METRICS and METRICS[key].unit == "money" and not METRICS[key].instant
            tasks += growth.tasks(Measure(metric=key), periods) if is_flow else []
    found = tuple(task for task in tasks if task.program)
    return Plan(found or tuple(tasks[:1]))


def _entities(query: Query) -> Sequence[str | None]:
    return query.entities or (() if query.unknown_entities else (None,))


def _shape(query: Query) -> Shape:
    if query.extreme or query.operation is Operation.COMPARE:
        return Shape.SMALLEST if query.extreme == "smallest" else Shape.LARGEST
    is_one_series = len(query.entities) < 2 and len(query.measures) < 2
    return Shape.TREND if query.operation is Operation.TREND and is_one_series else Shape.PARTS


def _last(evidence: Evidence, conversation: Conversation | None) -> tuple[Figure, ...]:
    """The figures given so far, the newest first."""
    given = (
        [result.program for result in reversed(conversation.results)] if conversation and conversation.answered else []
    )
    return tuple(Figure(each, tuple(fact for fact in evidence.facts if fact.id in each.handles)) for each in given)


def _explained(query: Query, evidence: Evidence, conversation: Conversation | None) -> Plan:
    """The earlier figure that the question quotes, or else the last; the answer shows its working."""
    results = list(conversation.results) if conversation and conversation.answered else []
    quoted = [mention.quantity for mention in find_numbers(query.text)]
    meant = [result for result in results if any(_is_quoted(each, result.quantity) for each in quoted)]
    subject = subjects.worded("last", query.language)
    if not (meant := meant if quoted else results):
        return Plan((Task(subject),))
    used = [fact for fact in evidence.facts if fact.id in meant[-1].program.handles]
    period = max((fact.period for fact in used if fact.period), key=lambda each: each.closes, default=None)
    entity = query.entities[0] if len(query.entities) == 1 else None
    return Plan((Task(subject, entity, period, meant[-1].program),))


def _is_quoted(quoted: Quantity, given: Quantity) -> bool:
    return Quantity(abs(quoted.amount)).agrees_with(Quantity(abs(given.amount)))


def _latest_in_common(desks: Sequence["_Desk"]) -> tuple[Period, ...]:
    """Companies and measures are set side by side for one period."""
    each = [desk.latest(measure) for desk in desks for measure in desk.query.measures]
    if len(each) < 2:
        return ()
    shared = [period for period in each[0] if all(period in others for others in each if others)]
    return tuple(shared[:1])


def _across(query: Query, desks: Sequence["_Desk"]) -> Task | None:
    """One figure from several companies or measures: "how much more did A earn than B?", "A and B combined"."""
    pairs = [(desk, measure) for desk in desks for measure in query.measures]
    is_gap = query.operation in (Operation.CHANGE, Operation.GROWTH) and query.between and len(pairs) == 2
    is_multiple = query.unit == "ratio" and len(desks) == len(pairs) == 2 and query.between
    is_pooled = query.operation in (Operation.SUM, Operation.AVERAGE) and len(pairs) > 1 and not query.extreme
    if (
        any(len(desk.query.periods) > 1 for desk in desks)
        or query.unknown_entities
        or not (is_gap or is_multiple or is_pooled)
    ):
        return None
    period = next(iter(query.periods or _latest_in_common(desks)), None)
    names = [
        subjects.of_measure(measure, query.language) if len(desks) == 1 else desk.entity or ""
        for desk, measure in pairs
    ]
    op = "divide" if is_multiple else "subtract" if is_gap else "add"
    subject = subjects.of_measure(Measure(op=op, args=tuple(Measure(name) for name in names)), query.language)
    subject = subject if len(desks) == 1 else f"{subjects.of_measure(pairs[0][1], query.language)} ({subject})"
    subject = subjects.worded("mean", query.language, subject) if query.operation is Operation.AVERAGE else subject
    entity = desks[0].entity if len(desks) == 1 else None
    try:
        figures = [
            figure
            for desk, measure in pairs
            for figure in series(desk.library, measure, desk.query.periods or [period])
        ]
    except Unsettled as conflict:
        return Task(subject, entity, period, support=tuple(fact.id for fact in conflict.facts))
    if len(figures) < len(pairs):
        return Task(subject, entity, period)
    op = {Operation.AVERAGE: "average", Operation.GROWTH: "growth"}.get(query.operation, op)
    figure = combine(op, *(figures[::-1] if op == "subtract" and query.falling else figures))
    return Task(subject, entity, period, figure.program, notes=figure.notes)


@dataclass(frozen=True)
class _Desk:
    """Answers a question for one company."""

    query: Query
    entity: str | None
    library: Library
    last: tuple[Figure, ...] = ()

    def as_printed(self) -> list[Task]:
        """A cell whose row and column say all that the question does needs no arithmetic."""
        query = self.query
        if query.literal is None or len(query.periods) > 1 or query.baseline:
            return []
        plain = replace(query, operation=Operation.VALUE, measures=(query.literal,))
        cells = self.library.with_query(plain, [fact for fact in self.library.facts if fact.source.column is not None])
        tasks = _Desk(plain, self.entity, cells).tasks(query.literal, query.periods)
        return tasks if all(task.program for task in tasks) else []

    def measures(self, periods: Sequence[Period]) -> Sequence[Measure]:
        if self.query.among and len(self.query.measures) == 1:
            measure = self.query.measures[0]
            return ranking.rivals(
                self.query, self.library, measure, next(reversed(periods or self.latest(measure)[:1]), None)
            )
        return self.query.measures

    def latest(self, measure: Measure) -> list[Period]:
        named = [leaf for leaf in measure.leaves if leaf.metric or leaf.qualifiers]
        leaves = [
            leaf if leaf.qualifiers else Measure(metric=key)
            for leaf in named
            for key in (sorted(inputs(leaf.metric)) if leaf.metric and not leaf.qualifiers else [""])
        ]
        found = {period for leaf in leaves for period in self.library.periods(leaf)}
        return sorted(found, key=lambda period: (period.closes, period.months), reverse=True)

    def tasks(self, measure: Measure, periods: Sequence[Period]) -> list[Task]:
        try:
            if periods:
                return self._tasks(measure, periods)
            for period in self.latest(measure)[:_LATEST_TRIED]:
                tasks = self._tasks(measure, [period])
                if all(task.program for task in tasks):
                    return tasks
            return (
                self._values(measure, [None])
                if self.query.operation not in _OVER_PERIODS
                else [self._missing(measure, None)]
            )
        except Unsettled as conflict:
            task = self._missing(measure, conflict.facts[0].period)
            return [replace(task, support=tuple(fact.id for fact in conflict.facts))]

    def _tasks(self, measure: Measure, periods: Sequence[Period]) -> list[Task]:
        operation = self.query.operation
        if operation in (Operation.CHANGE, Operation.GROWTH):
            if (len(periods) == 2 and periods[0].months == periods[1].months) or (
                len(periods) == 2 and 0 in (periods[0].months, periods[1].months)
            ):
                return [self._movement(measure, periods[0], periods[1])]
            return [self._movement(measure, self._baseline(measure, period), period) for period in periods]
        if (operation in _OVER_PERIODS or self._is_multiple(periods)) and len(periods) > 1:
            return [self._pooled(measure, periods)]
        return [self._missing(measure, periods[-1])] if operation is Operation.CAGR else self._values(measure, periods)

    def _is_multiple(self, periods: Sequence[Period]) -> bool:
        return self.query.operation is Operation.RATIO and self.query.between and len(periods) == 2

    def _values(self, measure: Measure, periods: Sequence[Period | None]) -> list[Task]:
        if figures := series(self.library, measure, periods, self.last):
            return [self._task(figure, measure, period) for figure, period in zip(figures, periods, strict=True)]
        if len(periods) == 1:
            return [self._missing(measure, periods[0])]
        return [task for period in periods for task in self._values(measure, [period])]

    def _baseline(self, measure: Measure, period: Period) -> Period:
        metric = METRICS.get(measure.leaves[0].metric or "")
        baseline = self.query.baseline or (Baseline.YEAR_START if metric and metric.instant else Baseline.YEAR_AGO)
        if baseline is Baseline.YEAR_START and not (metric and not metric.instant):
            return Period(period.year - 1, 12, 0)
        return period.shifted(-(period.months or 3) if baseline is Baseline.PREVIOUS else -12)

    def _movement(self, measure: Measure, earlier: Period, later: Period) -> Task:
        language, key = self.query.language, "growth" if self.query.operation is Operation.GROWTH else "change"
        if not (figures := series(self.library, measure, [earlier, later], self.last)):
            rate = self._printed_rate(measure, earlier, later) if key == "growth" else None
            task = self._task(rate, measure, later) if rate else self._missing(measure, later)
            return replace(task, subject=subjects.worded(key, language, task.subject))
        old, new = figures
        level = _value(new)
        if key == "growth" and not (level and level.unit == PERCENT):
            figure = combine("growth", new, old)
        else:
            figure, key = combine("subtract", new, old), "change"
            if self.query.falling and not self.query.extreme and (moved := _value(figure)) and moved.amount < 0:
                figure, key = combine("subtract", old, new), "fall"
        task = self._task(new, measure, later)
        return replace(
            task, subject=subjects.worded(key, language, task.subject), program=figure.program, notes=figure.notes
        )

    def _printed_rate(self, measure: Measure, earlier: Period, later: Period) -> Figure | None:
        """Reports often give a segment's growth on the year, and not last year's figure."""
        if measure.op or later.closes - earlier.closes != 12:
            return None
        found = self.library.phrase(measure, later, None, Aspect.CHANGE)
        return found and Figure(
            programs.fact(found.fact), (found.fact,), found.notes, Measure(op="either", args=(measure,))
        )

    def _pooled(self, measure: Measure, periods: Sequence[Period]) -> Task:
        operation = self.query.operation
        periods = [periods[0], periods[-1]] if operation is Operation.CAGR else periods
        figures = series(self.library, measure, periods, self.last)
        task = self._task(figures[-1], measure, periods[-1]) if figures else self._missing(measure, periods[-1])
        key = {Operation.CAGR: "cagr", Operation.AVERAGE: "mean", Operation.RATIO: "multiple"}.get(operation, "sum")
        subject = subjects.worded(key, self.query.language, task.subject)
        task = replace(
            task,
            subject=subjects.worded(
                "against" if operation is Operation.RATIO else "since",
                self.query.language,
                subject,
                str(periods[0].year),
            ),
        )
        if not figures:
            return task
        if operation is Operation.CAGR:
            years = Figure(programs.constant(Decimal(periods[1].closes - periods[0].closes) / 12))
            figure = combine("cagr", figures[1], figures[0], years)
        elif operation is Operation.RATIO:
            figure = combine("divide", figures[1], figures[0])
        else:
            figure = combine("average" if operation is Operation.AVERAGE else "add", *figures)
        return replace(task, program=figure.program, notes=figure.notes)

    def _task(self, figure: Figure, measure: Measure, period: Period | None) -> Task:
        subject = subjects.of_figure(figure, measure, self.query.language)
        subject = subjects.worded("guidance", self.query.language, subject) if self.query.basis.guidance else subject
        own = [fact.period for fact in figure.facts if fact.period and period and fact.period.closes == period.closes]
        if period and own:
            months = 0 if all(each.is_instant for each in own) else period.months or period.month
            period = Period(period.year, period.month, months, own[0].end)
        return Task(subject, self.entity, period, figure.program, notes=figure.notes)

    def _missing(self, measure: Measure, period: Period | None) -> Task:
        return Task(subjects.of_measure(measure, self.query.language), self.entity, period)


def _value(figure: Figure) -> Quantity | None:
    try:
        return programs.evaluate(figure.program, {fact.id: fact for fact in figure.facts})
    except CalculationError:
        return None
