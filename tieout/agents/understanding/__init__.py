"""Parses a question once, for router, search, planner and checks alike."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from typing import TypeVar

from tieout.agents.understanding import (
    clauses,
    companies,
    definitions,
    follow_ups,
    intent,
    loose,
    measures,
    names,
    over_time,
    remarks,
    research,
    speech,
    steps,
    strangers,
    unread,
)
from tieout.agents.understanding.message import Message
from tieout.agents.understanding.setting import Setting
from tieout.agents.understanding.tokens import Token, Tokens, has, spell, tokenize
from tieout.domain.document import Document
from tieout.domain.plan import Conversation
from tieout.domain.query import Measure
from tieout.domain.question import Question
from tieout.finance.spelling import aligned, any_of
from tieout.finance.vocabulary import load
from tieout.finance.words import language_of

_Item = TypeVar("_Item")

_DRAFT = re.compile(
    rf"(?P<not>{any_of(load('questions')['not_the'])} ?(?:the |a )?)?{any_of(load('documents')['marks']['draft'])}"
)
_SHORT_YEAR = Measure("days", args=(Measure(op="constant", value=Decimal(360)),))
_NAMES = ("company", "stranger", "file")
_NOT_SOUGHT = (*_NAMES, "stop", "pause", "scale", "decimals", "instruction", "document")
# In "22、23、24这三年" only the last word says that these are years.
_BARE_YEAR = re.compile(
    r"(?<![\d.])([12]\d)(?=(?:\s?[、,，和与到至~—-]\s?[12]\d){1,6}(?:这?[两三四五])?年|这[两三四五]年)"
)
_BARE_QUARTER = re.compile(r"(?<![前\d])([一二三])(?=[、,，和与]?第?[二三四]两?个?季度)")
_MID_YEAR = re.compile(r"(?<=\d\d)年中(?=时|的(?![哪第每各]))")
# "FY2020-22" is three years, though "2021-22" is one.
_SHORT_RANGE = re.compile(r"(?<![\d-])20(\d\d) ?[-–] ?(?:FY)?([12]\d)(?![\d%月./-])")
# "FY2022 (the year ended January 28, 2023)" is one period.
_ITS_LAST_DAY = re.compile(r"(?<=\d\d) ?\((?:[a-z\d.,-]+ ){0,5}end(?:ed|ing) [^()]{4,24}\)")


def understand(
    text: str,
    documents: Sequence[Document],
    aliases: Mapping[str, str],
    now: datetime,
    conversation: Conversation | None = None,
    *,
    are_chosen: bool = False,
) -> Question:
    """`are_chosen`: the asker picked the documents, and so vouches for whose they are if they do not say."""
    directory = replace(companies.directory(documents, aliases), are_chosen=are_chosen)
    before = conversation.question if conversation else None
    if before and (chosen := follow_ups.choice(text, before, directory)):
        return understand(before.text, [each for each in documents if each.profile.company == chosen], aliases, now)

    asked = research.find(text, directory)
    question = _read(text, _respelled(asked.rest), documents, directory, now, conversation) if asked else None
    if asked and question and research.holds(asked, question):
        return research.settle(question, asked, before)
    draft = _DRAFT.search(aligned(text))
    if draft and not any(each.profile.draft for each in documents):
        draft = None
    rest = f"{text[: draft.start()]} {text[draft.end() :]}" if draft else text
    question = research.settle(_read(text, _respelled(rest), documents, directory, now, conversation), None, before)
    return replace(question, wants_draft=True) if draft and not draft["not"] else question


def _read(
    text: str,
    spelled: str,
    documents: Sequence[Document],
    directory: companies.Directory,
    now: datetime,
    conversation: Conversation | None,
) -> Question:
    before = conversation.question if conversation else None
    is_implied = len(directory.companies) < 2 or bool(before and before.entities)
    tokens = loose.as_names(speech.regrouped(tokenize(spelled, directory.find), spelled), spelled)
    tokens = strangers.settle(tokens, spelled, directory, is_implied=is_implied)
    asking, hints = remarks.set_apart(steps.joined(tokens))
    setting = Setting(documents, directory, now, clauses.read(loose.settle(asking)))
    language = language_of(spell(token for token in tokens if not token.has(*_NAMES)))
    if before and all(token.has(*_NAMES, "period", "stop") for token in tokens):
        language = before.language
    if conversation and (compared := follow_ups.comparison(Question(text, language), tokens, conversation)):
        return _summarised(compared)
    parts: list[Question] = []
    questions = setting.reading.questions
    if not any(has(each, "metric", "figure") for each in questions):  # "…, and who is the trustee?" needs its subject.
        questions = [[token for each in questions for token in each]]
    for worded in questions:
        parts.append(_part(Question(text, language), worded, setting, parts[-1] if parts else before))
    question = _summarised(_hinted(parts[0], hints)) if len(parts) == 1 else _together(parts)
    return _with_unread(question, unread.find(Message(question, tokens, setting.reading, before)))


def _with_unread(question: Question, words: tuple[str, ...]) -> Question:
    if not words:
        return question
    return replace(question, unread=words, parts=tuple(replace(part, unread=words) for part in question.parts))


def _respelled(text: str) -> str:
    for short, full in load("questions")["respellings"].items():
        text = text.replace(short, full)
    text = _MID_YEAR.sub("年6月末", _ITS_LAST_DAY.sub("", text))
    text = _SHORT_RANGE.sub(_in_full, text)
    return _BARE_QUARTER.sub(r"\1季度", _BARE_YEAR.sub(r"\1年", text))


def _in_full(years: re.Match[str]) -> str:
    first, last = map(int, years.groups())
    return f"20{years[1]}-20{years[2]}" if last > max(first + 1, 12) else years[0]


def _hinted(question: Question, hints: Sequence[str]) -> Question:
    if not hints or question.definitions or question.extreme:
        return question
    return replace(question, measures=tuple(names.with_hints(measure, hints) for measure in question.measures))


def _part(question: Question, tokens: Tokens, setting: Setting, before: Question | None) -> Question:
    before = None if follow_ups.stands_alone(tokens) else before
    question = intent.read(setting.who(question, tokens, before), tokens, setting.reading.asides)
    tokens = intent.with_cues_as_words(question, tokens)
    question = setting.when(question, tokens, before)
    if not question.periods:  # A quarter or day that cannot be placed must not be taken for "the latest".
        tokens = [token.made("word") if token.has("period") and _is_part_of_year(token) else token for token in tokens]
    question = _what(question, tokens, setting.reading)
    question = follow_ups.complete(question, tokens, before) if before else question
    return _summarised(intent.settle(over_time.settle(question), tokens))


def _is_part_of_year(period: Token) -> bool:
    return bool(period.value.closes or period.value.month or period.value.months)


def _what(question: Question, tokens: Tokens, reading: clauses.Reading) -> Question:
    spelled_out = reading.definitions
    year = question.periods[-1].year if question.periods else None
    asked = measures.parse(tokens, year)
    first = next(iter(asked), None)
    defined = [each for subject, body in spelled_out for each in definitions.define(subject, body, first, year)]
    defined += [_SHORT_YEAR] if has([*tokens, *reading.asides], "short_year") else []
    defined[:0] = definitions.without_averages(asked) if has([*tokens, *reading.asides], "on_closing") else []
    if spelled_out and not asked:
        asked = measures.parse(spelled_out[0][1], year, in_formula=True)
    asked = definitions.as_defined(asked, defined)
    topic = spell(token for token in tokens if not token.has(*_NOT_SOUGHT)).strip()
    literal = names.literal(tokens, asked)
    return replace(question, measures=tuple(asked), definitions=tuple(defined), literal=literal, topic=topic)


def _summarised(question: Question) -> Question:
    own_names = {definition.text for definition in question.definitions if not definition.metric}
    asked = [leaf for measure in question.measures if measure.text not in own_names for leaf in measure.leaves]
    leaves = asked + [leaf for definition in question.definitions for leaf in definition.args[0].leaves]
    return replace(
        question,
        metrics=_unique(leaf.metric for leaf in leaves if leaf.metric),
        unexplained=_unique(word for leaf in leaves for word in leaf.qualifiers),
    )


def _together(parts: Sequence[Question]) -> Question:
    return replace(
        parts[0],
        entities=_unique(each for part in parts for each in part.entities),
        unknown_entities=_unique(each for part in parts for each in part.unknown_entities),
        choices=_unique(each for part in parts for each in part.choices),
        metrics=_unique(each for part in parts for each in part.metrics),
        periods=_unique(each for part in parts for each in part.periods),
        unexplained=_unique(each for part in parts for each in part.unexplained),
        topic=" ".join(_unique(part.topic for part in parts)),
        wants_reason=any(part.wants_reason for part in parts),
        parts=tuple(parts),
    )


def _unique(items: Iterable[_Item]) -> tuple[_Item, ...]:
    return tuple(dict.fromkeys(items))
