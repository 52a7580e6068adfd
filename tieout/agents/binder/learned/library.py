"""A company's facts, with the scorer's word on whatever the rules cannot name. Code still has the veto."""

import re
from collections.abc import Sequence
from functools import cached_property

from tieout.agents.binder.authority import Unsettled, same_size
from tieout.agents.binder.labels import fields, is_cell, is_dated_row, telling
from tieout.agents.binder.learned import reports
from tieout.agents.binder.learned.lexicon import words
from tieout.agents.binder.learned.scorer import Ranking, shipped
from tieout.agents.binder.learned.shortlist import Labels, shortlist
from tieout.agents.binder.learned.sought import Sought
from tieout.agents.binder.lookup import Found, Library, covers, happened_in
from tieout.domain.fact import Aspect, Fact
from tieout.domain.period import Period
from tieout.domain.plan import Evidence
from tieout.domain.quantity import PERCENT
from tieout.domain.query import Measure
from tieout.domain.question import Question
from tieout.finance.metrics import bare, label_words

SURE = 0.85
"""The confidence from which a figure is claimed. docs/binding.md says how it was set."""
_OFFERS = 3
_NARROWING = re.compile(r",|—| [-–] ")
_WORTH_OFFERING = 0.02


class LearnedLibrary(Library):
    def __init__(self, question: Question, entity: str | None, evidence: Evidence) -> None:
        super().__init__(question, entity, evidence)
        self._reports = reports.likeliest(list(self.authority.documents.values()), question.periods)
        self._by_id = {fact.id: fact for fact in self.facts}
        self._rankings: dict[Sought, Ranking] = {}

    @cached_property
    def _labels(self) -> Labels:
        ids = {report.id for report in self._reports}
        return Labels([fact for fact in self.facts if fact.source.document_id in ids], shipped().lexicon.vocabulary)

    def rank(self, sought: Sought) -> Ranking:
        if sought not in self._rankings:
            ids = shortlist(sought, [self._labels], shipped().lexicon, reports.latest(self._reports))
            near = [(score, self._by_id[each]) for score, each in ids]
            self._rankings[sought] = shipped().rank(sought, near, self.authority.documents)
        return self._rankings[sought]

    def phrase(
        self, measure: Measure, period: Period | None, scope: str | None, aspect: Aspect = Aspect.LEVEL
    ) -> Found | None:
        found = super().phrase(measure, period, scope, aspect)
        if found or period is None or aspect is not Aspect.LEVEL or not measure.qualifiers:
            return found
        found = self.claim(Sought.line(measure, period, self.question.basis), scope)
        return found if found and found.fact.aspect is Aspect.LEVEL else None

    def claim(self, sought: Sought, scope: str | None = None) -> Found | None:
        """The first figure, if the scorer is sure of it and nothing vetoes it."""
        ranking = self.rank(sought)
        if ranking.confidence < SURE:
            return None
        prints = [fact for fact in ranking.candidates[0].prints if self._may_claim(fact, sought)]
        return self._standing(self.in_best_report(prints, sought.period, scope))

    def offers(self, sought: Sought, also: Sequence[Fact] = ()) -> list[Fact]:
        """`also` are offered whatever the scorer makes of them, after its own."""
        likely = (each for each in self.rank(sought).candidates if each.chance >= _WORTH_OFFERING)
        found = (self._standing([fact for fact in each.prints if _may_offer(fact, sought)]) for each in likely)
        kept = [fact for fact in also if _may_offer(fact, sought)]
        others = {each.fact.quantity.amount: each.fact for each in found if each}.values()
        return [
            *[fact for fact in others if not any(same_size(fact, each) for each in kept)][: _OFFERS - len(kept)],
            *kept,
        ]

    def chance_of(self, fact: Fact, sought: Sought) -> float:
        candidates = self.rank(sought).candidates
        return sum(each.chance for each in candidates if any(same_size(own, fact) for own in each.prints))

    def _may_claim(self, fact: Fact, sought: Sought) -> bool:
        period, own = sought.period or self.authority.of(fact).profile.period, self._period_of(fact)
        is_of_period = covers(own, period, None) or bool(period and happened_in(fact, period))
        is_of_basis = fact.basis.adjusted <= sought.basis.adjusted and not sought.basis.restated
        return (
            is_of_period
            and is_of_basis
            and not is_dated_row(fact)
            and _may_offer(fact, sought)
            and not _is_of_another_kind(fact, sought)
        )

    def _standing(self, prints: Sequence[Fact]) -> Found | None:
        """The best print at its finest, or the figure that has since corrected it; none if reports disagree."""
        if not prints:
            return None
        alike = (fact for fact in prints if fact.quantity.agrees_with(prints[0].quantity))
        chosen = min(alike, key=lambda fact: fact.quantity.resolution)
        others = [fact for fact in self.facts if _is_same_line(fact, chosen) and self._may_revise(fact, chosen)]
        try:
            return self._current(chosen, [chosen, *others])
        except Unsettled:
            return None

    def _may_revise(self, fact: Fact, chosen: Fact) -> bool:
        return fact is not chosen and (self.authority.corrects(fact) or self.authority.replaces(fact, chosen))


def _may_offer(fact: Fact, sought: Sought) -> bool:
    quantity = fact.quantity
    is_other_kind = (
        quantity.is_money if sought.unit == "percent" else sought.unit == "money" and quantity.unit == PERCENT
    )
    return not fact.doubt and not is_other_kind


def _is_of_another_kind(fact: Fact, sought: Sought) -> bool:
    """The row narrows the asker's name one way, and the asker another: "inland leases" are not "Leases, coastal"."""
    asked = set(words(" ".join(word for leaf in sought.leaves for word in leaf.qualifiers)))
    name, *narrowing = (set(filter(label_words, words(part))) for part in _NARROWING.split(bare(fact.label)))
    is_unprinted = any(map(label_words, asked - set(words(" ".join(fields(fact))))))
    is_narrowed = any(narrowing) and set(sought.words).isdisjoint(set().union(*narrowing))
    return is_cell(fact) and not fact.metric and bool(name & asked) and is_narrowed and is_unprinted


def _is_same_line(one: Fact, other: Fact) -> bool:
    is_named_alike = (one.metric and one.metric == other.metric) or telling(one.label) == telling(other.label)
    is_placed_alike = (one.basis.segment, one.aspect) == (other.basis.segment, other.aspect)
    return bool(is_named_alike) and is_placed_alike and covers(one.period, other.period, None)
