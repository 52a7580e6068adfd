"""Reading the documents directly, without asking a question."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import filterfalse

from tieout.agents import retriever, understanding
from tieout.agents.embargo import Embargo
from tieout.agents.writer.claims import Claims
from tieout.api.desk.counter import Counter
from tieout.api.desk.questions import checked_question
from tieout.domain.access import Scope
from tieout.domain.answer import Calculated, Citation, CitedFact
from tieout.domain.errors import CalculationError, InvalidInput, NotFound
from tieout.domain.fact import Fact, Footing
from tieout.domain.plan import Task
from tieout.domain.question import Question, Route
from tieout.domain.value import Value
from tieout.finance.doubts import decisive_doubt
from tieout.finance.expressions import parse_program
from tieout.finance.programs import evaluate
from tieout.store import Shelf


@dataclass(frozen=True)
class Results:
    results: tuple[Citation, ...]
    degraded: tuple[str, ...]
    """The stages that the search went without."""


class Library(Counter):
    def search(self, text: str, scope: Scope, limit: int) -> Results:
        shelf = self.shelf(scope)
        question, searching = _understand(text, shelf), retriever.Search(shelf, self.desk.index)
        passages = list(
            filterfalse(
                Embargo(shelf).on_passage, retriever.best_passages(question, searching, limit, of_any_standing=True)
            )
        )
        references = _writer(question, shelf, (passage.document_id for passage in passages)).references
        for passage in passages:
            references.cite_passage(passage)
        return Results(references.citations, tuple(searching.degraded))

    def facts(self, text: str, scope: Scope, limit: int) -> list[CitedFact]:
        """Those of the period and metric asked for come first."""
        shelf = self.shelf(scope)
        question = _understand(text, shelf)
        closes = {period.closes for period in question.periods}

        def distance(fact: Fact) -> tuple[bool, ...]:
            other_period = bool(closes) and (fact.period is None or fact.period.closes not in closes)
            return (
                other_period,
                fact.metric not in question.metrics,
                bool(fact.basis.segment) != bool(question.unexplained),
            )

        found = filterfalse(
            Embargo(shelf).on_fact, retriever.retrieve(question, Route.FACT, shelf, self.desk.index).facts
        )
        return cited_facts(sorted(found, key=distance)[:limit], shelf, question.language)

    def calculate(self, expression: str, handles: Mapping[str, str], scope: Scope) -> Calculated:
        shelf, program = self.shelf(scope), parse_program(expression, handles)
        facts = {fact.id: fact for fact in filterfalse(Embargo(shelf).on_fact, shelf.facts(program.handles))}
        if not program.handles:
            raise InvalidInput("The expression uses no fact. Name facts under `facts`, and use the names.")
        if len(facts) < len(program.handles):
            raise NotFound("There is no such fact. Use the ids that `get_facts` returns.")
        if any(fact.footing is Footing.BROKEN for fact in facts.values()):
            raise CalculationError("One figure is of a table that does not foot. Look at its page first.")
        quantity = evaluate(program, facts)
        if doubted := decisive_doubt(program, facts):
            raise CalculationError(f"Nothing bears out the {doubted.doubt} of “{doubted.label}”. Look at its page.")
        writer = _writer(Question(expression), shelf, (fact.source.document_id for fact in facts.values()), facts)
        claim = writer.figure(Task(expression), program, quantity)
        return Calculated(Value.of(quantity), claim.calculation, writer.references.citations)


def cited_facts(facts: list[Fact], shelf: Shelf, language: str) -> list[CitedFact]:
    writer = _writer(Question("", language), shelf, (fact.source.document_id for fact in facts))
    numbers = [writer.references.cite(fact.source, fact.id) for fact in facts]
    citations = writer.references.citations
    return [
        CitedFact(
            id=fact.id,
            company=fact.entity,
            label=fact.label,
            metric=fact.metric,
            period=writer.period(fact.period, fact.entity),
            value=Value.of(fact.quantity),
            basis=fact.basis,
            standing=shelf.document(fact.source.document_id).standing_of(fact),
            aspect=fact.aspect,
            footing=fact.footing,
            doubt=fact.doubt,
            citation=citations[number - 1],
        )
        for fact, number in zip(facts, numbers, strict=True)
    ]


def _understand(text: str, shelf: Shelf) -> Question:
    now = shelf.scope.as_of or datetime.now(UTC)
    chosen = shelf.scope.document_ids is not None
    return understanding.understand(checked_question(text), shelf.documents, shelf.aliases, now, are_chosen=chosen)


def _writer(
    question: Question, shelf: Shelf, document_ids: Iterable[str], facts: Mapping[str, Fact] | None = None
) -> Claims:
    return Claims(question, facts or {}, {each: shelf.document(each) for each in document_ids})
