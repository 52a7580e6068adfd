"""How well a fact is the one that a phrase names.

Every qualifier must be accounted for by the fact's row, headings or sentence, and the row and column must say little
that the asker did not: 应收账款 is not 应收账款坏账准备. If no fact passes, a phrase of several words gets a second
look, at facts that say more than it does but name no other kind of figure.
"""

from collections.abc import Sequence

from tieout.agents.binder.authority import table_of
from tieout.agents.binder.labels import (
    fields,
    headings,
    initials,
    is_cell,
    is_total,
    mentions,
    note_on,
    of_other_figures,
    printed,
    row_name,
    spaced,
    telling,
)
from tieout.agents.binder.misfits import Misfits, unit_of
from tieout.agents.binder.readings import readings
from tieout.agents.binder.wording import Wording, holds, in_full, names_of
from tieout.domain.fact import Aspect, Fact, Statement
from tieout.domain.query import Measure
from tieout.finance.metrics import METRICS, identify
from tieout.finance.vocabulary import load

# How much of a label the asker must have said.
_MOST = 0.55
_HALF = 0.5
_SOME = 0.3
_LITTLE = 0.2

Ranked = list[tuple[float, Fact]]


def rank(
    measure: Measure, facts: Sequence[Fact], asked: str | None, aspect: Aspect = Aspect.LEVEL, question: str = ""
) -> Ranked:
    """The facts that may be the one named, the likeliest first. `aspect` asks for a printed share or change of it."""
    ways = readings(measure, facts, question) if aspect is Aspect.LEVEL else (measure,)
    return next(filter(None, (_rank(way, facts, asked, aspect) for way in ways)), [])


def _rank(measure: Measure, facts: Sequence[Fact], asked: str | None, aspect: Aspect) -> Ranked:
    unit = "percent" if aspect is not Aspect.LEVEL else unit_of(measure, asked)
    strict = _Phrase(measure, unit, aspect)
    if (ranked := strict.rank(facts)) or not measure.qualifiers:
        return ranked
    labels = "|".join({text: None for fact in facts for text in (fact.label, *fact.headers)})
    spelled_out = [in_full(word, labels) for word in measure.qualifiers]
    if not strict.has_candidates and not any(spelled_out):
        return []
    if measure.metric and aspect is Aspect.LEVEL and (ranked := _verbatim(measure, facts, asked)):
        return ranked
    is_specific = len(measure.qualifiers) + bool(measure.metric) + (unit == "count") > 1
    unit = unit or (METRICS[measure.metric].unit if measure.metric in METRICS else None)
    return _Phrase(measure, unit, aspect, spelled_out, is_lenient=is_specific and aspect is Aspect.LEVEL).rank(facts)


def _verbatim(measure: Measure, facts: Sequence[Fact], asked: str | None) -> Ranked:
    """What was taken for a metric may be only part of a row's name: the 研发 of 研发服务, or "gain on sale"."""
    text = printed(measure.text)
    head = max((name for name in names_of(measure.metric or "", text) if name in text), key=len, default=None)
    rows = [(spaced(telling(fact.label)[0]), fact) for fact in facts if head and is_cell(fact)]
    whole = [fact for label, fact in rows if head and head in label != head and label in text]
    words = Measure(measure.text, qualifiers=measure.qualifiers)
    return _Phrase(words, unit_of(words, asked), Aspect.LEVEL).rank(whole) if whole else []


class _Phrase:
    def __init__(
        self,
        measure: Measure,
        unit: str | None,
        aspect: Aspect,
        spelled_out: Sequence[str] = (),
        *,
        is_lenient: bool = False,
    ) -> None:
        self._said = Wording(measure, unit, aspect, spelled_out)
        self._misfits = Misfits(measure, self._said, unit, aspect)
        self._is_lenient = is_lenient
        # In 管理费用里的折旧 the head is the row, and the other metric is the table.
        self._is_nested = any(identify(word) or identify(word, (), Statement.INCOME) for word in measure.qualifiers)
        self._facts: list[Fact] = []
        self.has_candidates = False

    def rank(self, facts: Sequence[Fact]) -> Ranked:
        facts = self._facts = [fact for fact in facts if not self._misfits.has_other_unit(fact)]
        candidates = facts
        for word in (word for qualifier in self._said.needed for word in qualifier):
            candidates = [fact for fact in candidates if word.is_in(fields(fact).everything)]
        self.has_candidates = bool(candidates)
        scored = [(score, fact) for fact in candidates if (score := self._score(fact))]
        tables = {table_of(fact) for _, fact in scored if is_cell(fact)}
        cells = [fact for fact in facts if table_of(fact) in tables]
        # A caption that lists a table's rows or columns does not make every cell each of them.
        for qualifier in self._said.needed:
            naming = [fact for fact in cells if holds(fields(fact).placed, qualifier)]
            named, ids = {table_of(fact) for fact in naming}, {fact.id for fact in naming}
            mixed = {table_of(fact) for fact in cells if fact.id not in ids and not is_total(fact)} & named
            ids |= {fact.id for fact in cells if is_total(fact)} if mentions(self._said.text, "totals") else set()
            scored = [(score, fact) for score, fact in scored if fact.id in ids or table_of(fact) not in mixed]
        scored = [(score, fact) for score, fact in scored if not self._is_one_of_several(fact, cells)]
        return sorted(scored, key=lambda each: -each[0])

    def _is_one_of_several(self, fact: Fact, cells: Sequence[Fact]) -> bool:
        """Of several rows that each say more than the asker did, the shortest is no likelier to be the one meant."""
        said = self._said
        named = [each for each in said.needed if holds(printed(fact.label), each)]
        if not (named and is_cell(fact) and fact.quantity.is_money) or said.share_of(fact.label) >= _HALF:
            return False
        beside = (each for each in cells if table_of(each) == table_of(fact) and each.label != fact.label)
        return any(all(holds(printed(each.label), words) for words in named) for each in beside)

    def _score(self, fact: Fact) -> float | None:
        said, (own, placed, everything) = self._said, fields(fact)
        around = placed if self._is_nested else everything
        is_headed = self._is_headed(fact)
        if said.names and not is_headed and not any(name in around for name in said.names):
            return None
        if self._misfits.says_otherwise(fact):
            return None
        words = [word for qualifier in said.needed for word in qualifier]
        subject = self._subject_of(fact)
        in_own = [word.is_in(own) or word.is_in(subject) for word in words]
        is_part = bool(said.names) and not is_headed and all(any(way in own for way in word.literal) for word in words)
        in_own += [is_headed] * 2 if said.names else []
        recall = sum(in_own) / max(len(in_own), 1)
        if is_cell(fact):
            precision = self._of_cell(fact, recall, is_part=is_part)
        else:
            precision = self._of_sentence(fact, recall) if is_headed or said.is_named_in(own) else None
        is_literal = all(any(way in everything for way in word.literal) for word in words)
        is_verbatim = any(printed(text).strip() and printed(text) in said.text for text in (fact.label, *fact.headers))
        bonus = (
            0.2 * is_literal
            + 0.2 * (is_verbatim and bool(said.needed))
            + (said.share_in(own) + said.share_in(everything)) / 2
        )
        return precision and precision + recall + bonus

    def _subject_of(self, fact: Fact) -> str:
        """A sentence under the heading "Flexibles Segment" is about that segment, without saying so."""
        titles = () if is_cell(fact) else headings(fact)
        named = [title for title in titles if telling(title)[1] and self._said.share_of(title) == 1]
        return "|".join(text for title in named for text in (printed(title), *initials(title)))

    def _is_headed(self, fact: Fact) -> bool:
        own = fields(fact).own
        if fact.metric in self._said.metrics or any(name in own for name in self._said.names):
            return True
        # "Dividends of $1.36 per share" are dividends per share.
        scattered = (name.split() for name in self._said.names if name.isascii() and not is_cell(fact))
        return any(all(f" {word} " in own for word in words) for words in scattered)

    def _of_cell(self, fact: Fact, recall: float, *, is_part: bool) -> float | None:
        """`is_part` says that the row is one of those that the table's metric is broken into."""
        share_of = self._said.share_of
        label, has_label = share_of(row_name(fact)), bool(telling(row_name(fact))[1])
        headers = 1.0 if self._misfits.names_movement(fact) else min(map(share_of, fact.headers), default=1.0)
        parents = [share_of(parent) for parent in fact.parents]
        heading = max((share_of(each) for each in headings(fact) if telling(each)[1]), default=0.0)
        is_column = headers >= (_HALF if label == 1 and has_label else _MOST) or self._may_pass(*fact.headers)
        if not is_column or not self._is_of_segment(fact) or not self._is_placed(fact):
            return None
        is_owned = self._is_owned(fact)
        of_heading = _SOME if self._is_lenient and (self._misfits.is_common or not self._said.names) else _MOST
        if not recall and not is_owned and not (is_total(fact) and heading >= of_heading):
            return None
        # An English row's extra words narrow it: "refrigerated trailer leases" are not all the trailer leases.
        is_wordy = not fact.label.isascii() and self._may_pass(fact.label) and self._said.share_in(printed(fact.label))
        if label < _MOST and not (is_owned or is_wordy or self._names_row_loosely(fact, is_part)):
            return None
        if is_total(fact) and not has_label:  # A total is of whatever its table is about.
            if max(heading, *parents, fact.metric in self._said.metrics) < _LITTLE:
                return None
            label, parents = 0.9 * max(heading, *parents, _HALF), [share_of(fact.caption)]
        return 2 * label + headers + 0.3 * min(parents, default=1.0) + self._of_place(fact, is_exact=label == 1)

    def _of_place(self, fact: Fact, *, is_exact: bool) -> float:
        """A statement's own line comes first. Where the asker names a line, the note on another is the wrong place."""
        said = self._said
        is_elsewhere = bool(said.names) and (note := note_on(fact)) is not None and said.share_of(note) < 1
        is_elsewhere = is_elsewhere and not (said.needed and spaced(telling(fact.label)[0]) == said.core)
        is_line = is_exact and fact.statement is not None
        lesser = said.leaves_unsaid(printed(fact.caption), "subsets") + mentions(printed(fact.label), "subtotals")
        return 0.2 * (fact.metric in said.metrics) + _HALF * (is_line - lesser) - is_elsewhere

    def _may_pass(self, *labels: str) -> bool:
        """On a second look, a label need only have some of the asker's words, and name no other figure or thing."""
        unsaid = [label for label in labels if self._said.share_of(label) < _MOST] if self._is_lenient else None
        return unsaid is not None and not any(
            self._said.share_of(label) < _LITTLE
            or self._said.leaves_unsaid(spaced(telling(label)[0]), "figures")
            or mentions(printed(label.replace("、", "和")), "conjunctions")
            for label in unsaid
        )

    def _is_owned(self, fact: Fact) -> bool:
        """The only row under a name that the asker gave: what was bought from a related party, or who audited."""
        owners = (parent for parent in fact.parents if self._said.is_named_in(printed(parent)))
        if len(self._said.needed) < 2 or all(map(identify, owners)):
            return False
        beside = (each for each in self._facts if each.parents == fact.parents and table_of(each) == table_of(fact))
        return all(each.source.row == fact.source.row for each in beside)

    def _is_placed(self, fact: Fact) -> bool:
        """A qualifier that only a caption holds counts if the caption is about it, and does not just pass it by."""
        loose = [qualifier for qualifier in self._said.needed if not holds(fields(fact).placed, qualifier)]
        relevant = [printed(each) for each in headings(fact) if loose and self._said.share_of(each) >= _LITTLE]
        return all(holds("|".join((fields(fact).placed, *relevant)), qualifier) for qualifier in loose)

    def _is_of_segment(self, fact: Fact) -> bool:
        segment = fact.basis.segment
        if segment is None or segment == fact.label:
            return True
        share = self._said.share_of(segment) if self._said.needed else 0
        # An English name is shortened from its end: "managed" is not Asset & Wealth Management.
        return share > 0 and (share >= _HALF or not segment.isascii() or self._said.share_of(segment.split()[0]) > 0)

    def _names_row_loosely(self, fact: Fact, is_part: bool) -> bool:
        """A segment or a holder is often called by part of its name, and its row may be labelled with an attribute."""
        said = self._said
        is_told = any(telling(header)[1] and said.share_of(header) >= _MOST for header in fact.headers)
        is_above = bool(said.needed) and any(said.share_of(parent) >= _MOST for parent in fact.parents)
        is_part = is_part and not said.leaves_unsaid(spaced(telling(fact.label)[0]), "figures")
        is_named = said.is_named_in(printed(fact.label)) and (is_part or is_told or fact.label == fact.basis.segment)
        return is_named or (is_told and is_above)

    def _of_sentence(self, fact: Fact, recall: float) -> float | None:
        """The words next to the figure must be the asker's, unless its clause holds all that the asker said."""
        said, (words, places) = self._said, telling(fact.label)
        label = said.share_of(fact.label) if sum(len(words[at]) for at in places) > 1 else _HALF
        if said.needed:
            is_enough = label >= (_SOME if recall == 1 and len(said.needed) + bool(said.names) > 1 else _MOST)
        else:  # "Operating lease income" is not operating income, nor an undated dividend the year's.
            is_enough = (label == 1 or not places) and fact.period is not None and not fact.basis.segment
            is_headline = any(key in load("matching")["headlines"] for key in said.metrics)
            is_enough = is_enough and not (is_headline and fact.metric is None and fact.label.isascii())
        return 2 * label + 0.8 if is_enough and (label == 1 or not self._borrows(fact)) else None

    def _borrows(self, fact: Fact) -> bool:
        """In 票据保证金190元及保函保证金30元, the word 票据 is the first figure's alone."""
        rest = fields(fact).everything
        for clause in of_other_figures(fact):
            rest = rest.replace(clause, "|")
        return not all(holds(rest, qualifier) for qualifier in self._said.needed)
