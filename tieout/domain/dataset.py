from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    type: Literal["date", "number", "text"]
    unit: str | None = None


@dataclass(frozen=True, slots=True)
class Dataset:
    """A long, regular table (NAVs, prices, positions), typed for calculation."""

    name: str
    columns: tuple[Column, ...]
    rows: tuple[tuple[str | None, ...], ...]
    """ISO dates, fully scaled decimal strings and text; None for a gap."""
    page: int | None = None
