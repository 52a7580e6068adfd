"""Invented facts for tests."""

from decimal import Decimal
from itertools import count

from tieout.domain.fact import Fact, Source
from tieout.domain.period import Period
from tieout.domain.quantity import Quantity

_numbers = count()


def make_fact(label, printed, period=Period(2024), *, unit="USD", scale=6, per=None, entity="Harlowe Freight", **more):  # noqa: B008
    """A cell in a table of its own."""
    number = next(_numbers)
    quantity = Quantity(Decimal(printed).scaleb(scale or 0), unit, scale, per)
    source = Source("d_test", f"{label} | {period and period.year} | {printed}", page=1, block=number, column=1)
    return Fact(f"d_test.1.{number}", entity, label, quantity, source, period, **more)
