"""What the answer to a question in words says of the query behind it, and its figures as a table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import reduce

from tieout.agents.writer.claims import Claims
from tieout.agents.writer.tables import Tabulator
from tieout.domain.fact import Fact
from tieout.domain.period import Period
from tieout.domain.plan import Gap, Outcome, Program, Reason, Task
from tieout.domain.quantity import PERCENT
from tieout.domain.query import Measure, Periods, Query, QuerySpec
from tieout.domain.question import Question
from tieout.domain.selection import Heading
from tieout.domain.table import ResultTable
from tieout.finance import formulas
from tieout.finance.queries.parsing import line
from tieout.finance.queries.printing import as_spec
from tieout.finance.queries.validation import is_percentage

_ONE = Measure(op="constant", value=Decimal(1))


def query_of(question: Question, outcomes: Sequence[Outcome], facts: Mapping[str, Fact], drafts: bool) -> QuerySpec:
    """Sent as a query, it gives the same figure. So a lone one that the wording helped to find goes by its cells."""
    tasks = [outcome.task for outcome in outcomes]
    measures = tuple(map(_measure_of, tasks))
    define = tuple(dict.fromkeys(each for part in question.parts or (question,) for each in part.definitions))
    if len(tasks) == 1 and tasks[0].program and not _is_named_surely(outcomes[0], facts, define):
        measures, define = (Measure(tasks[0].subject, op="label", args=(_over_cells(tasks[0].program),)),), ()
    elif drafts and not question.wants_draft:
        measures = tuple(Measure(op="draft", args=(each,)) for each in measures)
    companies = tuple(dict.fromkeys(task.entity for task in tasks if task.entity))
    periods = tuple(Periods.of(_as_column(task.period)) for task in tasks if task.period)
    spec = as_spec(Query(measures, companies, periods=periods, define=define))
    return replace(spec, measures=tuple(dict.fromkeys(spec.measures)), periods=tuple(dict.fromkeys(spec.periods)))


def _is_named_surely(outcome: Outcome, facts: Mapping[str, Fact], define: Sequence[Measure]) -> bool:
    """Whether the dictionary's ids say which cells were used, and in what unit the result is."""
    measure, quantity = outcome.task.measure, outcome.quantity
    if measure is None or outcome.task.program is None:
        return False
    nodes = [node for each in (measure, *(defined.args[0] for defined in define)) for node in each.nodes]
    if any(node.op == "last" or (not node.op and (node.qualifiers or not node.metric)) for node in nodes):
        return False
    needed = {key for node in nodes if node.metric for key in formulas.inputs(node.metric)}
    is_in_unit = quantity is None or (quantity.unit == PERCENT) == is_percentage(measure)
    return is_in_unit and all(facts[each].metric in needed for each in outcome.task.program.handles if each in facts)


def table_of(outcomes: Sequence[Outcome], claims: Claims) -> ResultTable | None:
    """None unless it gives several figures."""
    figures = [each for each in outcomes if each.quantity or not (each.task.excerpts or each.task.spans)]
    if sum(each.quantity is not None for each in figures) < 2:
        return None
    headings: dict[object, Heading] = {}
    rows: dict[str | None, dict[object, Outcome]] = {}
    for outcome in figures:
        task, row = outcome.task, rows.setdefault(outcome.task.entity, {})
        measure, period = _measure_of(task), task.period and _as_column(task.period)
        key: object = (measure, period and (period.closes, period.months))
        while key in row:  # Several brokers' estimates, say.
            key = (key, task.subject)
        headings.setdefault(key, Heading(measure, period, task.subject))
        row[key] = outcome
    cells = [[row.get(key, Outcome(Task(""), gap=Gap(Reason.NOT_ASKED))) for key in headings] for row in rows.values()]
    return Tabulator(claims).table(list(headings.values()), list(rows), cells)


def _as_column(period: Period) -> Period:
    """A balance at a quarter's end shares a column with the flows of the year to that day."""
    is_mid_month = period.end and 7 < period.end.day < 24
    return (
        period if period.month % 3 or period.months or is_mid_month else Period(period.year, period.month, period.month)
    )


def _measure_of(task: Task) -> Measure:
    if task.measure and not any(node.op == "last" for node in task.measure.nodes):
        return task.measure
    return _over_cells(task.program) if task.program else line(task.subject or "?")


def _over_cells(program: Program) -> Measure:
    """For a figure that was picked, and not bound by its name."""
    op, args = program.op, tuple(map(_over_cells, program.args))
    if op == "fact":
        return Measure(program.ref or "", op="cell")
    if op == "constant":
        return Measure(op=op, value=program.value, unit=program.ref)
    if op == "as_percent":
        return replace(args[0], op="percent") if args[0].op == "divide" else Measure(op="percent", args=(*args, _ONE))
    if op in ("formula", "unit") or (op in ("add", "average", "min", "max") and len(args) == 1):
        return args[0]
    if op == "add":
        return reduce(lambda one, other: Measure(op="add", args=(one, other)), args)
    return Measure(op={"end": program.ref, "average": "mean"}.get(op, op), args=args)
