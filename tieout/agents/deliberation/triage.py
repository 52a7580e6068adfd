"""How sure a direct answer to a question could be, from its words alone."""

import re
from functools import cache
from typing import NamedTuple

from tieout.domain.question import Question
from tieout.finance.spelling import any_of
from tieout.finance.vocabulary import load
from tieout.finance.words import fold

DIRECT, WITH_A_NOTE = 0.85, 0.70
WORDS = load("deliberation")
_EVALUATIVE, _WITH_A_YARDSTICK = 0.5, 0.6


class Triage(NamedTuple):
    """Each from 0 to 1."""

    ambiguity: float = 0
    complexity: float = 0
    stakes: float = 0
    context: float = 0

    @property
    def confidence(self) -> float:
        """A question with one right answer is no less sure for being long or weighty."""
        return 1 - self.ambiguity * (0.35 + 0.2 * self.complexity + 0.25 * self.stakes + 0.2 * self.context)


@cache
def cue(kind: str) -> re.Pattern[str]:
    return re.compile(any_of(WORDS["cues"].get(kind) or WORDS["personas"].get(kind, {}).get("cues", ())))


def triage(question: Question) -> Triage:
    text = fold(question.text)

    def says(kind: str) -> bool:
        return cue(kind).search(text) is not None

    compares = says("prefer") and (len(question.entities) > 1 or says("matter"))
    decides = says("deliberate") or ((compares or (says("decide") and says("matter"))) and not says("reported"))
    if says("trading") or not (decides or says("evaluate")):
        return Triage()
    things = max(len(question.entities) - 1, 0) + sum(map(says, WORDS["personas"])) + bool(question.parts)
    complexity = min(things / 5, 1)
    if not decides:
        return Triage(_EVALUATIVE, complexity)
    ambiguity = _WITH_A_YARDSTICK if says("yardstick") and question.metrics else 1
    return Triage(ambiguity, complexity, says("stakes"), says("context"))


def needs_deliberation(question: Question) -> bool:
    """With no company, or one that no document is about, there is no evidence to weigh."""
    return bool(question.entities) and not question.unknown_entities and triage(question).confidence < WITH_A_NOTE


def note_for(question: Question) -> str | None:
    """The sentence that goes with a direct answer to a question that is partly one of judgement."""
    return WORDS[question.language]["note"] if triage(question).confidence < DIRECT else None
