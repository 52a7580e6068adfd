"""A passage cut into the lines that can be quoted, each ready for matching."""

from functools import lru_cache
from typing import NamedTuple

from tieout.agents.retriever.ideas import phrases, spaced
from tieout.domain.fact import Passage
from tieout.reading.interpreter.passages import split_sentences


class Line(NamedTuple):
    """A sentence, or a row of a table."""

    text: str
    terms: str
    paragraph: int

    @property
    def cause(self) -> float:
        """How surely it says why."""
        if any(cue in self.terms for cue in phrases("causes")):
            return 1
        return 0.4 * any(cue in self.terms for cue in phrases("weak_causes"))


class Prose(NamedTuple):
    lines: tuple[Line, ...]
    terms: str
    heading: str


@lru_cache(maxsize=2048)
def prose_of(passage: Passage) -> Prose:
    lines = tuple(
        Line(text.strip(), spaced(text), number)
        for number, paragraph in enumerate(passage.text.splitlines())
        for text in ([paragraph] if passage.is_table else [paragraph[a:b] for a, b in split_sentences(paragraph)])
        if text.strip()
    )
    heading = spaced("\n".join(passage.section[-2:]))
    return Prose(lines, heading + "".join(line.terms for line in lines), heading)
