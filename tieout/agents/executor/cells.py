"""One measure of one company in one period: its figure, or why there is none."""

import threading
from concurrent.futures import CancelledError
from dataclasses import dataclass, field, replace
from functools import cached_property

from tieout.agents import calculator
from tieout.agents.binder.authority import Unsettled
from tieout.agents.embargo import Embargo
from tieout.agents.executor.figures import Figure
from tieout.agents.executor.measures import WORDS, Evaluator, View
from tieout.agents.executor.reported import own_documents
from tieout.agents.executor.sources import ShelfSource
from tieout.domain.document import Document
from tieout.domain.errors import CalculationError, Declined
from tieout.domain.holdings import recency
from tieout.domain.period import Period
from tieout.domain.plan import Gap, Outcome, Reason, Task
from tieout.domain.query import Measure
from tieout.finance.formulas import FORMULAS
from tieout.finance.metrics import METRICS
from tieout.store import Shelf

_MOVED = ("at", "of", "cell", "prior")
"""With one of these, a figure need not be of the cell's own company and period."""
_UNREPORTED = ("guidance", "estimate", "draft")
_MOST_DIGITS = 20


@dataclass(frozen=True)
class Cells:
    source: ShelfSource
    cancelled: threading.Event = field(default_factory=threading.Event)

    @cached_property
    def embargo(self) -> Embargo:
        return Embargo(self.source.shelf)

    def outcome(self, measure: Measure, company: str | None, period: Period | None) -> Outcome:
        return self.worked(measure, company, period)[0]

    def worked(self, measure: Measure, company: str | None, period: Period | None) -> tuple[Outcome, Figure | None]:
        if self.cancelled.is_set():
            raise CancelledError
        inner = measure.unlabelled
        if inner.op == "attribute":
            return self._stated(inner.text, company, period), None
        evaluator = Evaluator(self.source, View(company))
        dated = period and self.source.dated(period, evaluator.view)
        is_own = not any(node.op in _MOVED or node.periods for node in measure.nodes)
        task = Task("", company, dated) if is_own else Task("")
        try:
            figure = evaluator.figure(measure, dated)
            if figure is None or (not figure.facts and any(node.op in (None, WORDS) for node in measure.nodes)):
                return Outcome(task, gap=self._why_none(inner, evaluator, dated)), None
        except Unsettled:
            return Outcome(task, gap=Gap(Reason.DISAGREE)), None
        except CalculationError as error:
            reason = Reason.DECLINED if isinstance(error, Declined) else Reason.UNCALCULABLE
            return Outcome(task, gap=Gap(reason, str(error))), None
        return self.of_figure(figure, task), figure

    def of_figure(self, figure: Figure, task: Task) -> Outcome:
        facts = {fact.id: fact for fact in figure.facts}
        if self.embargo.is_in_force and any(map(self.embargo.on_fact, figure.facts)):
            return Outcome(task, gap=Gap(Reason.EMBARGOED))
        outcome = calculator.run(replace(task, program=figure.program, notes=figure.notes), facts)
        if outcome.quantity and outcome.quantity.amount.adjusted() >= _MOST_DIGITS:
            return Outcome(task, gap=Gap(Reason.UNCALCULABLE, "The result is too large to be a figure."))
        if outcome.doubted:
            return Outcome(task, gap=Gap(Reason(str(facts[outcome.doubted].doubt))))
        return Outcome(task, gap=Gap(Reason.UNCALCULABLE, outcome.error)) if outcome.error else outcome

    def _why_none(self, measure: Measure, evaluator: Evaluator, period: Period | None) -> Gap:
        company, shelf = evaluator.view.company, self.source.shelf
        if not any(node.op in (*_MOVED, *_UNREPORTED) for node in measure.nodes):
            if not (documents := own_documents(company, shelf)):
                return Gap(Reason.NO_REPORT)
            if period and not any(_may_print(each, period, shelf) for each in documents):
                return Gap(Reason.NOT_REPORTED)
        is_formula = measure.op is None and measure.metric in FORMULAS
        ways = FORMULAS[measure.metric or ""].ways if is_formula else (measure,)
        if ways[0].op in ("add", "subtract", "multiply", "divide", "percent"):
            needed = (leaf for arg in ways[0].args if arg.op != "optional" for leaf in arg.leaves if leaf.metric)
            if lacking := next((leaf for leaf in needed if not evaluator.figure(leaf, period)), None):
                is_line = is_formula and measure.metric in METRICS and ways[0].op == "add"
                return Gap(Reason.NOT_FOUND) if is_line else Gap(Reason.NO_INPUT, lacking.metric or "")
        return Gap(Reason.NOT_FOUND)

    def _stated(self, name: str, company: str | None, period: Period | None) -> Outcome:
        """From the report of that year if there is one, and else from the newest that gives it."""
        shelf, year = self.source.shelf, period and period.year
        documents = sorted(own_documents(company, shelf), key=recency, reverse=True)
        documents.sort(key=lambda each: (own.year != year, -own.closes) if (own := each.profile.period) else (True, 0))
        for stated in (each for document in documents for each in shelf.attributes(document) if each.name == name):
            return Outcome(Task("", company, spans=(stated.text,), excerpts=(stated.source,)))
        return Outcome(Task("", company), gap=Gap(Reason.NOT_FOUND))


def _may_print(document: Document, period: Period, shelf: Shelf) -> bool:
    """As its own period, beside the year after, or in a statement that goes further back."""
    own = document.profile.period
    if own is None or 0 <= own.closes - period.closes <= 12:
        return True
    return own.closes > period.closes and any(each.closes == period.closes for each in shelf.periods(document))
