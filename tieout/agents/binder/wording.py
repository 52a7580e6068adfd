"""What an asker said of a figure, in the forms that a report may print."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

from tieout.agents.binder.labels import initials, listed, mentions, printed, spaced, telling
from tieout.domain.fact import Aspect
from tieout.domain.query import Measure
from tieout.finance import synonyms
from tieout.finance.formulas import FORMULAS, stand_ins
from tieout.finance.metrics import METRICS, identify
from tieout.finance.synonyms import Atoms, atoms
from tieout.finance.vocabulary import load

_OR = re.compile("[、或]")
_HYPHENATED = re.compile(r"\b[A-Za-z]+-[A-Za-z]+")
_LONGEST_ABBREVIATION = 6


class Word(NamedTuple):
    """The spellings of which one must be found: as the asker put it, and in other words."""

    literal: list[str]
    other: list[str]

    def is_in(self, text: str) -> bool:
        return any(map(text.__contains__, self.literal)) or any(map(text.__contains__, self.other))


Qualifier = Sequence[Word]
_Alike = list[tuple[int, int, list[str]]]


class Wording:
    def __init__(self, measure: Measure, unit: str | None, aspect: Aspect, spelled_out: Sequence[str] = ()) -> None:
        """`spelled_out` has, for each qualifier, what the report prints in full for it, if anything."""
        words = atoms(measure.text)
        self.text = spaced(words)
        self.core = printed(measure.text.strip(" 的是有为"))
        self.metrics = (measure.metric, *stand_ins(measure.metric)) if measure.metric else ()
        self.names = [name for key in self.metrics for name in names_of(key, self.text)]
        alike = [(start, end, list(map(printed, group))) for start, end, group in synonyms.find(words)]
        head = next((name for name in self.names if name in self.text and not name.isascii()), "")
        qualifiers = zip_longest(measure.qualifiers, spelled_out, fillvalue="")
        self.needed = [list(_words(qualifier, full, words, alike, head)) for qualifier, full in qualifiers]
        implied = [*_implied(unit or ""), *(listed("changes") if aspect is Aspect.CHANGE else ())]
        implied += _implied("per_share") if mentions(self.text, "prices") else ()
        implied += [word for verb, said in _verbs() if verb in self.text for word in said]
        self._synonyms = [other for *_, group in alike for other in group]
        self._phrases = [*implied, *self.names, *self._synonyms]
        self._phrases += [short for qualifier in measure.qualifiers for short in initials(qualifier)]
        self._phrases += filter(None, spelled_out)
        self.named = "|".join((self.text, *self.names))
        self._said = "|".join((self.named, *implied))
        told, places = telling(measure.text)
        self._telling = [pairs(told, at) for at in places]
        self._shares: dict[str, float] = {}

    def has_said(self, phrase: str) -> bool:
        return phrase in self._said or any(phrase in other for other in self._phrases)

    def leaves_unsaid(self, text: str, name: str) -> int:
        """How many words of a list in matching.toml are in spaced text, and not the asker's."""
        return sum(not self.has_said(word) for word in filter(text.__contains__, listed(name)))

    def is_named_in(self, text: str) -> bool:
        return any(holds(text, qualifier) for qualifier in self.needed)

    def share_in(self, text: str) -> float:
        """How much of the asker's phrase, small words and all, is in spaced text."""
        return sum(any(pair in text for pair in ways) for ways in self._telling) / max(len(self._telling), 1)

    def share_of(self, label: str) -> float:
        """How much of a label the asker said. Of "质押、标记或冻结", one is enough."""
        if label not in self._shares:
            options = filter(None, _OR.split(label)) if "或" in label else (label,)
            self._shares[label] = max(map(self._share, options), default=1.0)
        return self._shares[label]

    def _share(self, label: str) -> float:
        if any(short in self.text for short in initials(label)):
            return 1.0
        words, places = telling(label)
        whole = spaced(words)
        if any(phrase.endswith(whole) for phrase in self._synonyms):  # The column 报酬, for 审计报酬
            return 1.0
        said = "|".join((self._said, *(phrase for phrase in self._phrases if phrase in whole)))
        return sum(any(pair in said for pair in pairs(words, at)) for at in places) / len(places) if places else 1.0


def holds(text: str, qualifier: Qualifier) -> bool:
    return all(word.is_in(text) for word in qualifier)


def pairs(words: Atoms, at: int) -> list[str]:
    """What must be found for a word to count as found: itself, or for a hanzi, a pair that it is in."""
    if words[at].isascii() or len(words) == 1:
        return [spaced(words[at : at + 1])]
    return [spaced(words[start : start + 2]) for start in (at - 1, at) if 0 <= start < len(words) - 1]


def names_of(key: str, said: str = "") -> list[str]:
    """As reports print it, and as this asker put it: 应收 counts only if it is not the start of 应收账款."""
    names, asked = _names(key)
    used = [name for name in (*names, *asked) if name in said]
    return [*names, *sorted(used, key=len)[-1:]]


def in_full(short: str, labels: str) -> str:
    """Chinese is shortened by leaving hanzi out: 危废 is 危险废物, and 领薪 is 领取薪酬. Known words are not."""
    if short.isascii() and short.isalpha():  # English differs in its hyphens: "Petro-chemicals".
        hyphenated = (word for word in _HYPHENATED.findall(labels) if atoms(word.replace("-", "")) == atoms(short))
        return next(map(printed, hyphenated), "")
    hanzi = atoms(short)
    if short.isascii() or not 1 < len(hanzi) <= _LONGEST_ABBREVIATION or synonyms.widen(short) or identify(short):
        return ""
    found = re.search(r"\w{0,2}?".join(map(re.escape, hanzi)), labels)
    return printed(found[0]) if found and len(found[0]) < 2 * len(hanzi) + 1 else ""


@cache
def _names(key: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    metric, formula = METRICS.get(key), FORMULAS.get(key)
    labels = (*(metric.labels + metric.within if metric else ()), *(formula.names if formula else ()))
    names = (printed(label) for label in labels if "*" not in label and label not in load("matching")["vague_names"])
    return tuple(names), tuple(map(printed, metric.asked if metric else ()))


@cache
def _implied(unit: str) -> tuple[str, ...]:
    return tuple(map(printed, load("matching")["implied"].get(unit, ())))


@cache
def _verbs() -> list[tuple[str, list[str]]]:
    entries = load("matching")["verbs"]
    return [(printed(verb), list(map(printed, entry["printed"]))) for entry in entries for verb in entry["said"]]


def _words(qualifier: str, full: str, words: Atoms, alike: _Alike, head: str) -> Iterator[Word]:
    own, key = atoms(qualifier), identify(qualifier)
    begins = next((at for at in range(len(words)) if words[at : at + len(own)] == own), None)
    others = [*(names_of(key) if key else ()), *initials(qualifier), *filter(None, [full])]
    formal = [word for verb, said in _verbs() if verb == spaced(own) for word in said]
    for offset in range(len(own)):
        literal, other = pairs(own, offset), [*others, *formal]
        if formal and spaced(own) in head:  # The 摊 of 待摊费用 does not answer for a verb.
            literal = []
        elif begins is not None:
            literal += pairs(words, begins + offset)
            other += [each for start, end, group in alike if start <= begins + offset < end for each in group]
        yield Word(list(dict.fromkeys(literal)), list(dict.fromkeys(other)))
