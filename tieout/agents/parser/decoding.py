"""From the network's chances to the likeliest queries.

Several taggings may come to one query, and their chances add up. A tagging that makes no valid query counts for none.
"""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from math import exp, log

import numpy as np

from tieout.agents.parser import assembly, edits
from tieout.agents.parser.assembly import Context
from tieout.agents.parser.grouping import regrouped
from tieout.agents.parser.labels import IDLE, OF_QUERY, ROLES, UNSAID, Kind
from tieout.agents.parser.lexer import Token
from tieout.agents.parser.network import Chances
from tieout.agents.parser.phrases import Sentence, Unsayable, gather
from tieout.domain.errors import InvalidQuery
from tieout.domain.query import Query, QuerySpec
from tieout.finance.queries import printing, validation

_TAGGINGS, _READINGS = 48, 3
_LEAST_CHANCE = 0.002
_ENOUGH = 0.995
_UNSAYABLE_WEIGHT = 0.3
"""What a tagging that makes no query weighs against those that do."""

Label = tuple[str, bool]
"""A token's role, and whether it opens a clause."""


@dataclass(frozen=True, slots=True)
class Reading:
    query: QuerySpec
    score: float
    unread: tuple[str, ...] = ()
    """Telling words that the query leaves out."""
    roles: tuple[str, ...] = ()
    """Of the tokens, in the likeliest tagging that makes it."""


def readings(text: str, tokens: Sequence[Token], chances: Chances, kind: Kind, context: Context) -> list[Reading]:
    found: dict[tuple[QuerySpec, tuple[str, ...]], Reading] = {}
    sayable = 0.0
    for chance, labels, spec in taggings(text, tokens, chances, kind, context, _TAGGINGS):
        if spec:
            roles, opens = zip(*labels, strict=True)
            unread = tuple(each.text for each in gather(text, tokens, roles, opens).whole.of(UNSAID))
            known = found.get((spec, unread), Reading(spec, 0, unread, roles))
            found[spec, unread] = replace(known, score=known.score + chance)
            if (sayable := sayable + chance) > _ENOUGH:
                break
    total = sayable + _UNSAYABLE_WEIGHT * (1 - sayable)
    best = sorted(found.values(), key=lambda each: -each.score)[:_READINGS]
    return [replace(each, score=each.score / total) for each in best]


def taggings(
    text: str, tokens: Sequence[Token], chances: Chances, kind: Kind, context: Context, most: int
) -> Iterator[tuple[float, list[Label], QuerySpec | None]]:
    """The likeliest first, each with its chance and its query."""
    made: dict[Sentence, QuerySpec | None] = {}
    for chance, labels in islice(_likeliest(chances), most):
        try:
            sentence = gather(text, tokens, *zip(*labels, strict=True))
        except Unsayable:
            continue
        sentence = sentence._replace(clauses=regrouped(sentence.clauses))
        if sentence not in made:
            made[sentence] = _query(sentence, kind, context)
        yield chance, labels, made[sentence]


def _query(sentence: Sentence, kind: Kind, context: Context) -> QuerySpec | None:
    try:
        query: Query
        if kind is Kind.EDIT and context.last:
            query = edits.edit(context.last, sentence, context)
        else:
            query = assembly.assemble(sentence, context, () if kind is Kind.SCREEN else context.implied)
        spec = printing.as_spec(query)
        validation.read(spec)
    except (Unsayable, InvalidQuery):
        return None
    return spec


def _likeliest(chances: Chances) -> Iterator[tuple[float, list[Label]]]:
    """Taggings, the likeliest first. Tokens are independent, so each next one differs from an earlier by one step."""
    options = [_options(roles, float(opens)) for roles, opens in zip(chances.roles, chances.opens, strict=True)]
    doubtful = [at for at, each in enumerate(options) if each[1:]]
    waiting = [(sum(each[0][0] for each in options), (0,) * len(options), 0)]
    while waiting:
        cost, picks, start = heapq.heappop(waiting)
        yield exp(-cost), [each[pick][1] for each, pick in zip(options, picks, strict=True)]
        for place, at in enumerate(doubtful[start:], start):
            if (pick := picks[at] + 1) < len(options[at]):
                more = options[at][pick][0] - options[at][pick - 1][0]
                heapq.heappush(waiting, (cost + more, (*picks[:at], pick, *picks[at + 1 :]), place))


def _options(roles: np.ndarray, opens: float) -> list[tuple[float, Label]]:
    found: list[tuple[float, Label]] = []
    for at in np.flatnonzero(roles >= min(_LEAST_CHANCE, roles.max())):
        role, chance = ROLES[at], float(roles[at])
        ways = [(1.0, False)] if role == IDLE or role in OF_QUERY else [(1 - opens, False), (opens, True)]
        found += [(-log(chance * share), (role, way)) for share, way in ways if share >= _LEAST_CHANCE]
    return sorted(found)
