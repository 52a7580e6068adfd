"""Figures as callers see them."""

from dataclasses import dataclass

from tieout.domain.quantity import Quantity


@dataclass(frozen=True, slots=True)
class Value:
    amount: str
    """A plain decimal, fully scaled and not rounded for display. Percentages are in points."""
    unit: str | None = None
    per: str | None = None
    upper: str | None = None

    @classmethod
    def of(cls, quantity: Quantity) -> "Value":
        upper = None if quantity.upper is None else f"{quantity.upper:f}"
        return cls(f"{quantity.amount + 0:f}", quantity.unit, quantity.per, upper)


@dataclass(frozen=True, slots=True)
class Input:
    name: str
    value: Value
    citation: int
    fact_id: str | None = None
