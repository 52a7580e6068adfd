"""Whether two figures belong in one calculation: whose they are, of when, and on what basis."""

import re
from dataclasses import dataclass
from itertools import product

from tieout.domain.errors import BasisMismatch, PeriodMismatch
from tieout.domain.fact import Fact

_IDLE = re.compile(r"\d+|[(（][^()（）]*[)）]")


@dataclass(frozen=True, slots=True)
class Origin:
    """The facts behind one operand, and what it measures with period and company left out."""

    measure: str = ""
    facts: tuple[Fact, ...] = ()

    @classmethod
    def of(cls, fact: Fact) -> "Origin":
        return cls(fact.metric or _IDLE.sub("", fact.label.lower()), (fact,))


def check_fit(op: str, left: Origin, right: Origin) -> None:
    if not left.facts or not right.facts:
        return
    pairs = list(product(left.facts, right.facts))
    alike = left.measure == right.measure
    for one, other in pairs:
        if not alike and one.entity and other.entity and one.entity != other.entity:
            raise BasisMismatch(f"{one.entity} and {other.entity} are different companies. Choose one of them.")
        if not alike and len({one.basis.consolidation, other.basis.consolidation} - {None}) > 1:
            raise BasisMismatch("One figure is consolidated and another the parent's alone. Choose one basis.")
        if one.entity == other.entity and not alike and one.basis.secondary != other.basis.secondary:
            raise BasisMismatch("The figures are from two sets of books. Choose one standard and one currency.")
    if alike or all(_in_line(one, other) for one, other in pairs):
        _check_lengths(op, left, right)
    elif not (_covered(left, right) or _covered(right, left)):
        raise PeriodMismatch(
            f"“{left.facts[0].label}” and “{right.facts[0].label}” are of different periods. "
            "Choose both figures from the same period."
        )


def _in_line(one: Fact, other: Fact) -> bool:
    """Cells of one row or column, and figures of one paragraph, were printed to be read together."""
    a, b = one.source, other.source
    return (a.document_id, a.block) == (b.document_id, b.block) and (a.column == b.column or a.row == b.row)


def _check_lengths(op: str, left: Origin, right: Origin) -> None:
    """Spans of different lengths may be added or taken from one another, but not held against each other."""
    if len(left.facts) > 1 or len(right.facts) > 1:
        return
    one, other = left.facts[0].period, right.facts[0].period
    if not one or not other or one.is_instant or other.is_instant or one.months == other.months:
        return
    nested = one.opens == other.opens or one.closes == other.closes
    inside = other.opens <= one.opens and one.closes <= other.closes
    apart = one.closes <= other.opens or other.closes <= one.opens
    if not {"subtract": nested, "add": apart, "divide": inside, "percent": inside}.get(op, False):
        raise PeriodMismatch(
            f"One figure covers {one.months} months and the other {other.months}. Choose periods of the same length."
        )


def _covered(part: Origin, whole: Origin) -> bool:
    """Each period of `part` is one of `whole`'s, a balance at the start or end of one, or what two of them make."""
    periods = [fact.period for fact in whole.facts if fact.period]
    bounds = {end for period in periods if period.months for end in (period.opens, period.closes)}
    return not periods or all(
        {own.opens, own.closes} <= bounds
        or any(
            (own.closes, own.months) == (period.closes, period.months)
            or (own.is_instant and own.closes in (period.opens, period.closes))
            for period in periods
        )
        for fact in part.facts
        if (own := fact.period)
    )
