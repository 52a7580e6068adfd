"""Passages by keyword and by meaning, fused by reciprocal rank and reranked."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import chain

from tieout.agents.retriever import rerank
from tieout.agents.retriever.features import Candidate
from tieout.agents.retriever.prose import page_of, prose_of
from tieout.agents.retriever.scope import Scope
from tieout.agents.retriever.wanted import wanted_by
from tieout.domain.errors import Unavailable
from tieout.domain.fact import Passage
from tieout.domain.question import Question
from tieout.search import Index
from tieout.search.keywords import Hit
from tieout.store.shelf import Shelf

Key = tuple[str, int]

_HITS = (30, 10)  # From the likeliest documents, and from the rest.
_SCORED = 3  # Times as many vector hits are scored, as keyword hits need a score for meaning too.
_RANK_OFFSET = 10
_SIGNPOST_HITS = 10
_CANDIDATES = 45
_VECTOR_WEIGHT, _SIGNPOST_WEIGHT = 0.6, 0.4
_LEAST_SIMILARITY = 0.3
_SENT_TO_ENDPOINT = 20
_log = logging.getLogger(__name__)
_failed: ContextVar[dict[str, None]] = ContextVar("failed")


@contextmanager
def failed_stages() -> Iterator[dict[str, None]]:
    """Collects those of every search in the block, so that whoever searched need not pass them on."""
    token = _failed.set({})
    try:
        yield _failed.get()
    finally:
        _failed.reset(token)


@dataclass
class Search:
    """One request's search, and the stages of it that failed."""

    shelf: Shelf
    index: Index
    degraded: list[str] = field(default_factory=list)
    likely_pages: int = 1

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            level = logging.INFO if isinstance(error, Unavailable) else logging.ERROR
            _log.log(level, "The %s failed, and the search goes on without it.", name, exc_info=error)
            self.degraded += [name] if name not in self.degraded else []
            _failed.get({})[name] = None

    def passages(self, question: Question, scope: Scope) -> list[Passage]:
        passages, self.likely_pages = rerank.ranked(
            question, self.candidates(question, scope), self.rarity(question), scope.fit
        )
        if self.index.reranker and (best := passages[:_SENT_TO_ENDPOINT]):
            with self.stage("reranker"):
                order = self.index.reranker.order(question.text, [passage.text for passage in best])
                passages[: len(best)] = [best[position] for position in order]
                self.likely_pages = 2  # Its scores are on no known scale.
        return passages

    def rarity(self, question: Question) -> dict[str, float]:
        with self.stage("keyword search"):
            return self.index.rarity(
                [term for idea in wanted_by(question).ideas for term in idea.own], self.shelf.unfiltered
            )
        return {}

    def candidates(self, question: Question, scope: Scope) -> list[Candidate]:
        by_keyword: list[Hit] = []
        by_signpost: list[Hit] = []
        by_meaning: list[list[Hit]] = []
        tiers = list(zip(scope.tiers(), _HITS, strict=True))
        with self.stage("keyword search"):  # Apart, so that an index which lacks some documents still gives the rest.
            self.index.check(scope.documents)
        with self.stage("keyword search"):
            weights, among = wanted_by(question).keywords(), self.shelf.unfiltered
            by_keyword = [
                hit for documents, limit in tiers for hit in self.index.passages(weights, documents, limit, among)
            ]
            by_signpost = self.index.passages(wanted_by(question).signposts(), tiers[0][0], _SIGNPOST_HITS, among)
        with self.stage("vector search"):
            by_meaning = self._by_meaning(question.topic or question.text, scope)
        nearest = [hit for hits, (_, limit) in zip(by_meaning, tiers, strict=False) for hit in hits[:limit]]
        fused = fuse([(by_keyword, 1), (nearest, _VECTOR_WEIGHT), (by_signpost, _SIGNPOST_WEIGHT)])
        scores = _relative(fused.items()), _scores(by_keyword), _scores(chain(*by_meaning))
        # The index only suggests: the shelf gives the text, and nothing that the request may not see.
        return [
            Candidate(passage, *(each.get((passage.document_id, passage.number), 0) for each in scores))
            for passage in self.shelf.passages(list(fused)[:_CANDIDATES])
            if _speaks_of_period(passage, question, scope)
        ]

    def _by_meaning(self, text: str, scope: Scope) -> list[list[Hit]]:
        if not any(document.indexed for document in scope.documents) or not self.index.encoder:
            return []
        vector = self.index.encoder.encode([text])[0]
        tiers = zip(scope.tiers(), _HITS, strict=True)
        found = (
            self.index.nearest(vector, documents, self.shelf.vectors, limit * _SCORED) for documents, limit in tiers
        )
        return [[hit for hit in hits if hit.score >= _LEAST_SIMILARITY] for hits in found]


def fuse(rankings: Iterable[tuple[Sequence[Hit], float]]) -> dict[Key, float]:
    """Weighted reciprocal-rank fusion, best first."""
    fused: dict[Key, float] = {}
    for hits, weight in rankings:
        for rank, hit in enumerate(sorted(hits, key=lambda hit: -hit.score), _RANK_OFFSET):
            fused[hit.document_id, hit.place] = fused.get((hit.document_id, hit.place), 0) + weight / rank
    return dict(sorted(fused.items(), key=lambda item: -item[1]))


def spread(passages: Iterable[Passage]) -> list[Passage]:
    """The best passage of each page, then the others."""
    unique = list(dict.fromkeys(passages))
    firsts = {page_of(each): each for each in reversed(unique)}
    return sorted(unique, key=lambda each: firsts[page_of(each)] is not each)


def _speaks_of_period(passage: Passage, question: Question, scope: Scope) -> bool:
    """Another period's report gives that period's reasons and events, unless it names the year asked about."""
    if passage.document_id not in scope.of_other_periods:
        return True
    return passage.is_table or any(year in prose_of(passage).terms for year in wanted_by(question).years)


def _scores(hits: Iterable[Hit]) -> dict[Key, float]:
    return _relative(((hit.document_id, hit.place), hit.score) for hit in hits)


def _relative(scores: Iterable[tuple[Key, float]]) -> dict[Key, float]:
    by_key = dict(scores)
    best = max(by_key.values(), default=0) or 1
    return {key: score / best for key, score in by_key.items()}
