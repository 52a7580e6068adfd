"""Settles what a query leaves to the workspace: whom its names mean, and which periods are the latest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tieout.agents.executor import reported
from tieout.agents.executor.columns import is_constant
from tieout.agents.executor.measures import WORDS
from tieout.domain.period import Period
from tieout.domain.plan import Gap, Reason
from tieout.domain.query import LATEST, Comparison, Condition, Measure, Order, Periods, Query
from tieout.domain.selection import Unjudged
from tieout.finance.queries.names import nearest
from tieout.store import Shelf

_SUGGESTED_FOR = 20


@dataclass(frozen=True)
class Resolved:
    query: Query
    """With only periods that are spelled out, and companies as the register names them."""
    companies: tuple[str | None, ...]
    periods: tuple[Period | None, ...]
    unknown: tuple[Unjudged, ...]


def resolve(query: Query, shelf: Shelf) -> Resolved:
    meant = {name: _meant(name, shelf) for name in query.companies}
    companies: tuple[str | None, ...] = tuple(dict.fromkeys(filter(None, meant.values())))
    nodes = [node for measure in query.measures for node in measure.nodes]
    if not query.companies:
        companies = shelf.documents.companies or ((None,) if shelf.documents else ())
    dated_by = companies
    if (
        not query.companies
        and all(map(is_constant, query.all_measures))
        and not any(each.is_aggregate for each in nodes)
    ):
        companies, dated_by = (None,), tuple(_meant(each.text, shelf) for each in nodes if each.op == "of")
    resolver = _Resolver(shelf, dated_by, {each.text for each in query.define})
    if not query.periods and any(node.op == "qoq" for each in query.all_measures for node in each.nodes):
        query = replace(query, periods=(Periods(count=1, months=3),))
    periods = [period for each in query.periods or (LATEST,) for period in reported.resolve(each, dated_by, shelf)]
    if periods and not query.periods and all(map(_is_estimate, query.measures)):
        periods = [Period.closing((periods[0].closes // 12 + ahead) * 12, 12) for ahead in (1, 2)]
        query = replace(query, periods=tuple(map(Periods.of, periods)))
    settled = replace(
        query,
        measures=tuple(map(resolver.measure, query.measures)),
        where=query.where and resolver.condition(query.where),
        order_by=tuple(Order(resolver.measure(each.measure), each.descending) for each in query.order_by),
    )
    unknown = [name for name, company in meant.items() if company is None]
    return Resolved(settled, companies, tuple(dict.fromkeys(periods)) or (None,), _unknown(unknown, shelf))


def _is_estimate(measure: Measure) -> bool:
    """Estimates are of years that have not been reported."""
    return measure.unlabelled.op == "estimate"


def _meant(name: str, shelf: Shelf) -> str | None:
    found = {name} if shelf.documents.about(name) else shelf.companies_meant(name)
    return found.pop() if len(found) == 1 else None


def _unknown(names: Sequence[str], shelf: Shelf) -> tuple[Unjudged, ...]:
    among = shelf.documents.companies if len(names) <= _SUGGESTED_FOR else ()
    return tuple(Unjudged((name,), Gap(Reason.UNKNOWN_COMPANY, "; ".join(nearest(name, among)))) for name in names)


@dataclass(frozen=True)
class _Resolver:
    shelf: Shelf
    companies: tuple[str | None, ...]
    defined: set[str]

    def measure(self, measure: Measure) -> Measure:
        if measure.op is None:
            return replace(measure, op=WORDS) if measure.qualifiers and measure.text not in self.defined else measure
        text = _meant(measure.text, self.shelf) or measure.text if measure.op == "of" else measure.text
        args = tuple(map(self.measure, measure.args))
        return replace(measure, text=text, args=args, periods=self._spelled_out(measure.periods))

    def condition(self, condition: Condition) -> Condition:
        if isinstance(condition, Comparison):
            return Comparison(self.measure(condition.left), condition.sign, self.measure(condition.right))
        parts = tuple(map(self.condition, condition.parts))
        return replace(condition, parts=parts, periods=self._spelled_out(condition.periods))

    def _spelled_out(self, periods: Sequence[Periods]) -> tuple[Periods, ...]:
        """Where nothing has been reported, "the latest" stays as it is, and finds nothing."""
        runs = ((each, [] if each.first else reported.resolve(each, self.companies, self.shelf)) for each in periods)
        return tuple(Periods(run[0], run[-1]) if run else each for each, run in runs)
