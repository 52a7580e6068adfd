"""The metrics that a judgement names, where no other word of it names something else."""

from functools import cache
from itertools import takewhile

from tieout.agents.judgement.cues import KINDS, found_in, says, spaced, words
from tieout.agents.understanding.tokens import Token, Tokens, has, only, spell
from tieout.domain.query import Measure
from tieout.domain.question import Question
from tieout.finance.synonyms import atoms
from tieout.finance.vocabulary import load

_MOST_MEASURES = 4
_MOST_STRAY_WORDS = 3


def named_in(question: Question, tokens: Tokens, cues: set[str]) -> tuple[Measure, ...] | None:
    """The metrics, each with the unknown words before it ("casino revenue"). None if another word is a name too."""
    known = (
        cues
        | found_in((each for kind in (*KINDS, "racing", "neutral") for each in words(kind)), spaced(question.text))
        | everyday()
    )
    sought = set(atoms(question.topic)) - known
    strays = [each for each in only(tokens, "word", "category") if sought & set(atoms(each.text))]
    metrics = [each for each in only(tokens, "metric") if not cues.issuperset(atoms(each.text))]
    metrics = [each for each in metrics if not _is_idle(each, question.text)]
    measures = []
    for token in [each for each in metrics if not each.has("weak") or _is_owned(each, question.text)] or metrics:
        before = list(takewhile(strays.__contains__, reversed(tokens[: tokens.index(token)])))[::-1]
        strays = [each for each in strays if each not in before]
        qualifiers = tuple(each.text for each in before if not each.has("category"))
        if before and not qualifiers:
            return None
        measures.append(Measure(spell((*before, token)) if before else "", token.value, qualifiers))
    if any(_leads_metric(tokens[at : at + 3], cues) for at in range(len(tokens))):
        return None
    if len(strays) > _MOST_STRAY_WORDS or any(_is_name(question.text, tokens, each) for each in strays):
        return None
    return tuple(dict.fromkeys(measures)) if len(measures) <= _MOST_MEASURES else None


def _is_name(text: str, tokens: Tokens, word: Token) -> bool:
    """An unknown word that only comments stands in the predicate, in lower case: "is the cushion thinning?"."""
    at = tokens.index(word)
    before = text[: word.start].rstrip().lower()
    follows = _is_owned(word, text) or before.endswith(tuple(f" {each}" for each in words("narrowing")))
    is_marked = (
        word.has("known", "category")
        or atoms(word.text) in _terms_of_trade()
        or not word.text.isascii()
        or (at > 0 and not word.text.islower())
    )
    return is_marked or follows or has(tokens[at + 1 : at + 2], "metric", "category", "growth", "and")


def _leads_metric(tokens: Tokens, cues: set[str]) -> bool:
    """However plain the word, "proceeds from sales" are not sales."""
    is_word = has(tokens[:1], "word") and not cues.issuperset(atoms(tokens[0].text))
    is_word = is_word and not says(
        [each for kind in (*KINDS, "neutral") for each in words(kind)], spaced(spell(tokens[:2]))
    )
    return is_word and spell(tokens[1:2]) in ("from", "of") and has(tokens[2:], "metric")


def _is_owned(token: Token, text: str) -> bool:
    return text[: token.start].rstrip().endswith(("'s", "’s", "s'", "s’", " its"))


def _is_idle(metric: Token, text: str) -> bool:
    """The "cash" of "cash flow" and "the most cash" is no balance."""
    around = spaced(" ".join((*text[: metric.start].split()[-1:], metric.text, *text[metric.end :].split()[:1])))
    return len(atoms(metric.text)) == 1 and not found_in(words("idle"), around).isdisjoint(atoms(metric.text))


@cache
def _terms_of_trade() -> frozenset[tuple[str, ...]]:
    return frozenset(atoms(phrase) for group in load("retrieval")["glossary"] for phrase in group)


@cache
def everyday() -> frozenset[str]:
    return frozenset(word for each in load("questions")["loose"] if each.isascii() for word in atoms(each))
