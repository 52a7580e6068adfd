"""What the executor needs of a parsed question: its evidence as a source, and its basis as part of each measure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from tieout.agents.binder.lookup import Library
from tieout.agents.executor import figures
from tieout.agents.executor.figures import Figure
from tieout.agents.executor.measures import View
from tieout.agents.executor.sources import printed_change
from tieout.domain.fact import Consolidation
from tieout.domain.period import Period
from tieout.domain.query import Measure
from tieout.domain.question import Operation, Question


@dataclass(frozen=True)
class LibrarySource:
    """Each company's facts, already on the question's basis and calendar."""

    libraries: Mapping[str | None, Library]
    given: tuple[Figure, ...] = ()

    def series(self, measure: Measure, view: View, periods: Sequence[Period | None]) -> list[Figure]:
        return figures.series(self.libraries[view.company], measure, periods, self.given)

    def printed_change(self, measure: Measure, view: View, period: Period) -> Figure | None:
        return printed_change(self.libraries[view.company], measure, period)

    def dated(self, period: Period, view: View) -> Period:
        return period


def on_basis(measure: Measure, question: Question) -> Measure:
    """As a query would have to say it."""
    basis, publishers = question.basis, question.publishers
    if measure.op == "divide" and question.unit == "percent" and question.operation is Operation.VALUE:
        measure = replace(measure, op="percent")
    is_named = any("adjusted" in leaf.text.lower() or leaf.qualifiers for leaf in measure.leaves)
    wrappers = (
        ("parent", "", basis.consolidation is Consolidation.PARENT),
        ("adjusted", "", basis.adjusted and not is_named),
        ("restated" if basis.restated else "first_reported", "", basis.restated is not None),
        ("books", basis.standard or question.currency or "", basis.standard or question.currency),
        ("draft", "", question.wants_draft),
        ("guidance", "", basis.guidance and not question.wants_research),
        ("estimate", publishers[0] if len(publishers) == 1 else "", basis.guidance and question.wants_research),
    )
    for op, text, applies in wrappers:
        measure = Measure(text, op=op, args=(measure,)) if applies else measure
    return measure
