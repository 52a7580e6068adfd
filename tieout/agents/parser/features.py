"""What the network sees of each token: named features, and the word whose meaning stands for it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tieout.agents.parser.lexer import Token
from tieout.finance import chinese
from tieout.finance.formulas import FORMULAS
from tieout.finance.metrics import METRICS
from tieout.finance.words import fold, has_hanzi, stem

SPELLING = "~"
"""Opens the features that depend on how a word is spelled. Training hides them at times, so that meaning counts too."""
_SMALL_NUMBER = 20


class Seen(NamedTuple):
    features: tuple[str, ...]
    word: str
    """Empty for a date, a figure or a name."""


def describe(text: str, tokens: Sequence[Token]) -> list[Seen]:
    words: dict[int, tuple[str, str]] = {}
    if has_hanzi(text):
        for start, end, _ in chinese.tagged(text):
            words |= {at: (fold(text[start:end]), "on" if at > start else "opens") for at in range(start, end)}
    plain = ["^", *(fold(token.text) if token.kind == "word" else token.kind for token in tokens), "$"]
    seen = []
    for at, token in enumerate(tokens):
        word = fold(token.text)
        features = [token.kind, *_of_kind(token, word)]
        if token.kind == "word" and has_hanzi(word):
            features += [f"~{plain[at]}{word}<", f"~{word}{plain[at + 2]}>"]
            word, place = words[token.start]
            features += [f"~{word} word", place]
        is_word = token.kind == "word" or token.kind == "attribute" or not token.is_exact
        seen.append(Seen(tuple(features), word if is_word and word.isalpha() else ""))
    return seen


def unit_of(key: str) -> str:
    """Of a metric or formula, as far as the dictionary says."""
    if key in METRICS:
        return METRICS[key].unit
    return {"%": "percent", "days": "days"}.get(FORMULAS[key].unit or "", "other")


def _of_kind(token: Token, word: str) -> Iterator[str]:
    value = token.value
    match token.kind:
        case "metric":
            yield from (f"unit {unit_of(value)}", f"~{value} id")
            yield from (f"~{piece} in metric" for piece in (word.split() if word.isascii() else word)[-3:])
        case "number":
            yield from (
                f"unit {value.unit if value.unit in (None, '%', 'times', 'days') else 'money'}",
                f"{value.scale is None}",
            )
            yield "small" if value.amount in range(1, _SMALL_NUMBER + 1) else "zero" if not value.amount else "large"
            yield from (f"~{word}",) if word.isalpha() else ()
        case "period":
            yield from (f"has {field}" for field, given in value._asdict().items() if given is not None)
            yield from (f"back {value.back}", f"months {value.months}")
        case "company":
            yield f"exact {token.is_exact} lower {token.text.islower()}"
            yield from (f"~{word}",) if not token.is_exact or token.text.islower() else ()
        case "attribute":
            yield from (f"attribute {value}", f"~{word}")
        case _ if word.isascii() and word.isalpha():
            yield from (f"~{word}", f"~{stem(word)} stem")
            yield "upper" if token.text.isupper() else "title" if token.text.istitle() else "lower"
            yield from (f"~{f'^{word}$'[at : at + 3]} part" for at in range(min(len(word), 9)) if word[4:])
        case _:
            yield f"~{word}" if word.isalpha() else word
