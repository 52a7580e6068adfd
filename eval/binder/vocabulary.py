"""A vector for every word of the reports, the seeds and the encoder's own tokenizer."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from eval.binder.corpus import SEEDS, Corpus
from tieout.agents.binder.learned.lexicon import Arrays, packed, unit, words
from tieout.finance.words import HANZI, fold
from tieout.inference.encoder import Encoder

DIMENSIONS = 96
_COMMON_PIECES = 120_000


def build(corpus: Corpus, encoder: Encoder) -> Arrays:
    """A word of the reports is kept if two companies print it, which leaves out names."""
    companies, rows, spellings = Counter(), Counter(), Counter()
    for documents in corpus.of_company.values():
        facts = (fact for document in documents for fact in corpus.facts[document.id])
        texts = {text for f in facts for text in (f.label, f.caption, *f.headers, *f.parents, *f.source.section[-2:])}
        texts |= {f.source.quote for each in documents for f in corpus.facts[each.id] if f.source.column is None}
        own = Counter(word for text in texts for word in set(words(text)))
        companies.update(own.keys())
        rows.update({word: count / len(texts) for word, count in own.items()})
        spellings.update(_english(texts))
    others = [file.read_text("utf-8") for file in sorted(SEEDS.iterdir())] + _pieces(encoder)
    lines = [line for text in others for line in text.replace("|", "\n").replace('", "', "\n").splitlines()]
    spellings.update(_english(lines))
    kept = {word for word, count in companies.items() if count > 1} | {word for line in lines for word in words(line)}
    kept = sorted(word for word in kept if not word[0].isdigit() or (word.isdigit() and len(word) < 3))
    # A stem is given to the encoder as its commonest word.
    spelled = {words(word)[0]: word for word, _ in sorted(spellings.items(), key=lambda each: (each[1], each[0]))}
    vectors = encoder.encode([spelled.get(word, word) for word in kept])
    vectors -= vectors.mean(0)
    axes = np.linalg.eigh(vectors.T @ vectors)[1][:, ::-1][:, :DIMENSIONS]
    vectors = unit(vectors @ axes)
    vectors[[word.isascii() and len(word) < 3 for word in kept]] = 0  # To the encoder, all such scraps are alike.
    by_language = Counter(company.isascii() for company in corpus.of_company)
    shares = np.array([rows[word] / by_language[word.isascii()] for word in kept])
    rarity = np.log(shares + 1e-4) / np.log(1e-4)
    return {
        "words": packed(kept),
        "vectors": np.rint(vectors * 63 / np.abs(vectors).max(1, keepdims=True).clip(1e-6)).astype(np.int8),
        "rarity": rarity.astype(np.float16),
    }


def _english(texts: Iterable[str]) -> Iterable[str]:
    return (word for text in texts for word in re.findall("[a-z]+", fold(text)))


def _pieces(encoder: Encoder) -> list[str]:
    """Everyday words that no report prints: the tokenizer's Chinese pieces, and its commoner whole Latin words."""
    pieces = encoder.pieces()
    chinese = [piece for piece in pieces if re.fullmatch(f"[{HANZI}]{{1,3}}", piece)]
    return chinese + [piece[1:] for piece in pieces[:_COMMON_PIECES] if re.fullmatch("▁[a-z]{4,}", piece)]
