"""Other words for what an asker said, in either language."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from tieout.finance import vocabulary
from tieout.finance.words import HANZI, fold, stem

Atoms = tuple[str, ...]
_ATOM = re.compile(f"[{HANZI}]|[a-z]+(?:&[a-z]+)?|\\d+(?:\\.\\d+)?")


@lru_cache(maxsize=50_000)
def atoms(text: str) -> Atoms:
    """Single hanzi, English stems and numbers, in order."""
    return tuple(stem(atom) if atom.isascii() else atom for atom in _ATOM.findall(fold(text)))


def widen(text: str) -> list[str]:
    """What a report may print for the words of a text: 境外 and "overseas" for 海外."""
    words = atoms(text)
    found = (other for start, end, others in find(words) for other in others if atoms(other) != words[start:end])
    return list(dict.fromkeys(found))


def find(words: Atoms) -> Iterator[tuple[int, int, tuple[str, ...]]]:
    """Each run of the words that has synonyms, with them."""
    for start, first in enumerate(words):
        for phrase, others in _groups().get(first, {}).items():
            if words[start : start + len(phrase)] == phrase:
                yield start, start + len(phrase), others


@cache
def _groups() -> dict[str, dict[Atoms, tuple[str, ...]]]:
    found: dict[str, dict[Atoms, tuple[str, ...]]] = {}
    for group in vocabulary.load("synonyms")["groups"]:
        for phrase in map(atoms, group):
            alike = found.setdefault(phrase[0], {})
            alike[phrase] = (*alike.get(phrase, ()), *group)
    return found
