"""Finding a vocabulary's phrases in text, at the offsets where they are printed."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from tieout.finance.words import fold

# Folding would turn a raised or circled footnote mark into one more digit of the number before it.
_MARKS = re.compile("[²³¹⁰-⁹①-⒛]")
_DASHES = re.compile("[‐‑‒−]")
_GAP = re.compile(r"[\s-]+")


def aligned(text: str) -> str:
    """`fold`, with every character staying at its offset."""
    if text.isascii():
        return text.lower()
    text = _DASHES.sub("-", _MARKS.sub(" ", text))
    folded = fold(text)
    if len(folded) == len(text) and unicodedata.is_normalized("NFC", text):
        return folded
    return "".join(one if len(one := fold(character)) == 1 else character for character in text)


def key(phrase: str) -> str:
    """What is left of a folded phrase however it is spaced or hyphenated."""
    return _GAP.sub("", phrase) or phrase


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for the longest of the phrases in folded text. English ones match whole words only.

    Phrases that start alike share a branch, so a long list costs little more than a short one.
    """
    trie: dict[str, Any] = {}
    for phrase in phrases:
        node = trie
        for character in fold(phrase):
            node = node.setdefault(character, {})
        node[""] = {}
    branches = [
        re.escape(first) + _start_of_word(first) + _pattern(rest, first) for first, rest in trie.items() if first
    ]
    return f"(?:{'|'.join(branches) or '(?!)'})"


def _pattern(node: dict[str, Any], last: str) -> str:
    branches = [
        (r"[\s-]{0,3}" if character in " -" else re.escape(character)) + _pattern(rest, character)
        for character, rest in node.items()
        if character
    ]
    if "" in node:
        branches.append("(?![a-z])" if _is_letter(last) else "")
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"


def _start_of_word(first: str) -> str:
    return "(?<![a-z].)" if _is_letter(first) else r"(?<!\d.)" if first.isdigit() else ""


def _is_letter(character: str) -> bool:
    return "a" <= character <= "z"
