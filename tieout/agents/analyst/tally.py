"""What a question asks of one table of records: a cell, a ranking, a total, a share or a count."""

import re
from dataclasses import dataclass, field
from datetime import date

from tieout.agents.analyst import names, timing
from tieout.agents.analyst.records import WEIGHT, Table
from tieout.agents.analyst.text import WORDS, Text, cue, phrases
from tieout.domain.series import Window

_FEWEST_FOR_CODE = 8
_FEW = 5
_COUNT = rf"[1-9]\d?(?![\d/.-])|{phrases(WORDS['numbers'])}"
_END = cue("top", "bottom").pattern
_RANKED = re.compile(rf"({_END}) ?的?({_COUNT})(?:[大名]|(?![年月日]))|(?<![\d/.-])({_COUNT}) ({_END})")
_WHAT_PERCENT = re.compile(r"(?:(?<=hat )|(?<=in )|(?<=a ))%")
_HOW_MANY = re.compile(r"(?:前|的)([一二两三四五六七八九十]{1,3})(?=[大名只])")


@dataclass
class Tally:
    table: Table
    text: Text
    kind: str = "groups"
    """As in `Totals`, or "code" if it takes generated code."""
    column: int | None = None
    by: int | None = None
    where: dict[int, set[tuple[int, str]]] = field(default_factory=dict)
    """For each column, the cells of which a row must have one."""
    named: set[str] = field(default_factory=set)
    """The keys that the question calls the table by."""
    window: Window | None = None
    asks: tuple[str, ...] = ()
    top: int = 0
    without_cash: bool = False
    said: list[int] = field(default_factory=list)
    """The columns that the question names."""
    is_foreign: bool = False
    """It names another portfolio."""

    def says(self, *slots: str) -> bool:
        return any(slot in self.text.said for slot in slots)

    @property
    def filters(self) -> list[int]:
        return [at for at in self.where if at != self.table.owner]


def parse(question: str, table: Table, today: date, owners: set[str]) -> Tally:
    """Takes up the words. `owners` are portfolios that it may name besides this one. With no kind, it is not plain."""
    spelled = _HOW_MANY.sub(lambda found: found[0][0] + names.canonical(f"{found[1]}号")[:-1], question)
    text = Text(_WHAT_PERCENT.sub(" percentage ", spelled))
    tally = Tally(table, text, "code" if text.has("statistics") else "groups")
    tally.without_cash = table.is_positions and bool(text.take(cue("no_cash"), "no_cash"))
    text.said |= {"we": []} if text.has("we") else {}
    _take_names(tally, question, owners)
    for found in text.take(_RANKED, "rank")[:1]:
        count = found[2] or found[3]
        tally.top = int(WORDS["numbers"].get(count, count))
        tally.asks = ("smallest" if cue("bottom").fullmatch(found[1] or found[4]) else "largest",)
    windows = timing.take_dates(text, timing.take_lengths(text, today), today)
    tally.window = next(iter(windows), None)
    _take_cues(tally)
    is_trailing = any(window.days or window.months or window.steps for window in windows)
    is_unclear = len(windows) > 1 or is_trailing or len(set(tally.asks)) > 1 or text.has("unmet") or text.leftover()
    tally.kind = "" if is_unclear and tally.kind != "code" else tally.kind
    return tally


def _take_cues(tally: Tally) -> None:
    table, text = tally.table, tally.text
    text.take(cue("count"), "count")
    for end, words in (("smallest", "bottom"), ("largest", "top")):
        tally.asks += (end,) if text.take(cue(end, words), "rank") else ()
    for slot in ("total", "grouped", "much", "records", "latest"):
        text.take(cue(slot), slot)
    if table.is_positions:
        tally.without_cash |= table.is_all_stocks and bool(text.take(cue("securities"), "holdings"))
        for slot in ("holdings", "holds", "we"):
            text.take(cue(slot), slot)
    else:
        called = re.findall(r"\w+", names.canonical(f"{table.name} {table.document.profile.company or ''}"))
        text.take(names.pattern(word for word in called if word in text.rest and not word.isdigit()), "records")


def _take_names(tally: Tally, question: str, owners: set[str]) -> None:
    table, text, said = tally.table, tally.text, tally.said
    squeezed = re.sub(r"[\W_]+", "", text.rest)
    cells = {
        key: meant
        for key, meant in table.cells(f"{text.rest} {question}").items()
        if key in squeezed and _is_name(meant[0][1], question)
    }
    known = {key for key in (*table.headers, *table.own, *owners) if key and key in squeezed} | cells.keys()
    for found in names.pattern(known).finditer(text.rest) if known else ():
        key, slot = re.sub(r"[\W_]+", "", found[0]), "table"
        if key in table.own and (table.is_positions or key not in table.headers):
            tally.named.add(key)
        if key in table.headers and key not in tally.named:
            said.append(table.headers[key])
            slot = "column" if said[-1] == WEIGHT or table.columns[said[-1]].type == "number" else "by"
        elif key in cells and (key not in tally.named or table.owner is not None):
            first = min((table.naming(at) for at, _ in cells[key]), key=lambda at: (at != table.owner, at))
            tally.where.setdefault(first, set()).update(each for each in cells[key] if table.naming(each[0]) == first)
            slot = "table" if first == table.owner else "where"
        elif key not in tally.named:
            tally.is_foreign = True
        text.use(*found.span())
        text.said.setdefault(slot, []).append(cells[key][0][1] if slot == "where" else found[0])


def _is_name(cell: str, question: str) -> bool:
    """The ticker ALL and the rating Hold are meant only if they are so written."""
    is_word = cell.isascii() and cue("filler", "everyone", "holds", "total", "grouped", "top").fullmatch(cell.lower())
    if not is_word or cue("securities").fullmatch(cell.lower()):
        return True
    return re.search(rf"(?<![A-Za-z']){re.escape(cell)}(?![A-Za-z])", question[1:]) is not None


def decide(tally: Tally) -> bool:
    """Settles what to work out. False if that is not plain."""
    table, said = tally.table, list(dict.fromkeys(tally.said))
    numbers = [at for at in said if at == WEIGHT or table.columns[at].type == "number"]
    if tally.kind == "code":
        tally.column = next((at for at in numbers if at != WEIGHT), None)
        return tally.column is not None and table.sheet.records.height >= _FEWEST_FOR_CODE
    texts = [at for at in said if at not in numbers and at not in tally.where]
    if table.owner in texts and not (tally.says("grouped", "count") or tally.text.has("which")):
        texts.remove(table.owner)
    is_dated_twice = tally.window and any(at in table.of_type("date") and at != table.when for at in texts)
    is_of_bonds = table.is_positions and tally.text.has("securities")
    if not tally.kind or (tally.is_foreign and not tally.named) or len(texts) > 1 or is_dated_twice or is_of_bonds:
        return False
    tally.by = next(iter(texts), None)
    if tally.says("count") and not numbers:
        return _count(tally)
    if tally.by is not None and not (numbers or tally.asks or tally.says("grouped", "total", "much")):
        tally.kind = "values"
        return bool(tally.filters or tally.named)
    if not _choose_column(tally, numbers):
        return False
    is_between = any(len({cell for _, cell in tally.where[at]}) > 1 for at in tally.filters)
    return _rank(tally) if tally.asks and not is_between else _figures(tally, bool(numbers))


def _count(tally: Tally) -> bool:
    """Of holdings, of the different words in a column, or else of rows."""
    table, said = tally.table, tally.by
    counted = table.label if tally.says("holdings", "holds") and not tally.says("records") else None
    tally.kind = "count"
    tally.by, tally.column = (said, counted) if tally.says("grouped") else (None, counted if said is None else said)
    tally.without_cash |= tally.column is not None and not tally.filters
    is_plain = tally.column is not None or tally.says("records") or (bool(tally.named) and not table.is_positions)
    return is_plain and not tally.asks


def _choose_column(tally: Tally, numbers: list[int]) -> bool:
    """With none named, holdings are measured by value, or else by weight, and other records by their only figure."""
    table, roles = tally.table, tally.table.sheet.columns
    plain = [at for at in numbers if at != WEIGHT]
    tally.kind = "share" if WEIGHT in numbers else tally.kind
    is_measured = numbers or tally.asks or tally.says("total")
    is_sized = is_measured or tally.says("grouped", "much", "holdings", "holds") or (tally.named and tally.filters)
    if not plain and table.is_snapshot and is_sized:
        tally.column = roles.get("value", roles.get("weight"))
        return True
    if not plain and is_measured and tally.named:
        plain = table.of_type("number")
    tally.column = next(iter(plain), None)
    return len(plain) == 1


def _rank(tally: Tally) -> bool:
    table = tally.table
    tally.top = tally.top or (_FEW if cue("several").search(" ".join(tally.text.said.get("holdings", ()))) else 1)
    tally.by = table.label if tally.by is None and table.is_snapshot else tally.by
    tally.without_cash |= tally.by in (table.label, table.sheet.columns.get("sector")) and not tally.filters
    tally.asks += ("together",) if tally.says("total") and tally.top > 1 else ()
    is_summed = tally.column is None or table.adds_up(tally.column) or "together" not in tally.asks
    return is_summed and (table.label not in tally.where or not table.is_snapshot)


def _figures(tally: Tally, is_named: bool) -> bool:
    """One for each group or row that is asked for, or one in all. A price or a rate is only looked up."""
    table, filters, roles = tally.table, tally.filters, tally.table.sheet.columns
    is_list = tally.says("holdings", "holds") and not (is_named or tally.says("total", "much"))
    if tally.by is None and (is_list or table.label in filters or (tally.says("grouped") and tally.says("holdings"))):
        tally.by = table.label
    elif tally.by is None:
        tally.by = next(iter(filters or tally.where), None)
    is_whole = tally.by in (None, table.owner) and not filters
    if tally.kind == "share":
        return not is_whole and set(filters) <= {tally.by} and not tally.says("no_cash")
    if table.is_snapshot and is_whole and tally.column is not None and tally.column == roles.get("quantity"):
        return False  # Shares of different companies make no total.
    tally.without_cash |= is_whole and tally.column == roles.get("weight")
    is_summed = table.is_snapshot or tally.says("total", "grouped", "much")
    if is_summed and (tally.column is None or table.adds_up(tally.column)):
        tally.kind = "total" if tally.by is None else "groups"
        return True
    tally.kind = "cell"
    return not tally.says("total") and _picks_rows(tally)


def _picks_rows(tally: Tally) -> bool:
    """Among dated records it takes a day that the table may have: a month of them is a trend."""
    table, window = tally.table, tally.window
    if table.when is None or table.is_snapshot:
        return bool(tally.where) or tally.by is not None
    if table.sheet.long and tally.where and not window and table.matching(tally.where).height == 1:
        return True  # It has no facts for the planner to find.
    days = table.words(table.when)
    return window.start == window.end and min(days) <= str(window.end) <= max(days) if window else tally.says("latest")
