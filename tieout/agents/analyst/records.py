"""A table of records as questions see it: what it, its columns and its rows go by, and what its dates mean."""

import re
import threading
from collections import Counter
from collections.abc import Mapping
from decimal import Decimal
from functools import cached_property
from itertools import pairwise

import polars as pl
from cachetools import TTLCache, cached

from tieout.agents.analyst import names
from tieout.agents.analyst.text import WORDS, cue
from tieout.agents.analyst.tracks import date_column
from tieout.agents.risk import names as portfolios
from tieout.agents.risk.sheets import Sheet
from tieout.finance import frames
from tieout.finance.words import fold

WEIGHT = -1
"""In place of a column: a share of the total."""
_SAMPLED = 50
_MOST_KEYED = 300
_NEARLY_ALL = 0.8
_UNIT = re.compile(r"\s*[(（\[][^()（）\[\]]*[)）\]]$")
_NO_NAME = re.compile(r".?|\d{1,3}|(?:19|20)\d\d")


class Table:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self.document, self.columns = sheet, sheet.file.document, sheet.dataset.columns
        self.is_positions = sheet.is_positions
        self.label = sheet.columns.get("name", sheet.columns.get("code"))
        self.owner = sheet.columns.get("owner") if self.is_positions else None

    def of_type(self, kind: str) -> list[int]:
        return [at for at, column in enumerate(self.columns) if column.type == kind]

    def title(self, at: int) -> str:
        """Less the unit, which goes with the figure. Lots stay, and so does what tells two columns apart."""
        name, bare = self.columns[at].name, [_UNIT.sub("", column.name) for column in self.columns]
        is_telling = portfolios.words("lots").search(fold(name)) or bare.count(bare[at]) > 1
        return name if is_telling else bare[at] or name

    def is_about(self, at: int, words: str) -> bool:
        return names.words(words).search(fold(self.columns[at].name).replace("_", " ")) is not None

    @cached_property
    def name(self) -> str:
        if self.owner is not None or not self.is_positions:
            return "" if self.is_positions else self.sheet.dataset.name
        title = next(iter(self.sheet.owners), "")
        return title if portfolios.tag_in(title) else portfolios.owner_name(title)

    @cached_property
    def own(self) -> frozenset[str]:
        """Keys of what the table goes by."""
        sheet = self.sheet
        if not self.is_positions:
            keys = [names.name_key(names.subject_of(each)) for each in (sheet.dataset.name, sheet.file.stem)]
            return frozenset(each for key in keys for each in (key, key.removesuffix("s")) if len(each) > 1)
        owners = sheet.owners if self.owner is None else self.words(self.owner)
        return frozenset(key for owner in owners for key in _owner_keys(owner))

    @cached_property
    def headers(self) -> dict[str, int]:
        """Each column by the keys of its title, and of the usual words for what it holds."""
        roles = {"weight": WEIGHT} | (self.sheet.columns if self.is_positions else {})
        found = {names.name_key(word): at for role, at in roles.items() for word in WORDS["roles"].get(role, ())}
        titles = {names.name_key(_UNIT.sub("", each.name) or each.name): at for at, each in enumerate(self.columns)}
        plurals = {_plural(key): at for key, at in titles.items()}
        found |= plurals | titles
        if self.is_positions:  # "The largest position" is not the largest figure under "Position".
            found = {key: at for key, at in found.items() if key not in map(names.name_key, WORDS["cues"]["holdings"])}
        return {key: at for key, at in found.items() if key.strip("s") and not key.isdigit()}

    def words(self, at: int) -> list[str]:
        return self.sheet.values(at).drop_nulls().unique(maintain_order=True).to_list()

    def cells(self, question: str) -> dict[str, list[tuple[int, str]]]:
        """The columns and the words that each key in the question may mean."""
        squeezed = names.name_key(question)
        found = {key: list(meant) for key, meant in self._keyed.items() if key in squeezed}
        # A word's key starts as the word does, so a column of many words need not have all their keys worked out.
        texts = {squeezed, re.sub(r"[\W_]+", "", fold(question))}
        pieces = list({text[at : at + size] for text in texts for at in range(len(text)) for size in range(1, 25)})
        for at, (words, starts) in self._many.items():
            for cell in words.filter(starts.is_in(pieces)).unique(maintain_order=True):
                for key in filter(squeezed.__contains__, self._keys(at, cell)):
                    found.setdefault(key, []).append((at, cell))
        return found

    @cached_property
    def _many(self) -> dict[int, tuple[pl.Series, pl.Series]]:
        """For a long table's columns of many different words: those, and how each starts."""
        found = {}
        for at in self.of_type("text") if self.sheet.long else ():
            if len(words := self.sheet.values(at).drop_nulls().unique(maintain_order=True)) > _MOST_KEYED:
                starts = frames.folded(words)
                if not (is_bare := starts.str.contains("^[a-z0-9]{1,24}$")).all():
                    starts = starts.zip_with(is_bare, starts.str.extract(r"([a-z0-9]{1,24}|[^\W_]{1,2})"))
                found[at] = words, starts
        return found

    @cached_property
    def _keyed(self) -> dict[str, list[tuple[int, str]]]:
        found: dict[str, list[tuple[int, str]]] = {}
        for at in (at for at in self.of_type("text") if at not in self._many):
            for cell in self.words(at):
                for key in self._keys(at, cell):
                    found.setdefault(key, []).append((at, cell))
        return found

    def _keys(self, at: int, cell: str) -> set[str]:
        keys = {names.name_key(cell), *(_owner_keys(cell) if at == self.owner else ())}
        keys |= {names.name_key(portfolios.security_key(cell))} if self.naming(at) == self.label else set()
        keys |= {_plural(names.name_key(cell))} if self.naming(at) != self.label and len(cell) > 3 else set()
        keys |= {"cash", "现金"} if self.is_positions and portfolios.is_cash(cell) else set()
        return {key for key in keys if not _NO_NAME.fullmatch(key) or (key.isascii() and key.isalpha())}

    def matching(self, where: Mapping[int, set[tuple[int, str]]]) -> pl.DataFrame:
        """The records that have, for each column, one of its cells."""
        tests = (
            pl.any_horizontal(pl.col(str(at)).fill_null("") == cell for at, cell in each) for each in where.values()
        )
        return self.sheet.records.filter(True, *tests)

    def naming(self, at: int) -> int:
        """A code and a name say the same thing."""
        return self.label if self.label is not None and at == self.sheet.columns.get("code") else at

    @cached_property
    def codes(self) -> dict[str, str]:
        """By the key of the name."""
        return {
            names.name_key(portfolios.security_key(name)): code
            for name, code in self._pairs
            if name not in self.namesakes
        }

    @cached_property
    def namesakes(self) -> set[str]:
        """The names that several codes have."""
        return {name for name, count in Counter(name for name, _ in self._pairs).items() if count > 1}

    @cached_property
    def _pairs(self) -> list[tuple[str, str]]:
        places = [str(self.sheet.columns[role]) for role in ("name", "code") if self.sheet.has(role)]
        return self.sheet.records[places].drop_nulls().unique(maintain_order=True).rows() if places[1:] else []

    @cached_property
    def is_all_stocks(self) -> bool:
        words = (word for at in self.of_type("text") for word in self.words(at))
        return not cue("not_stocks").search(fold("\n".join(words)))

    def adds_up(self, at: int) -> bool:
        """Prices, rates and running balances do not."""
        if self.is_positions and at in map(self.sheet.columns.get, ("quantity", "value", "weight")):
            return True
        role = names.split_role(self.columns[at].name)[0]
        is_price = role is None and names.split_role(self.sheet.file.stem)[0] not in (None, "other", "dividend")
        is_rate = self.is_about(at, "rates") or (self.columns[at].unit == "%" and not self.is_about(at, "balances"))
        return role in (None, "other", "dividend") and not is_price and not is_rate and not self._is_running(at)

    def _is_running(self, at: int) -> bool:
        """Whether it mostly moves by another figure of its row, as a balance does with each entry."""
        others = [each for each in self.of_type("number") if each != at]
        rows = [row for row in self.sheet.records.head(_SAMPLED).rows() if row[at]]
        sizes = [{abs(Decimal(row[each] or 0)) for each in others} - {0} for row in rows]
        moves = [abs(Decimal(one[at] or 0) - Decimal(two[at] or 0)) for one, two in pairwise(rows)]
        explained = max(sum(map(set.__contains__, each, moves)) for each in (sizes, sizes[1:]))  # Either order.
        return len(moves) > 1 and explained > _NEARLY_ALL * len(moves)

    def is_balance(self, at: int | None) -> bool:
        """Whether it stands on a date. All of a table of positions does, unless it is sized by an "Amount" alone."""
        if self.sheet.is_trades:
            return False
        return self.is_snapshot or (at is not None and self.is_about(at, "balances"))

    @cached_property
    def is_snapshot(self) -> bool:
        sized = (at for role in ("quantity", "value", "weight") if (at := self.sheet.columns.get(role)) is not None)
        is_titled = portfolios.words("subjects").search(portfolios.plain(f"{self.name} {self.sheet.file.stem}"))
        return self.is_positions and (
            self.when is None or bool(is_titled) or any(self.is_about(at, "balances") for at in sized)
        )

    @cached_property
    def when(self) -> int | None:
        return date_column(self.sheet)

    @cached_property
    def dates_balances(self) -> bool | None:
        """A day of valuation does, and lists most holdings again. A day of maturity does not. None if it is unclear."""
        if (when := self.when) is None:
            return False
        title = fold(self.columns[when].name).replace("_", " ")
        if title in (*names.WORDS["dates"], *portfolios.WORDS["as_of"]):
            return True
        rows, days = self.sheet.records, self.sheet.values(when)
        texts = rows.with_columns(table=True).select("table", *map(str, self.of_type("text")))
        current, holdings = texts.filter(days == days.max()).n_unique(), texts.n_unique()
        if current == holdings or (holdings < rows.height and 2 * current > holdings):
            return True
        # Each holding once, mostly with a date of its own: days of valuation beside a record's number would be few.
        return False if holdings == rows.height and 2 * len(self.words(when)) > days.count() else None

    @cached_property
    def days(self) -> list[str]:
        """Those that it is a snapshot on, as far as it says."""
        if self.when is None or not self.dates_balances:
            return [str(self.sheet.as_of)] if self.sheet.as_of else []
        return sorted(self.words(self.when))


def _plural(key: str) -> str:
    return re.sub("(?<=[^aeiou])y$", "ie", key) + "s" if key.isascii() else key


def _owner_keys(text: str) -> set[str]:
    if tag := portfolios.tag_in(text) or (len(text) == 1 and text):
        return {names.name_key(each) for word in portfolios.WORDS["portfolio"] for each in (word + tag, tag + word)}
    name = portfolios.owner_name(text)
    return ({names.name_key(name)} if name.isascii() else names.spellings(name)) - {""}


@cached(TTLCache(4096, 600), lock=threading.Lock())
def table_of(sheet: Sheet) -> Table:
    return Table(sheet)
