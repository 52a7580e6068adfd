"""The rows that add up to a figure which no one row prints. Each row that might be one of them is accounted for."""

from collections.abc import Sequence

from tieout.agents.binder.authority import table_of
from tieout.agents.binder.labels import is_cell, is_total, printed
from tieout.agents.binder.lookup import Found, Library, covers
from tieout.agents.binder.sections import TOTALS, Row, column_of, rows_of
from tieout.domain.fact import Aspect, Fact, Statement
from tieout.domain.period import Period
from tieout.domain.query import Measure
from tieout.finance.metrics import METRICS, identify, label_words
from tieout.finance.reasons import declined
from tieout.finance.sums import HALVED, SUMS, Place, Section, Sum, plain, row_pattern

_DEBT = SUMS["total_debt"]


def of_section(key: str, library: Library, period: Period | None, scope: str | None) -> list[Fact] | None:
    """None if there is no such statement. Raises `Declined` if a row may be missing or cannot be placed."""
    rule, language = SUMS[key], library.question.language
    is_balance = rule.section.statement is Statement.BALANCE
    sections = _sections(rule, library, period, scope)
    for rows in filter(None, sections):
        placed = [each for row in rows for each in _placed(row, rule)]
        found = [fact for fact, place in placed if place is Place.IN]
        if not is_balance and not any(not rule.needs or rule.needs.search(plain(fact.label)) for fact in found):
            continue  # A note may have what the statement has not.
        if unknown := next((fact for fact, place in placed if place is Place.UNKNOWN), None):
            raise declined("unplaced", language, key, row=unknown.label)
        return found
    if is_balance and sections:
        raise declined("not_whole", language, key)
    return None


def _sections(rule: Sum, library: Library, period: Period | None, scope: str | None) -> list[list[Row] | None]:
    """Each print of the section in the best report; None for one that does not add up."""
    is_balance = rule.section.statement is Statement.BALANCE
    totals = [fact for each in rule.section.totals for fact in library.prints(each) if is_cell(fact)]
    places = (rule.section.statement, None) if rule.section is Section.OPERATING else (rule.section.statement,)
    totals = [fact for fact in totals if fact.statement in places]
    totals = library.in_best_report([each for each in totals if covers(each.period, period, is_balance)], period, scope)
    tables = {table_of(fact): fact for fact in sorted(totals, key=lambda fact: fact.statement is None)}
    return [rows_of(rule.section, column_of(total, library.facts)) for total in tables.values()]


def _placed(row: Row, rule: Sum) -> list[tuple[Fact, Place]]:
    """A subtotal stands for its rows, unless one of them is known not to belong."""
    fact = row.fact
    if not fact.quantity.amount and fact.metric not in rule.metrics:
        return []
    heading = next((each for each in fact.parents[-1:] if not _names_section(each)), "")
    own = Place.OUT if fact.metric in TOTALS else rule.place(fact.label, fact.metric, heading)
    parts = [each for part in row.parts for each in _placed(part, rule)]
    is_whole = own is Place.IN and all(place is not Place.OUT for _, place in parts)
    return parts if row.parts and not is_whole else [(fact, own)]


def _names_section(heading: str) -> bool:
    return identify(heading) in TOTALS or identify(f"total {heading}") in TOTALS


def check_absent(key: str, library: Library, period: Period | None, scope: str | None) -> None:
    """Raises `Declined` if the statement has a row that names the metric among other words, or may be that debt."""
    if key in _DEBT.metrics and (sections := _sections(_DEBT, library, period, scope)):
        _check_no_unnamed_debt(key, sections, library.question.language)
        return
    metric = METRICS[key]
    names = [set(label_words(label)) for label in metric.labels if label.isascii() and "*" not in label]
    rows = [fact for fact in library.facts if fact.statement is metric.statement and _is_level(fact)]
    for fact in library.in_best_report([each for each in rows if covers(each.period, period, None)], period, scope):
        is_named = any(map(set(label_words(fact.label)).issuperset, names)) or metric.names["zh"] in plain(fact.label)
        if is_named and fact.metric is None and fact.quantity.amount:
            raise declined("unplaced", library.question.language, key, row=fact.label)


def _check_no_unnamed_debt(key: str, sections: list[list[Row] | None], language: str) -> None:
    if not any(sections):
        raise declined("not_whole", language, key)
    rows = [each for row in next(filter(None, sections), []) for each in row.walk()]
    current = [each for row in rows if row.fact.metric == "current_liabilities" for each in row.walk()]
    is_current = bool(row_pattern("current").search(METRICS[key].names["en"]))
    alike = (row for row in rows if not row.parts and (not current or (row in current) == is_current))
    for fact, place in (each for row in alike for each in _placed(row, _DEBT)):
        if fact.metric is None and place is not Place.OUT:
            raise declined("unplaced", language, key, row=fact.label)


def halves(measure: Measure, library: Library, period: Period | None, scope: str | None) -> list[Fact]:
    """Both rows of a balance that is printed as current and as non-current, unless only one of them was asked for."""
    names = _names(measure)
    if not names or _term(names[0]):
        return []
    wanted = set(map(_without_term, names))
    rows = [fact for fact in library.facts if fact.statement is Statement.BALANCE and _is_level(fact)]
    rows = [fact for fact in rows if _without_term(fact.label) in wanted and covers(fact.period, period, instant=True)]
    for first in library.in_best_report(rows, period, scope)[:1]:
        column = column_of(first, library.facts)
        both = [fact for fact in column if _without_term(fact.label) == _without_term(first.label)]
        if len(both) != 2 or not _are_either_side(both, column):
            return []
        terms = {_term(fact.label) for fact in both}
        is_one_named = terms == {None, "noncurrent"} and printed("total") not in printed(library.question.text)
        return [] if is_one_named else both
    return []


def current_of(rivals: Sequence[Fact]) -> Fact | None:
    """Of two rows of one name on a balance sheet, the one among the current items."""
    by_term = {_term(fact.parents[-1]): fact for fact in rivals if fact.parents and fact.statement is Statement.BALANCE}
    return by_term["current"] if by_term.keys() == {"current", "noncurrent"} else None


def _names(measure: Measure) -> tuple[str, ...]:
    """The asker's own words for it; or with none, what rows call it."""
    key = measure.metric or ""
    if measure.text:
        return (measure.text,) if measure.qualifiers or key in HALVED else ()
    return METRICS[key].labels if key in HALVED else ()


def _term(label: str) -> str | None:
    return next((term for term in ("noncurrent", "current") if row_pattern(term).search(plain(label))), None)


def _without_term(label: str) -> frozenset[str]:
    text = row_pattern("current").sub(" ", row_pattern("noncurrent").sub(" ", plain(label)))
    return frozenset(label_words(text)) - {"net"}


def _are_either_side(both: Sequence[Fact], column: Sequence[Fact]) -> bool:
    """A total of current or non-current items lies between them, and both are assets or both liabilities."""
    between = {fact.metric for fact in column[column.index(both[0]) : column.index(both[1])]} & TOTALS
    return len(between) == 1 and not between & {"total_assets", "total_liabilities"} and not any(map(is_total, both))


def _is_level(fact: Fact) -> bool:
    return is_cell(fact) and fact.aspect is Aspect.LEVEL and not fact.basis.adjusted


def as_last_printed(row: Fact, library: Library) -> Found:
    """The row as corrected, with a note if a later report restates it."""
    authority, words = library.authority, label_words(row.label)
    others = [
        fact
        for fact in library.facts
        if fact.source.document_id != row.source.document_id
        and (authority.corrects(fact) or (fact.statement, fact.parents) == (row.statement, row.parents))
        and fact.period
        and row.period
        and fact.period.same_as(row.period)
        and _is_level(fact)
        and label_words(fact.label) == words
    ]
    agreeing = {fact.source.document_id for fact in others if abs(fact.quantity.amount) == abs(row.quantity.amount)}
    return Found(*authority.current(row, [row, *(fact for fact in others if fact.source.document_id not in agreeing)]))
