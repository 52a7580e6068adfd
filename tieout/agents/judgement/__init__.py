"""Reads a question that asks for a judgement ("is its liquidity healthy?") as the figures that decide it."""

from dataclasses import dataclass
from functools import lru_cache

from tieout.agents.judgement.choices import Choice, choices_for, is_ratio
from tieout.agents.judgement.cues import (
    found_in,
    is_about_figures,
    is_breakdown,
    is_open,
    kinds_in,
    may_judge,
    says,
    spaced,
    subject_of,
    wants_verdict,
    words,
)
from tieout.agents.judgement.names import everyday, named_in
from tieout.agents.understanding.clauses import cut
from tieout.agents.understanding.tokens import Tokens, has, spell, tokenize
from tieout.domain.query import Measure
from tieout.domain.question import Operation, Question
from tieout.finance.metrics import METRICS
from tieout.finance.synonyms import atoms

__all__ = ["Judgement", "is_about_figures", "is_breakdown", "is_open", "read"]


@dataclass(frozen=True, slots=True)
class Judgement:
    choices: tuple[Choice, ...] = ()
    """Sets of figures that would each decide it, the best first."""
    periods: int = 1
    """How many to show, if the question names no more than one."""
    moves: bool = False
    """Whether one period alone would not answer it."""
    by_growth: bool = False
    compares: bool = False
    """Whether the figures are held against each other, and not each against its own past."""

    @property
    def metrics(self) -> tuple[str, ...]:
        """Empty if it is about a part of the company, for which the whole's figures are no evidence."""
        leaves = [leaf for choice in self.choices for measure in choice for leaf in measure.leaves]
        is_of_part = any(leaf.qualifiers for leaf in leaves)
        return tuple(dict.fromkeys(leaf.metric for leaf in leaves if leaf.metric and not is_of_part))


@lru_cache(maxsize=64)
def read(question: Question) -> Judgement | None:
    """None if it asks for a figure, a reason or the company's words, or is about something that no metric is."""
    if question.wants_reason or question.definitions or question.basis.guidance or question.basis.adjusted:
        return None
    if is_breakdown(question):
        return _ranking(question) if question.among else None
    if not may_judge(question.text):
        return None
    sentences = [each for each in cut(tokenize(question.text), "stop") if not _is_aside(each)]
    everything = [token for each in sentences for token in each]
    asking = [token for each in sentences if _asks(each) for token in each] or everything
    text = spaced(spell(asking))
    subject, said = subject_of(asking), kinds_in(text)
    if says(words("in_words"), text) or not wants_verdict(question, asking, said, has_subject=bool(subject)):
        return None
    cues = found_in((*subject.get("asked", ()), *subject.get("beside", ())), text)
    named = named_in(question, asking, cues)
    if named is not None and not named and not subject:  # "Its profit rose. Was that a recovery?"
        named = named_in(question, everything, cues)
    if named is None or not (choices := choices_for(subject, named, said)):
        return None
    if said == {"outweighing"} and not subject and len(named) < 2 and len(question.periods) < 2:
        return None  # What it is held against is no known metric.
    compares = bool(subject.get("compare") or question.extreme or (len(named) == 2 and "outweighing" in said))
    is_race = not subject and _is_race(named, text)
    by_growth = "quickening" in said or is_race or subject.get("growth", False)
    moves = bool(said & {"quickening", "lasting"}) or ("moving" in said and not is_race and not compares)
    is_paired = moves or len(choices[0]) == 1 or ("moving" in said and bool(subject.get("compare")))
    periods = 3 if "lasting" in said else 2 if is_paired else 1
    return Judgement(choices, periods, moves and not subject.get("growth"), by_growth, compares or is_race)


def _ranking(question: Question) -> Judgement | None:
    """ "Which segment is the most profitable?" names no metric."""
    text = spaced(question.topic)
    cues = {key: hit for key, phrases in words("ranked_by").items() if (hit := found_in(phrases, text))}
    left = set(atoms(" ".join(question.unexplained))).difference(*cues.values()) - everyday()
    is_plain = not left and question.operation is not Operation.GROWTH
    return (
        Judgement(tuple((Measure(metric=key),) for key in cues)) if cues and is_plain and not question.metrics else None
    )


def _is_aside(sentence: Tokens) -> bool:
    return sentence[0].text.lower() == "if" or (has(sentence[:1], "role") and not _asks(sentence))


def _asks(sentence: Tokens) -> bool:
    return sentence[-1].text in "?？" or has(sentence[:1], "using", "compare", "auxiliary")


def _is_race(named: Choice, text: str) -> bool:
    """Whether two figures' growth is compared. A balance can be "ahead of" a flow in no other way."""
    if len(named) != 2 or any(map(is_ratio, named)):
        return False
    is_unlike = len({each.metric in METRICS and METRICS[each.metric].instant for each in named}) > 1
    return says(words("racing"), text) or (is_unlike and " ahead of " in text)
