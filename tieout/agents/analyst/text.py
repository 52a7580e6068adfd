"""A question as it is used up, phrase by phrase, so that what is left over is known."""

import re
from collections.abc import Iterable
from functools import cache

from tieout.agents.analyst.names import canonical
from tieout.finance.spelling import any_of
from tieout.finance.vocabulary import load

WORDS = load("analysis")
_USED = "\0"


def phrases(listed: Iterable[str]) -> str:
    return any_of(map(canonical, listed))


@cache
def cue(*names: str, table: str = "cues") -> re.Pattern[str]:
    return re.compile(phrases(phrase for name in names for phrase in WORDS[table][name]))


class Text:
    def __init__(self, question: str) -> None:
        self.rest = canonical(question)
        self.said: dict[str, list[str]] = {}
        """The phrases taken, by the slot that they fill. A follow-up inherits the slots that it leaves empty."""

    def take(self, pattern: re.Pattern[str], slot: str = "") -> list[re.Match[str]]:
        found = list(pattern.finditer(self.rest))
        for match in found:
            self.use(*match.span(), slot)
        return found

    def use(self, start: int, end: int, slot: str = "") -> None:
        if slot:
            self.said.setdefault(slot, []).append(self.rest[start:end])
        self.rest = self.rest[:start] + _USED * (end - start) + self.rest[end:]

    def has(self, *names: str) -> bool:
        return cue(*names).search(self.rest) is not None

    def leftover(self) -> list[str]:
        return re.findall(r"[^\W_]+", cue("filler", "everyone", "which", "since", "until").sub(" ", self.rest))
