"""Parses a question once, for router, search, planner and checks alike."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise

from tieout.agents.understanding import clauses, companies, follow_ups, intent, measures, names, timing
from tieout.agents.understanding.tokens import Token, Tokens, has, only, spell, tokenize
from tieout.domain.document import Document
from tieout.domain.plan import Conversation
from tieout.domain.query import Measure, Operation, Query
from tieout.finance.words import has_hanzi

_MOST_PARTS = 6
_MOST_COMPANIES = 20
# "2021—2024年" is understood as it is, but in "22、23、24这三年" only the last word says that these are years.
_BARE_YEAR = re.compile(
    r"(?<![\d.])([12]\d)(?=(?:\s?[、,，和与到至~—-]\s?[12]\d){1,6}(?:这?[两三四五]年|年)|这[两三四五]年)"
)


@dataclass(frozen=True)
class _Setting:
    documents: Sequence[Document]
    scope: companies.Directory
    now: datetime
    reading: clauses.Reading


def understand(
    text: str,
    documents: Sequence[Document],
    aliases: Mapping[str, str],
    now: datetime,
    conversation: Conversation | None = None,
) -> Query:
    scope = companies.directory(documents, aliases)
    before = conversation.query if conversation else None
    if before and (chosen := follow_ups.choice(text, before, scope)):
        own = [document for document in documents if document.profile.company == chosen]
        return understand(before.text, own, aliases, now)

    spelled = _BARE_YEAR.sub(r"\1年", text)
    implied = len(scope.companies) < 2 or bool(before and before.entities)
    tokens = companies.settle(tokenize(spelled, scope.find), spelled, scope, implied=implied)
    setting = _Setting(documents, scope, now, clauses.read(tokens))
    parts: list[Query] = []
    for question in setting.reading.questions[:_MOST_PARTS]:
        parts.append(_part(text, question, setting, parts[-1] if parts else before))
    return parts[0] if len(parts) == 1 else _together(parts)


def _part(text: str, tokens: Tokens, setting: _Setting, before: Query | None) -> Query:
    asides = setting.reading.asides
    before = before if before and follow_ups.may_follow(tokens, before) else None
    query = _who(
        Query(text, "zh" if has_hanzi(spell(t for t in tokens if not t.has("company", "stranger"))) else "en"),
        tokens,
        setting,
        before,
    )
    query = intent.read(query, tokens, asides)
    tokens = intent.with_cues_as_words(query, tokens)

    query = _when(query, tokens, setting, before)
    year = query.periods[-1].year if query.periods else None
    asked = tuple(measures.parse(tokens, year))
    defined = [
        definition
        for subject, body in setting.reading.definitions
        for definition in measures.define(subject, body, asked[0] if asked else None, year)
    ]
    if not asked and setting.reading.definitions:
        asked = tuple(measures.parse(setting.reading.definitions[0][1], year, in_formula=True))
    query = replace(query, measures=asked, definitions=tuple(defined))
    query = replace(query, topic=_topic(tokens, setting), literal=names.literal(tokens, asked))
    query = follow_ups.complete(query, tokens, before) if before else query
    return _summarised(intent.settle(query, tokens))


def _who(query: Query, tokens: Tokens, setting: _Setting, before: Query | None) -> Query:
    named = only(tokens, "company", "stranger") or only(setting.reading.asides, "company")
    if not named and not before:
        named = [token for question in setting.reading.questions for token in only(question, "company")]
    strangers = tuple(dict.fromkeys(token.text for token in only(named, "stranger")))
    meanings = [token.value for token in only(named, "company")]
    sure = tuple(dict.fromkeys(company for meaning in meanings if len(meaning) == 1 for company in meaning))
    unsure = [meaning for meaning in meanings if len(meaning) > 1 and meaning.isdisjoint(sure)]
    if unsure and before and len(known := unsure[0].intersection(before.entities)) == 1:
        sure, unsure = (*sure, *known), unsure[1:]
    if named:
        if before and len(sure) == 1 and has(tokens, "compare", "against") and not has(tokens, "metric"):
            sure = tuple(dict.fromkeys(before.entities + sure))
        return replace(
            query, entities=sure, unknown_entities=strangers, choices=tuple(sorted(unsure[0])) if unsure else ()
        )
    if before and (before.entities or before.unknown_entities or before.choices):
        visible = tuple(entity for entity in before.entities if entity in setting.scope.companies)
        return replace(query, entities=visible, unknown_entities=before.unknown_entities, choices=before.choices)
    files = tuple(key for token in only(tokens, "file") for key in sorted(token.value))
    if files := files or (before.document_ids if before else ()):
        return replace(query, document_ids=files)
    everyone = tuple(setting.scope.companies)
    if len(everyone) == 1 or (has(tokens, "every_company") and len(everyone) <= _MOST_COMPANIES):
        is_alone = all(document.profile.company for document in setting.documents) or len(everyone) > 1
        return replace(query, entities=everyone if is_alone else ())
    return replace(query, choices=everyone)


def _when(query: Query, tokens: Tokens, setting: _Setting, before: Query | None) -> Query:
    moves = query.operation in (Operation.GROWTH, Operation.CAGR) or (
        query.operation is Operation.CHANGE and query.wants_figure
    )
    ends_only = not has(tokens, "every_year") and (
        moves or (query.operation is Operation.CHANGE and not has(tokens, "last_years"))
    )
    dating = _dating(tokens, setting, query)
    if before and query.entities != before.entities and not has(dating, "period"):  # Each has its own latest year.
        dating = [*dating, *only(tokenize(before.text, setting.scope.find), "latest_year", "latest_quarter")]
    found = []
    for entity in query.entities or (None,):
        own = [each for each in setting.documents if entity in (None, each.profile.company)]
        clock = timing.Clock.of(own, setting.now, before.periods if before else ())
        found.append(timing.read(_beside(entity, dating), clock, ends_only=ends_only))
    each = tuple(periods for periods, _ in found)
    everyone = sorted({period for periods in each for period in periods}, key=lambda p: (p.closes, p.months))
    return replace(query, periods=tuple(everyone), own_periods=each if len(set(each)) > 1 else (), baseline=found[0][1])


def _beside(entity: str | None, tokens: Tokens) -> Tokens:
    """Where companies and periods alternate, each company has the period beside it."""
    marks = only(tokens, "company", "period")
    if (
        len(marks) < 4
        or len(marks) % 2
        or any(one.has("company") == other.has("company") for one, other in pairwise(marks))
    ):
        return tokens
    pairs = [marks[at : at + 2] for at in range(0, len(marks), 2)]
    foreign = [token for pair in pairs if entity not in only(pair, "company")[0].value for token in pair]
    return [token for token in tokens if token not in foreign]


def _dating(tokens: Tokens, setting: _Setting, query: Query) -> Tokens:
    """The tokens that say when. The year of the report to look in counts only if there is no other."""
    cited = [token for token, after in pairwise(tokens) if token.has("period") and after.has("document")]
    rest = [token for token in tokens if token not in cited]
    if any(token.value.year for token in only(rest, "period")) and query.wants_figure:
        return rest
    if has(tokens, "period"):
        return tokens
    spelled_out = [token for _, body in setting.reading.definitions for token in only(body, "period")]
    latest = sorted(spelled_out, key=lambda token: token.value.year or 0)[-1:]
    return [*tokens, *(only(setting.reading.asides, "period") or latest)]


def _topic(tokens: Tokens, setting: _Setting) -> str:
    idle = ("company", "stranger", "stop", "pause", "scale", "decimals", "instruction", "document")
    kept: list[Token] = [token for token in tokens if not token.has(*idle)]
    return spell(kept).strip()


def _summarised(query: Query) -> Query:
    leaves: list[Measure] = [leaf for measure in query.measures for leaf in measure.leaves]
    spelled_out = {definition.text for definition in query.definitions if definition.text}
    leaves = [leaf for leaf in leaves if leaf.text not in spelled_out or not leaf.qualifiers]
    leaves += [leaf for definition in query.definitions for leaf in definition.args[0].leaves]
    metrics = tuple(dict.fromkeys(leaf.metric for leaf in leaves if leaf.metric))
    words = tuple(dict.fromkeys(word for leaf in leaves for word in leaf.qualifiers))
    return replace(query, metrics=metrics, unexplained=words)


def _together(parts: list[Query]) -> Query:
    def union(field: str) -> tuple:  # type: ignore[type-arg]
        return tuple(dict.fromkeys(item for part in parts for item in getattr(part, field)))

    fields = ("entities", "unknown_entities", "metrics", "periods", "unexplained")
    return replace(
        parts[0],
        **{field: union(field) for field in fields},
        topic=" ".join(dict.fromkeys(part.topic for part in parts)),
        wants_reason=any(part.wants_reason for part in parts),
        parts=tuple(parts),
    )
