"""What each line of a spread is called, and how it is asked for alone."""

from collections import Counter
from collections.abc import Sequence

from tieout.agents.executor.figures import Figure
from tieout.agents.executor.spreads.rows import Row, Timing
from tieout.domain.query import Measure
from tieout.finance.formulas import FORMULAS
from tieout.finance.metrics import METRICS
from tieout.finance.queries import parsing
from tieout.finance.vocabulary import load


def labels(rows: Sequence[Row], language: str, *, with_tables: bool) -> list[str]:
    """A label that is repeated takes the headings above it, until no two are the same."""
    names = [_joined(row.column, _label(row, language)) for row in rows]
    for depth in range(1, max((len(row.parents) for row in rows), default=0) + 1):
        counts = Counter(zip((row.table for row in rows), names, strict=True))
        names = [
            _joined(row.column, *row.parents[-depth:], _label(row, language)) if counts[row.table, name] > 1 else name
            for row, name in zip(rows, names, strict=True)
        ]
    if len({row.table for row in rows}) > 1:
        repeats = Counter(names)
        names = [
            _joined(row.table, name) if with_tables else f"{name} ({row.table})" if repeats[name] > 1 else name
            for row, name in zip(rows, names, strict=True)
        ]
    seen: Counter[str] = Counter()
    return [name if (seen.update([name]) or seen[name]) == 1 else f"{name} ({seen[name]})" for name in names]


def level(row: Row) -> int:
    """A total stands out from the rows that it adds up."""
    return 0 if row.is_total and row.first.metric in load("spreads")["bottom_lines"] else _depth(row)


def measure(row: Row, label: str, figures: Sequence[Figure | None], rows: Sequence[Row]) -> Measure:
    """Asked for by its metric, a cost is positive, and of two rows with one metric only one is given."""
    own, facts = row.first, [fact for figure in figures if figure for fact in figure.facts]
    metric = METRICS.get(own.metric or "")
    if metric and own.basis.segment:
        return parsing.line(own.basis.segment, metric.id)
    if metric is None or own.statement is not metric.statement or any(fact.metric != metric.id for fact in facts):
        return parsing.line(label)
    is_turned = (metric.cost or metric.id == "income_tax") and any(fact.quantity.amount < 0 for fact in facts)
    is_shared = any(each.first.metric == metric.id and not each.first.basis.segment for each in rows if each is not row)
    is_computed = metric.id in FORMULAS and FORMULAS[metric.id].computed
    return parsing.line(label) if is_turned or is_shared or is_computed else Measure(metric=metric.id)


def _depth(row: Row) -> int:
    return max(len(row.parents) - row.is_total, 0)


def _label(row: Row, language: str) -> str:
    """Less its date, "Balance at 31 December 2024" does not say which end of the period it is."""
    is_dated = row.timing in (Timing.OPENING, Timing.CLOSING) and row.label != row.first.label
    names = load("spreads")["balances"][row.timing.name.lower()] if is_dated and not row.first.metric else {}
    return str(names.get(language) or names.get("en") or row.label)


def _joined(*names: str) -> str:
    return ": ".join(dict.fromkeys(name.rstrip(":： ") for name in names if name))
