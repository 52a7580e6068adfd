"""A company's name says nothing of the route, but may hold a cue, as Best Buy does, and sways the encoder."""

import re
from collections.abc import Callable
from difflib import SequenceMatcher
from functools import cache

from tieout.domain.question import Question
from tieout.finance import vocabulary
from tieout.finance.words import fold, has_hanzi

STRANGER = "acme"
"""Stands for a proper noun that may or may not be a company's."""

_CHINESE_NAME = 4
_OWNER = re.compile(r"\b(?:[A-Z][a-z]{2,20} )?[A-Z][a-z]{3,20}(?=['’]s\b)")


def nameless(question: Question, has_cue: Callable[[str], bool]) -> tuple[str, int]:
    """The folded question with its names replaced, and how many there were."""
    text = fold(question.text)
    known = (*question.entities, *question.choices[:1])
    for name in map(fold, known):
        text = _without_known(text, name)
    guessed = 0
    owners = [words for words in _OWNER.findall(question.text) if not has_cue(f"{fold(words)}'s")]
    opening = [] if text.isascii() else [text[:_CHINESE_NAME]]
    for words in () if known else dict.fromkeys((*opening, *owners, *question.unknown_entities, *question.unexplained)):
        if found := _chinese(fold(words), has_cue) if has_hanzi(words) else _english(words, text, has_cue):
            text, count = re.subn(rf"(?<![a-z]){re.escape(found[0])}(?![a-z])", found[1], text)
            guessed += count > 0
    return text, len(known) + guessed


def _without_known(text: str, name: str) -> str:
    start, within, length = SequenceMatcher(None, text, name, autojunk=False).find_longest_match()
    said = text[start : start + length].strip()
    if has_hanzi(said) and len(said) >= min(len(name), _CHINESE_NAME):
        return text.replace(said, "公司")
    if not within and (words := [word for word in said.split() if word in name.split()]):
        return re.sub(rf"\b{re.escape(' '.join(words))}\b", "the company", text)
    return text


def _chinese(words: str, has_cue: Callable[[str], bool]) -> tuple[str, str] | None:
    for end in range(_CHINESE_NAME, len(words) + 1):
        name = words[end - _CHINESE_NAME : end]
        if name[2:] in _endings() and not has_cue(name[:2]):
            return name, "公司"
    return None


def _english(words: str, text: str, has_cue: Callable[[str], bool]) -> tuple[str, str] | None:
    if not words.istitle():
        return None
    parts = fold(words).split()
    is_first = text.startswith(parts[0])
    is_firm = len(parts) > 1 and parts[-1] in _endings()
    name = " ".join(parts[-2:] if is_firm else parts[is_first and len(parts) > 1 :])
    if is_firm or f"{name}'s" in text:
        return name, "the company"
    return None if text.startswith(name) or has_cue(name) else (name, STRANGER)


@cache
def _endings() -> frozenset[str]:
    words = vocabulary.load("companies")
    return frozenset(words["trades"] + words["legal"]) - set(vocabulary.load("routing")["common_endings"])
