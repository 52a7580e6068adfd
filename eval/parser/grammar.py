"""Words questions from seeds, with the role of every phrase known by construction.

A seed is a line under a `[section]`. In it:

    {name}        a seed of that section, or a name, year or number that `Speaker` makes up
    (a|b|)        one of these
    <role words>  words with that role; all others are idle
    §             a new clause begins
    3* …          at the start: drawn three times as often. Such a seed is part of the frame, and never held out.

[ ] stand for brackets, ＜ ＞ for the signs, and _ for a space that Chinese keeps.
"""

import random
import re
import zlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from tieout.agents.parser.labels import IDLE, ROLES

SEEDS = Path(__file__).with_name("seeds")
_PART = re.compile(r"<\w+ |\{[^}]+\}|[()|>§]|[^<>(){}|§]+")
_WEIGHT = re.compile(r"(\d+)\*(?: |$)")
_LITERAL = str.maketrans("[]＜＞_", "()<> ")
_FEWEST_TO_HOLD_OUT = 4

Node = tuple[str, "str | list[list[Node]]"]
"""("text", …), ("section", name), ("clause", ""), ("choice", ways) or (role, ways)."""


class Seed(NamedTuple):
    nodes: list[Node]
    weight: int
    lot: int | None
    """From 0 to 99 by its text, for holding seeds out. None if it always stays."""


class Phrase(NamedTuple):
    text: str
    role: str
    clause: int


def read(language: str) -> dict[str, list[Seed]]:
    sections: dict[str, list[str]] = {}
    for file in sorted((SEEDS / language).glob("*.txt")):
        for line in file.read_text("utf-8").splitlines():
            if heading := re.fullmatch(r"\[([\w?']+)\]", line):
                lines = sections.setdefault(heading[1], [])
            elif line and not line.startswith("#"):
                lines.append(line)
    return {name: [_seed(line, lines) for line in lines] for name, lines in sections.items()}


def _seed(line: str, fellows: list[str]) -> Seed:
    weight = _WEIGHT.match(line)
    parts = iter(_PART.findall(line[weight.end() if weight else 0 :]))
    (nodes,) = _ways(parts, "", line)
    stays = (weight and int(weight[1]) > 1) or len(fellows) < _FEWEST_TO_HOLD_OUT
    return Seed(nodes, int(weight[1]) if weight else 1, None if stays else zlib.crc32(line.encode()) % 100)


def _ways(parts: Iterator[str], closer: str, line: str) -> list[list[Node]]:
    ways: list[list[Node]] = [[]]
    for part in parts:
        if part == closer:
            return ways
        if part == "|":
            ways.append([])
        elif part == "(":
            ways[-1].append(("choice", _ways(parts, ")", line)))
        elif part[0] == "<" and part[1:-1] in ROLES:
            ways[-1].append((part[1:-1], _ways(parts, ">", line)))
        elif part[0] in "<>)":
            raise ValueError(f"“{part}” is out of place in the seed: {line}")
        else:
            ways[-1].append(
                ("clause", "") if part == "§" else ("section", part[1:-1]) if part[0] == "{" else ("text", part)
            )
    if closer:
        raise ValueError(f"A “{closer}” is missing from the seed: {line}")
    return ways


class Wording:
    """One question, as it is drawn."""

    def __init__(
        self, seeds: Mapping[str, list[Seed]], made_up: Callable[[str], str | None], chance: random.Random
    ) -> None:
        self.phrases: list[Phrase] = []
        self.lots: list[int] = []
        self._seeds, self._made_up, self._chance = seeds, made_up, chance
        self._clause = 0

    def say(self, section: str, role: str = IDLE) -> None:
        if section in self._seeds:
            seeds = self._seeds[section]
            seed = self._chance.choices(seeds, [each.weight for each in seeds])[0]
            self.lots += [] if seed.lot is None else [seed.lot]
            self._say(seed.nodes, role)
        elif (text := self._made_up(section)) is None:
            raise ValueError(f"No seeds are under [{section}].")
        elif text.startswith("{"):
            self.say(text[1:-1], role)
        else:
            self.phrases.append(Phrase(text, role, self._clause))

    def _say(self, nodes: list[Node], role: str) -> None:
        for kind, content in nodes:
            if kind == "clause":
                self._clause += 1
            elif isinstance(content, list):
                self._say(self._chance.choice(content), kind if kind != "choice" and role == IDLE else role)
            elif kind == "section":
                self.say(content, role)
            else:
                self.phrases.append(Phrase(content.translate(_LITERAL), role, self._clause))
