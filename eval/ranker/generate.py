"""Questions made from tables, in the form of the public sets: answerable ones, follow-ups and near misses."""

import random
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import takewhile
from pathlib import Path
from typing import Any

from tieout.domain.errors import CalculationError
from tieout.domain.fact import Aspect, Fact
from tieout.domain.plan import Program
from tieout.domain.quantity import PERCENT
from tieout.finance import programs
from tieout.finance.programs import call
from tieout.finance.words import terms

TEMPLATES = tomllib.loads(Path(__file__).with_name("templates.toml").read_text("utf-8"))
Row = dict[Any, Fact]
"""By year, or by column header."""
Question = dict[str, Any]

_CHAINS = [
    "lookup then_year then_change then_growth",
    "lookup then_year then_change then_base then_over",
    "lookup then_year then_sum then_third then_sum_of_three then_average",
    "lookup then_row",
    "lookup then_ratio",
    "lookup then_share then_share_year",
    "lookup then_total then_portion",
    "share then_share_row",
    "share change then_represent",
    "change then_base then_growth",
    "change then_represent then_change_row",
    "sum_years then_including then_average",
]
# What each kind of question computes: an operator over cells, each a row (a, b, t) in a column (y, x, w).
_PROGRAMS = {
    "lookup": "ay",
    "then_year then_base": "ax",
    "then_third": "aw",
    "then_row": "by",
    "then_total": "ty",
    "change change_implied then_change": ("subtract", "ay", "ax"),
    "then_change_row": ("subtract", "by", "bx"),
    "fall": ("subtract", "ax", "ay"),
    "growth growth_implied then_growth then_represent": ("growth", "ay", "ax"),
    "growth_long": ("growth", "ay", "aw"),
    "then_over": ("divide", ("subtract", "ay", "ax"), "ax"),
    "average": ("average", "ax", "ay"),
    "average_range then_average": ("average", "aw", "ax", "ay"),
    "sum_years then_sum": ("add", "ax", "ay"),
    "sum_range then_including then_sum_of_three": ("add", "aw", "ax", "ay"),
    "sum_rows": ("add", "ay", "by"),
    "difference": ("subtract", "ay", "by"),
    "net_share": ("divide", ("subtract", "ay", "by"), "ty"),
    "without": ("subtract", "ty", "ay"),
    "share then_share then_portion": ("percent", "ay", "ty"),
    "then_share_year": ("percent", "ax", "tx"),
    "then_share_row": ("percent", "by", "ty"),
    "share_of_sum": ("percent", ("add", "ay", "by"), "ty"),
    "ratio then_ratio": ("divide", "ay", "by"),
    "ratio_years": ("divide", "ay", "ax"),
    "change_of_averages": ("subtract", ("average", "ay", "ax"), ("average", "ax", "aw")),
    "difference_of_averages": ("subtract", ("average", "ay", "ax"), ("average", "by", "bx")),
    "change_of_ratio": ("subtract", ("divide", "ay", "by"), ("divide", "ax", "bx")),
    "difference_of_growth": ("subtract", ("growth", "ay", "ax"), ("growth", "by", "bx")),
}
_PROGRAM_OF = {kind: program for kinds, program in _PROGRAMS.items() for kind in kinds.split()}
_COMMON = ["lookup", "share", "share", "share", "ratio", "growth", "change", "growth_implied"]
_SPOILABLE = ["lookup"] * 4 + ["change", "growth", "average", "sum_years", "sum_rows", "share", "ratio", "difference"]


def invent_table(language: str, chance: random.Random) -> str:
    """A Markdown document with one table that foots."""
    words = TEMPLATES[language]
    title, labels = chance.choice(list(words["tables"].items()))
    last, spelling = chance.randint(2019, 2025), chance.choice(words["years"])
    years = sorted(range(last - chance.choice((1, 2, 2)), last + 1), reverse=chance.random() < 0.8)
    headers = list(map(spelling.format, years)) if chance.random() < 0.7 else chance.choice(words["measures"])
    rows = {label: [Decimal(chance.randint(10_000, 999_999)) / 100 for _ in headers] for label in labels}
    del rows[chance.choice(labels)]
    rows[words["total"]] = [sum(column) for column in zip(*rows.values(), strict=True)]
    lines = [["", *headers], ["---"] * (len(headers) + 1)]
    lines += [[label, *(f"{amount:,.2f}" for amount in amounts)] for label, amounts in rows.items()]
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return f"## {title}\n\n{chance.choice(words['unit_lines'])}\n\n{table}\n"


def clean_rows(facts: Sequence[Fact]) -> list[Row]:
    """Figures that a name picks out: one a year for two years running or more, or else one to a column."""
    levels = [fact for fact in facts if fact.aspect is Aspect.LEVEL and fact.quantity.amount > 0]
    rows: dict[str, list[Fact]] = defaultdict(list)
    for fact in levels:
        rows[fact.label.lower()].append(fact)
    by_year, by_header = [], []
    for name, row in rows.items():
        years = {fact.period.year: fact for fact in row if fact.period}
        headers = {" ".join(fact.headers[-1:]) if len(row) > 1 else "": fact for fact in row}
        if not 3 < len(name) < 60 or len({(fact.source.block, fact.source.row) for fact in row}) > 1:
            continue
        if len(row) == len(years) > 1 and max(years) - min(years) == len(row) - 1:
            by_year += [years] if not any(character.isdigit() for character in name) else []
        elif len(headers) == len(row) and row[0].source.column is not None:
            by_header.append(headers)
    return max(by_year, by_header, key=len)


class Generator:
    def __init__(self, facts: Sequence[Fact], text: str, language: str, chance: random.Random) -> None:
        self.facts, self.known = {fact.id: fact for fact in facts}, set(terms(text))
        self.words, self.chance, self.rows = TEMPLATES[language], chance, clean_rows(facts)
        total = self.words["total"].lower()
        self.totals = [row for row in self.rows if _first(row).label.lower().startswith(total)]
        self.parts = [row for row in self.rows if row not in self.totals]

    def conversations(self, count: int, foreign_labels: Sequence[str]) -> Iterator[list[Question]]:
        """Most are one question long. `foreign_labels` are rows of other documents."""
        single = [kind for kind in self.words["questions"] if not kind.startswith("then_")]
        for _ in range(count if len(self.rows) > 1 else 0):
            rows, draw = self._draw_rows(), self.chance.random()
            slots = self._slots(rows)
            if draw < 0.2:
                turns = [self._near_miss(rows, slots, foreign_labels)]
            else:
                single_kind = self.chance.choice(single if draw < 0.65 else _COMMON)
                kinds = self.chance.choice(_CHAINS).split() if draw < 0.32 else [single_kind]
                turns = [self._answerable(kind, rows, slots) for kind in kinds]
            if answered := list(takewhile(bool, turns)):
                yield answered

    def _draw_rows(self) -> dict[str, Row]:
        """Two rows, and the total below them if there is one."""
        a, b = self.chance.sample(self.parts if len(self.parts) > 1 else self.rows, 2)
        below = [row for row in self.totals if self.rows.index(row) > max(self.rows.index(a), self.rows.index(b))]
        return {"a": a, "b": b} | ({"t": below[0]} if below else {})

    def _slots(self, rows: dict[str, Row]) -> dict[str, Any]:
        columns = sorted(rows["a"])
        column = self.chance.choice(columns[-2:] if len(columns) > 2 and self.chance.random() < 0.4 else columns[-1:])
        lowest = sorted(fact.quantity.amount for fact in rows["a"].values())[:2]
        slots = {slot: self._name(_first(row)) for slot, row in rows.items()} | {"y": column}
        if isinstance(column, int):
            slots |= {"x": column - 1, "w": column - 2, "n": (sum(lowest) / 2).quantize(Decimal("0.01"))}
        return slots

    def _name(self, fact: Fact) -> str:
        """As people put it: with a word of a long label left out, or with words of the table's title added."""
        words, draw = fact.label.split(), self.chance.random()
        labels = set(terms(" ".join(each.label for each in self.facts.values() if each.source.column is not None)))
        title = [
            word for word in fact.caption.split() if word.isalpha() and len(word) > 4 and terms(word)[0] not in labels
        ]
        if draw < 0.25 and len(words) > 3:
            del words[self.chance.randrange(1, len(words))]
        elif draw > 0.7 and title and fact.label.isascii():
            start = self.chance.randrange(len(title))
            words += title[start : start + 2]
        return " ".join(words)

    def _worded(self, kind: str, slots: dict[str, Any]) -> str:
        text = self.chance.choice(self.words["questions"][kind]).format(**slots)
        text = text if isinstance(slots["y"], int) else re.sub(f"(?<={re.escape(slots['y'])})年度?", "", text)
        return re.sub(r"\b(in|for) (?=[?, ])", "", text, flags=re.IGNORECASE)  # A lone column has no name.

    def _answerable(self, kind: str, rows: dict[str, Row], slots: dict[str, Any]) -> Question:
        """Empty if the table lacks what it takes."""
        if kind == "largest_row" and self.totals != self.rows[-1:]:
            return {}
        try:
            text, answer = self._worded(kind, slots), _answer(kind, rows, slots, self.parts)
            if isinstance(answer, list):
                return {"question": text, "kind": "list", "answer": answer}
            result = programs.evaluate(answer, self.facts)
        except (KeyError, CalculationError):
            return {}
        if (kind == "fall" and result.amount <= 0) or ("share" in kind and result.amount >= 100):
            return {}
        inputs = " ".join(f"{self.facts[handle].quantity.printed:f}" for handle in answer.handles)
        scale = "percent" if result.unit == PERCENT else ""
        value = f"{result.amount:.4f}"
        return {"question": text, "kind": "number", "value": value, "scale": scale, "derivation": inputs}

    def _near_miss(self, rows: dict[str, Row], slots: dict[str, Any], foreign_labels: Sequence[str]) -> Question:
        """A year that the table lacks, a row that it lacks, or one of its rows with a qualifier added."""
        draw, label = self.chance.random(), _first(rows["a"]).label
        if draw < 0.3 and "x" in slots:
            year = self.chance.choice((max(rows["a"]) + 1, min(rows["a"]), min(rows["a"]) - 1, min(rows["a"]) - 2))
            slots = slots | {"y": year, "x": year - 1}
            lacking = {str(year if year not in rows["a"] else year - 1)}
        else:
            alike = [other for other in foreign_labels if set(terms(other)) & set(terms(label))]
            foreign = self.chance.choice(alike if alike and draw < 0.5 else foreign_labels)
            slots = slots | {
                "a": foreign if draw < 0.65 else self.chance.choice(self.words["qualifiers"]).format(label)
            }
            lacking = {term for term in terms(slots["a"]) if len(term) > 3 or not term.isascii()}
        try:
            text = self._worded(self.chance.choice(_SPOILABLE), slots)
        except KeyError:
            return {}
        return {"question": text, "kind": "unanswerable"} if (lacking - self.known) & set(terms(text)) else {}


def _first(row: Row) -> Fact:
    return next(iter(row.values()))


def _answer(kind: str, rows: dict[str, Row], slots: dict[str, Any], parts: Sequence[Row]) -> Program | list[str]:
    def build(spelled: Any) -> Program:
        if isinstance(spelled, str):
            return programs.fact(rows[spelled[0]][slots[spelled[1]]])
        return call(spelled[0], *map(build, spelled[1:]))

    if kind in _PROGRAM_OF:
        return build(_PROGRAM_OF[kind])
    if kind == "rate_of":
        return call("multiply", programs.constant(15, PERCENT), build("ay"))
    if kind == "largest_row":
        return [_first(max(parts, key=lambda row: row[slots["y"]].quantity.amount)).label]
    if kind == "larger_row":
        return [_first(max(rows["a"], rows["b"], key=lambda row: row[slots["y"]].quantity.amount)).label]
    limit, amounts = slots["n"], {year: fact.quantity.amount for year, fact in rows["a"].items()}
    if kind.startswith("count"):
        return call(kind, programs.constant(limit), *map(programs.fact, rows["a"].values()))
    if kind == "each":
        return [f"{rows['a'][slots[year]].quantity.amount:f}" for year in "xy"]
    return [str((max if kind == "largest_year" else min)(amounts, key=amounts.__getitem__))]
