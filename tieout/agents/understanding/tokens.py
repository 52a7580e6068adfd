"""A question as a row of tokens: companies, periods, metrics, cues, and words that are none of these."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple

from tieout.finance import periods, standards
from tieout.finance.formulas import FORMULAS
from tieout.finance.metrics import METRICS, spelled
from tieout.finance.spelling import aligned
from tieout.finance.vocabulary import load
from tieout.finance.words import HANZI, stem

# A hyphen inside an English word, a possessive and an abbreviation's stop are not atoms.
_ATOM = re.compile(
    rf"[{HANZI}]|(?<![a-z]')[a-zà-öø-ž]+(?:&[a-z]+|'(?:re|m)\b)?|(?<=')[a-z]{{2,}}|\d+(?:,\d{{3}})*(?:\.\d+)?"
    r"|(?<![a-z\d])-|-(?![a-z\d])|(?<=\d)-(?=\d|fy)|(?<!\b[a-z])(?<!\bvs)(?<!\binc)(?<!\bco)(?<!\bcorp)\.(?![a-z])"
    r"|[()\[\]/*+=%$&#,;:?!、。×÷–—~\n]"
)
_MARKS = {"(": "open", "[": "open", ")": "close", "]": "close", ",": "pause", ":": "pause", "~": "through"}
_MARKS |= dict.fromkeys(".;?!。\n", "stop")
_SKIPPED = frozenset(
    {"of", "the", "from", "by", "in", "for", "on", "total", "provided", "used", "generated", ",", "%", "的"}
)
_YEAR = re.compile(r"20[0-3]\d")
_LONGEST_NAME = 32


class Atom(NamedTuple):
    text: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Token:
    kinds: frozenset[str]
    """The lists of questions.toml that hold it, or "company", "period", "metric", "number", "word" or a mark."""
    text: str
    start: int
    end: int
    value: Any = None

    def has(self, *kinds: str) -> bool:
        return not self.kinds.isdisjoint(kinds)

    def made(self, *kinds: str) -> "Token":
        return Token(frozenset(kinds), self.text, self.start, self.end, self.value)


class Match(NamedTuple):
    length: int
    kinds: frozenset[str]
    value: Any = None


Tokens = Sequence[Token]
Recogniser = Callable[[Sequence[Atom], int], Match | None]


def has(tokens: Iterable[Token], *kinds: str) -> bool:
    return any(not token.kinds.isdisjoint(kinds) for token in tokens)


def only(tokens: Iterable[Token], *kinds: str) -> list[Token]:
    return [token for token in tokens if not token.kinds.isdisjoint(kinds)]


def spell(tokens: Iterable[Token]) -> str:
    """The tokens as they were typed, with a space for whatever lay between."""
    text, end = "", None
    for token in tokens:
        text += token.text if end in (None, token.start) else f" {token.text}"
        end = token.end
    return text


def split(text: str) -> list[Atom]:
    return [
        Atom(found[0].replace("&", "and") if found[0] == "&" else found[0], *found.span())
        for found in _ATOM.finditer(aligned(text))
    ]


def tokenize(text: str, company: Recogniser = lambda *_: None) -> list[Token]:
    """The longest match wins at each place; of equally long ones, the first below."""
    atoms, tokens, at = split(text), [], 0
    recognisers = (
        find_metric,
        _cue,
        _period_finder(text),
        company,
        *([_attributable] if "应占" in aligned(text) else []),
    )
    while at < len(atoms):
        found = [match for recognise in recognisers if (match := recognise(atoms, at))]
        match = max(found, key=_strength) if found else _unknown(atoms, at)
        if "metric" in match.kinds and any(m.length == match.length and "filler" in m.kinds for m in found):
            match = match._replace(kinds=match.kinds | {"weak"})
        start, end = atoms[at].start, atoms[at + match.length - 1].end
        if "standard" in match.kinds and not standards.is_meant(text, start, end):
            match = match._replace(kinds=frozenset({"word"}))
        tokens.append(Token(match.kinds, text[start:end], start, end, match.value))
        at += match.length
    return tokens


def _strength(match: Match) -> tuple[int, bool]:
    """A company's whole name, or a period, outweighs a mere cue or word that is spelled alike."""
    return match.length, not match.kinds.isdisjoint(("named", "period", "metric"))


def _unknown(atoms: Sequence[Atom], at: int) -> Match:
    text = atoms[at].text
    if _YEAR.fullmatch(text):  # In a question, "2024 employees" is no head count.
        return Match(1, frozenset({"period"}), periods.Clue(year=int(text)))
    if text[0].isdigit():
        return Match(1, frozenset({"number"}), Decimal(text.replace(",", "")))
    if not text.isascii() and at + 1 < len(atoms) and atoms[at + 1].text == "了":
        return Match(1, frozenset({"filler", "unknown_verb"}))
    return Match(1, frozenset({"word" if text[0].isalpha() else "filler"}))


def _period_finder(text: str) -> Recogniser:
    found = {spelling.start: spelling for spelling in periods.spellings(text)}

    def find(atoms: Sequence[Atom], at: int) -> Match | None:
        if (spelling := found.get(atoms[at].start)) is None:
            return None
        length = sum(atom.start < spelling.end for atom in atoms[at : at + _LONGEST_NAME])
        return Match(length, frozenset({"period"}), spelling.clue)

    return find


def _cue(atoms: Sequence[Atom], at: int) -> Match | None:
    best = None
    paths: list[tuple[dict[str, Any], int | None]] = [(_cues(), None)]
    for length, atom in enumerate(atoms[at : at + _LONGEST_NAME], 1):
        count = int(atom.text) if atom.text.isdecimal() and len(atom.text) == 1 else _numerals().get(atom.text)
        counted = [(node["#"], count) for node, _ in paths if count is not None and "#" in node]
        paths = counted + [(node[atom.text], value) for node, value in paths if atom.text in node]
        if not paths:
            break
        for node, value in paths:
            if "" in node:
                best = Match(length, frozenset(node[""]), node.get("value ", value))
    return best


def _numerals() -> dict[str, int]:
    numerals: dict[str, int] = load("questions")["numerals"]
    return numerals


@cache
def _cues() -> dict[str, Any]:
    """A trie over atoms. A node's kinds are under "", and its value under "value "."""
    root: dict[str, Any] = {}

    def node_of(phrase: str) -> dict[str, Any]:
        node = root
        for atom in [atom.text for atom in split(phrase)] or [phrase]:
            node = node.setdefault(atom, {})
        return node

    words = load("questions")
    listed = [(kind, phrase) for kind, phrases in words["cues"].items() for phrase in phrases]
    listed += [("standard", phrase) for phrase in standards.PHRASES]
    for kind, phrase in listed + [(kind, mark) for mark, kind in _MARKS.items()]:
        node_of(phrase).setdefault("", set()).add(kind)
    for phrase, scale in words["scales"].items():
        node_of(phrase).setdefault("", set()).add("scale")
        node_of(phrase)["value "] = scale
    for key, phrases in words["implied"].items():
        for phrase in phrases:
            node_of(phrase).setdefault("", {"word"}).add("verb")
            node_of(phrase)["value "] = key
    for group in load("synonyms")["groups"]:
        for phrase in group:
            node_of(phrase).setdefault("", {"word", "known"})
    return root


def find_metric(atoms: Sequence[Atom], at: int) -> Match | None:
    names, known = _metric_names()
    best, words = None, []
    if atoms[at].text in _SKIPPED and atoms[at].text != "total":
        return None
    for length, atom in enumerate(atoms[at : at + _LONGEST_NAME], 1):
        if atom.text == "by" and atoms[at + length - 2].text not in _SKIPPED:  # "Divide A by B"
            break
        if atom.text in _SKIPPED:
            continue
        if (word := _usual(atom.text)) not in known:
            break
        words.append(word)
        crosses_comma = "and" not in words and any(each.text == "," for each in atoms[at : at + length])
        if (key := names.get(_key(words))) and not crosses_comma:
            best = Match(length, frozenset({"metric"}), key)
    return best


def _attributable(atoms: Sequence[Atom], at: int) -> Match | None:
    """Hong Kong has too many ways to word 股东应占溢利 to list, and its 占 asks for no ratio."""
    for length in range(min(_LONGEST_NAME, len(atoms) - at), 4, -1):
        name = "".join(atom.text for atom in atoms[at : at + length])
        if "应占" in name and name.isalpha() and "的" not in (name[0], name[-1]) and (key := spelled(name)):
            return Match(length, frozenset({"metric"}), key)
    return None


def _usual(word: str) -> str:
    return stem(load("labels")["same"].get(word, word)) if word.isascii() else word


def _key(words: list[str]) -> tuple[str, ...]:
    """English names come in any order ("income from operations"), unless "to" makes them a ratio."""
    return tuple(sorted(words) if words[0].isascii() and "to" not in words else words)


def _all_names() -> Iterator[tuple[str, str]]:
    """Later ones take a name from earlier ones."""
    for metric in reversed(METRICS.values()):
        yield from ((label, metric.id) for label in metric.labels if "*" not in label)
    for metric in METRICS.values():
        yield from ((name, metric.id) for name in metric.asked)
    for formula in FORMULAS.values():
        yield from ((name, formula.id) for name in formula.names)


@cache
def _metric_names() -> tuple[dict[tuple[str, ...], str], frozenset[str]]:
    names = {}
    for name, key in _all_names():
        words = [_usual(atom.text) for atom in split(name) if atom.text not in _SKIPPED]
        names[_key(words)] = key
    return names, frozenset(word for name in names for word in name)


def names_figure(word: str) -> bool:
    """Whether it is a word of some metric's name."""
    return _usual(word) in _metric_names()[1]


def metric_named(text: str) -> str | None:
    atoms = split(text)
    match = find_metric(atoms, 0) if atoms else None
    return match.value if match and match.length == len(atoms) else None
