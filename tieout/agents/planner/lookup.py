"""Finds the one fact for a company, a name, a period and a basis."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from tieout.agents.planner.authority import Authority, Unsettled
from tieout.agents.planner.matching import Phrase, is_total, telling
from tieout.domain.document import Document, Kind
from tieout.domain.fact import Aspect, Consolidation, Fact, Footing, Statement
from tieout.domain.period import Period
from tieout.domain.plan import Evidence, Note
from tieout.domain.quantity import PERCENT
from tieout.domain.query import Measure, Operation, Query
from tieout.finance.formulas import stand_ins
from tieout.finance.metrics import METRICS, label_words

# A match must beat any that gives another figure by this much.
_MARGIN = 0.15
# A row this much worse than the best is another row, even if only it has the period.
_NEAR = 0.6


class Found(NamedTuple):
    fact: Fact
    notes: tuple[Note, ...] = ()


class Library:
    """One company's retrieved facts, as one question sees them."""

    def __init__(self, query: Query, entity: str | None, evidence: Evidence) -> None:
        self.query = query
        own = [each for each in evidence.documents if entity is None or each.profile.company == entity]
        self.authority = Authority({document.id: document for document in own})
        self.facts = [
            f for f in evidence.facts if f.source.document_id in self.authority.documents and self._on_basis(f)
        ]
        self._by_metric: dict[str | None, list[Fact]] = defaultdict(list)
        for fact in self.facts:
            self._by_metric[fact.metric].append(fact)
        self._scored: dict[tuple[Measure, Aspect], list[tuple[float, Fact]]] = {}
        self._prints: dict[str, list[Fact]] = {}

    def with_query(self, query: Query, facts: Sequence[Fact]) -> "Library":
        return Library(query, None, Evidence(tuple(self.authority.documents.values()), tuple(facts)))

    def _on_basis(self, fact: Fact) -> bool:
        asked, basis = self.query.basis, fact.basis
        if (basis.consolidation is Consolidation.PARENT) != (asked.consolidation is Consolidation.PARENT):
            return False
        if asked.restated is False and basis.restated:
            return False
        return basis.guidance == asked.guidance and fact.footing is not Footing.BROKEN

    def reports(self, period: Period | None) -> list[Document]:
        return sorted(self.authority.documents.values(), key=lambda each: self.authority.rank(each, period))

    def prints(self, key: str) -> list[Fact]:
        """Every print of the company's own figure for a metric."""
        if key not in self._prints:
            facts = [
                fact for fact in self._by_metric.get(key, ()) if _is_whole(fact, key) and fact.aspect is Aspect.LEVEL
            ]
            trusted = [fact for fact in facts if self._is_trusted(fact)]
            # A table that contradicts the statements in one year is about something else in all its years.
            foreign = {_table(fact) for fact in facts if not self._is_trusted(fact) and _contradicts(fact, trusted)}
            self._prints[key] = [fact for fact in facts if self._is_trusted(fact) or _table(fact) not in foreign]
        return self._prints[key]

    def _is_trusted(self, fact: Fact) -> bool:
        document = self.authority.of(fact)
        return fact.statement is not None or document.profile.kind is Kind.CORRECTION or document.supersedes is not None

    def periods(self, measure: Measure) -> list[Period]:
        """Those that the name has a figure for, the latest first, and of those ending together the longest."""
        plain = self.prints(measure.metric) if measure.metric and not measure.qualifiers else []
        facts = plain or [fact for _, fact in self.matches(measure)]
        found = {self._period_of(fact) for fact in facts if not self._is_future(fact)}
        spans = {Period(p.year, p.month, p.months or p.month) for p in found if p}
        return sorted(spans, key=lambda period: (period.closes, period.months), reverse=True)

    def _is_future(self, fact: Fact) -> bool:
        own = self.authority.of(fact).profile.period
        return bool(own and fact.period and fact.period.closes > own.closes and not fact.basis.guidance)

    def _period_of(self, fact: Fact) -> Period | None:
        return fact.period or self.authority.of(fact).profile.period

    def metric(self, measure: Measure, period: Period | None, scope: str | None) -> Found | None:
        """`scope` is the id of the one document to look in, or None for all."""
        metric = METRICS[measure.metric or ""]
        prints = [fact for fact in self.prints(metric.id) if _covers(fact.period, period, metric.instant)]
        if self.query.basis.restated:
            prints = [
                f for f in prints if f.basis.restated or any(self.authority.revises(f, other) for other in prints)
            ]
        trusted = [fact for fact in prints if self._is_trusted(fact)]
        pool = [fact for fact in trusted or prints if scope in (None, fact.source.document_id)]
        if not pool:
            is_unlisted = not any(map(self._is_trusted, self.prints(metric.id))) and not self._has_stand_in(metric.id)
            return self.phrase(measure, period, scope) if is_unlisted and not prints and measure.text else None
        asked = set(label_words(measure.text))

        def rank(fact: Fact) -> tuple[object, ...]:
            named = self.query.statement is not None and fact.statement is not self.query.statement
            return (
                self.authority.rank(self.authority.of(fact), period),
                fact.source.column is None,
                named,
                (metric.statement, Statement.HIGHLIGHTS, fact.statement).index(fact.statement),
                fact.basis.restated is False,
                bool(period and period.end and fact.period and fact.period.end != period.end),
                bool(fact.parents)
                and not is_total(fact)
                and metric.id != "eps_basic"
                and len(pool) > 1
                and any(is_total(f) for f in pool),
                set(label_words(fact.label)) != asked,
            )

        best = min(map(rank, pool))
        chosen = self._agreed([fact for fact in pool if rank(fact) == best], certain=bool(trusted))
        finer = (
            [
                fact
                for fact in pool
                if fact.quantity.agrees_with(chosen.quantity) and self.authority.of(fact) is self.authority.of(chosen)
            ]
            if chosen
            else []
        )
        if chosen is None:
            return None
        chosen = min([chosen, *finer], key=lambda fact: fact.quantity.resolution)
        return self._current(
            chosen, [fact for fact in trusted or prints if fact.source.column is not None or self._is_trusted(fact)]
        )

    def _has_stand_in(self, key: str) -> bool:
        return any(map(self.prints, stand_ins(key)))

    def _agreed(self, equals: Sequence[Fact], *, certain: bool) -> Fact | None:
        """Statements that disagree are put to the asker. Lesser tables that do were probably about other things."""
        first = equals[0]
        rivals = [fact for fact in equals if not _same_size(fact, first)]
        if rivals and certain and _table(rivals[0]) == _table(first):
            raise Unsettled([first, rivals[0]])
        return first if certain or not rivals else None

    def _current(self, chosen: Fact, prints: Sequence[Fact]) -> Found:
        if self.query.basis.restated is False:
            return Found(chosen)
        others = [fact for fact in prints if fact is chosen or fact.quantity.amount != -chosen.quantity.amount]
        return Found(*self.authority.current(chosen, others))

    def matches(self, measure: Measure, aspect: Aspect = Aspect.LEVEL) -> list[tuple[float, Fact]]:
        if (measure, aspect) not in self._scored:
            is_asked = self.query.operation is Operation.VALUE and measure in (*self.query.measures, self.query.literal)
            phrase = Phrase(measure, self.query.unit if is_asked else None, aspect)
            plain = [fact for fact in self.facts if fact.basis.adjusted <= self.query.basis.adjusted]
            scored = [(score, fact) for fact in plain if (score := phrase.score(fact))]
            self._scored[measure, aspect] = sorted(scored, key=lambda each: -each[0])
        return self._scored[measure, aspect]

    def phrase(
        self, measure: Measure, period: Period | None, scope: str | None, aspect: Aspect = Aspect.LEVEL
    ) -> Found | None:
        matches = self.matches(measure, aspect)
        dated = [(score, fact) for score, fact in matches if _covers(self._period_of(fact), period, None)]
        if not dated or dated[0][0] < matches[0][0] - _NEAR:
            return None
        leaders = [fact for score, fact in dated if score > dated[0][0] - _MARGIN]
        pool = [fact for fact in leaders if scope in (None, fact.source.document_id)]
        if not pool:
            return None
        report = min((self.authority.of(fact) for fact in pool), key=lambda each: self.authority.rank(each, period))
        pool = [fact for fact in pool if self.authority.of(fact) is report]
        pool = [fact for fact in pool if fact.basis.restated is not False] or pool
        pool = [
            fact for fact in pool if period and fact.period and period.end and fact.period.end == period.end
        ] or pool
        if self._agreed(pool, certain=False) is None:
            return None
        chosen = min(pool, key=lambda fact: fact.quantity.resolution)
        same_row = [fact for fact in leaders if telling(fact.label) == telling(chosen.label)]
        return self._current(
            chosen,
            [
                fact
                for fact in same_row
                if fact is chosen
                or self.authority.of(fact).profile.kind is Kind.CORRECTION
                or self.authority.of(fact).supersedes
            ],
        )


def _table(fact: Fact) -> tuple[str, int]:
    return fact.source.document_id, fact.source.block


def _same_size(one: Fact, other: Fact) -> bool:
    return one.quantity.agrees_with(other.quantity) or one.quantity.amount == -other.quantity.amount


def _is_whole(fact: Fact, key: str) -> bool:
    is_percent = fact.quantity.unit == PERCENT
    adjusted = fact.basis.adjusted and key not in (
        "adjusted_ebitda",
        "free_cash_flow",
        "ebitda",
        "tangible_book_value_per_share",
        "rotce",
    )
    return fact.basis.segment is None and not adjusted and is_percent == (METRICS[key].unit == "percent")


def _contradicts(fact: Fact, trusted: Sequence[Fact]) -> bool:
    alike = [each for each in trusted if each.period and fact.period and each.period.same_as(fact.period)]
    return bool(alike) and not any(_same_size(fact, each) for each in alike)


def _covers(own: Period | None, asked: Period | None, instant: bool | None) -> bool:
    """`instant` says whether the figure is a balance or a flow; None where that is not known."""
    if own is None or asked is None:
        return own is asked
    if not own.at_end().same_as(asked.at_end()):
        return False
    if instant or (instant is None and own.is_instant):
        return True
    return own.months == (asked.months or asked.month)
