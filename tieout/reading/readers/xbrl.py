"""The figures that inline XBRL tags. An HTML parser gives its names in lower case, prefix and all."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from lxml.etree import _Element as Element

from tieout.domain.blocks import Tag
from tieout.domain.period import FiscalCalendar, Period
from tieout.domain.quantity import PERCENT, Quantity

_DAYS_A_MONTH = 365.25 / 12
_LARGEST_SCALE = 18


class Tags:
    def __init__(self, root: Element) -> None:
        resources = (child for header in root.iter("ix:resources") for child in header)
        self._resources = {(_name(resource), resource.get("id")): resource for resource in resources}

    def of(self, cell: Element, text: str) -> Tag | None:
        """None unless the cell holds exactly one figure, with a tag that can be read."""
        tagged = list(cell.iter("ix:nonfraction")) if self._resources else []
        if not tagged or any(other.getparent() not in tagged for other in tagged[1:]):
            return None
        figure = tagged[0]
        try:
            context = self._resources["context", figure.get("contextref")]
            quantity = _quantity(figure, self._resources["unit", figure.get("unitref")], text)
            members = tuple(_texts(context, "explicitmember", "typedmember"))
            return Tag(figure.get("name", ""), quantity, _period(context), members)
        except (LookupError, ValueError, ArithmeticError):
            return None


def _quantity(figure: Element, unit: Element, text: str) -> Quantity:
    scale = int(figure.get("scale", "0"))
    if abs(scale) > _LARGEST_SCALE:
        raise ValueError(scale)
    amount = _printed(figure).scaleb(scale)
    if figure.get("sign") == "-":
        amount = -amount
    measure, *per = _texts(unit, "measure")
    prefix, _, name = measure.rpartition(":")
    if name == "pure" and (scale == -2 or PERCENT in text):
        return Quantity(amount.scaleb(2), PERCENT)
    known = name if prefix == "iso4217" or name == "shares" else None
    return Quantity(amount, known, max(scale, 0), per[0].rpartition(":")[2].removesuffix("s") if per else None)


def _printed(figure: Element) -> Decimal:
    style = figure.get("format", "").replace("-", "")
    if style.endswith(("fixedzero", "zerodash", "numdash")):
        return Decimal(0)
    point = "," if style.endswith(("commadecimal", "numdotcomma", "numspacecomma", "numcomma")) else "."
    return Decimal(re.sub(rf"[^\d{point}]", "", _text(figure)).replace(",", "."))


def _period(context: Element) -> Period:
    days = [date.fromisoformat(text[:10]) for text in _texts(context, "startdate", "enddate", "instant")]
    months = max(round((days[-1] - days[0]).days / _DAYS_A_MONTH), 1) if len(days) > 1 else 0
    return FiscalCalendar().period(days[-1], months)


def _texts(parent: Element, *names: str) -> Iterator[str]:
    return (_text(element) for element in parent.iter() if _name(element) in names)


def _text(element: Element) -> str:
    return "".join(map(str, element.itertext())).strip()


def _name(element: Element) -> str:
    return str(element.tag).rpartition(":")[2]
