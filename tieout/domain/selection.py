"""A query on its way to an answer: the rows and periods that it selects, then what each cell came to."""

from dataclasses import dataclass

from tieout.domain.period import Period
from tieout.domain.plan import Gap, Outcome
from tieout.domain.query import Measure

SCREENED_ALL = "screened_all"
"""The signal of a selection that drew on too many documents to name."""


@dataclass(frozen=True, slots=True)
class Heading:
    measure: Measure
    period: Period | None = None
    label: str = ""
    """Empty where the measure's own name will do."""
    level: int = 0
    is_total: bool = False
    section: str = ""


@dataclass(frozen=True, slots=True)
class Unjudged:
    """Companies that lack a figure for one reason."""

    companies: tuple[str, ...]
    gap: Gap
    heading: Heading | None = None


@dataclass(frozen=True, slots=True)
class Aggregate:
    heading: Heading
    outcome: Outcome
    companies: int
    without: tuple[Unjudged, ...] = ()


@dataclass(frozen=True, slots=True)
class Selection:
    companies: tuple[str | None, ...] = ()
    """The rows, in order."""
    periods: tuple[Period | None, ...] = ()
    passed: tuple[str | None, ...] = ()
    """Before the limit. Listed only if an aggregate or a rank is to be taken over them."""
    matched: int = 0
    asked: int = 0
    left_out: tuple[Unjudged, ...] = ()
    unranked: tuple[Unjudged, ...] = ()
    """Rows that stand last, because they could not be ordered with the rest."""
    tied: tuple[str, ...] = ()
    """Past the limit, though level with the last row."""
    aggregates: tuple[Aggregate, ...] = ()
    """Those that the filter and the order used."""
    year_ends: tuple[tuple[int, tuple[str, ...]], ...] = ()
    """If the companies compared differ in it: each closing month but the commonest, with its companies."""


@dataclass(frozen=True, slots=True)
class Executed:
    headings: tuple[Heading, ...] = ()
    rows: tuple[tuple[Outcome, ...], ...] = ()
    aggregates: tuple[Aggregate, ...] = ()
    too_many: int = 0
    """The cells that it would have had, if that is past the limit."""
