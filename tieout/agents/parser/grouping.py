"""Joins clauses that say nothing apart. The network marks where a clause opens, but sees a list before its verb."""

from collections.abc import Sequence

from tieout.agents.parser.labels import DATES, IMPLIED, LENGTHS, NAMES, OPERATORS, ORDERS
from tieout.agents.parser.phrases import Phrases

_BARE = {*NAMES, *OPERATORS, *DATES, *LENGTHS, "span", "growth", "qoq", "cagr", "parent", "adjusted", "ttm", "or"}


def regrouped(clauses: Sequence[Phrases]) -> tuple[Phrases, ...]:
    joined: list[Phrases] = []
    for clause in clauses:
        while joined and _belong(joined[-1], clause):
            clause = Phrases((*joined.pop(), *clause))
        joined.append(clause)
    return tuple(_with_lengths_shared(joined))


def _is_bare(clause: Phrases) -> bool:
    return all(each.role in _BARE for each in clause)


def _belong(first: Phrases, second: Phrases) -> bool:
    if _is_bare(first) and not _is_bare(second) and not second.of(*ORDERS):  # "Sales, profit and cash all rose"
        return bool(second.of("both")) or (second[0].role == "or" and first[0].role != "or")
    if first.of("both") and _is_bare(second) and first[-1].role in ("both", *NAMES):  # "Rose in both sales and profit"
        return True
    is_vague = first.of("most", "least") and first.of(*IMPLIED, "negative") and not first.of("metric", "line")
    return bool(
        is_vague and second[0].role == "sort" and _is_bare(Phrases(second[1:]))
    )  # "Biggest payer, by dividends"


def _with_lengths_shared(clauses: Sequence[Phrases]) -> Sequence[Phrases]:
    """In "quarterly revenue and profit for 2024", the words on time belong together."""
    dated = [at for at, each in enumerate(clauses) if each.of(*DATES)]
    dated = dated or [at for at, each in enumerate(clauses) if each.of("span")]
    if len(dated) != 1 or any(each.of("every", "streak", "any", "latest", "cagr") for each in clauses):
        return clauses
    others = (each for at, each in enumerate(clauses) if at != dated[0])
    loose = [phrase for each in others for phrase in each.of(*LENGTHS, "history", "span")]
    kept = [Phrases(phrase for phrase in each if phrase not in loose) for each in clauses]
    return [Phrases((*each, *loose)) if at == dated[0] else each for at, each in enumerate(kept) if each]
