"""Fits the lexicon: which words stand for which, which matter, and what wording tells of the kind of figure."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise, permutations

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression, Ridge

from eval.binder.cases import Read
from eval.binder.wording import paraphrases
from tieout.agents.binder.learned.features import TRAITS, fields
from tieout.agents.binder.learned.lexicon import Arrays, Lexicon, Vocabulary, cues, nearness, packed, words
from tieout.domain.fact import Fact
from tieout.finance.metrics import METRICS
from tieout.finance.vocabulary import load

Pair = tuple[Sequence[str], Sequence[str], float]
"""Words asked, words printed, and how much the pair counts."""

_GENERATED = 0.15
_WEAKEST_LINK = 0.08
_SHORT = 6
_PRIOR = 2.5


def fit(
    vocabulary: Vocabulary, reads: Sequence[Read], repeats: Iterable[tuple[Fact, Fact]], fold: int | None
) -> Lexicon:
    """For a fold, a third of the paraphrases are left out, so that the trees meet wording that is new to it."""
    known = [pair for pair in paraphrases() if fold is None or zlib.crc32(f"{fold}{pair}".encode()) % 3]
    pairs: list[Pair] = [(words(other), words(left), 1.5) for left, other in known]
    pairs += [(words(left), words(other), 0.5) for left, other in known]
    pairs += _of_dictionary()
    pairs += [(words(fields(one)[0]), words(fields(other)[0]), 0.1) for one, other in repeats]
    answered = [read for read in reads if read.gold]
    pairs += [(words(read.sought.name), _printed(read), weight) for read, weight in _once_each(answered)]
    arrays = _links(pairs) | _cues(answered)
    return Lexicon(vocabulary, arrays | _weights(Lexicon(vocabulary, arrays), answered))


def _once_each(reads: Sequence[Read]) -> list[tuple[Read, float]]:
    """Those worded by hand. A wording that was put to many reports counts little more than once."""
    natural = [read for read in reads if read.example.is_natural]
    times = Counter(read.sought.words for read in natural)
    return [(read, 0.5 / times[read.sought.words] ** 0.6) for read in natural]


def _printed(read: Read) -> tuple[str, ...]:
    """The gold's row, with the words around it that the question has too."""
    row, *around = fields(read.gold)
    return (*words(row), *(word for word in words(" ".join(around)) if word in read.sought.words))


def _of_dictionary() -> list[Pair]:
    pairs = [
        (words(a), words(b), 3 / len(group)) for group in load("synonyms")["groups"] for a, b in permutations(group, 2)
    ]
    for metric in METRICS.values():
        for name in (*metric.asked, *metric.labels):
            pairs.append((words(name), words(metric.names["en" if name.isascii() else "zh"]), 0.5))
    return pairs


def _links(pairs: Sequence[Pair]) -> Arrays:
    """Each printed word that was not said is put down to the asked words that were not printed, as in IBM's model 1."""
    rests = [
        (_unprinted(asked, printed), sorted(set(printed) - set(asked)), weight) for asked, printed, weight in pairs
    ]
    seen = Counter()
    for asked, _, weight in rests:
        seen.update(dict.fromkeys(asked, weight))
    strength: dict[tuple[str, str], float] = defaultdict(lambda: 1.0)
    for _ in range(4):
        counts: dict[tuple[str, str], float] = defaultdict(float)
        for asked, printed, weight in rests:
            for target in printed:
                shares = [strength[word, target] for word in asked]
                # Halfway to the best one's share, since two words may stand for one: "top line".
                whole = (sum(shares) + max(shares, default=0)) / 2 + 0.02
                for word, share in zip(asked, shares, strict=True):
                    counts[word, target] += weight * share / whole
        strength = {pair: count / (seen[pair[0]] + 0.5) for pair, count in counts.items()}
    best: dict[str, float] = defaultdict(float)
    for (word, _), value in strength.items():
        best[word] = max(best[word], value)
    # A word with several senses stands for each of them more surely than their shares say.
    kept = {
        pair: min(0.95, 1.1 * value**0.5 / best[pair[0]] ** 0.3)
        for pair, value in sorted(strength.items())
        if value >= max(_WEAKEST_LINK, best[pair[0]] / 5)
    }
    return {"links": packed(list(map(" ".join, kept))), "strengths": np.array(list(kept.values()), np.float16)}


def _unprinted(asked: Sequence[str], printed: Sequence[str]) -> list[str]:
    """With each two that stand together, if the name is short enough for them to be all of it."""
    alone = set(asked) - set(printed)
    together = (
        {"+".join(pair) for pair in pairwise(asked) if alone.intersection(pair)} if len(asked) <= _SHORT else set()
    )
    return sorted(alone | together)


def _weights(lexicon: Lexicon, reads: Sequence[Read]) -> Arrays:
    """How often a word asked is found by the right figure, at all or as it is; and a word of that figure's is said."""
    vocabulary, tallies = lexicon.vocabulary, {"found": [], "said": [], "named": []}
    for read in reads:
        weight, texts = 1 if read.example.is_natural else _GENERATED, fields(read.gold)
        asked, printed = (
            read.sought.words,
            tuple(dict.fromkeys(words(" ".join(texts[:2])) + words(" ".join(texts[2:])))),
        )
        if not printed:
            continue
        links = lexicon.links_in(words(read.sought.name))
        places = vocabulary.places(asked), vocabulary.places(printed)
        alike = np.array([[1 if a == b else links[a].get(b, 0) for b in printed] for a in asked])
        alike = np.minimum(1.5 * np.maximum(alike, nearness(*(vocabulary.vectors[each] for each in places))), 1)
        own = len(set(words(" ".join(texts[:2]))))
        tallies["found"] += [(at, hit, weight) for at, hit in zip(places[0], alike.max(1), strict=True)]
        tallies["named"] += [(at, word in printed, weight) for at, word in zip(places[0], asked, strict=True)]
        tallies["said"] += [(at, hit, weight) for at, hit in zip(places[1][:own], alike.max(0), strict=False)]
    return {name: _rates(vocabulary, np.array(tally)) for name, tally in tallies.items()}


def _rates(vocabulary: Vocabulary, tally: np.ndarray) -> np.ndarray:
    """A word seldom seen gets the rate of words like it."""
    size = len(vocabulary.rarity)
    places, hits, weights = tally[:, 0].astype(int) % size, tally[:, 1], tally[:, 2]
    count, found = np.bincount(places, weights, size), np.bincount(places, weights * hits, size)
    table, seen = np.column_stack([vocabulary.vectors, vocabulary.rarity.clip(0, 0.7)]), count > 0
    prior = Ridge(3).fit(table[seen], found[seen] / count[seen], np.minimum(count[seen], 3)).predict(table).clip(0.3, 1)
    return np.round((found + _PRIOR * prior) / (count + _PRIOR), 2).astype(np.float16)


def _cues(reads: Sequence[Read]) -> Arrays:
    each = [cues(read.sought.text) for read in reads]
    companies = defaultdict(set)
    for own, read in zip(each, reads, strict=True):
        for cue in own:
            companies[cue].add(read.company)
    vectorizer = DictVectorizer()
    table = vectorizer.fit_transform([{cue: 1 for cue in own if len(companies[cue]) > 2} for own in each])
    weights = [1 if read.example.is_natural else 3 * _GENERATED for read in reads]
    models = [
        LogisticRegression(max_iter=300).fit(table, [bool(has(read.gold)) for read in reads], weights)
        for has in TRAITS.values()
    ]
    return {
        "cues": packed(vectorizer.feature_names_),
        "cue_weights": np.array([model.coef_[0] for model in models], np.float16).T,
        "cue_bias": np.array([model.intercept_[0] for model in models], np.float32),
    }
