"""The few sentences that answer a question, word for word, from the page that the search put first."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tieout.agents.retriever import tables
from tieout.agents.retriever.ideas import Idea, coverage, has_any, leads, share_of
from tieout.agents.retriever.passages import Key
from tieout.agents.retriever.prose import Line, Prose, has_figures, introduces, page_of, prose_of
from tieout.agents.retriever.wanted import Wanted, wanted_by
from tieout.domain.fact import Passage, Source
from tieout.domain.question import Question
from tieout.finance import vocabulary
from tieout.finance.words import fold, has_hanzi

_MOST_PASSAGES = 12
# Some line must cover this much of the question. If one does, less is asked of the search's first pages.
_LEAST_COVERAGE, _LEAST_AT_TOP, _ON_SUBJECT = 0.4, 0.25, 0.5
_LEAST_FOR_FIGURE = 0.65  # A figure for something near would be taken for the one asked.
_FIRST_PAGES, _ON_RIVAL_PAGE = 3, 2
# An idea that a sentence leaves to the sentence before it ("The decrease was due to…"), its heading or its passage.
_NEARBY, _ELSEWHERE = 0.85, 0.35
_CAUSE, _SUBJECT, _PAIRS, _HINTS, _YEAR, _PLACE = 0.4, 0.2, 0.3, 0.4, 0.08, 0.4
_DEFINING, _CONCRETE, _FRAGMENT, _HEDGED = 0.2, 0.15, -0.3, -0.15
_FIGURE = re.compile(r"\d")
# Another line of the page is quoted if it is this near the best; another page, if it covers this much as well.
_NEAR, _RIVAL = 0.15, 0.6
# A long, unknown word that no passage has is likely the point of the question, unless it only lacks a translation.
_ABSENT, _ABSENT_FIGURE, _UNTRANSLATED = 1.5, 4, 0.35
_MINOR = 0.5  # An everyday word counts for less here than in the search, as its absence says nothing.
_RARE_BYTES = 8
_FEWEST_TERMS, _OPENING = 7, 30


class _Found(NamedTuple):
    score: float
    passage: Passage
    at: int
    coverage: float
    rank: int
    """Of its page, in the search."""


def best_sentences(question: Question, passages: Sequence[Passage], limit: int = 3, *, pages: int = 2) -> list[Source]:
    """Up to `limit` a page, from passages that are in order of merit. Empty when none is about what was asked."""
    known, passages = tables.by_key(passages), passages[:_MOST_PASSAGES]
    found = _candidates(question, passages)
    sources: list[Source] = []
    for page in _best_pages(found, pages):
        first, limit = page[0].passage, min(limit, _ON_RIVAL_PAGE) if sources else limit
        if first.is_table and " | " in prose_of(first).lines[page[0].at].text:
            rows = [each.at for each in _near(page) if each.passage is first][:limit]
            sources += tables.excerpt(first, None if question.extreme or question.among or not rows else rows, known)
        else:
            lines = _lines(page, wanted_by(question), limit)
            sources += [tables.quoted(*line, known) for line in lines]
            sources += _introduced(*lines[-1], known) if lines else []
    return [each for at, each in enumerate(sources) if each.quote and not _is_repeated(at, sources)]


def _is_repeated(at: int, sources: Sequence[Source]) -> bool:
    """Another page may print the same sentence, and a table's caption is the sentence above it."""
    quote = sources[at].quote
    is_caption = any(each.quote.startswith(f"{quote}\n") for each in sources[at + 1 :])
    return is_caption or any(each.quote == quote for each in sources[:at])


def _introduced(passage: Passage, at: int, known: Mapping[Key, Passage]) -> list[Source]:
    """The table or list after "as follows:", where that ends its passage."""
    lines, after = prose_of(passage).lines, known.get((passage.document_id, passage.number + 1))
    if at < len(lines) - 1 or not introduces(lines[at].text) or after is None:
        return []
    if after.is_table:
        return tables.excerpt(after, None, known)
    return [tables.quoted(after, n, known) for n in range(min(len(prose_of(after).lines), _ON_RIVAL_PAGE))]


def _candidates(question: Question, passages: Sequence[Passage]) -> list[_Found]:
    everything = "".join(prose_of(passage).terms for passage in passages)
    if _asks_for_unprinted(question, passages, everything):
        return []
    asked, absent = wanted_by(question).ideas, _ABSENT_FIGURE if question.wants_figure else _ABSENT
    ideas = [_scaled(idea, absent) if _is_rare(idea) and not idea.found_in(everything) else idea for idea in asked]
    ideas = [_scaled(idea, _MINOR) if idea.is_minor else idea for idea in ideas]
    ranks = {page: rank for rank, page in enumerate(dict.fromkeys(map(page_of, passages)))}
    found = [
        each
        for place, passage in enumerate(passages)
        for each in _scored(question, ideas, passage, ranks[page_of(passage)], place)
    ]
    least = _LEAST_FOR_FIGURE if question.wants_figure and not question.extreme else _LEAST_COVERAGE
    return found if any(each.coverage >= least for each in found) else []


def _asks_for_unprinted(question: Question, passages: Sequence[Passage], everything: str) -> bool:
    """Whether a figure is wanted for something that no passage names. The figure for the whole would mislead."""
    if not question.wants_figure or not question.metrics or question.extreme or question.among:
        return False
    besides = wanted_by(question).besides
    is_same_language = all(has_hanzi(passage.text) == has_hanzi(question.topic) for passage in passages[:1])
    return bool(besides) and is_same_language and all(idea.found_in(everything) < _ON_SUBJECT for idea in besides)


def _best_pages(found: Sequence[_Found], count: int) -> list[list[_Found]]:
    """The first that speaks to the question, and those of the search's first `count` that do so nearly as well."""
    by_rank: dict[int, list[_Found]] = {}
    for each in sorted(found, key=lambda each: (each.rank, -each.score)):
        by_rank.setdefault(each.rank, []).append(each)
    pages = list(by_rank.values())
    rivals = (page for page in pages[1:] if page[0].rank < count)
    return pages[:1] + [page for page in rivals if _most(page) >= _RIVAL * _most(pages[0])]


def _most(page: Sequence[_Found]) -> float:
    return max(each.coverage for each in page)


def _near(page: Sequence[_Found]) -> list[_Found]:
    return [each for each in page if each.score >= page[0].score - _NEAR]


def _lines(page: Sequence[_Found], wanted: Wanted, limit: int) -> list[tuple[Passage, int]]:
    """A page's best lines, in the order printed."""
    chosen = [
        (each.passage, at)
        for each in _near(page)
        if not each.passage.is_table or each.passage is page[0].passage
        for at in _completed(prose_of(each.passage).lines, each.at, wanted)
    ]
    return sorted(list(dict.fromkeys(chosen))[:limit], key=lambda line: (line[0].number, line[1]))


def _scored(question: Question, asked: Sequence[Idea], passage: Passage, rank: int, place: int) -> Iterator[_Found]:
    wanted, prose = wanted_by(question), prose_of(passage)
    least = _LEAST_AT_TOP if rank < _FIRST_PAGES else _LEAST_COVERAGE
    ideas = _comparable(asked, passage)
    total = sum(idea.weight for idea in ideas)
    present = [idea.within(prose.terms) for idea in ideas]
    if not total or coverage(present, prose.terms) < least * total:
        return
    subjects = [idea for idea in present if not idea.is_minor]
    for at, line in enumerate(prose.lines):
        if not _may_answer(wanted, passage, at):
            continue
        nearby = _nearby(prose, at, passage.is_table)
        covered = sum(_credit(idea, line.terms, nearby, prose.terms) for idea in present) / total
        is_on_subject = not subjects or any(idea.found_in(line.terms + nearby) > _ON_SUBJECT for idea in subjects)
        if covered >= least and is_on_subject:
            merit = _merit(wanted, present, line) + _PLACE / (1 + place / 2)
            yield _Found(covered + merit, passage, at, covered, rank)


def _may_answer(wanted: Wanted, passage: Passage, at: int) -> bool:
    """Not boilerplate, a heading or caption, a pointer to another page, nor bare figures where a reason is wanted."""
    prose = prose_of(passage)
    line = prose.lines[at]
    if has_any("boilerplate", line.terms) or has_any("pointers", line.terms[:_OPENING]) or line.terms in prose.section:
        return False
    if not passage.is_table:
        return True
    return (at > 0 or " | " in line.text or len(prose.lines) == 1) and (not wanted.explaining or _has_remark(line))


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
        + _DEFINING * (wanted.is_meaning and has_any("defining", line.terms)) * (1 + leads(ideas, line.terms))
        + _PAIRS * share_of(wanted.pairs, line.terms)
        + _HEDGED * (not has_any("hypothetical_sections", "".join(wanted.headings)) and has_any("hedges", line.terms))
        + _HINTS * hints / (hints + 1)
        + _YEAR * any(year in line.terms for year in wanted.years)
        + _YEAR * any(span in line.terms for span in wanted.spans)
        + _CONCRETE * ((_FIGURE.search(line.text) is not None) + (wanted.is_tabular and has_figures(line.text)))
        + _FRAGMENT * (is_fragment + has_any("pointers", line.terms) + has_any("introductions", line.terms))
    )


def _completed(lines: Sequence[Line], at: int, wanted: Wanted) -> list[int]:
    """A line with those that finish its thought. An asker's words in a Q&A record are never given as the answer."""
    line, after = lines[at], range(at + 1, len(lines))
    sides = [each for each in lines[: at + 1] if _opens(each, "questions") or _opens(each, "answers")]
    if sides and _opens(sides[-1], "questions"):
        start = next((n for n in after if _opens(lines[n], "answers")), None)
        return [n for n in after if start is not None and lines[n].paragraph == lines[start].paragraph and n >= start]
    if not line.text.endswith((".", "。", "”", ")")):  # A heading, or the start of a list.
        return [at, *after[:2]]
    if wanted.explaining and (causes := [n for n in after[:2] if lines[n].cause > line.cause]):
        return [at, *causes]
    is_whole = line.cause if wanted.explaining else False
    return [at, *(n for n in after[:1] if not is_whole and _goes_on(line, lines[n]))]


def _goes_on(line: Line, following: Line) -> bool:
    return following.paragraph == line.paragraph and not has_any("pointers", following.terms)


def _opens(line: Line, side: str) -> bool:
    return fold(line.text[:12]).startswith(tuple(vocabulary.load("retrieval")[side]))
