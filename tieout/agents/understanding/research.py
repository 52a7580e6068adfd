"""Whether a question asks for third parties' views, and whose. Only then does research answer it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from tieout.agents.understanding.companies import Directory
from tieout.agents.understanding.tokens import Tokens, has, only, tokenize
from tieout.domain.document import Document
from tieout.domain.question import Question
from tieout.finance import attributes
from tieout.finance.companies import split_name
from tieout.finance.spelling import aligned, any_of
from tieout.finance.vocabulary import load
from tieout.finance.words import HANZI, has_hanzi, language_of

_WORDS, _HOUSES = load("questions")["research"], load("documents")["research"]
_THIRD_PARTIES, _VIEWS, _ITSELF, _LINKS, _OF_DEBT = (
    re.compile(any_of(_WORDS[name])) for name in ("third_parties", "views", "research", "links", "of_debt")
)
_HOUSE = re.compile(rf" ?{any_of(_HOUSES['houses'])}$")
_GAP = re.compile(rf"(?<=[{HANZI}]) +| +(?=[{HANZI}])| +['’]s\b")
_ANY = "any"

Span = tuple[int, int]


class Asked(NamedTuple):
    publishers: tuple[str, ...]
    views: tuple[str, ...]
    rest: str
    """The question less who is asked about and how."""


def find(text: str, directory: Directory) -> Asked | None:
    filed = directory.documents.by(_by_publisher)
    if _ANY not in filed:
        return None
    folded, tokens = aligned(text), tokenize(text, directory.find)
    # 长江电力 names no 长江证券, nor "first quarter" First Securities. In full, a listed broker may be either.
    taken = [(each.start, each.end) for each in only(tokens, "company", "period")]
    plain = _blanked(folded, taken)
    opinions = {name: found for name in attributes.VIEWS if (found := attributes.asked_as(name).search(plain))}
    is_opinion = any(each[0] not in _WORDS["verbs"] for each in opinions.values()) and not _OF_DEBT.search(plain)
    has_view = bool(is_opinion or _VIEWS.search(plain) or _ITSELF.search(plain))
    named: dict[str, Span] = {}
    for publisher in (name for name in filed if name != _ANY):
        full, short = _spelled(publisher)
        if (
            (match := full.search(folded))
            and (has_view or any(not _overlap(match.span(), each) for each in _companies(tokens)))
        ) or ((match := short.search(plain)) and (has_view or opinions)):
            named[publisher] = match.span()
    if not (named or is_opinion or _ITSELF.search(plain) or (has_view and _THIRD_PARTIES.search(plain))):
        return None
    opinions = {} if has(tokens, "metric") else opinions
    cues = (each for pattern in (_THIRD_PARTIES, _VIEWS, _ITSELF, _LINKS) for each in pattern.finditer(plain))
    rest = _blanked(text, [*named.values(), *(each.span() for each in (*cues, *opinions.values()))])
    return Asked(tuple(sorted(named)), tuple(opinions), " ".join(_GAP.sub("", rest).split()))


def holds(asked: Asked, question: Question) -> bool:
    """With no publisher named, words left over show that it meant something else: a safety rating, an analyst day."""
    return bool(asked.publishers) or not question.unexplained or question.wants_reason


def settle(question: Question, asked: Asked | None, before: Question | None) -> Question:
    """ "And for 2026?" stays with the views that the last question asked for."""
    goes_on = before and before.wants_research and question.measures == before.measures and question.basis.guidance
    if asked is None and before and goes_on:
        asked = Asked(before.publishers, before.views, question.text)
    if asked is None:
        return question
    unread = (
        tuple(each.text for each in only(tokenize(asked.rest), "previous", "original", "change")) if asked.views else ()
    )
    language = question.language if question.metrics else language_of(question.text)
    question = replace(
        question,
        language=language,
        basis=replace(question.basis, guidance=True),
        parts=(),
        unread=unread or question.unread,
    )
    return replace(question, wants_research=True, publishers=asked.publishers, views=asked.views)


def _by_publisher(document: Document) -> Iterator[str]:
    if research := document.profile.research:
        yield from filter(None, (_ANY, research.publisher))


@lru_cache(maxsize=1000)
def _spelled(publisher: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """In full; and without its trade, if what is left is not too short to be a name."""
    name = split_name(publisher)[0]
    short = _HOUSE.sub("", name)
    endings = rf"(?: ?{any_of([*_HOUSES['houses'], *_HOUSES['desks']])})*"
    is_long_enough = len(short) >= (2 if has_hanzi(short) else 4)
    return re.compile(any_of([name]) + endings), re.compile(any_of([short if is_long_enough else name]) + endings)


def _companies(tokens: Tokens) -> Iterator[Span]:
    return ((each.start, each.end) for each in only(tokens, "company"))


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _blanked(text: str, spans: Iterable[Span]) -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = " " * (end - start)
    return "".join(characters)
