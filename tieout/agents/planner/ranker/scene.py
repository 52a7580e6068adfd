"""One question with all that it is ranked against."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from tieout.agents.calculator import calculate
from tieout.agents.planner.ranker.layout import Layout
from tieout.agents.planner.ranker.matching import Match, match_all, read
from tieout.agents.planner.ranker.wording import VOCABULARY, Wording, Words, each_of, union
from tieout.domain.period import FiscalCalendar
from tieout.domain.plan import Conversation, Evidence, Plan, Result
from tieout.domain.question import Question

_SHORTLIST, _LINE = 40, 160
_FULL_STOP = re.compile(r"\.\s|[。\n]")


class Earlier(NamedTuple):
    age: int
    """1 for the answer to the last question."""
    result: Result
    matches: tuple[Match, ...]


class Scene:
    def __init__(
        self, question: Question, evidence: Evidence, conversation: Conversation | None, by_rules: Plan | None = None
    ) -> None:
        self.question, self.evidence, self.conversation = question, evidence, conversation
        profiles = [document.profile for document in evidence.documents]
        names = sorted({name for each in profiles for name in (each.company, *each.aliases) if name})
        self.wording = Wording(question, profiles[0].calendar if profiles else FiscalCalendar(), names)
        self.facts = {fact.id: fact for fact in evidence.facts}
        self.matches = match_all(self.wording, list(self.facts.values()), self._announcements())
        self.layout = Layout(self.matches)
        self.rows, self.columns = self.layout.rows, self.layout.columns
        for match in self.matches if self.wording.of_an_index else ():
            match.wider |= self.wording.of_an_index if match.in_table and self.layout.is_index(match) else 0
        self.earlier = self._earlier()
        self.ranked: list[Match] = []
        self.by_rules = [each.quantity for each in calculate(by_rules or Plan(), self.facts) if each.quantity]
        self.last = Wording(conversation.question if conversation else Question(""), names=names)
        if conversation and not self.last.content:
            self.last = Wording(Question(conversation.question.topic), names=names)

    @property
    def is_short(self) -> bool:
        """Whether the evidence is the whole of one short document, rather than what a search found."""
        return self.evidence.complete and len(self.evidence.documents) == 1

    @cached_property
    def shortlist(self) -> list[Match]:
        """The facts worth scoring."""
        recent = [match for each in self.earlier for match in each.matches]
        near = [other for match in recent[:2] for other in (*self.layout.series(match), *self.columns[match.column])]
        best = sorted(self.matches, key=lambda match: -match.guess - self.carried_over(match))
        totals = [other for m in best[:4] for other in (*self.layout.totals_over(m), *self.layout.balances(m)[-4:])]
        return list(dict.fromkeys(recent + best[:8] + near[: _SHORTLIST // 2] + totals + best))[:_SHORTLIST]

    @cached_property
    def named(self) -> Words:
        """The words that the names of some cell account for."""
        return union(self.named_in.values())

    @cached_property
    def named_in(self) -> dict[tuple[str, int], Words]:
        """By table."""
        words: dict[tuple[str, int], Words] = defaultdict(int)
        for match in self.matches:
            words[match.block] |= match.own if match.in_table else 0
        return words

    @cached_property
    def mentioned(self) -> Words:
        """The words that occur anywhere in the evidence."""
        prose = union(self.wording.find(read(passage.text).every) for passage in self.evidence.passages)
        return prose | union(match.words for match in self.matches)

    @cached_property
    def in_passing(self) -> Words:
        """The words that the evidence has once or never, and in no heading or opening line: it is not about them."""
        passages = self.evidence.passages
        leading = [text for each in passages for text in (*each.section, each.text[:_LINE] if not each.number else "")]
        said = Counter(
            term for text in (*leading, *leading, *(p.text for p in passages)) for term in read(text).in_order
        )
        return ~self.wording.find(frozenset(term for term, times in said.items() if times > 1))

    @cached_property
    def topic(self) -> Words:
        """The words that the captions say, or several sentences: they tell no row from another."""
        sentences = {match.row: match.wider for match in self.matches if not match.in_table}
        said = (word for word in each_of(self.wording.content) if sum(bool(word & s) for s in sentences.values()) > 1)
        return union(said) | union(match.context.words | match.wider for match in self.matches if match.in_table)

    @cached_property
    def unread(self) -> Words:
        """The words that a table says only in rows that gave no figure."""
        tables = (passage.text for passage in self.evidence.passages if passage.is_table)
        labels = (line.partition(" | ")[0] for table in tables for line in table.splitlines()[1:] if " | " in line)
        return union(self.wording.find(read(label).every) for label in labels) & ~self.named

    @cached_property
    def in_play(self) -> tuple[Match, ...]:
        """What "the change" or "the sum" is of: the facts of the last calculation, or of the last two look-ups."""
        recent = tuple(dict.fromkeys(match for each in self.earlier for match in each.matches))
        return recent[: max(len(self.earlier[0].matches), 2)] if recent else ()

    def rank(self, relevances: Iterable[float]) -> None:
        """Takes a relevance for each fact of the shortlist."""
        for match, relevance in zip(self.shortlist, relevances, strict=True):
            match.relevance = relevance
        self.ranked = sorted(self.shortlist, key=lambda match: -match.relevance)

    def carried_over(self, match: Match) -> float:
        """How much of its label the last question said."""
        names = match.label.terms.naming
        return 1 - len(self.last.unsaid(names)) / len(names) if names else 0

    def last_left(self, matches: Iterable[Match]) -> float:
        """How much of the last question these facts do not account for."""
        texts = (text for each in matches for text in (each.label, each.parents, each.headers, each.context))
        return self.last.share(~union(self.last.find(text.terms.every) for text in texts)) if self.last.content else 0

    def _announcements(self) -> str:
        """What a short document says of its only table, however far from it."""
        passages = self.evidence.passages if self.is_short else ()
        if sum(passage.is_table for passage in passages) != 1:
            return ""
        said = (each for passage in passages if not passage.is_table for each in _FULL_STOP.split(passage.text.lower()))
        return " ".join(each for each in said if any(cue in each for cue in VOCABULARY["announcing"]))

    def _earlier(self) -> list[Earlier]:
        if not self.conversation:
            return []
        by_id = {match.fact.id: match for match in self.matches}
        results = reversed(self.conversation.results)
        return [
            Earlier(age, result, tuple(by_id[handle] for handle in result.program.handles))
            for age, result in enumerate(results, 1 if self.conversation.answered else 2)
            if all(handle in by_id for handle in result.program.handles)
        ]
