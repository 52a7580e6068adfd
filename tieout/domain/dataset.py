from dataclasses import dataclass, field
from typing import Literal

NUMBERS_A_TABLE = 10_000_000
"""The passages and facts of a document's nth long table are numbered from n times this."""


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    type: Literal["date", "number", "text"]
    unit: str | None = None


@dataclass(frozen=True, slots=True)
class Dataset:
    """A regular table of records (NAVs, prices, positions), typed for calculation."""

    name: str
    columns: tuple[Column, ...]
    data: bytes = field(default=b"", repr=False)
    """Parquet, with a column of text for each: ISO dates, fully scaled decimals and words; null for a gap.

    A long table also has "printed 3" if its column 3 is printed otherwise.
    """
    page: int | None = None
    first: int = 0
    """Set for a long table, whose passages and facts are made only when cited: the number of the first."""
    tab: str = ""
    """The name of its sheet in a workbook."""


@dataclass(frozen=True, slots=True)
class Records:
    """A dataset row by row, as generated code is given it."""

    name: str
    columns: tuple[Column, ...]
    rows: tuple[tuple[str | None, ...], ...]
