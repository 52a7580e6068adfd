"""What one clause asks for: columns, a condition or an order."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from tieout.agents.parser import measures
from tieout.agents.parser.labels import MOVEMENTS, STATES
from tieout.agents.parser.phrases import Phrases
from tieout.domain.query import Comparison, Condition, Measure, Order, Periods

_REVENUE, PROFIT = Measure(metric="revenue"), Measure(metric="net_profit")


@dataclass(frozen=True)
class Clause:
    named: tuple[Measure, ...] = ()
    """The measures as named, which a later clause may leave unsaid."""
    shown: tuple[Measure, ...] = ()
    condition: Condition | None = None
    order: Order | None = None
    periods: tuple[Periods, ...] = ()
    """Those to show it for. It is judged in the last."""
    peers: Phrases = field(default_factory=Phrases)
    """Whom it is held against, which a later clause may leave unsaid too."""

    def at(self, period: Periods | None) -> "Clause":
        """Held to a period other than the query's; with none, to the year before it."""

        def dated(measure: Measure) -> Measure:
            if measure.is_aggregate:
                return replace(measure, args=tuple(map(dated, measure.args)))
            if measure.op in ("constant", "at"):
                return measure
            return Measure(op="at", args=(measure,), periods=(period,)) if period else measures.of("prior", measure)

        def within(condition: Condition) -> Condition:
            if isinstance(condition, Comparison):
                return Comparison(dated(condition.left), condition.sign, dated(condition.right))
            return condition if condition.periods else replace(condition, parts=tuple(map(within, condition.parts)))

        order = self.order and replace(self.order, measure=dated(self.order.measure))
        return Clause(self.named, tuple(map(dated, self.shown)), self.condition and within(self.condition), order)


def named_in(phrases: Phrases, before: Sequence[Clause]) -> list[Measure]:
    if found := measures.read(phrases):
        return found
    if phrases.of(*STATES):  # A loss is of the profit last named.
        profits = [each for clause in before for each in clause.named if (each.metric or "").startswith("net_profit")]
        return profits[-1:] or [PROFIT]
    if last := next((each for each in reversed(before) if each.named), None):
        return list(last.named if phrases.of(*MOVEMENTS) else last.shown)
    return [_REVENUE]
