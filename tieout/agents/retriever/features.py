"""What the reranker knows of a passage. None of it depends on the language, so one language teaches the other."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tieout.agents.retriever.ideas import Idea, has_any, leads, share_of
from tieout.agents.retriever.prose import Prose, has_figures, part_of, prose_of
from tieout.agents.retriever.wanted import Wanted, wanted_by
from tieout.domain.fact import Passage
from tieout.domain.question import Question

Features = dict[str, float]

_PARTS = ("notes", "risks", "caveats", "exhibits")
_FULL_LENGTH = 700
_FIRST_PASSAGES = 20


class Candidate(NamedTuple):
    passage: Passage
    fused: float
    keywords: float
    meaning: float
    """Each from 0 to 1, as against the best hit of its kind."""


def describe(
    question: Question, candidates: Sequence[Candidate], rarity: Mapping[str, float], fit: Mapping[str, float]
) -> list[Features]:
    wanted = wanted_by(question)
    ideas = _weighed(wanted.ideas, rarity)
    found = [[idea.found_in(prose_of(each.passage).terms) for idea in ideas] for each in candidates]
    telling = _telling(wanted.ideas, found)
    best_fit = max(fit.values(), default=1)
    return [
        {
            "fused": each.fused,
            "keywords": each.keywords,
            "meaning": each.meaning,
            "telling": sum(weight * share for weight, share in zip(telling, shares, strict=True)),
            "document": math.log(fit[each.passage.document_id]),
            "best_document": fit[each.passage.document_id] == best_fit,
            **_wording(wanted, [idea for idea, share in zip(ideas, shares, strict=True) if share], each.passage),
            **_place(question, wanted, each.passage),
        }
        for each, shares in zip(candidates, found, strict=True)
    ]


def _weighed(ideas: Sequence[Idea], rarity: Mapping[str, float]) -> list[Idea]:
    """The rarer an idea the more it counts, and together they count 1."""
    weights = [idea.weight * (1 + min(4, *(rarity.get(term, 2) for term in idea.own))) for idea in ideas]
    return [idea._replace(weight=weight / sum(weights)) for idea, weight in zip(ideas, weights, strict=True)]


def _telling(ideas: Sequence[Idea], found: Sequence[Sequence[float]]) -> list[float]:
    """An idea that few of the candidates have is what tells them apart."""
    counts = [sum(shares[at] for shares in found) for at in range(len(ideas))]
    weights = [
        min(idea.weight, 1) * math.log((len(found) + 1) / (count + 0.5)) if count else 0
        for idea, count in zip(ideas, counts, strict=True)
    ]
    return [weight / (sum(weights) or 1) for weight in weights]


def _wording(wanted: Wanted, ideas: Sequence[Idea], passage: Passage) -> Features:
    prose = prose_of(passage)
    ideas = [idea.within(prose.terms) for idea in ideas]
    credits = [[idea.weight * idea.found_in(line.terms) for idea in ideas] for line in prose.lines]
    headed = [idea.weight * idea.found_in(prose.heading) for idea in ideas]
    by_line = [sum(each) for each in credits]
    best = prose.lines[by_line.index(max(by_line))] if by_line else None
    neighbours = zip(credits, credits[1:] + credits[-1:], strict=True)
    hints = sum(hint in prose.terms for hint in wanted.hints)
    return {
        "two_lines": max((sum(map(max, one, other, headed)) for one, other in neighbours), default=0),
        "opening": max(by_line[:2], default=0),
        "dwelling": math.log1p(sum(by_line)),
        "pairs": share_of(wanted.pairs, prose.terms),
        "line_pairs": share_of(wanted.pairs, best.terms) if best else 0,
        "leads": leads(ideas, best.terms) if best else 0,
        "amount": bool(best and not passage.is_table and has_figures(best.text)),
        "years": share_of(wanted.years, prose.terms),
        "hints": hints / (hints + 2),
        "topic_hints": hints / (hints + 2) * wanted.is_topical,
        "pointer": bool(best and (has_any("pointers", best.terms) or has_any("boilerplate", best.terms))),
        "own_cause": bool(wanted.explaining) and _has_own_cause(ideas, prose),
        "cause": _cause(ideas, prose, by_line) if wanted.explaining else 0,
    }


def _cause(ideas: Sequence[Idea], prose: Prose, by_line: Sequence[float]) -> float:
    """How well a line gives the cause of what it, or the line before it, is about."""
    causes = (
        max(by_line[max(at - 1, 0) : at + 1]) * cause * (1 + leads(ideas, line.terms))
        for at, line in enumerate(prose.lines)
        if (cause := line.cause)
    )
    return max(causes, default=0)


def _has_own_cause(ideas: Sequence[Idea], prose: Prose) -> bool:
    """Whether a line opens with the very thing asked about, and it or one of the next two says why."""
    subjects = [idea for idea in ideas if not idea.is_minor]
    return any(
        any(each.cause for each in prose.lines[at : at + 3]) and leads(subjects, line.terms) == 1
        for at, line in enumerate(prose.lines)
    )


def _place(question: Question, wanted: Wanted, passage: Passage) -> Features:
    """Of passages that say the same, a reader is sent to the first, and not to a risk factor or an exhibit."""
    prose = prose_of(passage)
    part = part_of(prose.section)
    is_asked_for = part in map(part_of, wanted.headings)
    headings = min(sum(heading in prose.section for heading in wanted.headings), 2)
    return {
        "table": passage.is_table,
        "table_for_figure": passage.is_table and question.wants_figure,
        "table_for_verdict": passage.is_table and wanted.is_tabular and has_figures(passage.text),
        "statement_for_verdict": wanted.is_tabular and passage.statement is not None and not wanted.is_breakdown,
        "length": 0 if passage.is_table else min(len(prose.terms) / _FULL_LENGTH, 1),
        "lateness": math.log1p(passage.number / _FIRST_PASSAGES),
        "headings": headings,
        "topic_headings": headings * wanted.is_topical,
        "whole_for_reason": bool(wanted.explaining) and not wanted.besides and has_any("whole", prose.heading),
        "boilerplate": has_any("boilerplate", prose.terms),
        "footnote": passage.text[:3:2] == "()",
        "discussion_for_reason": part == "discussion" and bool(wanted.explaining),
        **{f"in_{each}": part == each and not is_asked_for for each in _PARTS},
    }
