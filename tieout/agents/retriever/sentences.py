"""The few sentences that answer a question, word for word."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tieout.agents.retriever.ideas import Idea, Wanted, has_any, leads, wanted_by
from tieout.agents.retriever.prose import Line, Prose, prose_of
from tieout.agents.retriever.rerank import coverage
from tieout.agents.retriever.tables import by_key, quoted
from tieout.domain.fact import Passage, Source
from tieout.domain.query import Query
from tieout.finance import vocabulary
from tieout.finance.words import fold, has_hanzi

_MOST_PASSAGES = 12
# Some line must cover this much of the question. If one does, less is asked of the search's first pages.
_LEAST_COVERAGE, _LEAST_AT_TOP, _ON_SUBJECT = 0.4, 0.25, 0.5
# An idea that a sentence leaves to the sentence before it ("The decrease was due to…"), its heading or its passage.
_NEARBY, _ELSEWHERE = 0.85, 0.35
_CAUSE, _SUBJECT, _PAIRS, _HINTS, _YEAR, _HEADING, _PLACE = 0.4, 0.2, 0.3, 0.4, 0.08, 0.1, 0.7
_CONCRETE, _FRAGMENT, _HEDGED = 0.15, -0.3, -0.15
_FIGURE = re.compile(r"\d")
# How close to the best sentence another must score: on the same page, and on each of the search's first pages.
_SAME_PAGE, _OTHER_PAGE = 0.8, (0.6, 0.75, 0.85)
# A long, unknown word that no passage has is likely the point of the question, unless it only lacks a translation.
_ABSENT, _UNTRANSLATED = 4, 0.35
_RARE_BYTES = 8
_FEWEST_TERMS = 7


class _Found(NamedTuple):
    score: float
    passage: Passage
    at: int
    coverage: float
    rank: int
    """Of its page, in the search."""


def best_sentences(query: Query, passages: Sequence[Passage], limit: int = 3, *, pages: int = 2) -> list[Source]:
    """Up to `limit` a page, from passages that are in order of merit. Empty when none is about what was asked."""
    wanted = wanted_by(query)
    known, passages = by_key(passages), passages[:_MOST_PASSAGES]
    everything = "".join(prose_of(passage).terms for passage in passages)
    if _asks_for_unprinted(query, passages, everything):
        return []
    ideas = [
        _scaled(idea, _ABSENT) if _is_rare(idea) and not idea.found_in(everything) else idea for idea in wanted.ideas
    ]
    ranks = {page: rank for rank, page in enumerate(dict.fromkeys(map(_page, passages)))}
    found = [
        each
        for place, passage in enumerate(passages)
        for each in _scored(query, ideas, passage, ranks[_page(passage)], place)
    ]
    if all(each.coverage < _LEAST_COVERAGE for each in found):
        return []
    chosen: dict[str, tuple[Passage, int]] = {}
    for at, page in enumerate(_best_pages(found)[:pages]):
        for terms, line in _lines(page[:1] if at else page, wanted, limit).items():
            chosen.setdefault(terms, line)
    sources = [quoted(passage, at, known) for passage, at in chosen.values() if at or not _has_caption(passage)]
    return [source for source in sources if source.quote]


def _asks_for_unprinted(query: Query, passages: Sequence[Passage], everything: str) -> bool:
    """Whether a figure is wanted for something that no passage names. The figure for the whole would mislead."""
    if not query.wants_figure or not query.metrics or query.extreme or query.among:
        return False
    besides = wanted_by(query).besides
    is_same_language = all(has_hanzi(passage.text) == has_hanzi(query.topic) for passage in passages[:1])
    return bool(besides) and is_same_language and all(idea.found_in(everything) < _ON_SUBJECT for idea in besides)


def _has_caption(passage: Passage) -> bool:
    """It is put together from what stands above the table, perhaps on the page before."""
    first, _, rest = passage.text.partition("\n")
    return passage.is_table and " | " not in first and " | " in rest


def _best_pages(found: Sequence[_Found]) -> list[list[_Found]]:
    """The page of the best line, then those of the search's first pages that come near it."""
    by_rank: dict[int, list[_Found]] = {}
    for each in sorted(found, key=lambda each: -each.score):
        by_rank.setdefault(each.rank, []).append(each)
    best, *others = by_rank.values()
    least = {rank: share * best[0].score for rank, share in enumerate(_OTHER_PAGE)}
    rivals = [page for page in others if page[0].score >= least.get(page[0].rank, math.inf)]
    return [best, *sorted(rivals, key=lambda page: page[0].rank)]


def _lines(page: Sequence[_Found], wanted: Wanted, limit: int) -> dict[str, tuple[Passage, int]]:
    """A page's best lines in the order printed, by their terms."""
    chosen: dict[str, tuple[Passage, int]] = {}
    for each in page:
        if each.score >= page[0].score * _SAME_PAGE:
            lines = prose_of(each.passage).lines
            for at in _completed(lines, each.at, wanted):
                chosen.setdefault(lines[at].terms, (each.passage, at))
    return dict(sorted(list(chosen.items())[:limit], key=lambda item: (item[1][0].number, item[1][1])))


def _scored(query: Query, asked: Sequence[Idea], passage: Passage, rank: int, place: int) -> Iterator[_Found]:
    wanted, prose = wanted_by(query), prose_of(passage)
    least = _LEAST_AT_TOP if rank < len(_OTHER_PAGE) else _LEAST_COVERAGE
    ideas = _comparable(asked, passage)
    total = sum(idea.weight for idea in ideas)
    present = [idea.within(prose.terms) for idea in ideas]
    if not total or coverage(present, prose.terms) < least * total:
        return
    subjects = [idea for idea in present if not idea.is_minor]
    bonus = _PLACE / (1 + (place + rank) / 4) + _HEADING * any(heading in prose.heading for heading in wanted.headings)
    for at, line in enumerate(prose.lines):
        heads_nothing = at == len(prose.lines) - 1 and line.terms in prose.heading
        if heads_nothing or (wanted.explaining and passage.is_table and not _has_remark(line)):
            continue
        nearby = _nearby(prose, at, passage.is_table)
        covered = sum(_credit(idea, line.terms, nearby, prose.terms) for idea in present) / total
        is_on_subject = not subjects or any(idea.found_in(line.terms + nearby) > _ON_SUBJECT for idea in subjects)
        if covered >= least and is_on_subject and not has_any("boilerplate", line.terms):
            ranks_figures = bool(query.extreme and passage.is_table and _FIGURE.search(line.text))
            merit = _merit(wanted, present, line) + _CONCRETE * ranks_figures
            yield _Found(covered + bonus + merit, passage, at, covered, rank)


def _comparable(ideas: Sequence[Idea], passage: Passage) -> list[Idea]:
    """A word with no known translation cannot be expected of a passage in the other language."""
    is_chinese = has_hanzi(passage.text)
    return [
        idea
        if any(has_hanzi(text) == is_chinese for text in (*idea.own, *idea.others, *idea.hints))
        else _scaled(idea, _UNTRANSLATED)
        for idea in ideas
    ]


def _is_rare(idea: Idea) -> bool:
    return not idea.others and not idea.is_minor and len("".join(idea.own).encode()) >= _RARE_BYTES


def _scaled(idea: Idea, factor: float) -> Idea:
    return idea._replace(weight=idea.weight * factor)


def _has_remark(row: Line) -> bool:
    """Chinese reports give the reason for a change in the last cell of its row."""
    *cells, last = row.text.split(" | ")
    return bool(row.cause or (_FIGURE.search("".join(cells)) and sum(map(str.isalpha, last)) > _FEWEST_TERMS))


def _nearby(prose: Prose, at: int, is_table: bool) -> str:
    before = prose.lines[: min(at, 2)] if is_table else prose.lines[max(at - 1, 0) : at]
    return prose.heading + "".join(line.terms for line in before)


def _credit(idea: Idea, line: str, nearby: str, passage: str) -> float:
    return idea.weight * max(idea.found_in(line), _NEARBY * idea.found_in(nearby), _ELSEWHERE * idea.found_in(passage))


def _merit(wanted: Wanted, ideas: Sequence[Idea], line: Line) -> float:
    hints = sum(hint in line.terms for hint in wanted.hints)
    is_fragment = line.terms.count(" ") <= _FEWEST_TERMS and not _opens(line, "questions")
    return (
        (_CAUSE * line.cause + _SUBJECT * leads(ideas, line.terms) if wanted.explaining else 0)
        + _PAIRS * sum(pair in line.terms for pair in wanted.pairs) / max(len(wanted.pairs), 1)
        + _HEDGED * (not has_any("hypothetical_sections", "".join(wanted.headings)) and has_any("hedges", line.terms))
        + _HINTS * hints / (hints + 1)
        + _YEAR * any(year in line.terms for year in wanted.years)
        + _YEAR * any(span in line.terms for span in wanted.spans)
        + _CONCRETE * (_FIGURE.search(line.text) is not None)
        + _FRAGMENT * (is_fragment + 2 * has_any("pointers", line.terms[:40]))
    )


def _completed(lines: Sequence[Line], at: int, wanted: Wanted) -> list[int]:
    """A line with those that finish its thought. An asker's words in a Q&A record are never given as the answer."""
    line, after = lines[at], range(at + 1, len(lines))
    sides = [each for each in lines[: at + 1] if _opens(each, "questions") or _opens(each, "answers")]
    if sides and _opens(sides[-1], "questions"):
        start = next((n for n in after if _opens(lines[n], "answers")), None)
        return [n for n in after if start is not None and lines[n].paragraph == lines[start].paragraph and n >= start]
    if " | " in line.text:
        header = next(n for n, each in enumerate(lines) if " | " in each.text)
        return [at] if line.cause else [at, *after[:2]] if at == header else [at, header]
    if not line.text.endswith((".", "。", "”", ")")):  # A heading, or the start of a list.
        return [at, *after[:2]]
    return [at, *(n for n in after[:2] if wanted.explaining and lines[n].cause > line.cause)]


def _opens(line: Line, side: str) -> bool:
    return fold(line.text[:12]).startswith(tuple(vocabulary.load("retrieval")[side]))


def _page(passage: Passage) -> tuple[str, int]:
    return passage.document_id, passage.page or -passage.number
