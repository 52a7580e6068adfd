"""Binds a query's names in the documents on a shelf. What it finds depends only on the company, name and periods."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from tieout.agents import retriever, understanding
from tieout.agents.binder.lookup import Library
from tieout.agents.executor import figures
from tieout.agents.executor.figures import Figure
from tieout.agents.executor.measures import WORDS, View
from tieout.agents.executor.reported import calendar_of
from tieout.domain.document import Document
from tieout.domain.fact import Aspect, Basis, Consolidation, Footing
from tieout.domain.holdings import recency
from tieout.domain.period import Period
from tieout.domain.plan import Evidence
from tieout.domain.query import Measure
from tieout.domain.question import Operation, Question, Route
from tieout.finance import metrics, programs
from tieout.finance.queries.parsing import line
from tieout.finance.standards import standards_in
from tieout.search import Index
from tieout.store import Shelf

_WEEK = timedelta(days=7)
_IN_SENTENCES = ("guidance", "adjusted")
"""Figures on these bases are often printed where the dictionary does not know them."""


@dataclass(frozen=True)
class ShelfSource:
    shelf: Shelf
    index: Index
    define: tuple[Measure, ...] = ()
    language: str = "en"

    def dated(self, period: Period, view: View) -> Period:
        is_day = period.is_instant and period.end
        return calendar_of(view.company, self.shelf).period(period.end, 0) if period.end and is_day else period

    def series(self, measure: Measure, view: View, periods: Sequence[Period | None]) -> list[Figure]:
        if measure.op == "cell":
            return self._cell(measure.text, view) * len(periods)
        question = self._question(measure, view, tuple(filter(None, periods)))
        for evidence in self._evidence(question, view):
            found = figures.series(Library(question, view.company, evidence), question.measures[0], periods)
            if found and all(self._is_on_day(*each, view) for each in zip(found, periods, strict=True)):
                return found
        return []

    def printed_change(self, measure: Measure, view: View, period: Period) -> Figure | None:
        if measure.op != WORDS:  # A line of the statements has last year's figure beside it.
            return None
        question = self._question(measure, view, (period,))
        libraries = (Library(question, view.company, each) for each in self._evidence(question, view))
        named = [each for each in question.measures if not each.op]
        return next(
            filter(None, (printed_change(library, each, period) for library in libraries for each in named)), None
        )

    def _cell(self, handle: str, view: View) -> list[Figure]:
        facts = [fact for fact in self.shelf.facts([handle]) if fact.footing is not Footing.BROKEN]
        return [Figure(programs.fact(fact), (fact,)) for fact in facts if view.company in (None, fact.entity)]

    def _question(self, measure: Measure, view: View, periods: tuple[Period, ...]) -> Question:
        """What the binder and the retriever go by."""
        bases = dict(view.bases)
        if measure.op == WORDS:
            question = _read(measure.text, measure.metric)
        elif measure.metric and not bases.keys().isdisjoint(_IN_SENTENCES):
            language = next((each.profile.language for each in self.shelf.documents.about(view.company)), "en")
            name = metrics.name(measure.metric, language)
            question = Question(name, measures=(Measure(name, measure.metric),), topic=name)
        else:
            question = Question("", measures=(measure,))
        if "adjusted" in bases:
            question = _read(f"adjusted {question.text}", None)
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


@lru_cache(maxsize=1024)
def _read(words: str, metric: str | None) -> Question:
    """A row of exactly these words comes first. "Increase in inventories" is a row, and no movement."""
    if metric:
        text = f"{words} {metrics.name(metric, 'en' if words.isascii() else 'zh')}"
        return Question(text, measures=(Measure(text, metric, (words,)),), topic=text)
    read = understanding.understand(words, (), {}, datetime.now(UTC))
    is_name = len(read.measures) == 1 and read.operation is Operation.VALUE and not (read.periods or read.unread)
    named = read.measures[0] if is_name and not read.unknown_entities else read.literal
    if named and named.metric and not named.qualifiers:
        ways: tuple[Measure, ...] = (named,)
    else:
        ways = tuple(dict.fromkeys(filter(None, (line(words), named))))
    either = Measure(words, op="either", args=ways)
    return Question(words, measures=(either, *ways), basis=read.basis, topic=words, statement=read.statement)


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
