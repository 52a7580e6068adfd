"""Which print of a figure to believe, where several documents or tables give one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from tieout.domain.document import Document, Kind
from tieout.domain.fact import Fact
from tieout.domain.holdings import recency
from tieout.domain.period import Period
from tieout.domain.plan import Note, NoteKind
from tieout.finance.vocabulary import load

_KINDS = {kind: rank for rank, kind in enumerate(Kind)}
_FAR = 1000


class Unsettled(Exception):
    """Sources of equal standing disagree."""

    def __init__(self, facts: Sequence[Fact]) -> None:
        self.facts = tuple(facts)
        self.handles = tuple(fact.id for fact in facts)


def table_of(fact: Fact) -> tuple[str, int]:
    return fact.source.document_id, fact.source.block


def same_size(one: Fact, other: Fact) -> bool:
    return one.quantity.agrees_with(other.quantity) or one.quantity.amount == -other.quantity.amount


def has_wrong_sign(fact: Fact, facts: Sequence[Fact]) -> bool:
    """A return on equity that is positive beside a loss has lost its minus."""
    if not (key := load("plausible")["same_sign"].get(fact.metric)):
        return False
    place = key, fact.period, fact.basis, table_of(fact)
    beside = [each for each in facts if each.metric == key and (key, each.period, each.basis, table_of(each)) == place]
    return bool(beside) and all(each.quantity.amount * fact.quantity.amount < 0 for each in beside)


def _contradicts(fact: Fact, formal: Sequence[Fact]) -> bool:
    alike = [each for each in formal if each.period and fact.period and each.period.same_as(fact.period)]
    return not any(same_size(fact, each) for each in alike) if alike else any(_is_misdated(fact, x) for x in formal)


def _is_misdated(fact: Fact, stated: Fact) -> bool:
    """In a third-quarter report, a table headed 本报告期 may give the nine months."""
    own, longer = fact.period, stated.period
    is_within = own and longer and own.closes == longer.closes and 0 < own.months < longer.months
    is_sum = fact.quantity.is_money and not fact.quantity.per and fact.quantity.amount
    return bool(is_within and is_sum) and same_size(fact, stated)


def _last_word(document: Document) -> tuple[date, float]:
    """Only an uploader gives the time of day."""
    return recency(document)[0], 0 if document.published_at_assumed else document.published_at.timestamp()


def _corrects(newer: Document, older: Document) -> bool:
    """A correction stands unless the other is known to be later. Of two corrections, one must be known to be later."""
    if newer.profile.kind is not Kind.CORRECTION:
        return False
    if not (newer.issued and older.issued):
        return older.profile.kind is not Kind.CORRECTION
    if older.profile.kind is Kind.CORRECTION:
        return _last_word(newer) > _last_word(older)
    return newer.issued >= older.issued


@dataclass(frozen=True)
class Authority:
    documents: Mapping[str, Document]

    def of(self, fact: Fact) -> Document:
        return self.documents[fact.source.document_id]

    def corrects(self, fact: Fact) -> bool:
        document = self.of(fact)
        return document.profile.kind is Kind.CORRECTION or document.supersedes is not None

    def is_formal(self, fact: Fact) -> bool:
        return fact.statement is not None or self.corrects(fact)

    def credible(self, prints: Sequence[Fact]) -> list[Fact]:
        """A table that contradicts the statements in one year is about something else in all its years."""
        formal = [fact for fact in prints if self.is_formal(fact)]
        foreign = {table_of(fact) for fact in prints if not self.is_formal(fact) and _contradicts(fact, formal)}
        return [fact for fact in prints if self.is_formal(fact) or table_of(fact) not in foreign]

    def rank(self, document: Document, period: Period | None) -> tuple[int, int, int]:
        """Lowest first: the period's own report, then the nearest later one; the kind of document; the newer.

        A draft comes after everything that is signed.
        """
        own = document.profile.period
        after = own.closes - period.closes if own and period else -own.closes if own else 0
        is_report = _KINDS[document.profile.kind] <= _KINDS[Kind.EARNINGS]
        distance = _FAR if not is_report or (period and (own is None or after < 0)) else after
        kind = _KINDS[Kind.ANNOUNCEMENT if document.profile.kind is Kind.CORRECTION else document.profile.kind]
        return distance + 2 * _FAR * document.profile.draft, kind, -recency(document)[0].toordinal()

    def replaces(self, new: Fact, old: Fact) -> bool:
        newer, older = self.of(new), self.of(old)
        if new.basis.restated is False or new.quantity.agrees_with(old.quantity):
            return False
        if newer is older:
            return old.basis.restated is False
        if newer.profile.draft and not older.profile.draft:
            return False
        return _corrects(newer, older) or self._supersedes(newer, older)

    def revises(self, new: Fact, old: Fact) -> bool:
        differs = not new.quantity.agrees_with(old.quantity)
        return bool(new.basis.restated) or self.replaces(new, old) or (differs and self._restates(new, old))

    def _supersedes(self, newer: Document | None, older: Document) -> bool:
        for _ in self.documents:
            if newer is None or newer.supersedes in (None, older.id):
                break
            newer = self.documents.get(newer.supersedes or "")
        return newer is not None and newer.supersedes == older.id

    def current(self, chosen: Fact, prints: Sequence[Fact]) -> tuple[Fact, tuple[Note, ...]]:
        """The figure as last corrected, and what a reader should know of its other prints."""
        newer = [fact for fact in prints if self.replaces(fact, chosen)]
        fact = max(newer, key=lambda each: _last_word(self.of(each)), default=chosen)
        others = [other for other in prints if not other.quantity.agrees_with(fact.quantity)]
        replaced = [other for other in others if self.replaces(fact, other)]
        if corrected := [
            other
            for other in replaced
            if self.of(other) is not self.of(fact) or self.of(fact).profile.kind is Kind.CORRECTION
        ]:
            return fact, (Note(NoteKind.SUPERSEDED, (chosen.id if newer else corrected[0].id,)),)
        rivals = [other for other in others if other not in replaced and self.of(other) is not self.of(fact)]
        if tied := [other for other in rivals if self._ties(fact, other)]:
            raise Unsettled([fact, *tied[:1]])
        if restated := [other for other in rivals if self._restates(other, fact)]:
            return fact, (Note(NoteKind.RESTATED, (self.latest(restated).id,)),)
        rivals = [other for other in rivals if not self._restates(fact, other)]
        return fact, (Note(NoteKind.CONFLICT, (rivals[0].id,)),) if rivals else ()

    def latest(self, prints: Sequence[Fact]) -> Fact:
        """The one in the report of the latest period."""
        return max(prints, key=lambda each: own.closes if (own := self.of(each).profile.period) else 0)

    def _ties(self, one: Fact, other: Fact) -> bool:
        first, second = self.of(one), self.of(other)
        is_ordered = first.issued and second.issued and first.issued != second.issued
        return not is_ordered and self.rank(first, one.period)[:2] == self.rank(second, one.period)[:2]

    def _restates(self, later: Fact, earlier: Fact) -> bool:
        new, old = self.of(later).profile.period, self.of(earlier).profile.period
        if self.of(later).profile.draft:
            return False
        return bool(later.basis.restated) or bool(new and old and new.closes > old.closes and later.statement)
