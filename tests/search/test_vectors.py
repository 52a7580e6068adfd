from datetime import UTC, datetime

import numpy as np

from tieout.domain.document import Document, State
from tieout.domain.fact import Passage
from tieout.inference.encoder import DIMENSIONS
from tieout.search.vectors import VectorCache, embed, gist

NOW = datetime(2025, 1, 1, tzinfo=UTC)
PASSAGES = [Passage("a", number, word * 20) for number, word in enumerate("xyz")]


class FirstLetter:
    def encode(self, texts):
        return np.eye(DIMENSIONS, dtype=np.float32)[[ord(text[0]) for text in texts]]


def nearest(cache, letter, names, stored, indexed=True):
    documents = [Document(name, name, State.EFFECTIVE, NOW, NOW, indexed=indexed) for name in names]
    return cache.search(FirstLetter().encode([letter])[0], documents, stored, 1)


def test_batches_concatenate():
    assert embed(PASSAGES[:1], FirstLetter()) + embed(PASSAGES[1:], FirstLetter()) == embed(PASSAGES, FirstLetter())


def test_a_table_is_embedded_by_its_words_and_one_of_digits_not_at_all():
    table = Passage("a", 0, "Raw materials | $1,250 | (3.5%)", section=("Inventories",), is_table=True)
    assert gist(table) == "Inventories: Raw materials"
    assert embed([Passage("a", 0, "2024 | 1,250.00 | 3,100.25\n2023 | 980.10 | 12")], FirstLetter()) == b""


def test_the_nearest_passage_is_found_by_its_number():
    [hit] = nearest(VectorCache(), "z", "a", lambda _: embed(PASSAGES[1:], FirstLetter()))
    assert (hit.document_id, hit.place) == ("a", 2)


def test_a_document_with_no_vectors_yet_is_passed_over_and_found_later():
    cache = VectorCache()
    assert nearest(cache, "x", "a", lambda _: None, indexed=False) == []
    assert nearest(cache, "x", "a", lambda _: embed(PASSAGES, FirstLetter()))


def test_the_cache_drops_the_least_used_document():
    cache, loads = VectorCache(capacity=6), []

    def stored(document):
        loads.append(document.id)
        return embed(PASSAGES, FirstLetter())

    for name in "abacab":
        nearest(cache, "x", name, stored)
    assert loads == ["a", "b", "c", "b"]
