"""One question with all that it is ranked against."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cache, cached_property
from typing import NamedTuple

from tieout.agents.calculator import calculate
from tieout.agents.planner.ranker.matching import Match, match_all, read
from tieout.agents.planner.ranker.wording import Wording, Words, union
from tieout.domain.period import FiscalCalendar
from tieout.domain.plan import Conversation, Evidence, Plan, Result
from tieout.domain.query import Query

_SHORTLIST = 48
_MEMORY = 4


class Earlier(NamedTuple):
    age: int
    """1 for the answer to the last question."""
    result: Result
    matches: tuple[Match, ...]


class Scene:
    def __init__(
        self, query: Query, evidence: Evidence, conversation: Conversation | None, by_rules: Plan | None = None
    ) -> None:
        self.query, self.evidence, self.conversation = query, evidence, conversation
        profiles = [document.profile for document in evidence.documents]
        names = sorted({name for each in profiles for name in (each.company, *each.aliases) if name})
        self.wording = Wording(query, profiles[0].calendar if profiles else FiscalCalendar(), names)
        self.facts = {fact.id: fact for fact in evidence.facts}
        self.matches = match_all(self.wording, list(self.facts.values()))
        self.rows = self._grouped(lambda match: match.row)
        self.columns = self._grouped(lambda match: match.column)
        self.items = self._grouped(lambda match: match.item)
        self.earlier = self._earlier()
        self.ranked: list[Match] = []
        self.series, self.totals_over = cache(self._series), cache(self._totals_over)
        self.by_rules = [each.quantity for each in calculate(by_rules or Plan(), self.facts) if each.quantity]
        self.last = Wording(conversation.query if conversation else Query(""), names=names)
        if conversation and not self.last.content:
            self.last = Wording(Query(conversation.query.topic), names=names)

    @property
    def is_short(self) -> bool:
        """Whether the evidence is the whole of one short document, rather than what a search found."""
        return self.evidence.complete and len(self.evidence.documents) == 1

    @cached_property
    def shortlist(self) -> list[Match]:
        """The facts worth scoring."""
        recent = [match for each in self.earlier for match in each.matches]
        near = [other for match in recent[:2] for other in (*self.series(match), *self.columns[match.column])]
        best = sorted(self.matches, key=lambda match: -match.guess - self.carried_over(match))
        totals = [total for match in best[:4] for total in self.totals_over(match)]
        return list(dict.fromkeys(recent + near[: _SHORTLIST // 2] + totals + best))[:_SHORTLIST]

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

    def _totals_over(self, match: Match) -> list[Match]:
        """What a cell may be a part of: the next total below it, the last row, and its row's total."""
        if not match.in_table:
            return []
        column = [other for other in self.columns[match.column] if other.is_percent == match.is_percent]
        below = [other for other in column[column.index(match) + 1 :] if other.is_total_row]
        beside = [
            other for other in self.rows[match.row] if other.is_total_column and other.closes in (0, match.closes)
        ]
        beside = beside or [other for other in self.rows[match.row] if other.is_total_column]
        return [other for other in dict.fromkeys(below[:1] + column[-1:] + beside[:1]) if other is not match]

    def _series(self, match: Match) -> list[Match]:
        """The same item in every period, oldest first."""
        alike = self.items[match.item] if match.in_table else self.rows[match.row]
        alike = [other for other in alike if other.is_percent == match.is_percent]
        if len({other.closes for other in alike}) < len(alike):
            alike = [other for other in alike if other.row == match.row and other.item == match.item]
        return sorted(alike, key=lambda other: other.closes)

    def before(self, match: Match) -> Match | None:
        """The same item one period earlier."""
        return next((other for other in reversed(self.series(match)) if other.closes < match.closes), None)

    def _grouped(self, by: Callable[[Match], Hashable]) -> dict[Hashable, list[Match]]:
        groups = defaultdict(list)
        for match in sorted(self.matches, key=lambda match: (match.row, match.fact.source.column or 0)):
            groups[by(match)].append(match)
        return groups

    def _earlier(self) -> list[Earlier]:
        if not self.conversation:
            return []
        by_id = {match.fact.id: match for match in self.matches}
        results = reversed(self.conversation.results[-_MEMORY:])
        return [
            Earlier(age, result, tuple(by_id[handle] for handle in result.program.handles))
            for age, result in enumerate(results, 1 if self.conversation.answered else 2)
            if all(handle in by_id for handle in result.program.handles)
        ]
