"""The ids that an expression may use: metrics, formulas and attributes."""

from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache

from tieout.domain.saved import MetricName
from tieout.finance import attributes, metrics, vocabulary
from tieout.finance.metrics import METRICS

_NEAREST = 3


def identify(name: str) -> str | None:
    """By its id in any case, or by what answers call it."""
    return _known()[0].get(name.casefold())


@cache
def listed() -> tuple[MetricName, ...]:
    formulas = {key: " or ".join(entry.get("is", ())) for key, entry in vocabulary.load("formulas").items()}
    figures = (
        MetricName(key, metrics.name(key, "en"), metrics.name(key, "zh"), formulas.get(key, ""))
        for key in sorted(METRICS.keys() | formulas.keys())
    )
    in_words = (MetricName(key, attributes.name(key, "en"), attributes.name(key, "zh")) for key in attributes.IDS)
    return (*figures, *in_words)


def nearest_ids(name: str) -> tuple[str, ...]:
    spellings = _known()[1]
    near = get_close_matches(name.casefold().replace("_", " "), spellings, 4 * _NEAREST)
    return tuple(dict.fromkeys(spellings[each] for each in near))[:_NEAREST]


def nearest(name: str, among: Iterable[str]) -> tuple[str, ...]:
    folded = {each.casefold(): each for each in among}
    return tuple(folded[each] for each in get_close_matches(name.casefold(), folded, _NEAREST))


@cache
def _known() -> tuple[dict[str, str], dict[str, str]]:
    """The names that mean an id, and those that only suggest one."""
    entries = {key: {"asked": (*each.asked, *each.labels), **each.names} for key, each in METRICS.items()}
    stated = {key: vocabulary.load("attributes")[key] for key in attributes.IDS}
    entries = vocabulary.load("formulas") | stated | entries
    exact = {str(entry["zh"]).casefold(): key for key, entry in entries.items() if "zh" in entry}
    exact |= {key: key for key in entries}
    loose = {name.casefold(): key for key, entry in entries.items() for name in entry.get("asked", ())}
    return exact, loose | {name.replace("_", " "): key for name, key in exact.items()}
