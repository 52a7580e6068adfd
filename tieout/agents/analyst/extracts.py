"""What a query found in a dataset, as a table; and the answer to a query that was asked as such."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from tieout.agents.analyst.text import WORDS
from tieout.agents.writer.phrases import Phrases
from tieout.agents.writer.references import References, marks
from tieout.domain.analysis import Extract, ExtractRow
from tieout.domain.answer import Answer, Calculation, Claim, Status
from tieout.domain.document import Document
from tieout.domain.quantity import Quantity
from tieout.domain.table import Reference, ResultCell, ResultRow, ResultTable
from tieout.finance.queries.printing import in_a_line

_CELLS_IN_TEXT = 60
_SHOWN_PLACES = 4


def tabulate(extracts: Sequence[tuple[str | None, Extract]], references: References, phrases: Phrases) -> ResultTable:
    """The extracts have like columns, and each comes with whose it is."""
    words = WORDS[phrases.language]
    rows = tuple(
        ResultRow(whose, _cells(row, extract, references, phrases))
        for whose, extract in extracts
        for row in extract.rows
    )
    alike = zip(*(extract.columns for _, extract in extracts), strict=True)
    columns = tuple(
        one if all(one.unit == each.unit for each in rest) else replace(one, unit=None) for one, *rest in alike
    )
    notes = dict.fromkeys(note for _, extract in extracts for note in _notes(extract, words))
    return ResultTable(columns, rows, matched=sum(extract.matched for _, extract in extracts), notes=tuple(notes))


def _cells(row: ExtractRow, extract: Extract, references: References, phrases: Phrases) -> tuple[ResultCell, ...]:
    cited = (references.numbered(references.cite(source, row.fact_id)) for source in row.sources or [extract.source])
    citations = tuple(dict.fromkeys(Reference(each.n, each.document_id, each.page, each.quote) for each in cited))
    return tuple(
        ResultCell(None, citations, WORDS[phrases.language]["missing"][cell.missing])
        if cell.missing
        else replace(cell, citations=citations, figure=_figure(cell, phrases))
        for cell in row.cells
    )


def _figure(cell: ResultCell, phrases: Phrases) -> str | None:
    if cell.value is None:
        return None
    amount = Decimal(cell.value.amount)
    places = max(_SHOWN_PLACES, _SHOWN_PLACES - 1 - amount.adjusted())
    is_long = -int(amount.as_tuple().exponent) > 2 * _SHOWN_PLACES
    return phrases.figure(Quantity(amount, cell.value.unit, per=cell.value.per), None, places if is_long else None)


def _notes(extract: Extract, words: dict[str, Any]) -> Iterator[str]:
    counts = {"blanks": extract.blanks, "unjudged": extract.unjudged, "tied": extract.tied}
    if len(extract.rows) < extract.matched:
        yield words["shown"].format(shown=len(extract.rows), count=extract.matched)
    yield from (words[key].format(count=count) for key, count in counts.items() if count)
    if extract.currencies[1:]:
        yield words["unconverted"].format(currencies=words["list"].join(extract.currencies))


def write_extract(blank: Answer, extract: Extract, documents: Mapping[str, Document], language: str) -> Answer:
    phrases, words = Phrases(language), WORDS[language]
    references = References(documents, phrases)
    table = tabulate([(None, extract)], references, phrases)
    whole = references.cite(extract.source) if not table.rows else None
    caption = (
        words["queried"]
        .format(query=in_a_line(extract.query), count=extract.records, marks=marks([whole] if whole else []))
        .strip()
    )
    keys, calculation = len(extract.query.group_by), Calculation(in_a_line(extract.query))
    shown = table.rows[: max(_CELLS_IN_TEXT // len(table.columns), 1)]
    claims = [_line(table, row, keys, phrases) for row in shown]
    results = [cell for row in table.rows for cell in row.cells[keys:]]
    only = results[0] if len(results) == 1 and not extract.tied else None
    if only and only.value:
        claims = [replace(claims[0], value=only.value, figure=only.figure, calculation=calculation)]
    is_answered = not table.rows or not all(cell.missing for cell in results or table.rows[0].cells)
    more = words["more_rows"].format(count=len(table.rows) - len(shown)) if table.rows[len(shown) :] else ""
    lines = [caption, *(claim.text for claim in claims), more, *table.notes, references.line()]
    return replace(
        blank,
        status=Status.ANSWERED if is_answered else Status.NOT_FOUND,
        text="\n".join(filter(None, lines)),
        value=only.value if only else None,
        spans=(only.text,) if only and only.text else None,
        citations=references.citations,
        calculation=calculation if only and only.value else None,
        claims=tuple(claims) if is_answered else (),
        query=extract.query,
        table=replace(table, caption=caption),
    )


def _line(table: ResultTable, row: ResultRow, keys: int, phrases: Phrases) -> Claim:
    words = WORDS[phrases.language]
    group = " ".join(cell.text or cell.figure or words["ungrouped"] for cell in row.cells[:keys])
    said = [
        words["label"].format(label=column.label) + (cell.figure or cell.text or (cell.missing or "").rstrip(".。"))
        for column, cell in zip(table.columns[keys:], row.cells[keys:], strict=True)
    ]
    cited = tuple(dict.fromkeys(each.n for cell in row.cells for each in cell.citations))
    text = words["within"].join(filter(None, (group, phrases.listed(said, "and"))))
    return Claim(words["scripted"].format(label="", figure=text, marks=marks(cited)), cited, group)
