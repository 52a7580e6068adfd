"""Which of the visible documents could answer, and how likely each is to."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain

from tieout.agents.retriever.standing import admissible
from tieout.domain.document import Document, Kind
from tieout.domain.holdings import Holdings, recency
from tieout.domain.period import Period
from tieout.domain.question import Question
from tieout.finance import periods, spelling, vocabulary
from tieout.finance.words import fold

# Months by which a report may follow a period and still print it: five-year summaries, or last year's column.
_LOOKS_BACK = {Kind.ANNUAL: 48, Kind.SUMMARY: 48, Kind.INTERIM: 21, Kind.QUARTERLY: 21}
# Months by which it may precede one and give its opening balances or guidance.
_LOOKS_AHEAD = 18
_OWN, _CURRENT, _WITHIN, _UNDATED, _NEIGHBOUR, _DISTANT = 1.0, 0.9, 0.7, 0.6, 0.4, 0.2
_EARLIER = 0.8  # A report prints the years before it too, so of several periods the last one's is the likeliest.
_UNCITED = 0.55  # The question names a kind of document, and this is of another.
_DAYS_TO_FILE = 7
_MONTHS_TO_STALE = 60
_FEW_COMPANIES = 20


@dataclass(frozen=True, slots=True)
class Scope:
    documents: tuple[Document, ...]
    """The likeliest first."""
    fit: dict[str, float]
    """By document id, up to 1 for the report of the very period asked about."""
    of_other_periods: frozenset[str]
    is_open: bool = False
    """Whether the question leaves open which company it is about."""

    def tiers(self) -> tuple[list[Document], list[Document]]:
        """Each company's likeliest documents, then the rest. Searched apart, last year's text cannot crowd this out."""
        best: dict[str | None, float] = {}
        first: list[Document] = []
        rest: list[Document] = []
        for document in self.documents:
            top = best.setdefault(document.profile.company, self.fit[document.id])
            (first if self.fit[document.id] >= 0.8 * top else rest).append(document)
        return first, rest

    def of_few_companies(self) -> "Scope":
        """For work that is done company by company: a search that names none is open to thousands."""
        if not self.is_open:
            return self
        few = set(list(dict.fromkeys(each.profile.company for each in self.documents))[:_FEW_COMPANIES])
        return replace(self, documents=tuple(each for each in self.documents if each.profile.company in few))

    def likeliest(self, each_company: int) -> list[Document]:
        """Reports first, so that no number of notices pushes one out."""
        seen: Counter[tuple[str | None, bool]] = Counter()
        kept = []
        for document in self.of_few_companies().documents:
            seen[key := (document.profile.company, document.profile.kind in _LOOKS_BACK)] += 1
            if seen[key] <= each_company or document.profile.kind is Kind.CORRECTION:
                kept.append(document)
        return kept


def narrow(question: Question, documents: Sequence[Document], *, of_any_standing: bool = False) -> Scope:
    """Company and period each only take documents away. If none is left, nothing is searched."""
    named = {*question.entities, *question.choices}
    if named or question.unknown_entities:
        documents = Holdings.of(documents).about(*named)
    if not of_any_standing:
        documents = admissible(question, documents)
    newest = _newest_reports(documents)
    fit = {each.id: _fit(each, question, newest.get(each.profile.company, 0)) for each in documents}
    dated = (each.id for each in documents if question.periods and each.profile.period)
    others = frozenset(key for key in dated if fit[key] < _WITHIN * _EARLIER)
    kinds = _kinds_named(question.text)
    if cited := {each.id for each in documents if each.profile.kind in kinds and fit[each.id] >= _NEIGHBOUR}:
        fit = {key: value if key in cited else value * _UNCITED for key, value in fit.items()}
    if reports := _reports_named(question.text, documents):
        fit = {key: _OWN if key in reports else value * _UNCITED for key, value in fit.items()}
        others -= reports
    kept = sorted((each for each in documents if fit[each.id]), key=recency, reverse=True)
    kept.sort(key=lambda each: -fit[each.id])
    return Scope(tuple(kept), {each.id: fit[each.id] for each in kept}, others, not question.entities)


def _kinds_named(text: str) -> frozenset[Kind]:
    return frozenset(_kinds()[spelling.key(name)] for name in _kind_names().findall(fold(text)))


def _reports_named(text: str, documents: Sequence[Document]) -> set[str]:
    """ "The FY2016 10-K" is where to look, though the question be about 2015."""
    text = fold(text)
    names = {found.start(): _kinds()[spelling.key(found[0])] for found in _kind_names().finditer(text)}
    dated = {(each.clue.year, names.get(each.end + 1)) for each in periods.spellings(text)} if names else set()
    return {
        each.id
        for each in (documents if dated else ())
        if each.profile.kind is Kind.ANNUAL and each.profile.period and (each.profile.period.year, Kind.ANNUAL) in dated
    }


@cache
def _kinds() -> dict[str, Kind]:
    names = vocabulary.load("retrieval")["documents"]
    return {spelling.key(fold(name)): Kind(kind) for kind in names for name in names[kind]}


@cache
def _kind_names() -> re.Pattern[str]:
    return re.compile(spelling.any_of(chain(*vocabulary.load("retrieval")["documents"].values())))


def _newest_reports(documents: Sequence[Document]) -> dict[str | None, int]:
    newest: dict[str | None, int] = {}
    for profile in (document.profile for document in documents):
        if profile.period and profile.kind in _LOOKS_BACK:
            newest[profile.company] = max(profile.period.closes, newest.get(profile.company, 0))
    return newest


def _fit(document: Document, question: Question, newest: int) -> float:
    own = document.profile.period
    if not question.periods:
        return _CURRENT if own is None else max(_DISTANT, _OWN - max(newest - own.closes, 0) / _MONTHS_TO_STALE)
    last = max(period.closes for period in question.periods)
    fit = max(
        _fit_to(document, period, newest) * (1 if period.closes == last else _EARLIER) for period in question.periods
    )
    is_earlier = own is not None and 0 < last - own.closes <= 12
    return max(fit, _CURRENT) if question.basis.guidance and is_earlier else fit


def _fit_to(document: Document, period: Period, newest: int) -> float:
    profile = document.profile
    own = profile.period
    if own is None:
        if profile.signed is None:
            return _UNDATED
        if period.end and period.months < 3 and abs((profile.signed - period.end).days) <= _DAYS_TO_FILE:
            return _OWN
        signed = profile.calendar.period(profile.signed, 0).closes
        return _CURRENT if period.opens - 1 <= signed <= period.closes + 1 else _NEIGHBOUR
    after = own.closes - period.closes
    if after == 0:
        # A year is the annual report's business, and its last quarter the earnings release's.
        is_apt = profile.kind not in (Kind.ANNUAL, Kind.EARNINGS) or (profile.kind is Kind.EARNINGS) == (
            period.months == 3
        )
        return _OWN if is_apt else _CURRENT
    if period.opens < own.closes < period.closes or own.opens < period.closes < own.closes:
        return _WITHIN
    if -_LOOKS_AHEAD <= after <= 12:
        return _NEIGHBOUR
    # The newest report also speaks of years to come: maturities, commitments, targets.
    looks_ahead = after < 0 and own.closes == newest
    return _DISTANT if profile.kind not in _LOOKS_BACK or 0 < after <= _LOOKS_BACK[profile.kind] or looks_ahead else 0
