"""Finds the tables of records that a question is about, and leaves alone a question that a filing may answer."""

from collections.abc import Iterator, Sequence
from datetime import date

from tieout.agents.analyst import names
from tieout.agents.analyst.histories import holders
from tieout.agents.analyst.records import Table, table_of
from tieout.agents.analyst.tally import Tally, decide, parse
from tieout.agents.analyst.text import Text, cue
from tieout.agents.risk.sheets import sheets_of, spreadsheets
from tieout.domain.question import Question
from tieout.store import Shelf

_MOST_TABLES = 8
_LONGEST_QUESTION = 240


def read(question: Question, shelf: Shelf, today: date) -> list[Tally]:
    """One for each table that accounts for every word. A table in a report is only grouped, or given to code."""
    if question.wants_reason or len(question.text) > _LONGEST_QUESTION or not holders(shelf):
        return []
    canonical, tables = names.canonical(question.text), [table_of(sheet) for sheet in spreadsheets(shelf)]
    documents = {table.document.id for table in tables}
    found = [
        each
        for each in _fitting(question, tables, today)
        if _is_meant(each, question, len(documents) < len(shelf.documents))
    ]
    if not found and cue("total", "grouped", "statistics").search(canonical):
        rest = [table_of(s) for each in holders(shelf) if each.id not in documents for s in sheets_of(each, shelf)]
        return list(filter(_is_grouping, _fitting(question, rest, today)))[-1:]
    found = [each for each in found if each.named] or found
    current: list[Tally] = []
    for tally in (each for each in reversed(found) if _is_current(each, tables)):
        if len(current) < _MOST_TABLES and not any(_replaces(later, tally) for later in current):
            current.append(tally)
    return current[::-1]


def _fitting(question: Question, tables: Sequence[Table], today: date) -> Iterator[Tally]:
    """Most tables are passed over at a glance."""
    if not tables:
        return
    squeezed, text = names.name_key(question.text), Text(question.text)
    named = [table for table in tables if any(key in squeezed for key in table.own)]
    if question.entities and not named and not text.has("we", "total", "grouped", "statistics"):
        tables = [table for table in tables if table.sheet.long]
    owners = {key for table in named if table.is_positions for key in table.own}
    about_rows = text.has("holdings", "securities", "holds", "we")
    for table in tables:
        is_near = (about_rows and table.is_positions) or table in named or any(key in squeezed for key in table.headers)
        if is_near and decide(tally := parse(question.text, table, today, owners)):
            yield tally


def _is_grouping(tally: Tally) -> bool:
    """Such a question is about records, whatever else its words could mean."""
    is_asked = tally.says("total") or (tally.says("grouped") and not tally.where)
    if tally.kind == "groups" and is_asked and tally.says("column") and (by := tally.by) is not None:
        cells = tally.table.sheet.values(by).drop_nulls()
        return cells.n_unique() < len(cells) and (by != tally.table.label or not tally.table.is_positions)
    return tally.kind == "code"


def _is_meant(tally: Tally, question: Question, has_reports: bool) -> bool:
    """Where a filing could be meant, the question must point at the table: "in Atlas", "do we hold"."""
    companies = [names.name_key(name) for name in question.entities]
    is_named = any(key not in company for key in tally.named for company in companies or [""])
    if tally.table.is_positions:
        is_ours = tally.says("we") and tally.says("holds", "holdings")
        if is_named or is_ours or (tally.says("holdings") and not tally.where and not companies):
            return True
        if tally.column == tally.table.sheet.columns.get("quantity") and not tally.says("holds", "holdings", "grouped"):
            return False  # A company's own shares are not a holding.
    if _is_grouping(tally) or (
        tally.kind == "cell" and tally.table.sheet.long and (tally.window or not question.metrics)
    ):
        return True  # A long table has no facts in which the planner could look a cell up.
    return not companies and not (question.metrics and ((has_reports and not is_named) or tally.kind == "cell"))


def _replaces(later: Tally, earlier: Tally) -> bool:
    """A new export of the same table does, but not the entries of other days."""
    new, old = later.table, earlier.table
    if new.is_positions or (new.name, new.columns) != (old.name, old.columns):
        return False
    if new.when is None or later.kind == "cell" or new.is_balance(later.column):
        return True
    ours, theirs = (each.words(new.when) for each in (new, old))
    return not (ours and theirs) or (min(ours) <= max(theirs) and min(theirs) <= max(ours))


def _is_current(tally: Tally, tables: Sequence[Table]) -> bool:
    """A portfolio's newest positions alone answer, though an older file may have the row that is asked for."""
    table, newest = tally.table, None
    if not table.is_snapshot:
        return True
    until = str(tally.window.end) if tally.window and tally.window.end else "9"
    rivals = [t for t in tables if t.is_snapshot and (tally.named <= t.own if tally.named else t.own == table.own)]
    for each in [t for t in rivals if until == "9" or (t.days and t.days[0] <= until)] or rivals:
        if newest is None or not each.days or each.days[-1:] >= newest.days[-1:]:
            newest = each
    return newest is not None and newest.document == table.document


def follow_up(before: Tally, question: Question, shelf: Shelf, today: date) -> Question | None:
    """The slots that it leaves empty are inherited."""
    owners = {key for sheet in spreadsheets(shelf) if sheet.is_positions for key in table_of(sheet).own}
    now = parse(question.text, before.table, today, owners)
    said = {slot: phrases for slot, phrases in now.text.said.items() if phrases}
    if now.text.leftover() or now.text.has("unmet") or not said:
        return None
    if question.metrics and "where" not in said and "by" not in said and "column" not in said:
        return None
    if question.entities and sum(map(len, said.values())) > 1 and not (now.named or now.says("we")):
        return None
    replaced = {"where": ("rank", "by", "grouped"), "rank": ("where",), "by": ("where",)}
    dropped = {slot for given in said for slot in replaced.get(given, ())}
    slots = {slot: phrases for slot, phrases in before.text.said.items() if slot not in dropped} | said
    return Question(" ; ".join(each for phrases in slots.values() for each in phrases), question.language)
