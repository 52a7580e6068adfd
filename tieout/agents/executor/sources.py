"""Binds a query's names in the documents on a shelf. What it finds depends only on the company, name and periods."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta

from tieout.agents import retriever
from tieout.agents.binder.learned.library import LearnedLibrary
from tieout.agents.binder.lookup import Library
from tieout.agents.executor import figures, lines
from tieout.agents.executor.figures import Figure
from tieout.agents.executor.measures import WORDS, View
from tieout.agents.executor.reported import calendar_of
from tieout.domain.document import Document
from tieout.domain.fact import Aspect, Basis, Consolidation, Footing
from tieout.domain.holdings import recency
from tieout.domain.period import Period
from tieout.domain.plan import Evidence
from tieout.domain.query import Measure
from tieout.domain.question import Question, Route
from tieout.finance import programs
from tieout.finance.standards import standards_in
from tieout.search import Index
from tieout.store import Shelf

_WEEK = timedelta(days=7)


@dataclass(frozen=True)
class ShelfSource:
    shelf: Shelf
    index: Index
    define: tuple[Measure, ...] = ()
    language: str = "en"
    degraded: set[str] = field(default_factory=set)
    """The stages that its searches have gone without."""

    def dated(self, period: Period, view: View) -> Period:
        is_day = period.is_instant and period.end
        return calendar_of(view.company, self.shelf).period(period.end, 0) if period.end and is_day else period

    def series(self, measure: Measure, view: View, periods: Sequence[Period | None]) -> list[Figure]:
        if measure.op == "cell":
            return self._cell(measure.text, view) * len(periods)
        for question, library in self._libraries(measure, view, periods):
            found = figures.series(library, question.measures[0], periods)
            if found and all(self._is_on_day(*each, view) for each in zip(found, periods, strict=True)):
                return found
        return []

    def printed_change(self, measure: Measure, view: View, period: Period) -> Figure | None:
        if measure.op != WORDS:  # A line of the statements has last year's figure beside it.
            return None
        libraries = self._libraries(measure, view, [period])
        found = (printed_change(own, each, period) for asked, own in libraries for each in asked.measures[1:])
        return next(filter(None, found), None)

    def _libraries(
        self, measure: Measure, view: View, periods: Sequence[Period | None]
    ) -> Iterator[tuple[Question, Library]]:
        for question in self._readings(measure, view):
            question = self._placed(question, view, tuple(filter(None, periods)))
            for evidence in self._evidence(question, view):
                self.degraded.update(evidence.degraded)
                yield question, Library(question, view.company, evidence)
                if question.unexplained:
                    yield question, LearnedLibrary(question, view.company, evidence)

    def _readings(self, measure: Measure, view: View) -> Iterator[Question]:
        """The dictionary comes first. A headcount or a guided figure may stand where only a search finds it."""
        documents, bases = self.shelf.documents.about(view.company), dict(view.bases)
        language = next((each.profile.language for each in documents), "en")
        if measure.op == WORDS or "adjusted" in bases:
            words = lines.name_of(measure, language)
            yield lines.read(f"adjusted {words}" if "adjusted" in bases else words, measure, view.company, documents)
            return
        if "guidance" not in bases:
            yield Question("", measures=(measure,))
        if searched := lines.by_names(measure, language, every="guidance" in bases):
            yield searched

    def _cell(self, handle: str, view: View) -> list[Figure]:
        facts = [fact for fact in self.shelf.facts([handle]) if fact.footing is not Footing.BROKEN]
        return [Figure(programs.fact(fact), (fact,)) for fact in facts if view.company in (None, fact.entity)]

    def _placed(self, question: Question, view: View, periods: tuple[Period, ...]) -> Question:
        """With all that the binder and the retriever go by."""
        bases = dict(view.bases)
        leaves = [leaf for each in (*question.measures, *self.define) for leaf in _leaves(each)]
        books = bases.get("books", "")
        return replace(
            question,
            entities=(view.company,) if view.company else (),
            language=self.language,
            periods=periods,
            metrics=tuple(dict.fromkeys(leaf.metric for leaf in leaves if leaf.metric)),
            unexplained=tuple(dict.fromkeys(word for leaf in leaves for word in leaf.qualifiers)),
            definitions=self.define,
            basis=_basis(question.basis, bases),
            currency=books.upper() if books and not standards_in(books) else question.currency,
            wants_figure=True,
            wants_research="estimate" in bases,
            wants_draft="draft" in bases,
        )

    def _evidence(self, question: Question, view: View) -> Iterator[Evidence]:
        """A broker's notes are tried one by one, the newest first. A draft answers only if it is asked for."""
        if question.text or question.unexplained:
            evidence = retriever.retrieve(question, Route.FACT, self.shelf, self.index)
        else:
            evidence = retriever.by_metric(question, self.shelf, self.index)
        own = [each for each in evidence.documents if each.profile.draft == question.wants_draft]
        if not question.wants_research:
            yield replace(evidence, documents=tuple(own))
            return
        for note in sorted(own, key=recency, reverse=True):
            if _is_by(note, dict(view.bases)["estimate"]):
                yield replace(evidence, documents=(note,))

    def _is_on_day(self, figure: Figure, period: Period | None, view: View) -> bool:
        """A figure that is dated only by its month is the month end's."""
        if not (period and period.end):
            return True
        month_end = calendar_of(view.company, self.shelf).end_of(replace(period, end=None))
        is_dated = any(fact.period and fact.period.end == period.end for fact in figure.facts)
        return is_dated or abs(month_end - period.end) <= _WEEK


def printed_change(library: Library, measure: Measure, period: Period) -> Figure | None:
    found = library.phrase(measure, period, None, Aspect.CHANGE)
    return found and Figure(programs.fact(found.fact), (found.fact,), found.notes)


def _leaves(measure: Measure) -> tuple[Measure, ...]:
    return measure.args[0].leaves if measure.args and not measure.op else measure.leaves


def _basis(said: Basis, bases: dict[str, str]) -> Basis:
    return replace(
        said,
        consolidation=Consolidation.PARENT if "parent" in bases else said.consolidation,
        restated=True if "restated" in bases else False if "first_reported" in bases else said.restated,
        guidance=said.guidance or "guidance" in bases or "estimate" in bases,
        standard=min(standards_in(bases.get("books", "")), default=said.standard),
    )


def _is_by(note: Document, publisher: str) -> bool:
    research = note.profile.research
    return research is not None and publisher.casefold() in (research.publisher or note.filename).casefold()
