"""The few dozen facts, of a report's thousands, whose words come nearest to a question's."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tieout.agents.binder.learned.lexicon import Floats, Lexicon, Vocabulary, nearness, words
from tieout.agents.binder.learned.sought import Sought, without_periods
from tieout.domain.fact import Consolidation, Fact, Footing

SIZE = 48
_BY_VECTOR, _BY_INITIALS = 0.8, 0.9
_FOR_PART = 0.55
_NO_INITIAL = ("and", "of", "the", "for", "to", "in")
_LONGEST_SHORTENED = 12
# What a word counts for in a fact's row, its column or sentence, the rows above it, its caption and its sections.
_BY_FIELD = np.array([1, 0.9, 0.9, 0.8, 0.8], np.float32)
_FOR_ROW, _FOR_COLUMN, _FOR_METRIC, _FOR_NO_DATE, _FOR_SENTENCE = 0.25, 0.08, 0.1, -0.05, -0.05


class Texts:
    """Facts as their fields, fields as their words, and each distinct one only once."""

    def __init__(self, fields: Sequence[Sequence[str]], vocabulary: Vocabulary) -> None:
        texts: dict[str, int] = {}
        self.of_facts = np.array([[texts.setdefault(text, len(texts)) for text in each] for each in fields], np.int32)
        self.texts = list(texts)
        # The empty word opens every text, so that none is without one.
        self.words = {"": 0}
        each = [[0, *(self.words.setdefault(word, len(self.words)) for word in words(text))] for text in texts]
        self._flat = np.array([at for text in each for at in text], np.int32)
        self._starts = np.cumsum([0, *map(len, each[:-1])])
        self.places = vocabulary.places(list(self.words))
        self._vocabulary = vocabulary

    @property
    def vectors(self) -> Floats:
        return self._vocabulary.vectors[self.places]

    def pooled(self, how: np.ufunc, by_word: Floats) -> Floats:
        """From a row for each word to one for each text."""
        return np.asarray(how.reduceat(by_word[self._flat], self._starts), np.float32)

    def weights(self, lexicon: Lexicon) -> Floats:
        weights = lexicon.when_printed[self.places]
        weights[0] = 0
        return weights

    def linked(self, sought: Sought, lexicon: Lexicon) -> tuple[Floats, Floats]:
        """Printed words, and texts, by asked words: 1 for the same word, and less for what may stand for it.

        A text counts for more if it has all that a word stands for, as with "capital expenditures" for capex.
        """
        found, wholes, floors = np.zeros((len(self.words), len(sought.words)), np.float32), [], []
        by_word = lexicon.links_in(words(sought.name))
        for column, word in enumerate(sought.words):
            links = by_word[word]
            if spelled := self._spelled_out(sought.acronyms.get(word, "")):
                links = links | dict.fromkeys(spelled, _BY_INITIALS)
            wholes.append(sum(sorted(each**2 for each in links.values())[-max(len(spelled), 2) :]) + 1e-6)
            floors.append(0 if spelled else _FOR_PART)  # One word of a name does not stand for its initials.
            for printed, strength in (*links.items(), (word, 1)):
                if printed in self.words:
                    found[self.words[printed], column] = strength
        best, share = self.pooled(np.maximum, found), self.pooled(np.add, found**2) / np.array(wholes, np.float32)
        worth = floors + (1 - np.array(floors)) * np.minimum(share, 1)
        return found, np.where(best == 1, best, best * worth).astype(np.float32)

    def _spelled_out(self, letters: str) -> tuple[str, ...]:
        """The commonest run of words with these initials. It must be nearly all of its text."""
        runs: Counter[tuple[str, ...]] = Counter()
        for initials, own in self._initials if letters else ():
            if (at := initials.find(letters)) >= 0 and len(own) - len(letters) <= (2 if len(letters) > 2 else 1):
                runs[own[at : at + len(letters)]] += 1
        return runs.most_common(1)[0][0] if runs else ()

    @cached_property
    def _initials(self) -> list[tuple[str, tuple[str, ...]]]:
        each = (
            tuple(word for word in words(text) if word.isalpha() and word not in _NO_INITIAL) for text in self.texts
        )
        return [("".join(word[0] for word in own), own) for own in each if len(own) <= _LONGEST_SHORTENED]

    def near(self, asked: Floats) -> Floats:
        return _BY_VECTOR * nearness(self.vectors, asked)


class Labels:
    """The facts of a report, or those that were retrieved, ready to be searched. It keeps only their ids."""

    def __init__(self, facts: Sequence[Fact], vocabulary: Vocabulary) -> None:
        facts = [fact for fact in facts if fact.footing is not Footing.BROKEN]
        self.ids = np.array([fact.id.encode() for fact in facts])
        self._texts = Texts([_fields(fact) for fact in facts], vocabulary)
        self._closes = np.array([fact.period.closes if fact.period else 0 for fact in facts], np.int32)
        self._is_sentence = np.array([fact.source.column is None for fact in facts])
        self._is_guidance = np.array([fact.basis.guidance for fact in facts])
        self._is_parent = np.array([fact.basis.consolidation is Consolidation.PARENT for fact in facts])
        self._is_sole = np.array([fact.basis.sole for fact in facts])
        self._metrics = np.array([fact.metric for fact in facts], object)

    def nearest(self, sought: Sought, lexicon: Lexicon, latest: int) -> list[tuple[float, str]]:
        """`latest` is when the period closes that is meant if none is named."""
        if not len(self.ids) or not sought.words:
            return []
        texts, places = self._texts, lexicon.vocabulary.places(sought.words)
        (linked, cover), near = texts.linked(sought, lexicon), texts.near(lexicon.vocabulary.vectors[places])
        kept = np.flatnonzero(self._may_answer(sought, latest))
        fields, asked, printed = texts.of_facts[kept], lexicon.when_asked[places], texts.weights(lexicon)
        cover = (np.maximum(cover, texts.pooled(np.maximum, near))[fields] * _BY_FIELD[:, None]).max(1)
        scores = np.zeros(len(kept))
        for metric, its_words in sought.metric_words.items():
            is_it = self._metrics[kept] == metric
            cover[is_it] = np.maximum(cover[is_it], its_words)
            scores += _FOR_METRIC * is_it
        said = texts.pooled(np.add, printed * np.maximum(linked, near).max(1))
        precision = ((said + 0.1) / (texts.pooled(np.add, printed) + 0.25))[fields]
        scores += cover @ asked / (asked.sum() + 1e-6) + _FOR_ROW * precision[:, 0] + _FOR_COLUMN * precision[:, 1]
        scores += _FOR_NO_DATE * (self._closes[kept] == 0) + _FOR_SENTENCE * self._is_sentence[kept]
        return [(float(scores[at]), self.ids[kept[at]].decode()) for at in np.argsort(-scores, kind="stable")[:SIZE]]

    def _may_answer(self, sought: Sought, latest: int) -> NDArray[np.bool_]:
        """Of the basis asked for; and of the period, or of no date, or a sentence about a day within the period."""
        period, asked = sought.period, sought.basis.consolidation
        closes = period.closes if period else latest
        opens = closes - ((period.months or period.month) if period else 12)
        is_within = self._is_sentence & (opens < self._closes) & (self._closes < closes)
        is_of_basis = (self._is_parent == (asked is Consolidation.PARENT)) | (self._is_sole & (asked is None))
        is_dated = (self._closes == closes) | (self._closes == 0) | is_within | (not closes)
        return np.asarray(is_dated & is_of_basis & (self._is_guidance == sought.basis.guidance))


def shortlist(sought: Sought, among: Sequence[Labels], lexicon: Lexicon, latest: int) -> list[tuple[float, str]]:
    """By id, the nearest first."""
    found = (each for labels in among for each in labels.nearest(sought, lexicon, latest))
    return sorted(found, key=lambda each: -each[0])[:SIZE]


def _fields(fact: Fact) -> tuple[str, ...]:
    beside = fact.source.quote if fact.source.column is None else without_periods(" ".join(fact.headers))
    return fact.label, beside, " ".join(fact.parents), fact.caption, " ".join(fact.source.section[-2:])
