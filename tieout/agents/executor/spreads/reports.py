"""The company's own signed reports, and which of their figures a spread may show."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from tieout.agents.binder.authority import Authority
from tieout.agents.binder.labels import is_cell
from tieout.agents.binder.lookup import Found, Library
from tieout.agents.retriever.books import on_books_asked
from tieout.agents.retriever.scales import in_agreed_scales
from tieout.agents.retriever.standing import of_standing_asked
from tieout.domain.document import PERIODIC, Document, Kind
from tieout.domain.fact import Aspect, Consolidation, Fact, Footing, Statement
from tieout.domain.holdings import Holdings
from tieout.domain.period import Period
from tieout.domain.plan import Evidence
from tieout.domain.query import Measure
from tieout.domain.question import Question
from tieout.store.shelf import Shelf

# Months by which a report may precede the first period and be needed to derive it, or follow the last and print it.
_BEFORE, _AFTER = 12, 36
_MAIN_LINES = ("revenue", "net_profit", "total_assets", "operating_cash_flow")


class Reports:
    def __init__(self, company: str, periods: Sequence[Period], shelf: Shelf) -> None:
        self.shelf = shelf
        about = Holdings.of(shelf.documents).about(company)
        signed = [each for each in about if not each.profile.draft and not each.profile.research]
        self.authority = Authority({each.id: each for each in signed})
        self.corrections = [each for each in signed if each.profile.kind is Kind.CORRECTION]
        self.documents = [each for each in signed if each not in self.corrections and _may_print(each, periods)]
        self._question = Question("", entities=(company,), periods=tuple(periods))

    def cells(self, facts: Iterable[Fact]) -> list[Fact]:
        """The dated cells that report the group's results, in its primary books."""
        cells = [
            fact
            for fact in facts
            if is_cell(fact) and fact.aspect is Aspect.LEVEL and self._is_past(fact) and self._is_group(fact)
        ]
        reported = of_standing_asked(self._question, cells, list(self.authority.documents.values()))
        return on_books_asked(self._question, reported)

    def library(self, facts: Iterable[Fact]) -> Library:
        return Library(self._question, None, Evidence(tuple(self.authority.documents.values()), tuple(facts)))

    def summarised(self, metric: str, period: Period) -> Found | None:
        """In a table of key figures, which goes further back than the statements do."""
        facts = self.cells(self.shelf.facts_by_metric(self.documents, [metric]))
        library = self.library(fact for fact in facts if fact.statement is Statement.HIGHLIGHTS and self.is_sound(fact))
        return library.metric(Measure(metric=metric), period, None)

    def is_sound(self, fact: Fact) -> bool:
        is_misscaled = fact.quantity.is_money and (fact.source.document_id, fact.quantity.scale) in self._misscaled
        return (
            fact.doubt is None and fact.footing is not Footing.BROKEN and not (is_misscaled and not fact.quantity.per)
        )

    def _is_past(self, fact: Fact) -> bool:
        """A column for a year after the report's own is a maturity or a commitment."""
        own = self.authority.of(fact).profile.period
        is_dated = own and self.authority.of(fact).profile.kind in PERIODIC
        return fact.period is not None and not (own and is_dated and fact.period.closes > own.closes)

    def _is_group(self, fact: Fact) -> bool:
        return fact.basis.consolidation is not Consolidation.PARENT or (fact.basis.sole and not self._has_group)

    @cached_property
    def _main_lines(self) -> list[Fact]:
        return self.shelf.facts_by_metric(self.documents, _MAIN_LINES)

    @cached_property
    def _has_group(self) -> bool:
        return any(fact.basis.consolidation is Consolidation.CONSOLIDATED for fact in self._main_lines)

    @cached_property
    def _misscaled(self) -> set[tuple[str, int | None]]:
        agreed = {fact.id for fact in in_agreed_scales(self._main_lines, self.documents)}
        return {(fact.source.document_id, fact.quantity.scale) for fact in self._main_lines if fact.id not in agreed}


def _may_print(document: Document, periods: Sequence[Period]) -> bool:
    own = document.profile.period
    return own is None or any(-_BEFORE <= own.closes - period.closes <= _AFTER for period in periods)
