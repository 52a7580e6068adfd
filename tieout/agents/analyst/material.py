"""The tables that generated code is given."""

import re
from collections.abc import Sequence

import polars as pl

from tieout.agents.analyst import names
from tieout.agents.analyst.histories import datasets
from tieout.agents.analyst.study import Study
from tieout.agents.analyst.tally import Tally
from tieout.domain.analysis import Material
from tieout.domain.dataset import Column, Records
from tieout.finance import frames
from tieout.finance.words import fold
from tieout.store import Shelf

LEVELS, RECORDS = "levels", "records"
_COLUMNS = (Column("date", "date"), Column("name", "text"), Column("level", "number"), Column("adjusted", "number"))
_CONTACT = re.compile(r"[^@\s]{1,64}@[^@\s]{1,255}|\d{17}[\dxX]|\d{3}-\d\d-\d{4}|(?:\+\d{1,3} ?)?1[3-9]\d{9}")


def of_series(study: Study, shelf: Shelf) -> Material:
    """The cleaned levels and, where one table holds them all, that table for its other columns."""
    rows = tuple(
        (str(day), history.name, f"{level:f}", f"{adjusted:f}")
        for history in study.subjects
        for day, level, adjusted in zip(history.levels.dates, history.levels.values, history.series.values, strict=True)
    )
    last_of_each = {(each, each.origin(day)[0].id): day for each in study.subjects for day in each.levels.dates}
    sources = tuple(history.source(day) for (history, _), day in last_of_each.items())
    documents = {document for history in study.subjects for document, _ in history.tracks}
    tables = [sheet for document in documents for sheet in datasets(shelf, document)]
    whole = [_masked(tables[0].dataset.columns, tables[0].cells)] if len(documents) == len(tables) == 1 else []
    return Material((Records(LEVELS, _COLUMNS, rows), *whole), sources)


def of_table(tally: Tally) -> Material:
    sheet = tally.table.sheet
    return Material((_masked(sheet.dataset.columns, sheet.records.drop(frames.ROW)),), (sheet.header,))


def _masked(titles: Sequence[Column], frame: pl.DataFrame) -> Records:
    """Equal values get equal stand-ins, so that people can still be counted and grouped by."""
    columns, cells = list(titles), [column.to_list() for column in frame]
    for at, column in enumerate(columns):
        if _is_personal(column, cells[at]):
            numbers = {value: n for n, value in enumerate(dict.fromkeys(cells[at]), 1)}
            columns[at] = Column(column.name, "text")
            cells[at] = [value and f"masked-{numbers[value]}" for value in cells[at]]
    return Records(RECORDS, tuple(columns), tuple(zip(*cells, strict=True)))


def _is_personal(column: Column, values: Sequence[str | None]) -> bool:
    """ "Account balance" is an amount, though "Account" is personal."""
    title = fold(column.name).replace("_", " ")
    is_amount = column.type == "number" and (
        column.unit or names.words("balances").search(title) or names.ROLE.search(title)
    )
    by_title = names.words("personal").search(title) or title in names.WORDS["personal_alone"]
    return not is_amount and bool(by_title or any(_CONTACT.fullmatch(value) for value in values if value))
