"""An example as the product would read it, and as rows for the trees."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from random import Random

import numpy as np

from eval.binder.corpus import Corpus
from eval.binder.examples import Example
from tieout.agents.binder.authority import table_of
from tieout.agents.binder.learned import reports
from tieout.agents.binder.learned.features import describe, fields
from tieout.agents.binder.learned.lexicon import Floats, Lexicon, Vocabulary, words
from tieout.agents.binder.learned.shortlist import Labels, shortlist
from tieout.agents.binder.learned.sought import Sought
from tieout.agents.retriever.scope import narrow
from tieout.agents.understanding import understand
from tieout.domain.document import Document
from tieout.domain.fact import Basis, Fact
from tieout.domain.query import Measure
from tieout.domain.question import Question

_NOW = datetime(2027, 1, 1, tzinfo=UTC)
_GOLD_REMOVED = 0.25


@dataclass(frozen=True)
class Read:
    example: Example
    sought: Sought
    documents: list[Document]
    gold: Fact | None
    """Of the prints of its figure, the one that shares most words with it."""

    @property
    def company(self) -> str:
        return self.example.document.profile.company


@dataclass(frozen=True)
class Listed:
    read: Read
    facts: list[Fact]
    table: Floats
    is_gold: np.ndarray
    is_whole: bool
    """False if the gold was taken out."""


class Reader:
    def __init__(self, corpus: Corpus, vocabulary: Vocabulary) -> None:
        self._corpus = corpus
        self._labels = cache(lambda key: Labels(corpus.facts[key], vocabulary))
        self._sizes = cache(lambda key: np.array([abs(float(each.quantity.amount)) for each in corpus.facts[key]]))
        self._facts = {fact.id: fact for facts in corpus.facts.values() for fact in facts}
        self.names: list[str] = []

    def read(self, example: Example) -> Read | None:
        own = example.among or self._corpus.of_company[example.document.profile.company]
        if example.name:
            question = Question(example.name, periods=(example.period,))
            sought = Sought.line(Measure(example.name, qualifiers=(example.name,)), example.period, Basis())
        else:
            question = understand(example.text, own, self._corpus.shelf.aliases, _NOW)
            sought = Sought.of(question)
        documents = reports.worth_reading(
            narrow(question, own).documents, question.periods, lambda each: len(self._corpus.facts[each.id])
        )
        if not documents or not sought.words:
            return None
        asked = set(sought.words)
        prints = [fact for fact in self._near_gold(example) if example.is_gold(fact) and fact.id not in example.hidden]
        prints = [
            fact for fact in prints if not (fact.period and sought.period) or fact.period.year == sought.period.year
        ]
        own = [fact for fact in prints if fact.quantity == example.gold] if example.source != "sets" else []
        gold = max(own or prints, key=lambda fact: _overlap(asked, fact), default=None)
        return Read(example, sought, documents, gold)

    def _near_gold(self, example: Example) -> list[Fact]:
        if example.gold is None or example.is_worked_out:
            return []
        key, size = example.document.id, abs(float(example.gold.amount))
        return [self._corpus.facts[key][at] for at in np.flatnonzero(np.abs(self._sizes(key) - size) <= size / 100)]

    def listed(self, read: Read, lexicon: Lexicon, random: Random) -> Iterator[Listed]:
        """Its shortlist; and for some, the same without the gold figure or its tables, which teaches to decline."""
        example, among = read.example, [self._labels(each.id) for each in read.documents]
        near = shortlist(read.sought, among, lexicon, reports.latest(read.documents))
        near = [(score, self._facts[each]) for score, each in near if each not in example.hidden]
        gold = [fact for _, fact in near if example.is_gold(fact)]
        if not near or not (gold or example.is_natural):
            return
        yield self._rows(read, near, lexicon, is_whole=True)
        if gold and random.random() < _GOLD_REMOVED:
            tables = set(map(table_of, gold)) if random.random() < 0.4 else set()
            if rest := [each for each in near if each[1] not in gold and table_of(each[1]) not in tables]:
                yield self._rows(read, rest, lexicon, is_whole=False)

    def _rows(self, read: Read, near: list[tuple[float, Fact]], lexicon: Lexicon, *, is_whole: bool) -> Listed:
        self.names, table = describe(read.sought, near, self._corpus.by_id, lexicon)
        facts = [fact for _, fact in near]
        return Listed(read, facts, table, np.array(list(map(read.example.is_gold, facts))), is_whole)


def _overlap(asked: set[str], fact: Fact) -> float:
    own, around = (set(words(" ".join(texts))) for texts in (fields(fact)[:2], fields(fact)[2:]))
    return (
        (fact.source.column is not None) + len(asked & own) + 0.7 * len(asked & around - own) - 0.1 * len(own - asked)
    )
