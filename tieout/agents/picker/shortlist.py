"""The few facts and passages that the model may pick from. The scope is settled here, before it sees anything."""

from functools import cached_property

from tieout.agents.binder.labels import is_cell
from tieout.agents.binder.lookup import Library
from tieout.agents.picker.needs import Needs
from tieout.agents.planner import ranker
from tieout.agents.planted import is_planted
from tieout.agents.writer.phrases import Phrases
from tieout.domain.fact import Fact, Passage
from tieout.domain.period import Period
from tieout.domain.plan import Conversation, Evidence, Task
from tieout.domain.query import Measure
from tieout.domain.question import Question

_FACTS, _PASSAGES = 14, 4
_LONGEST_SENTENCE, _LONGEST_NAME = 260, 70


class Shortlist:
    def __init__(self, question: Question, evidence: Evidence, conversation: Conversation | None) -> None:
        self.question, self.evidence, self._conversation = question, evidence, conversation
        self._phrases = Phrases(question.language)
        self.documents = {document.id: document for document in evidence.documents}
        leaves = [leaf for measure in question.measures for leaf in measure.leaves]
        self.needs = Needs([*leaves, Measure(qualifiers=question.unexplained)], question.text)
        self.eligible = [
            fact
            for entity in question.entities or (None,)
            for fact in Library(question, entity, evidence).facts
            if question.basis.adjusted or not fact.basis.adjusted
        ]
        """Of the companies and on the basis asked about."""

    @cached_property
    def guess(self) -> tuple[Task, ...]:
        """The ranker's, which it was not sure enough to give."""
        best = ranker.plan(self.question, self.evidence, self._conversation, abstain=False)
        return best.tasks if best else ()

    @cached_property
    def facts(self) -> list[Fact]:
        guessed = {handle for task in self.guess for handle in task.handles}
        asked = {period.closes for period in self.question.periods}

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
    def wording(self) -> str:
        """With what a follow-up leaves unsaid."""
        question = self.question
        if self._conversation is None:
            return question.text
        meant = (
            *question.entities,
            *map(self._phrases.period, question.periods),
            *(each.text for each in question.measures),
        )
        return f"{question.text} ({', '.join(meant)})"

    def period_of(self, fact: Fact) -> Period | None:
        return fact.period or self.documents[fact.source.document_id].profile.period

    def describe(self, fact: Fact) -> str:
        period = self.period_of(fact)
        heading = fact.caption or "".join(fact.source.section[-1:])
        cell = (each[:_LONGEST_NAME] for each in (heading, *fact.parents[-1:], fact.label, " ".join(fact.headers)))
        place = cell if is_cell(fact) else [fact.source.quote[:_LONGEST_SENTENCE]]
        company = fact.entity if len(self.question.entities) > 1 else None
        when = self._phrases.period(period) if period else None
        return f"{' | '.join(filter(None, (company, *place, when)))} = {self._phrases.figure(fact.quantity)}"

    def summarise(self, passage: Passage) -> str:
        """A table as the names of its rows."""
        rows = "; ".join(line.partition(" | ")[0] for line in passage.text.splitlines())
        return rows[: 2 * _LONGEST_NAME]
