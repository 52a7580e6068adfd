from dataclasses import dataclass
from decimal import Decimal

PERCENT = "%"


@dataclass(frozen=True, slots=True)
class Quantity:
    """A figure, fully scaled: "1,577" under "in millions" is `Decimal("1577").scaleb(6)`.

    The Decimal's exponent keeps the precision the figure was printed with. Percentages are in points.
    """

    amount: Decimal
    unit: str | None = None
    """An ISO currency code, "%", "shares", "days", "people" and so on; None if unstated or a plain ratio."""
    scale: int | None = 0
    """The power of ten it was printed in. None if the document states none: `amount` is then as printed."""
    per: str | None = None
    """The denominator of a rate, such as "share"."""
    upper: Decimal | None = None
    """The top of a range, whose bottom is `amount`."""

    @property
    def resolution(self) -> Decimal:
        """The worth of the last printed digit."""
        return Decimal(1).scaleb(int(self.amount.as_tuple().exponent))

    @property
    def printed(self) -> Decimal:
        return self.amount.scaleb(-(self.scale or 0))

    @property
    def is_money(self) -> bool:
        return self.unit is not None and len(self.unit) == 3 and self.unit.isupper()

    def agrees_with(self, other: "Quantity") -> bool:
        """Whether both can be the same figure, rounded differently."""
        same_unit = self.unit == other.unit or None in (self.unit, other.unit)
        return same_unit and abs(self.amount - other.amount) <= max(self.resolution, other.resolution) / 2
