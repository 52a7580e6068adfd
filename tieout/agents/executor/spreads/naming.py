"""What each line of a spread is called, and how it is asked for alone."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from tieout.agents.executor.figures import Figure
from tieout.agents.executor.spreads.rows import Row, Timing
from tieout.domain.query import Measure
from tieout.finance.formulas import FORMULAS
from tieout.finance.metrics import METRICS
from tieout.finance.queries import parsing
from tieout.finance.spelling import any_of
from tieout.finance.vocabulary import load

_BALANCES = (Timing.OPENING, Timing.CLOSING)
_TOTAL = re.compile(any_of(load("spreads")["totals"]), re.IGNORECASE)


def labels(rows: Sequence[Row], language: str, *, with_tables: bool) -> list[str]:
    """The first table's rows go by their own labels. A repeated one takes the shortest heading that sets it apart."""
    tables = [row.table if with_tables and row.table != rows[0].table else "" for row in rows]
    names = [_joined(table, row.column, _label(row, language)) for table, row in zip(tables, rows, strict=True)]
    places: dict[str, list[int]] = defaultdict(list)
    for at, name in enumerate(names):
        places[name].append(at)
    for alike in (each for each in places.values() if len(each) > 1):
        ways = [*zip(*(_headings(rows, at) for at in alike), strict=True)]
        best = min(ways, key=lambda way: (-len(set(way)), "" in way, len("".join(way))))
        for at, heading in zip(alike, best, strict=True) if len(set(best)) > 1 else ():
            names[at] = _joined(tables[at], rows[at].column, heading, _label(rows[at], language))
    seen: Counter[str] = Counter()
    for at, name in enumerate(names):
        seen[name] += 1
        names[at] += f" ({seen[name]})" if seen[name] > 1 else ""
    return names


def level(row: Row) -> int:
    """A total stands out from the rows that it adds up."""
    return 0 if row.is_total and row.first.metric in load("spreads")["bottom_lines"] else _depth(row)


def measure(row: Row, label: str, figures: Sequence[Figure | None], rows: Sequence[Row]) -> Measure:
    """Asked for by its metric, a cost is positive, and a balance may take in its non-current part."""
    own, facts = row.first, [fact for figure in figures if figure for fact in figure.facts]
    metric = METRICS.get(own.metric or "")
    if metric and own.basis.segment:
        return parsing.line(own.basis.segment, metric.id)
    if metric is None or own.statement is not metric.statement or any(fact.metric != metric.id for fact in facts):
        return parsing.line(label)
    is_turned = metric.cost and any(fact.quantity.amount < 0 for fact in facts)
    is_turned = is_turned or any(figure.program.op == "negate" for figure in figures if figure)
    is_shared = any(each.first.metric == metric.id and not each.first.basis.segment for each in rows if each is not row)
    is_computed = metric.id in load("sums")["halved"] or (metric.id in FORMULAS and FORMULAS[metric.id].computed)
    return parsing.line(label) if is_turned or is_shared or is_computed else Measure(metric=metric.id)


def _depth(row: Row) -> int:
    return max(len(row.parents) - row.is_total, 0)


def _headings(rows: Sequence[Row], at: int) -> tuple[str, ...]:
    row = rows[at]
    total = next((each.label for each in rows[at + 1 :] if each.is_total and each.table == row.table), "")
    return "".join(row.parents[-1:]), "".join(row.parents[:1]), _joined(*row.parents), row.table, _less_total(total)


def _less_total(label: str) -> str:
    """ "Total current liabilities" closes the current liabilities."""
    rest = " ".join(_TOTAL.sub("", label).split())
    return rest.capitalize() if rest != label else ""


def _label(row: Row, language: str) -> str:
    names = load("spreads")["unlabelled"][row.timing.name.lower() if row.timing in _BALANCES else "total"]
    return row.label or str(names.get(language, names["en"]))


def _joined(*names: str) -> str:
    return ": ".join(dict.fromkeys(name.rstrip(":： ") for name in names if name))
