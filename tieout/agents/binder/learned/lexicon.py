"""What the binder has learned of single words: which mean the same, and which matter."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tieout.finance.chinese import is_word, tagged
from tieout.finance.words import HANZI, fold, stem

Floats = NDArray[np.float32]
Arrays = Mapping[str, NDArray[Any]]

_RUN = re.compile(f"[{HANZI}]+|[a-z]+(?:&[a-z]+)?|\\d+(?:\\.\\d+)?|%")
_POSSESSIVE = re.compile(r"'s\b")
_AMERICA = re.compile(r"\bu\.s\b|\bunited states")
_OFTEN = 0.4
_LONGEST_TEXT = 400
# Unrelated words have a cosine under the first, and synonyms one over the second.
_UNRELATED, _SYNONYMOUS = 0.55, 0.95


@lru_cache(maxsize=50_000)
def words(text: str) -> tuple[str, ...]:
    """English stems, numbers, and Chinese words of at most three hanzi, so that 应收账款 shares one with 应收."""
    found: list[str] = []
    for run in _RUN.findall(_POSSESSIVE.sub("", _AMERICA.sub("us ", fold(text[:_LONGEST_TEXT]).replace("’", "'")))):
        found += [stem(run)] if run.isascii() else (p for start, end, _ in tagged(run) for p in _parts(run[start:end]))
    return tuple(found)


def _parts(word: str) -> list[str]:
    if len(word) < 4:
        return [word]
    cut = 3 if len(word) > 4 and is_word(word[:3]) and is_word(word[3:]) else 2
    return [word[:cut], *_parts(word[cut:])]


def packed(texts: Sequence[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\n".join(texts).encode(), np.uint8)


def unpacked(array: NDArray[Any]) -> list[str]:
    return array.tobytes().decode().split("\n")


class Vocabulary:
    """A vector and a rarity for each word. The vectors are the multilingual encoder's, in fewer dimensions."""

    def __init__(self, arrays: Arrays) -> None:
        self.index = {word: at for at, word in enumerate(unpacked(arrays["words"]))}
        # One more row, for a word that is not known: like no other, and as rare as can be.
        self.vectors = unit(np.pad(arrays["vectors"], ((0, 1), (0, 0))).astype(np.float32))
        self.rarity: Floats = np.append(arrays["rarity"], 1).astype(np.float32)

    def places(self, some: Sequence[str]) -> NDArray[np.intp]:
        return np.array([self.index.get(word, -1) for word in some], np.intp)


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6), np.float32)


def nearness(some: Floats, others: Floats) -> Floats:
    """From 0 for unrelated words to 1 for synonyms."""
    return np.asarray(np.clip((some @ others.T - _UNRELATED) / (_SYNONYMOUS - _UNRELATED), 0, 1), np.float32)


@dataclass(frozen=True)
class Lexicon:
    vocabulary: Vocabulary
    arrays: Arrays

    @cached_property
    def links(self) -> dict[str, dict[str, float]]:
        """For an asker's word, how surely it stands for each printed one."""
        found: dict[str, dict[str, float]] = defaultdict(dict)
        for pair, strength in zip(unpacked(self.arrays["links"]), self.arrays["strengths"].tolist(), strict=True):
            asked, _, printed = pair.partition(" ")
            found[asked][printed] = strength
        return dict(found)

    def links_in(self, asked: Sequence[str]) -> dict[str, dict[str, float]]:
        """Those of each word, and of the pairs that it is in: "top" and "line" stand for revenue only together."""
        found = {word: dict(self.links.get(word, {})) for word in asked}
        for pair in pairwise(asked):
            for printed, strength in self.links.get("+".join(pair), {}).items():
                for word in pair:
                    found[word][printed] = max(strength, found[word].get(printed, 0))
        return found

    @cached_property
    def when_asked(self) -> Floats:
        """By place in the vocabulary, how much it counts against a fact that it lacks a word of the question."""
        return self._weights("found")

    @cached_property
    def when_printed(self) -> Floats:
        """How much it counts against a fact that the question lacks a word of its row or column."""
        return self._weights("said")

    def may_name(self, asked: Sequence[str]) -> NDArray[np.bool_]:
        """Which of the words are often part of a figure's printed name, and not only of the way of asking."""
        return np.asarray(self.arrays["named"][self.vocabulary.places(asked)] >= _OFTEN)

    def _weights(self, name: str) -> Floats:
        return np.asarray(self.arrays[name].astype(np.float32) ** 1.5 * (0.4 + self.vocabulary.rarity), np.float32)

    @cached_property
    def _cues(self) -> dict[str, int]:
        return {cue: at for at, cue in enumerate(unpacked(self.arrays["cues"]))}

    def expectations(self, text: str) -> Floats:
        """For each of `features.TRAITS`, the chance that the figure which answers the text has it."""
        known = [self._cues[cue] for cue in cues(text) if cue in self._cues]
        odds = self.arrays["cue_weights"][known].astype(np.float32).sum(0) + self.arrays["cue_bias"]
        return np.asarray(1 / (1 + np.exp(-odds)), np.float32)


def cues(text: str) -> set[str]:
    each = ["0" if word[0].isdigit() else word for word in words(text)]
    return {*each, *map(" ".join, zip(each, [*each[1:], "$"], strict=False))}
