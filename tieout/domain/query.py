"""The query language: companies × measures × periods, with a filter, an order and a limit. See docs/queries.md."""

from dataclasses import dataclass
from decimal import Decimal

from tieout.domain.period import Period

ARITHMETIC = ("add", "subtract", "multiply", "divide", "percent", "negate", "abs")
AGGREGATES = ("sum", "mean", "median", "min", "max", "count")
"""Over its periods or its several arguments; and with neither, over the companies or a dataset's rows."""
MOVEMENTS = ("growth", "difference", "qoq", "cagr")
BASES = ("parent", "adjusted", "restated", "first_reported", "guidance", "estimate", "draft", "books")
EXPANSIONS = ("rows", "segments")
"""Each stands for several lines of a report."""


@dataclass(frozen=True, slots=True)
class Periods:
    """Like periods from `first` to `last`; or, with neither, the latest `count` on file that are `months` long."""

    first: Period | None = None
    last: Period | None = None
    count: int | None = None
    """None for all."""
    months: int | None = None
    """None for whichever period was reported last."""

    @classmethod
    def of(cls, period: Period) -> "Periods":
        return cls(period, period)


LATEST = Periods(count=1)


@dataclass(frozen=True, slots=True)
class Measure:
    """What is to be quantified, whatever the company and period: a name, or an operation over other measures."""

    text: str = ""
    """In the asker's words. For an operation, the name that it takes: a company, a publisher, a label."""
    metric: str | None = None
    qualifiers: tuple[str, ...] = ()
    """Words that the figure's row, headings or sentence must account for. With no metric, they are all of its name."""
    op: str | None = None
    args: tuple["Measure", ...] = ()
    value: Decimal | None = None
    unit: str | None = None
    """Of a constant."""
    periods: tuple[Periods, ...] = ()
    """Of an operation over time: those that it adds up, or the one that it measures from."""

    @property
    def leaves(self) -> tuple["Measure", ...]:
        return tuple(leaf for arg in self.args for leaf in arg.leaves) if self.op else (self,)

    @property
    def nodes(self) -> tuple["Measure", ...]:
        """Itself and all within it, the outermost first."""
        return (self, *(node for arg in self.args for node in arg.nodes))

    @property
    def unlabelled(self) -> "Measure":
        return self.args[0] if self.op == "label" else self

    @property
    def optional_terms(self) -> tuple["Measure", ...]:
        """Those that it can do without: of a sum, or taken away. No other operand can be left out."""
        terms = self.args if self.op == "add" else self.args[1:] if self.op == "subtract" else ()
        return tuple(each for each in terms if each.op == "optional")

    @property
    def is_aggregate(self) -> bool:
        """Whether it makes one figure of all the companies."""
        return self.op in AGGREGATES and not self.periods and len(self.args) < 2


@dataclass(frozen=True, slots=True)
class Comparison:
    left: Measure
    sign: str
    """One of <, <=, =, !=, >=, > and "contains"."""
    right: Measure


@dataclass(frozen=True, slots=True)
class Logic:
    op: str
    """ "and", "or" or "not"; or "every" or "any", of one condition over `periods`."""
    parts: tuple["Condition", ...]
    periods: tuple[Periods, ...] = ()


Condition = Comparison | Logic


@dataclass(frozen=True, slots=True)
class Order:
    measure: Measure
    descending: bool = False


@dataclass(frozen=True, slots=True)
class Query:
    measures: tuple[Measure, ...]
    companies: tuple[str, ...] = ()
    company_list: str | None = None
    periods: tuple[Periods, ...] = ()
    where: Condition | None = None
    order_by: tuple[Order, ...] = ()
    limit: int | None = None
    define: tuple[Measure, ...] = ()
    """Each defines its `metric`, or else its `text`, as its one argument."""
    dataset: str | None = None
    group_by: tuple[Measure, ...] = ()

    @property
    def all_measures(self) -> tuple[Measure, ...]:
        """With those that it filters and orders by."""
        compared = (side for each in comparisons(self.where) for side in (each.left, each.right))
        return (*self.measures, *compared, *(order.measure for order in self.order_by))


@dataclass(frozen=True, slots=True)
class QuerySpec:
    """A query as callers write it, and as it is stored."""

    measures: tuple[str, ...] = ()
    companies: tuple[str, ...] = ()
    company_list: str | None = None
    periods: tuple[str, ...] = ()
    where: str | None = None
    order_by: str | None = None
    limit: int | None = None
    define: tuple[str, ...] = ()
    dataset: str | None = None
    group_by: tuple[str, ...] = ()


def comparisons(condition: Condition | None) -> tuple[Comparison, ...]:
    if isinstance(condition, Logic):
        return tuple(each for part in condition.parts for each in comparisons(part))
    return (condition,) if condition else ()
