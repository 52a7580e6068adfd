"""A quarter, a half or twelve months, from the periods that reports print."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import permutations, takewhile

from tieout.agents.binder.authority import same_size
from tieout.agents.binder.lookup import Library, covers, to_date
from tieout.agents.executor.figure import Figure, combine
from tieout.domain.fact import Fact, Statement
from tieout.domain.period import Period
from tieout.domain.plan import Note, NoteKind
from tieout.domain.query import Measure
from tieout.finance.metrics import METRICS
from tieout.finance.reasons import declined

_NOT_ADDITIVE = ("opening_cash", "closing_cash")


def derived(
    measure: Measure, period: Period, library: Library, find: Callable[[Period], Figure | None]
) -> Figure | None:
    """Only flows of money add up over time. `find` gives the measure as printed."""
    metric = METRICS.get(measure.metric or "")
    if metric is None or metric.unit != "money" or metric.instant or metric.id in _NOT_ADDITIVE:
        return None
    for added, taken in compositions(to_date(period)):
        parts = [part for part in takewhile(bool, map(find, (*added, *taken))) if part]
        facts = [fact for part in parts for fact in part.facts]
        are_alike = len(parts) == len(added) + len(taken) and len(set(map(library.authority.is_formal, facts))) == 1
        if are_alike and all(fact.period and fact.period.months for fact in facts):
            figure = combine("add", *parts[: len(added)]) if len(added) > 1 else parts[0]
            figure = combine("subtract", figure, parts[-1]) if taken else figure
            # A payment that comes out negative was classed otherwise in the later report.
            paid = figure.value() if metric.cost and metric.statement is Statement.CASH_FLOW else None
            if (paid and paid.amount < 0) or cross_restatement([part.facts[0] for part in parts], library):
                raise declined("restated", library.question.language, metric.id)
            return replace(figure, notes=(*figure.notes, Note(NoteKind.DERIVED)), measure=measure)
    return None


def compositions(period: Period) -> Iterator[tuple[list[Period], list[Period]]]:
    """Periods to add, and one to take away, that come to this one."""
    year, month, months = period.year, period.month, period.months
    if months < month:
        yield [Period(year, month, month)], [Period(year, month - months, month - months)]
    if months == 12 and month < 12:
        yield [Period(year - 1), Period(year, month, month)], [Period(year - 1, month, month)]
    if months > 3 and months % 3 == 0:
        yield [Period.closing(closes, 3) for closes in range(period.opens + 3, period.closes + 1, 3)], []
        yield [Period.closing(period.closes - 3, months - 3), Period(year, month, 3)], []
    if months == month <= 9:
        yield [Period(year, month + 3, month + 3)], [Period(year, month + 3, 3)]


def cross_restatement(parts: Sequence[Fact], library: Library) -> bool:
    """Whether one of the figures is from before a restatement and another from after it."""
    return any(_is_older_basis(one, other, library) for one, other in permutations(parts, 2))


def _is_older_basis(old: Fact, new: Fact, library: Library) -> bool:
    if not (old.period and new.period) or _closes(old, library) >= _closes(new, library):
        return False
    # The older figure was restated, and the newer one did not have to be.
    later = [each for each in _prints(old, old.period, library) if _closes(each, library) > _closes(old, library)]
    if later and not any(same_size(each, old) for each in later):
        again = [each for each in _prints(new, new.period, library) if _closes(each, library) > new.period.closes]
        return any(same_size(each, new) for each in again)
    # The newer report restates last year, which the older one still gave as first reported.
    return not later and _restates_last_year(new, library) is True and _restates_last_year(old, library) is False


def _restates_last_year(fact: Fact, library: Library) -> bool | None:
    """None unless last year's own report is on file as well."""
    prints = _prints(fact, fact.period.shifted(-12), library) if fact.period else []
    beside = [each for each in prints if each.source.document_id == fact.source.document_id]
    first = [each for each in prints if _closes(each, library) < _closes(fact, library)]
    return not any(same_size(one, other) for one in beside for other in first) if beside and first else None


def _prints(fact: Fact, period: Period, library: Library) -> list[Fact]:
    prints = library.prints(fact.metric) if fact.metric else []
    current = (each for each in prints if each.statement and each.basis.restated is not False)
    return [each for each in current if covers(each.period, period, instant=False)]


def _closes(fact: Fact, library: Library) -> int:
    """When its report's period ended."""
    period = library.authority.of(fact).profile.period or fact.period
    return period.closes if period else 0
