"""The breakdowns of one figure in each report: by segment, by product, by region."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from tieout.agents.binder.labels import headings
from tieout.agents.executor.spreads import rows
from tieout.agents.executor.spreads.labels import says, says_total, words
from tieout.agents.executor.spreads.reports import Reports
from tieout.agents.executor.spreads.rows import Printing, Row
from tieout.domain.fact import Fact, Statement
from tieout.finance.metrics import METRICS, Words, name

# Breakdowns of two reports are the same if they share this much of their parts.
_ALIKE = 0.4


def printings(metric: str, reports: Reports) -> Iterator[Printing]:
    titles: dict[str, set[Words]] = {}
    for document in sorted(reports.documents, key=lambda each: reports.authority.rank(each, None)):
        facts = reports.cells(reports.shelf.facts_by_metric([document], [metric]))
        tables = rows.by_table(fact for fact in facts if not fact.basis.adjusted)
        if not (whole := _whole(tables, metric, name(metric, document.profile.language))):
            continue
        found: dict[str, list[Row]] = {}
        for table in sorted(tables, key=lambda each: each[0].quantity.resolution):
            for parts in _breakdowns(table, whole):
                if not any(_repeats(parts, old) for old in found.values()):
                    found.setdefault(_title(parts, titles), parts)
        if ordered := sorted(found, key=lambda title: not _is_of_segments(found[title][0].first)):
            yield Printing(document, [replace(row, table=title) for title in ordered for row in (*found[title], whole)])


def _whole(tables: Sequence[Sequence[Fact]], metric: str, label: str) -> Row | None:
    """The company's own figure, from its statement if it has one."""
    for statement in (METRICS[metric].statement, Statement.HIGHLIGHTS):
        for table in tables:
            if cells := [fact for fact in table if fact.statement is statement and not fact.basis.segment]:
                row = rows.of_cells(cells, label[:1].upper() + label[1:])
                return replace(row, first=replace(row.first, parents=(), caption=""), is_sum=True)
    return None


def _breakdowns(table: Sequence[Fact], whole: Row) -> Iterator[list[Row]]:
    """Each run of parts that adds up to the company's figure; or else all of a table of segments that arrives at it."""
    parts, latest = _parts(table), max(whole.facts, key=lambda period: (period.closes, period.months))
    if not (total := whole.facts[latest]):
        return
    start = 0
    for end in range(1, len(parts) + 1):
        cells = [fact.quantity for row in parts[start:end] if (fact := row.facts.get(latest))]
        rounding = sum((each.resolution for each in cells), Decimal(0)) / 2
        is_before_nil = end < len(parts) and (after := parts[end].facts.get(latest)) and not after.quantity.amount
        if cells and not is_before_nil and abs(sum(each.amount for each in cells) - total.quantity.amount) <= rounding:
            yield from [parts[start:end]] if end - start > 1 else []
            start = end
    arrives = any(not fact.basis.segment and fact.quantity.agrees_with(total.quantity) for fact in table)
    if start == 0 and len(parts) > 1 and arrives and _is_of_segments(table[0]):
        yield parts


def _parts(table: Sequence[Fact]) -> list[Row]:
    """A row for each part, whether the table has them down its side or across its top."""
    found: dict[tuple[int, str], list[Fact]] = defaultdict(list)
    for fact in table:
        if fact.basis.segment and not says_total(fact.basis.segment):
            found[fact.source.row, fact.basis.segment].append(fact)
    return rows.stacked(rows.of_cells(cells, part) for (_, part), cells in found.items())


def _is_of_segments(fact: Fact) -> bool:
    return says(" ".join((*headings(fact), *fact.parents)), "segments")


def _repeats(new: Sequence[Row], old: Sequence[Row]) -> bool:
    printed = [fact.quantity for row in old for fact in row.facts.values() if fact]
    return all(any(map(row.first.quantity.agrees_with, printed)) for row in new)


def _title(parts: Sequence[Row], known: dict[str, set[Words]]) -> str:
    """Its heading, such as 分产品, or else its first part. It keeps the title that another report gave it."""
    names = {words(row.label) for row in parts}
    shares = {title: len(names & theirs) / len(names | theirs) for title, theirs in known.items()}
    if shares and max(shares.values()) >= _ALIKE:
        return max(shares, key=lambda title: shares[title])
    above = {row.parents[:1] for row in parts}
    is_headed = len(above) == 1 and parts[0].parents and not parts[0].first.statement
    title = (
        parts[0].parents[0].rstrip(":：") if is_headed and parts[0].parents[0] not in known else f"{parts[0].label}…"
    )
    known.setdefault(title, names)
    return title
