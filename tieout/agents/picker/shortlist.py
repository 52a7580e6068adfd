"""The few facts and passages that the model may pick from. The scope is settled here, before it sees anything."""

from functools import cached_property

from tieout.agents.picker.needs import Needs
from tieout.agents.planner import ranker
from tieout.agents.planner.labels import is_cell
from tieout.agents.planner.lookup import Library
from tieout.agents.planted import is_planted
from tieout.agents.writer.phrases import Phrases
from tieout.domain.fact import Fact, Passage
from tieout.domain.period import Period
from tieout.domain.plan import Conversation, Evidence, Task
from tieout.domain.query import Measure, Query

_FACTS, _PASSAGES = 14, 4
_LONGEST_SENTENCE, _LONGEST_NAME = 260, 70


class Shortlist:
    def __init__(self, query: Query, evidence: Evidence, conversation: Conversation | None) -> None:
        self.query, self.evidence, self._conversation = query, evidence, conversation
        self._phrases = Phrases(query.language)
        self.documents = {document.id: document for document in evidence.documents}
        leaves = [leaf for measure in query.measures for leaf in measure.leaves]
        self.needs = Needs([*leaves, Measure(qualifiers=query.unexplained)], query.text)
        self.eligible = [
            fact
            for entity in query.entities or (None,)
            for fact in Library(query, entity, evidence).facts
            if query.basis.adjusted or not fact.basis.adjusted
        ]
        """Of the companies and on the basis asked about."""

    @cached_property
    def guess(self) -> tuple[Task, ...]:
        """The ranker's, which it was not sure enough to give."""
        best = ranker.plan(self.query, self.evidence, self._conversation, abstain=False)
        return best.tasks if best else ()

    @cached_property
    def facts(self) -> list[Fact]:
        guessed = {handle for task in self.guess for handle in task.handles}
        asked = {period.closes for period in self.query.periods}

        def merit(fact: Fact) -> tuple[object, ...]:
            period = self.period_of(fact)
            is_timely = not asked or not period or bool(asked & {period.closes, period.closes + 12})
            return fact.id in guessed, is_timely, len(self.needs.met_by(fact)), self.needs.closeness(fact)

        related = [fact for fact in self.eligible if fact.id in guessed or self.needs.met_by(fact)]
        clean = [fact for fact in related if not is_planted(f"{fact.caption} {fact.source.quote}")]
        best = sorted(clean, key=merit, reverse=True)[:_FACTS]
        # In the documents' order, so that a model that favours the first line learns nothing of ours.
        return sorted(best, key=lambda fact: (fact.source.document_id, fact.source.block, fact.source.row))

    @cached_property
    def passages(self) -> list[Passage]:
        return [passage for passage in self.evidence.passages[:_PASSAGES] if not is_planted(passage.text)]

    @property
    def question(self) -> str:
        """With what a follow-up leaves unsaid."""
        query = self.query
        if self._conversation is None:
            return query.text
        meant = (*query.entities, *map(self._phrases.period, query.periods), *(each.text for each in query.measures))
        return f"{query.text} ({', '.join(meant)})"

    def period_of(self, fact: Fact) -> Period | None:
        return fact.period or self.documents[fact.source.document_id].profile.period

    def describe(self, fact: Fact) -> str:
        period = self.period_of(fact)
        heading = fact.caption or "".join(fact.source.section[-1:])
        cell = (each[:_LONGEST_NAME] for each in (heading, *fact.parents[-1:], fact.label, " ".join(fact.headers)))
        place = cell if is_cell(fact) else [fact.source.quote[:_LONGEST_SENTENCE]]
        company = fact.entity if len(self.query.entities) > 1 else None
        when = self._phrases.period(period) if period else None
        return f"{' | '.join(filter(None, (company, *place, when)))} = {self._phrases.figure(fact.quantity)}"

    def summarise(self, passage: Passage) -> str:
        """A table as the names of its rows."""
        rows = "; ".join(line.partition(" | ")[0] for line in passage.text.splitlines())
        return rows[: 2 * _LONGEST_NAME]
