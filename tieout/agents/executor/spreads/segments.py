"""The breakdowns of one figure in each report: by segment, by product, by region."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from tieout.agents.binder.labels import headings, mentions, printed
from tieout.agents.executor.spreads import rows
from tieout.agents.executor.spreads.reports import Reports
from tieout.agents.executor.spreads.rows import Printing, Row
from tieout.domain.fact import Fact
from tieout.finance.metrics import Words
from tieout.finance.vocabulary import load


def printings(metric: str, reports: Reports) -> Iterator[Printing]:
    """Only parts that add up to the company's figure are a breakdown of it, or else a table of its segments."""
    titles: dict[str, set[Words]] = {}
    for document in sorted(reports.documents, key=lambda each: reports.authority.rank(each, None)):
        facts = reports.cells(reports.shelf.facts_by_metric([document], [metric]))
        tables = rows.by_table(fact for fact in facts if not fact.basis.adjusted)
        wholes = [row for table in tables for row in rows.of_statement([f for f in table if _is_stated(f)])]
        found: dict[str, list[Row]] = {}
        for table in sorted(tables, key=lambda each: each[0].quantity.resolution) if wholes else ():
            for parts in _breakdowns(table, wholes[0]):
                if not any(_repeats(parts, old) for old in found.values()):
                    found.setdefault(_title(parts, titles), parts)
        ordered = sorted(found, key=lambda title: not _is_of_segments(found[title][0].first))
        if found:
            whole = replace(wholes[0], first=replace(wholes[0].first, parents=()), is_sum=True)
            yield Printing(document, [replace(row, table=title) for title in ordered for row in (*found[title], whole)])


def _is_stated(fact: Fact) -> bool:
    return bool(fact.statement) and not fact.basis.segment and fact.statement != "highlights"


def _is_of_segments(fact: Fact) -> bool:
    titles = printed(" ".join((*headings(fact), *fact.parents)))
    return any(printed(word) in titles for word in load("spreads")["segments"])


def _breakdowns(table: Sequence[Fact], whole: Row) -> Iterator[list[Row]]:
    parts, latest = _parts(table), max(whole.facts, key=lambda period: (period.closes, period.months))
    total, start = whole.facts[latest], 0
    for end in range(1, len(parts) + 1) if total else ():
        cells = [fact.quantity for row in parts[start:end] if (fact := row.facts.get(latest))]
        rounding = sum((each.resolution for each in cells), Decimal(0)) / 2
        is_last = end == len(parts) or not (after := parts[end].facts.get(latest)) or after.quantity.amount
        if total and cells and is_last and abs(sum(each.amount for each in cells) - total.quantity.amount) <= rounding:
            yield from [parts[start:end]] * (end - start > 1)
            start = end
    if start == 0 and len(parts) > 1 and _is_of_segments(table[0]):
        yield parts


def _parts(table: Sequence[Fact]) -> list[Row]:
    """A row for each part, whether the table has them down its side or across its top."""
    found: dict[object, list[Fact]] = {}
    for fact in table:
        if (name := fact.basis.segment) and not mentions(printed(name), "totals"):
            within = tuple(each for each in fact.parents if rows.undated(each) == each)
            found.setdefault((name, within), []).append(fact)
    return [rows.of_cells(each, each[0].basis.segment or "") for each in found.values()]


def _repeats(new: Sequence[Row], old: Sequence[Row]) -> bool:
    def is_in(row: Row) -> bool:
        return any(row.first.quantity.agrees_with(f.quantity) for each in old for f in each.facts.values() if f)

    return all(map(is_in, new))


def _title(parts: Sequence[Row], known: dict[str, set[Words]]) -> str:
    """Breakdowns that share most of their parts are one, under the title that it was first given."""
    names = {rows.words(row.label) for row in parts}
    for title, theirs in known.items():
        if 2 * len(names & theirs) > min(len(names), len(theirs)):
            theirs |= names
            return title
    title = f"{parts[0].label}…"
    known.setdefault(title, names)
    return title
