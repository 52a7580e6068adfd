"""The formula registry. A formula is a `Measure` over metrics; the executor turns it into a program over facts."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from tieout.domain.errors import InvalidInput, InvalidQuery
from tieout.domain.query import Measure
from tieout.finance import vocabulary
from tieout.finance.metrics import METRICS
from tieout.finance.queries.parsing import parse_measure
from tieout.finance.sums import SUMS

# Some reports print the tax charge as negative and others the benefit, and only the lines around it tell which.
AROUND_TAX = ("pretax_profit", "net_profit", "net_profit_with_minority")
# The sign of the minorities' share is told by these.
PROFITS = ("net_profit", "net_profit_with_minority", "net_profit_parent")
# Their quotient tells roughly how many shares there are.
PER_SHARE = ("net_profit_parent", "eps_basic")


@dataclass(frozen=True, slots=True)
class Formula:
    id: str
    ways: tuple[Measure, ...]
    """Its definitions, the preferred first."""
    names: tuple[str, ...] = ()
    unit: str | None = None
    """"%" or "days"; otherwise the arithmetic gives the unit."""
    computed: bool = False
    """Worked out even where it is printed, as the print is rounded."""
    unless: tuple[str, ...] = ()
    """A metric whose presence in a report rules the formula out."""
    yearly: bool = False
    """It holds a balance against a year's flow, and means nothing for a shorter period."""
    differs: bool = False
    """What stands in for it is another figure, so it is given only where the answer can name it."""


def _formula(key: str, entry: dict[str, Any]) -> Formula:
    try:
        ways = tuple(parse_measure(text, "is") for text in entry["is"])
    except (InvalidQuery, KeyError) as error:
        remedy = "Correct its `is` in formulas.toml; `tieout metrics` lists the ids."
        raise InvalidInput(f"The formula {key} cannot be read: {error} {remedy}") from error
    names = (*(entry[language] for language in ("en", "zh") if language in entry), *entry.get("asked", ()))
    unless = entry.get("unless", ())
    unless = (unless,) if isinstance(unless, str) else tuple(unless)
    flags = {flag: entry.get(flag, False) for flag in ("computed", "yearly", "differs")}
    return Formula(key, ways, names, entry.get("unit"), unless=unless, **flags)


FORMULAS = {key: _formula(key, entry) for key, entry in vocabulary.load("formulas").items()}


@cache
def inputs(key: str) -> frozenset[str]:
    """Every metric that working out a metric or formula may need, itself included."""
    totals = (total for each in _reached(key) & SUMS.keys() for total in SUMS[each].section.totals)
    return frozenset(_reached(key) & METRICS.keys()).union(totals)


@lru_cache(maxsize=10_000)
def read_whole(
    key: str, printed: frozenset[str], partly: frozenset[str], within: frozenset[str] = frozenset()
) -> frozenset[str]:
    """The inputs for which every row of a statement must be looked at, in a report that prints these metrics.

    `partly` are those of them whose row may be only a part.
    """
    formula = FORMULAS.get(key)
    is_enough = key in printed and not (key in partly and within & SUMS[key].whole_in)
    if key in within or (is_enough and not (formula and formula.computed)):
        return frozenset()
    found = {key} & SUMS.keys()
    for node in (node for way in (formula.ways if formula else ()) for node in way.nodes):
        if node.op == "optional":
            found |= METRICS.keys() & {leaf.metric for leaf in node.leaves} - printed
        found |= read_whole(node.metric, printed, partly, within | {key}) if node.metric else set()
    return frozenset(found)


@cache
def _reached(key: str) -> frozenset[str]:
    seen, waiting = set(), [key]
    while waiting:
        if (current := waiting.pop()) in seen:
            continue
        seen.add(current)
        waiting += AROUND_TAX if current == "income_tax" else ()
        waiting += PROFITS if current == "minority_profit" else ()
        waiting += PER_SHARE if current in METRICS and METRICS[current].unit == "shares" else ()
        waiting += METRICS[current].namesakes if current in METRICS else ()
        if formula := FORMULAS.get(current):
            waiting += [leaf.metric for way in formula.ways for leaf in way.leaves if leaf.metric]
            waiting += formula.unless
    return frozenset(seen)


def stand_ins(key: str) -> tuple[str, ...]:
    """The metrics that may be given in its place, under their own names."""
    return tuple(way.metric for way in FORMULAS[key].ways if way.metric) if key in FORMULAS else ()
