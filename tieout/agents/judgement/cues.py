"""The words that mark a judgement, and how a question asks for one."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from tieout.agents.understanding.clauses import cut
from tieout.agents.understanding.tokens import Tokens, has, spell, tokenize
from tieout.domain.question import Operation, Question
from tieout.finance.synonyms import atoms
from tieout.finance.vocabulary import load

Subject = dict[str, Any]

KINDS = ("outweighing", "quickening", "lasting", "sharing", "sizing", "moving", "judging")


def words(name: str) -> Any:
    return load("judgements")[name]


@lru_cache(maxsize=4096)
def spaced(text: str) -> str:
    return f" {' '.join(atoms(text))} "


def found_in(phrases: Iterable[str], text: str) -> set[str]:
    """The words of those phrases that a `spaced` text has."""
    return {word for phrase in phrases if spaced(phrase) in text for word in atoms(phrase)}


def says(phrases: Sequence[str], text: str) -> bool:
    return bool(found_in(phrases, text))


def kinds_in(text: str) -> set[str]:
    """The kinds of cue in it. The "more" of "more than" says nothing of a movement."""
    said = set()
    for kind in KINDS:
        for phrase in map(spaced, words(kind)):
            if phrase in text:
                said.add(kind)
                text = text.replace(phrase, " ") if kind == "outweighing" and phrase.count(" ") > 2 else text
    return said


def is_open(question: Question) -> bool:
    """Whether it asks yes or no, and not for a figure."""
    tokens = tokenize(question.topic)
    return _is_open(tokens) and not has(tokens, "figure")


def is_breakdown(question: Question) -> bool:
    """Whether it holds the company's parts against each other: "rank its segments", "is any region shrinking?"."""
    text = spaced(question.topic)
    is_ranked = bool(question.extreme) or says(words("ranking"), text)
    is_one_of = says(words("one_of"), text) and "moving" in kinds_in(text)
    return bool(question.among) or (
        says(words("parts"), text) and (is_one_of or (is_ranked and not question.wants_reason))
    )


def is_about_figures(question: Question) -> bool:
    """Whether a table is likely to answer it, though no metric is known to."""
    text = spaced(question.topic)
    is_judged = bool(question.extreme) or (is_open(question) and bool(kinds_in(text)))
    return is_breakdown(question) or (is_judged and not question.wants_reason and not says(words("in_words"), text))


def _is_open(tokens: Tokens) -> bool:
    """It asks yes or no, one or the other, or "how safe"."""
    openings = [clause[:2] for clause in cut(tokens, "pause", "stop")]
    asks_how = any(each[0].text.lower() == "how" and has(each[1:], "word", "metric") for each in openings)
    offers_choice = any(each.text == "or" for each in tokens) and not has(tokens, "ask")
    asks_whether = has(tokens, "yes_or_no", "whether") or any(has(each[:1], "auxiliary") for each in openings)
    return asks_how or offers_choice or asks_whether


def wants_verdict(question: Question, asking: Tokens, said: set[str], *, has_subject: bool) -> bool:
    """Where every word is understood and asks for some arithmetic, the question already names its figures."""
    tokens = tokenize(question.topic)
    if has(tokens, "figure") or question.scale is not None or question.decimals is not None:
        return False
    is_asked_openly = _is_open(asking) or bool(question.extreme)
    if has_subject:
        return is_asked_openly or bool(said & {"judging", "moving"} and not has(tokens, "ask")) or _asks_how(asking)
    is_understood = bool(question.metrics) and not question.unexplained and question.operation is not Operation.VALUE
    return bool(said) and is_asked_openly and not is_understood


def _asks_how(tokens: Tokens) -> bool:
    return says(words("how"), spaced(spell(tokens)))


def may_judge(question: str) -> bool:
    """Whether it has any cue at all. This spares a plain question a second parse."""
    text, typed = spaced(question), question.lower()
    return bool(kinds_in(text)) or any(_applies(each, text, typed) for each in words("subjects").values())


def subject_of(tokens: Tokens) -> Subject:
    """Empty if none applies."""
    typed = spell(tokens).lower()
    return next((each for each in words("subjects").values() if _applies(each, spaced(typed), typed)), {})


def _applies(subject: Subject, text: str, typed: str) -> bool:
    """ "Profit" and "profitable" have one stem, so the last word of a cue must also be spelled as it is."""
    cues = [cue for cue in subject["asked"] if cue.split()[-1].rstrip("ey") in typed]
    return says(cues, text) and ("beside" not in subject or says(subject["beside"], text))
