"""Orders the fused hits by a linear model, which `eval/train_reranker.py` fits."""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tieout.agents.retriever.features import Candidate, Features, describe
from tieout.agents.retriever.prose import page_of
from tieout.domain.fact import Passage
from tieout.domain.question import Question

WEIGHTS = Path(__file__).with_name("weights.json")
# A second page is worth a reader's time if it has this much of the first one's chance.
_RIVAL = 0.45


class Ranking(NamedTuple):
    passages: list[Passage]
    likely_pages: int


def ranked(
    question: Question, candidates: Sequence[Candidate], rarity: Mapping[str, float], fit: Mapping[str, float]
) -> Ranking:
    """The best passage of each page counts for the page's others too, as their chances add up."""
    described = zip(candidates, describe(question, candidates, rarity, fit), strict=True)
    odds = {each.passage: math.exp(score(features, _weights())) for each, features in described}
    passages = sorted(odds, key=lambda passage: -odds[passage])
    pages: dict[tuple[str, int], float] = {}
    for passage in passages:
        pages[page_of(passage)] = pages.get(page_of(passage), 0) + odds[passage]
    firsts = {page_of(passage): passage for passage in reversed(passages)}
    odds |= {passage: pages[page] for page, passage in firsts.items()}
    first, second, *_ = [*sorted(pages.values(), reverse=True), 0, 0]
    return Ranking(sorted(passages, key=lambda passage: -odds[passage]), 1 + (second > first * _RIVAL))


def score(features: Features, weights: Mapping[str, float]) -> float:
    return sum(weights.get(name, 0) * value for name, value in features.items())


@cache
def _weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS.read_text("utf-8")))
