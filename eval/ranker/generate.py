"""Questions made from tables, in the form of the public sets: answerable ones, follow-ups and near misses."""

import random
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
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
Row = dict[int, Fact]
Question = dict[str, Any]

_CHAINS = [
    ("lookup", "then_year", "then_change", "then_growth"),
    ("lookup", "then_row"),
    ("lookup", "then_ratio"),
    ("lookup", "then_share"),
    ("change", "then_growth"),
]
_SPOILABLE = ["lookup"] * 4 + ["change", "growth", "average", "sum_years", "sum_rows", "share", "ratio", "difference"]


def invent_table(language: str, chance: random.Random) -> str:
    """A Markdown document with one table that foots."""
    words = TEMPLATES[language]
    title, labels = chance.choice(list(words["tables"].items()))
    last, spelling = chance.randint(2019, 2025), chance.choice(words["years"])
    years = sorted(range(last - chance.choice((1, 2, 2)), last + 1), reverse=chance.random() < 0.8)
    rows = {label: [Decimal(chance.randint(10_000, 999_999)) / 100 for _ in years] for label in labels}
    del rows[chance.choice(labels)]
    rows[words["total"]] = [sum(column) for column in zip(*rows.values(), strict=True)]
    lines = [["", *map(spelling.format, years)], ["---"] * (len(years) + 1)]
    lines += [[label, *(f"{amount:,.2f}" for amount in amounts)] for label, amounts in rows.items()]
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return f"## {title}\n\n{chance.choice(words['unit_lines'])}\n\n{table}\n"


def clean_rows(facts: Sequence[Fact]) -> list[Row]:
    """Rows that their label alone picks out, with one figure a year for two years running or more."""
    cells = [fact for fact in facts if fact.source.column is not None and fact.aspect is Aspect.LEVEL]
    rows: dict[tuple[int, int], list[Fact]] = defaultdict(list)
    for fact in cells:
        rows[fact.source.block, fact.source.row].append(fact)
    labels = Counter(row[0].label.lower() for row in rows.values())
    found = []
    for row in rows.values():
        by_year = {fact.period.year: fact for fact in row if fact.period and fact.quantity.amount > 0}
        plain = 1 < len(row[0].label) < 50 and not any(character.isdigit() for character in row[0].label)
        running = len(row) == len(by_year) > 1 and max(by_year) - min(by_year) == len(row) - 1
        if plain and running and labels[row[0].label.lower()] == 1:
            found.append(by_year)
    return found


class Generator:
    def __init__(self, facts: Sequence[Fact], text: str, language: str, chance: random.Random) -> None:
        self.facts, self.known = {fact.id: fact for fact in facts}, set(terms(text))
        self.words, self.chance, self.rows = TEMPLATES[language], chance, clean_rows(facts)

    def conversations(self, count: int, foreign_labels: Sequence[str]) -> Iterator[list[Question]]:
        """Most are one question long. `foreign_labels` are rows of other documents."""
        single = [kind for kind in self.words["questions"] if not kind.startswith("then_")]
        for _ in range(count if len(self.rows) > 1 else 0):
            rows, draw = self._draw_rows(), self.chance.random()
            if draw < 0.3:
                turns = [self._near_miss(rows, foreign_labels)]
            else:
                kinds = self.chance.choice(_CHAINS) if draw < 0.38 else [self.chance.choice(single)]
                turns = [self._answerable(kind, rows) for kind in kinds]
            if all(turns):
                yield [turn for turn in turns if turn]

    def _draw_rows(self) -> dict[str, Row]:
        totals = [row for row in self.rows if _label(row).lower().startswith(self.words["total"].lower())]
        a, b = self.chance.sample(self.rows if len(self.rows) - len(totals) < 2 else _less(self.rows, totals), 2)
        return {"a": a, "b": b, "t": totals[-1] if totals else b}

    def _slots(self, rows: dict[str, Row]) -> dict[str, Any]:
        year = max(rows["a"])
        middle = sorted(fact.quantity.amount for fact in rows["a"].values())[:2]
        names = {slot: _label(row) for slot, row in rows.items()}
        return names | {
            "y": year,
            "x": year - 1,
            "w": year - 2,
            "n": round(sum(middle) / 2, 2).quantize(Decimal("0.01")),
        }

    def _answerable(self, kind: str, rows: dict[str, Row]) -> Question | None:
        slots = self._slots(rows)
        text = self.chance.choice(self.words["questions"][kind]).format(**slots | {"n": f"{slots['n']:,}"})
        try:
            answer = _answer(kind, rows, slots)
            if isinstance(answer, list):
                return {"question": text, "kind": "list", "answer": answer}
            result = programs.evaluate(answer, self.facts)
        except (KeyError, CalculationError):
            return None
        if (kind == "fall" and result.amount <= 0) or ("share" in kind and result.amount >= 100):
            return None
        inputs = " ".join(f"{self.facts[handle].quantity.printed:f}" for handle in answer.handles)
        scale = "percent" if result.unit == PERCENT else ""
        return {
            "question": text,
            "kind": "number",
            "value": f"{result.amount:.4f}",
            "scale": scale,
            "derivation": inputs,
        }

    def _near_miss(self, rows: dict[str, Row], foreign_labels: Sequence[str]) -> Question | None:
        """A year that the table lacks, a row that it lacks, or one of its rows with a qualifier added."""
        slots, draw = self._slots(rows), self.chance.random()
        if draw < 0.3:
            year = self.chance.choice((max(rows["a"]) + 1, min(rows["a"]), min(rows["a"]) - 1, min(rows["a"]) - 2))
            slots |= {"y": year, "x": year - 1}
            lacking = {str(year if year not in rows["a"] else year - 1)}
        else:
            alike = [label for label in foreign_labels if set(terms(label)) & set(terms(slots["a"]))]
            foreign = self.chance.choice(alike if alike and draw < 0.5 else foreign_labels)
            pattern = self.chance.choice(self.words["qualifiers"])
            slots["a"] = foreign if draw < 0.65 else pattern.format(slots["a"])
            lacking = {term for term in terms(slots["a"]) if len(term) > 3 or not term.isascii()}
        text = self.chance.choice(self.words["questions"][self.chance.choice(_SPOILABLE)]).format(**slots)
        return {"question": text, "kind": "unanswerable"} if (lacking - self.known) & set(terms(text)) else None


def _label(row: Row) -> str:
    return next(iter(row.values())).label


def _less(rows: Sequence[Row], others: Sequence[Row]) -> list[Row]:
    return [row for row in rows if row not in others]


def _answer(kind: str, rows: dict[str, Row], slots: dict[str, Any]) -> Program | list[str]:
    def cell(name: str) -> Program:
        return programs.fact(rows[name[0]][slots[name[1]]])

    def over(op: str, names: str) -> Program:
        return call(op, *map(cell, names.split()))

    amounts = {year: fact.quantity.amount for year, fact in rows["a"].items()}
    limit_and_series = programs.constant(slots["n"]), *map(programs.fact, rows["a"].values())
    answers = {
        "lookup": lambda: cell("ay"),
        "then_year": lambda: cell("ax"),
        "then_row": lambda: cell("by"),
        "change change_implied then_change": lambda: over("subtract", "ay ax"),
        "fall": lambda: over("subtract", "ax ay"),
        "growth growth_implied then_growth": lambda: over("growth", "ay ax"),
        "average": lambda: over("average", "ax ay"),
        "average_range": lambda: over("average", "aw ax ay"),
        "sum_years": lambda: over("add", "ax ay"),
        "sum_range": lambda: over("add", "aw ax ay"),
        "sum_rows": lambda: over("add", "ay by"),
        "difference": lambda: over("subtract", "ay by"),
        "share then_share": lambda: over("percent", "ay ty"),
        "share_of_sum": lambda: call("percent", over("add", "ay by"), cell("ty")),
        "ratio then_ratio": lambda: over("divide", "ay by"),
        "ratio_years": lambda: over("divide", "ay ax"),
        "change_of_averages": lambda: call("subtract", over("average", "ay ax"), over("average", "ax aw")),
        "difference_of_averages": lambda: call("subtract", over("average", "ay ax"), over("average", "by bx")),
        "change_of_ratio": lambda: call("subtract", over("divide", "ay by"), over("divide", "ax bx")),
        "difference_of_growth": lambda: call("subtract", over("growth", "ay ax"), over("growth", "by bx")),
        "count_above count_below": lambda: call(kind, *limit_and_series),
        "largest_year": lambda: [str(max(amounts, key=amounts.__getitem__))],
        "smallest_year": lambda: [str(min(amounts, key=amounts.__getitem__))],
        "larger_row": lambda: [slots[max("ab", key=lambda name: rows[name][slots["y"]].quantity.amount)]],
        "each": lambda: [f"{rows['a'][slots[year]].quantity.amount:f}" for year in "xy"],
    }
    return next(answer for kinds, answer in answers.items() if kind in kinds.split())()
