"""Which of the visible documents could answer, and how likely each is to."""

from collections.abc import Sequence
from dataclasses import dataclass

from tieout.domain.document import Document, Kind
from tieout.domain.period import Period
from tieout.domain.query import Query

# Months by which a report may follow a period and still print it: five-year summaries, or last year's column.
_LOOKS_BACK = {Kind.ANNUAL: 48, Kind.SUMMARY: 48, Kind.INTERIM: 21, Kind.QUARTERLY: 21}
# Months by which it may precede one and give its opening balances or guidance.
_LOOKS_AHEAD = 18
OWN = 1.0
_WITHIN, _UNDATED, _NEIGHBOUR, _DISTANT = 0.7, 0.6, 0.4, 0.2


@dataclass(frozen=True, slots=True)
class Scope:
    documents: tuple[Document, ...]
    """The likeliest first."""
    fit: dict[str, float]
    """By document id, from 0 to `OWN`: the report of the very period asked about."""


def narrow(query: Query, documents: Sequence[Document]) -> Scope:
    """Company and period each only take documents away. If none is left, nothing is searched."""
    named = {*query.entities, *query.choices}
    if named or query.unknown_entities:
        documents = [each for each in documents if each.profile.company is None or each.profile.company in named]
    newest = _newest_reports(documents)
    fit = {each.id: _fit(each, query.periods, newest.get(each.profile.company, 0)) for each in documents}
    if named:
        fit.update({each.id: fit[each.id] / 2 for each in documents if each.profile.company is None})
    kept = sorted((each for each in documents if fit[each.id]), key=lambda each: each.published_at, reverse=True)
    kept.sort(key=lambda each: -fit[each.id])
    return Scope(tuple(kept), {each.id: fit[each.id] for each in kept})


def _newest_reports(documents: Sequence[Document]) -> dict[str | None, int]:
    newest: dict[str | None, int] = {}
    for profile in (document.profile for document in documents):
        if profile.period and profile.kind in _LOOKS_BACK:
            newest[profile.company] = max(profile.period.closes, newest.get(profile.company, 0))
    return newest


def _fit(document: Document, periods: Sequence[Period], newest: int) -> float:
    own = document.profile.period
    if not periods:
        return _UNDATED if own is None else max(_DISTANT, OWN - max(newest - own.closes, 0) / 60)
    last = max(period.closes for period in periods)
    # A report prints the years before it too, so the last period's report is the likeliest.
    return max(_fit_to(document, period, newest) * (1 if period.closes == last else 0.8) for period in periods)


def _fit_to(document: Document, period: Period, newest: int) -> float:
    profile = document.profile
    if profile.period is None:
        dated = profile.signed and profile.calendar.period(profile.signed, 0).closes
        if not dated:
            return _UNDATED
        return 0.9 if period.opens <= dated <= period.closes + 2 else _NEIGHBOUR
    after = profile.period.closes - period.closes
    if after == 0:
        return OWN
    if (
        period.opens < profile.period.closes < period.closes
        or profile.period.opens < period.closes <= profile.period.closes
    ):
        return _WITHIN
    if -_LOOKS_AHEAD <= after <= 12:
        return _NEIGHBOUR
    if profile.kind not in _LOOKS_BACK:
        return _DISTANT
    # The newest report also speaks of years to come: maturities, commitments, targets.
    return _DISTANT if 0 < after <= _LOOKS_BACK[profile.kind] or (after < 0 and profile.period.closes == newest) else 0
