"""The few sentences that answer a question, word for word."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tieout.agents.retriever.ideas import Idea, Wanted, has_any, leads, wanted_by
from tieout.agents.retriever.prose import Line, Prose, prose_of
from tieout.agents.retriever.rerank import coverage
from tieout.domain.fact import Passage, Source
from tieout.domain.query import Query
from tieout.finance import vocabulary
from tieout.finance.words import fold, has_hanzi

_MOST_PASSAGES = 12
_LEAST_COVERAGE = 0.45
# An idea that a sentence leaves to the sentence before it ("The decrease was due to…"), its heading or its passage.
_NEARBY, _ELSEWHERE = 0.75, 0.35
_CAUSE, _SUBJECT, _PAIRS, _HINTS, _YEAR, _HEADING, _PLACE = 0.4, 0.2, 0.3, 0.4, 0.08, 0.1, 0.5
_CONCRETE, _FRAGMENT, _HEDGED = 0.08, -0.3, -0.15
_FIGURE = re.compile(r"\d")
# How close to the best sentence another must score: on the same page, and on another.
_SAME_PAGE, _OTHER_PAGE = 0.8, 0.995
_FEWEST_TERMS = 7


class _Found(NamedTuple):
    score: float
    passage: Passage
    at: int


def best_sentences(query: Query, passages: Sequence[Passage], limit: int = 3) -> list[Source]:
    """From passages that are in order of merit. Empty when none is about what was asked."""
    wanted = wanted_by(query)
    found = [
        each
        for rank, passage in enumerate(passages[:_MOST_PASSAGES])
        for each in _scored(query, wanted, passage, _PLACE / (1 + rank / 2))
    ]
    found.sort(key=lambda each: -each.score)
    chosen: dict[str, tuple[Passage, int]] = {}
    for each in found:
        best = found[0]
        if each.score >= best.score * (_SAME_PAGE if _page(each.passage) == _page(best.passage) else _OTHER_PAGE):
            lines = prose_of(each.passage).lines
            for at in _completed(lines, each.at, query):
                chosen.setdefault(lines[at].terms, (each.passage, at))
    kept = list(chosen.values())[:limit]
    order = list(dict.fromkeys(passage for passage, _ in kept))
    return [_source(passage, at) for passage, at in sorted(kept, key=lambda item: (order.index(item[0]), item[1]))]


def _scored(query: Query, wanted: Wanted, passage: Passage, bonus: float) -> Iterator[_Found]:
    prose = prose_of(passage)
    ideas = _comparable(wanted.ideas, passage)
    total = sum(idea.weight for idea in ideas)
    present = [idea.within(prose.terms) for idea in ideas]
    if not total or coverage(present, prose.terms) < _LEAST_COVERAGE * total:
        return
    subjects = [idea for idea in present if not idea.is_minor]
    bonus += _HEADING * any(heading in prose.heading for heading in wanted.headings)
    for at, line in enumerate(prose.lines):
        if query.wants_reason and passage.is_table and not _has_remark(line):
            continue
        nearby = _nearby(prose, at, passage.is_table)
        covered = sum(_credit(idea, line.terms, nearby, prose.terms) for idea in present) / total
        is_on_subject = not subjects or any(idea.found_in(line.terms + nearby) > _LEAST_COVERAGE for idea in subjects)
        if covered >= _LEAST_COVERAGE and is_on_subject and not has_any("boilerplate", line.terms):
            yield _Found(covered + bonus + _merit(query, wanted, present, line), passage, at)


def _comparable(ideas: Sequence[Idea], passage: Passage) -> list[Idea]:
    """A word with no known translation cannot be expected of a passage in the other language."""
    is_chinese = has_hanzi(passage.text)
    return [
        idea
        if any(has_hanzi(text) == is_chinese for text in (*idea.own, *idea.others, *idea.hints))
        else idea._replace(weight=idea.weight / 2)
        for idea in ideas
    ]


def _has_remark(row: Line) -> bool:
    """Chinese reports give the reason for a change in the last cell of its row."""
    *cells, last = row.text.split(" | ")
    return bool(row.cause or (_FIGURE.search("".join(cells)) and sum(map(str.isalpha, last)) > _FEWEST_TERMS))


def _nearby(prose: Prose, at: int, is_table: bool) -> str:
    before = prose.lines[: min(at, 2)] if is_table else prose.lines[max(at - 1, 0) : at]
    return prose.heading + "".join(line.terms for line in before)


def _credit(idea: Idea, line: str, nearby: str, passage: str) -> float:
    return idea.weight * max(idea.found_in(line), _NEARBY * idea.found_in(nearby), _ELSEWHERE * idea.found_in(passage))


def _merit(query: Query, wanted: Wanted, ideas: Sequence[Idea], line: Line) -> float:
    hints = sum(hint in line.terms for hint in wanted.hints)
    is_fragment = line.terms.count(" ") <= _FEWEST_TERMS and not _opens(line, "questions")
    return (
        (_CAUSE * line.cause + _SUBJECT * leads(ideas, line.terms) if query.wants_reason else 0)
        + _PAIRS * sum(pair in line.terms for pair in wanted.pairs) / max(len(wanted.pairs), 1)
        + _HEDGED * (not has_any("hypothetical_sections", "".join(wanted.headings)) and has_any("hedges", line.terms))
        + _HINTS * hints / (hints + 1)
        + _YEAR * any(year in line.terms for year in wanted.years)
        + _YEAR * any(span in line.terms for span in wanted.spans)
        + _CONCRETE * (_FIGURE.search(line.text) is not None)
        + _FRAGMENT * (is_fragment or has_any("pointers", line.terms[:40]))
    )


def _completed(lines: Sequence[Line], at: int, query: Query) -> list[int]:
    """A line with those that finish its thought. An asker's words in a Q&A record are never given as the answer."""
    line, after = lines[at], range(at + 1, len(lines))
    sides = [each for each in lines[: at + 1] if _opens(each, "questions") or _opens(each, "answers")]
    if sides and _opens(sides[-1], "questions"):
        start = next((n for n in after if _opens(lines[n], "answers")), None)
        return [n for n in after if start is not None and lines[n].paragraph == lines[start].paragraph and n >= start]
    if line.text.endswith((":", "：")) or (not line.text.endswith((".", "。", "”", ")")) and "|" not in line.text):
        return [at, *after[:2]]
    if query.wants_reason and not line.cause:
        return [at, *(n for n in after[:2] if lines[n].cause and "|" not in line.text)]
    return [at]


def _opens(line: Line, side: str) -> bool:
    return fold(line.text[:12]).startswith(tuple(vocabulary.load("retrieval")[side]))


def _page(passage: Passage) -> tuple[str, int]:
    return passage.document_id, passage.page or -passage.number


def _source(passage: Passage, at: int) -> Source:
    quote = prose_of(passage).lines[at].text
    return Source(passage.document_id, quote, passage.page, passage.section, passage.box, passage.number, row=at)
