"""The stored queries of queries.toml, which every workspace has."""

from functools import cache
from typing import Any

import msgspec

from tieout.domain.errors import InvalidInput, InvalidQuery
from tieout.domain.query import QuerySpec
from tieout.domain.saved import StoredQuery
from tieout.finance import vocabulary
from tieout.finance.queries import validation
from tieout.finance.queries.lexing import quoted
from tieout.finance.queries.parsing import parse_measure

_NOT_OF_THE_QUERY = ("en", "zh", "measures", "otherwise")


@cache
def queries(language: str = "en") -> dict[str, StoredQuery]:
    return {name: _stored(name, entry, language) for name, entry in vocabulary.load("queries").items()}


def metrics(name: str) -> tuple[str, ...]:
    """The ids that its measures rest on."""
    return alternatives(name)[0]


@cache
def alternatives(name: str) -> tuple[tuple[str, ...], ...]:
    """The ids of its measures, and then of each list that may stand in for them."""
    if name not in queries():
        raise InvalidInput(f"queries.toml has no “{name}”. Add it there, or correct the name.")
    return tuple(
        tuple(dict.fromkeys(leaf.metric for text in texts for leaf in parse_measure(text).leaves if leaf.metric))
        for texts in _lists(vocabulary.load("queries")[name], "en")
    )


def _stored(name: str, entry: dict[str, Any], language: str) -> StoredQuery:
    try:
        fields = {field: value for field, value in entry.items() if field not in _NOT_OF_THE_QUERY}
        measures = tuple(dict.fromkeys(text for texts in _lists(entry, language) for text in texts))
        spec = msgspec.convert(msgspec.to_builtins(QuerySpec(measures, **fields)), QuerySpec)
        validation.read(spec)
    except (InvalidQuery, AttributeError, KeyError, TypeError, ValueError) as error:
        raise InvalidInput(f"The query {name} cannot be read: {error} Correct it in queries.toml.") from error
    return StoredQuery(name, spec, _worded(entry, language), built_in=True)


def _lists(entry: dict[str, Any], language: str) -> list[list[str]]:
    return [
        [each if isinstance(each, str) else f"{each['is']} as {quoted(_worded(each, language))}" for each in measures]
        for measures in (entry["measures"], *entry.get("otherwise", ()))
    ]


def _worded(entry: dict[str, Any], language: str) -> str:
    return str(entry.get(language) or entry.get("en") or entry.get("zh") or "")
