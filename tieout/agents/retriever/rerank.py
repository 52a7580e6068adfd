"""Orders the fused hits: a linear model of how well a passage matches, plus what is known of where answers lie."""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tieout.agents.retriever.ideas import Idea, Wanted, has_any, leads
from tieout.agents.retriever.prose import Prose, has_figures, prose_of
from tieout.domain.fact import Passage
from tieout.domain.query import Query

WEIGHTS = Path(__file__).with_name("weights.json")
# Set by hand, on the scale of the learned score: single pages, which it is trained on, cannot teach these.
_DOCUMENT, _HINTS, _HEADING, _DISCUSSION, _SPAN = 6.0, 4.0, 1.2, 1.5, 1.5
_HYPOTHETICAL, _BOILERPLATE, _NO_FIGURES = -2.0, -2.0, -3.0


class Candidate(NamedTuple):
    passage: Passage
    fused: float
    keywords: float
    meaning: float
    """Each from 0 to 1, as against the best hit of its kind."""


def ranked(
    query: Query, wanted: Wanted, candidates: Sequence[Candidate], rarity: Mapping[str, float], fit: Mapping[str, float]
) -> list[Passage]:
    ideas = weighed(wanted.ideas, rarity)

    def score(candidate: Candidate) -> float:
        learned = sum(_weights()[name] * value for name, value in features(query, wanted, ideas, candidate).items())
        if query.among and query.extreme and not has_figures(candidate.passage):
            learned += _NO_FIGURES
        return learned + _prior(wanted, prose_of(candidate.passage), fit[candidate.passage.document_id])

    return [candidate.passage for candidate in sorted(candidates, key=score, reverse=True)]


def weighed(ideas: Sequence[Idea], rarity: Mapping[str, float]) -> list[Idea]:
    """The rarer an idea the more it counts, and together they count 1."""
    weights = [idea.weight * (1 + min(4, *(rarity.get(term, 2) for term in idea.own))) for idea in ideas]
    return [idea._replace(weight=weight / sum(weights)) for idea, weight in zip(ideas, weights, strict=True)]


def coverage(ideas: Sequence[Idea], text: str) -> float:
    return sum(idea.weight * idea.found_in(text) for idea in ideas)


def features(query: Query, wanted: Wanted, ideas: Sequence[Idea], candidate: Candidate) -> dict[str, float]:
    """None depends on the language, so what English filings teach serves Chinese ones."""
    prose = prose_of(candidate.passage)
    present = [idea.within(prose.terms) for idea in ideas]
    by_line = [coverage(present, line.terms) for line in prose.lines]
    explaining = (
        max(by_line[max(at - 1, 0) : at + 1]) * cause * (1 + leads(present, line.terms))
        for at, line in enumerate(prose.lines)
        if (cause := line.cause)
    )
    return {
        "fused": candidate.fused,
        "keywords": candidate.keywords,
        "meaning": candidate.meaning,
        "coverage": coverage(present, prose.terms),
        "best_line": max(by_line, default=0),
        "heading": coverage(present, prose.heading),
        "pairs": _share(wanted.pairs, prose.terms),
        "years": _share(wanted.years, prose.terms),
        "cause": max(explaining, default=0) if wanted.explaining else 0,
        "table": candidate.passage.is_table,
        "table_for_figure": candidate.passage.is_table and (query.wants_figure or query.extreme is not None),
        "length": min(len(prose.terms) / 500, 1),
    }


def _prior(wanted: Wanted, prose: Prose, fit: float) -> float:
    hints = sum(hint in prose.terms for hint in wanted.hints)
    headings = sum(heading in prose.section for heading in wanted.headings)
    opens_section = bool(prose.lines) and any(heading in prose.lines[0].terms[:60] for heading in wanted.headings)
    is_asked_for = has_any("hypothetical_sections", "".join(wanted.headings))
    return (
        _DOCUMENT * math.log(fit)
        + _HINTS * hints / (hints + 2)
        + _HEADING * (min(headings, 2) + (headings > 0 and opens_section))
        + _BOILERPLATE * has_any("boilerplate", prose.terms)
        + _SPAN * any(span in prose.terms for span in wanted.spans)
        + _HYPOTHETICAL * (has_any("hypothetical_sections", prose.section) and not is_asked_for)
        + _DISCUSSION * bool(wanted.explaining and has_any("explaining_sections", prose.section))
    )


def _share(wanted: Sequence[str], text: str) -> float:
    return sum(phrase in text for phrase in wanted) / len(wanted) if wanted else 0


@cache
def _weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS.read_text("utf-8")))
