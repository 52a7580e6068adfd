"""A question's operation over time, for one company, as a measure for the executor and a name for the answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tieout.agents.binder import ranking
from tieout.agents.binder.authority import Unsettled
from tieout.agents.binder.labels import full_name, printed
from tieout.agents.binder.lookup import Library, happened_in, to_date
from tieout.agents.executor.figures import Figure, is_balance
from tieout.agents.executor.measures import Evaluator, View, negated
from tieout.agents.planner import subjects
from tieout.agents.planner.lowering import LibrarySource, on_basis
from tieout.domain.errors import Declined, PeriodMismatch
from tieout.domain.period import Period
from tieout.domain.plan import Task
from tieout.domain.query import Measure, Periods
from tieout.domain.question import Baseline, Operation, Question
from tieout.finance.formulas import inputs
from tieout.finance.metrics import METRICS

_LATEST_TRIED = 4
_YEARS_RANKED = 5
_POOLED = {Operation.CAGR: "cagr", Operation.AVERAGE: "mean", Operation.SUM: "sum"}
_MOVEMENTS = (Operation.CHANGE, Operation.GROWTH)


@dataclass(frozen=True)
class Desk:
    question: Question
    entity: str | None
    library: Library
    given: tuple[Figure, ...] = ()
    """The conversation's figures, the newest first."""

    @property
    def evaluator(self) -> Evaluator:
        return Evaluator(LibrarySource({self.entity: self.library}, self.given), View(self.entity))

    def answer(self, periods: Sequence[Period]) -> list[Task]:
        question = self.question
        measures = [ranking.with_rank_named(each, self.library, periods) for each in question.measures]
        if question.extreme and len(measures) == 1 and len(question.entities) < 2:
            latest = self.latest(measures[0])
            if question.among:
                periods = periods or latest[:1]
                measures = ranking.rivals(question.among, self.library, measures[0], next(reversed(periods), None))
            elif not periods:
                periods = [period for period in latest if period.months == 12][:_YEARS_RANKED][::-1]
        return [task for measure in measures for task in self.tasks(measure, periods)]

    def as_printed(self) -> list[Task]:
        """A cell whose row and column say all that the question does needs no arithmetic."""
        question = self.question
        if (
            question.literal is None
            or question.baseline
            or (len(question.periods) > 1 and question.operation in _MOVEMENTS)
        ):
            return []
        is_pooled = question.operation in _POOLED and len(question.periods) > 1
        plain = replace(
            question, operation=question.operation if is_pooled else Operation.VALUE, measures=(question.literal,)
        )
        tasks = Desk(plain, self.entity, self.library.of_cells(plain)).tasks(question.literal, question.periods)
        return tasks if all(task.program for task in tasks) else []

    def latest(self, measure: Measure) -> list[Period]:
        """The periods that have any of its inputs: the latest first, and of those ending together the longest."""
        named = [leaf for leaf in measure.leaves if leaf.metric or leaf.qualifiers]
        named += [
            Measure(metric=key) for leaf in named if leaf.metric and not leaf.qualifiers for key in inputs(leaf.metric)
        ]
        found = {period for leaf in named for period in self.library.periods(leaf)}
        return sorted(found, key=lambda period: (period.closes, period.months), reverse=True)

    def tasks(self, measure: Measure, periods: Sequence[Period]) -> list[Task]:
        try:
            return self._in_periods(measure, periods) if periods else self._in_latest(measure)
        except Unsettled as conflict:
            return [replace(self._missing(measure, conflict.facts[0].period), support=conflict.handles)]
        except PeriodMismatch:
            return [self._missing(measure, periods[-1] if periods else None)]
        except Declined as reason:
            if len(periods) > 1 and self.question.operation not in (*_MOVEMENTS, *_POOLED, Operation.RATIO):
                return [task for period in periods for task in self.tasks(measure, [period])]
            period = next(iter(periods[-1:] or self.latest(measure)), None)
            return [replace(self._missing(measure, period), declined=str(reason))]

    def _in_latest(self, measure: Measure) -> list[Task]:
        for period in self.latest(measure)[:_LATEST_TRIED]:
            tasks = self._in_periods(measure, [period])
            if all(task.program for task in tasks):
                return tasks
        if self.question.operation in (*_MOVEMENTS, *_POOLED):
            return [self._missing(measure, None)]
        return self._values(measure, [None])

    def _in_periods(self, measure: Measure, periods: Sequence[Period]) -> list[Task]:
        operation = self.question.operation
        if operation in _MOVEMENTS:
            if self.question.baseline is Baseline.YEAR_START and measure.metric in METRICS and not is_balance(measure):
                return [self._missing(measure, periods[-1])]  # A flow has no figure at the start of the year.
            are_days = is_balance(measure) or all(each.is_instant for each in periods)
            if len(periods) == 2 and (are_days or len({to_date(each).months for each in periods}) == 1):
                return [self._movement(measure, *periods)]
            if len(periods) == 2 and self.question.between and not self.question.baseline:  # Nine months against six
                return [self._missing(measure, periods[-1])]
            return [self._movement(measure, self._baseline(measure, period), period) for period in periods]
        if operation is Operation.RATIO and self.question.between and len(periods) == 2 and not measure.op:
            return [self._pooled("portion" if self.question.unit == "percent" else "multiple", measure, periods)]
        if operation in _POOLED and len(periods) > 1:
            return [self._pooled(_POOLED[operation], measure, periods)]
        return [self._missing(measure, periods[-1])] if operation is Operation.CAGR else self._values(measure, periods)

    def _values(self, measure: Measure, periods: Sequence[Period | None]) -> list[Task]:
        figures = self.evaluator.series(measure, periods)
        value = figures[0].value() if figures and self.question.unit in ("ratio", "count") else None
        if figures and figures[0].facts and not (value and value.is_money and not value.per):
            return [self._task(figure, measure, period) for figure, period in zip(figures, periods, strict=True)]
        if len(periods) == 1:
            return [self._missing(measure, periods[0])]
        return [task for period in periods for task in self._values(measure, [period])]

    def _baseline(self, measure: Measure, period: Period) -> Period:
        """Unless the question says otherwise, a balance is held against the last year's end, as reports hold it."""
        balance = is_balance(measure) if any(leaf.metric for leaf in measure.leaves) else period.is_instant
        if balance and self.question.baseline in (None, Baseline.YEAR_START):
            return Period(period.year - 1, 12, 0)
        if self.question.baseline is Baseline.PREVIOUS:
            return period.shifted(-(period.months or 3))
        return period.shifted(-12)

    def _movement(self, measure: Measure, earlier: Period, later: Period) -> Task:
        as_rate, is_on_year = self.question.operation is Operation.GROWTH, later.closes - earlier.closes == 12
        moved = Measure(op="growth" if as_rate else "difference", args=(measure,), periods=(Periods.of(earlier),))
        figure = self.evaluator.figure(moved, later)
        moved = replace(moved, periods=()) if is_on_year else moved
        is_rate = measure.metric in METRICS and METRICS[measure.metric].unit == "percent"
        key = "growth" if as_rate and not is_rate else "change"
        if figure is None:
            return replace(self._worded(self._missing(measure, later), key), measure=self._as_asked(moved))
        key = {"subtract": "change", "growth": "growth"}.get(figure.program.op, key)
        task = self._task(_part_in(later, figure), measure, later)
        if self._is_fall(figure) and (figure.program.op != "fact" or key == "growth"):
            key = "fall_rate" if key == "growth" else "fall"
            figure, moved = negated(figure), Measure(op="negate", args=(moved,))
        task = self._worded(task, key)
        task = self._worded(task, "since", earlier.year) if later.year - earlier.year > 1 else task
        return replace(task, program=figure.program, notes=figure.notes, measure=self._as_asked(moved))

    def _is_fall(self, movement: Figure) -> bool:
        """Asked by how much something fell, a fall is a positive figure."""
        value = movement.value() if self.question.falling and not self.question.extreme else None
        return value is not None and value.amount < 0

    def _pooled(self, key: str, measure: Measure, periods: Sequence[Period]) -> Task:
        first, last = periods[0], periods[-1]
        named = first if key == "portion" and first.months < last.months else last
        if key in ("multiple", "portion"):
            whole = Measure(op="at", args=(measure,), periods=(Periods.of(first if named is last else last),))
            pooled = Measure(op="divide" if key == "multiple" else "percent", args=(measure, whole))
        else:
            pooled = Measure(
                op=key, args=(measure,), periods=tuple(map(Periods.of, [first] if key == "cagr" else periods))
            )
        figure = self.evaluator.figure(pooled, named)
        if figure:
            task = self._task(_part_in(named, figure), measure, named)
            task = replace(task, program=figure.program, notes=figure.notes)
        task = self._worded(task if figure else self._missing(measure, named), key)
        task = self._worded(task, "span", first.year, last.year) if first.year != last.year else task
        return replace(task, measure=self._as_asked(pooled))

    def _task(self, figure: Figure, measure: Measure, period: Period | None) -> Task:
        own = [fact.period for fact in figure.facts if fact.period and period and fact.period.closes == period.closes]
        if period and own:  # As the documents have it: a balance's day, or a flow's span.
            months = 0 if all(each.is_instant for each in own) else to_date(period).months
            period = Period(period.year, period.month, months, own[0].end)
        elif period and len(figure.facts) == 1:  # A deal within the period goes by its own day.
            period = figure.facts[0].period if happened_in(figure.facts[0], period) else period
        # Rows that are ranked are all named alike, and "revenue growth" reads better than "revenues growth".
        is_worded = self.question.operation in (*_MOVEMENTS, *_POOLED) and not measure.qualifiers
        if self.question.among or is_worded:
            subject = subjects.of_measure(figure.measure or measure, self.question.language)
        else:
            subject = subjects.of_figure(figure, measure, self.question.language)
        if len(figure.facts) == 1 and self._is_garbled(subject, measure):
            subject = full_name(figure.facts[0])
        task = Task(subject, self.entity, period, figure.program, notes=figure.notes, measure=self._as_asked(measure))
        return self._on_basis(task)

    def _is_garbled(self, subject: str, measure: Measure) -> bool:
        """Pieced together from the question's words, with some left out: "gross margin did make on bitcoin"."""
        is_echo = not measure.op and bool(measure.qualifiers) and subject == measure.text.strip()
        return is_echo and printed(subject) not in printed(self.question.text)

    def _as_asked(self, measure: Measure) -> Measure:
        return on_basis(measure, self.question)

    def _missing(self, measure: Measure, period: Period | None) -> Task:
        return self._on_basis(
            Task(
                subjects.of_measure(measure, self.question.language),
                self.entity,
                period,
                measure=self._as_asked(measure),
            )
        )

    def _on_basis(self, task: Task) -> Task:
        return (
            self._worded(task, "guidance")
            if self.question.basis.guidance and not self.question.wants_research
            else task
        )

    def _worded(self, task: Task, key: str, *years: int) -> Task:
        return replace(task, subject=subjects.worded(key, self.question.language, task.subject, *map(str, years)))


def _part_in(period: Period, figure: Figure) -> Figure:
    """What an answer is named after: the cells of its own period."""
    own = tuple(fact for fact in figure.facts if fact.period and fact.period.closes == period.closes)
    return replace(figure, facts=own or figure.facts[:1])
