"""The risk and compliance agents: where a portfolio stands against its limits, and what would bring it within them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

import numpy as np

from tieout.agents.risk import names
from tieout.domain.portfolio import Assessment, Book, Exposure, Gauge, Level, Limit, Proposal, Remedy, Screening
from tieout.finance.portfolio.gauges import Market, Vector
from tieout.finance.portfolio.rebalancing import Bound, rebalance
from tieout.finance.vocabulary import load


def assess(book: Book, market: Market, weights: Sequence[Decimal] = ()) -> Assessment:
    """Of the book as it is, or with other `weights`. Of the positions and sectors within limits, only the largest."""
    if not book.is_valued:
        return Assessment(unchecked=book.limits, veto=True)
    held = _fractions(weights or weights_of(book))
    limited = list(_limited(book, market))
    levels = []
    for gauge, limit in limited:
        level = market.measure(gauge, held)
        levels.append(Level(gauge, _points(level), limit, _bound(gauge, limit).is_broken_by(level)))
    taken = {gauge for gauge, _ in limited}
    free = [each for kind in Exposure for each in _each(Gauge(kind), market) if each not in taken]
    levels += [Level(gauge, _points(market.measure(gauge, held))) for gauge in free if market.can_measure(gauge)]
    unchecked = tuple(limit for limit in book.limits if not market.can_measure(limit.gauge))
    is_blind = unchecked or any(finding.kind in ("unread_limit", "no_limits") for finding in book.findings)
    return Assessment(tuple(_telling(levels)), unchecked, bool(is_blind) or any(level.breached for level in levels))


def screen(book: Book) -> Screening:
    restricted = {names.security_key(name) for name in load("compliance")["restricted"]}
    return Screening(tuple(h.name for h in book.securities if restricted & set(map(names.security_key, h.names))))


def propose(book: Book, market: Market, screening: Screening) -> Proposal:
    if not book.is_valued or not book.securities:
        return Proposal(Remedy.UNDECIDED)
    bounds = [_bound(gauge, limit) for gauge, limit in _limited(book, market)]
    frozen = [name in screening.restricted for name in market.names]
    remedy, weights = rebalance(market, _fractions(weights_of(book)), bounds, frozen)
    if remedy is not Remedy.FOUND:
        return Proposal(remedy if bounds else Remedy.UNDECIDED)
    return Proposal(remedy, tuple(map(_points, weights)))


def weights_of(book: Book) -> list[Decimal]:
    return [holding.weight or Decimal(0) for holding in book.securities]


def _limited(book: Book, market: Market) -> Iterator[tuple[Gauge, Limit]]:
    """A limit on one position or sector stands in place of the limit on each."""
    own = {(limit.gauge, limit.is_floor) for limit in book.limits}
    for limit in book.limits:
        for gauge in _each(limit.gauge, market) if market.can_measure(limit.gauge) else ():
            if gauge == limit.gauge or (gauge, limit.is_floor) not in own:
                yield gauge, limit


def _each(gauge: Gauge, market: Market) -> list[Gauge]:
    subjects = {Exposure.POSITION: market.names, Exposure.SECTOR: market.sectors}.get(gauge.exposure)
    if gauge.subject or subjects is None:
        return [gauge]
    return [replace(gauge, subject=subject) for subject in dict.fromkeys(subjects)]


def _telling(levels: list[Level]) -> Iterator[Level]:
    for exposure in Exposure:
        of_kind = sorted((each for each in levels if each.gauge.exposure is exposure), key=lambda each: -each.amount)
        for rank, level in enumerate(of_kind):
            if not rank or level.breached or not level.gauge.subject or (level.limit and level.limit.gauge.subject):
                yield level


def _bound(gauge: Gauge, limit: Limit) -> Bound:
    return Bound(gauge, float(limit.bound) / 100, limit.is_floor)


def _fractions(points: Sequence[Decimal]) -> Vector:
    return np.array([float(each) / 100 for each in points])


def _points(fraction: float) -> Decimal:
    return Decimal(f"{fraction * 100:.10f}") + 0
