"""Cited figures for a report or a memo, each got by asking the ordinary agents an ordinary question."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from tieout.agents import calculator, checks, planner, retriever, understanding
from tieout.agents.planted import is_planted
from tieout.agents.writer.claims import Claims
from tieout.domain.answer import Answer, Claim
from tieout.domain.fact import Footing
from tieout.domain.plan import Outcome, Task
from tieout.domain.question import Question, Route
from tieout.finance.words import terms
from tieout.search import Index
from tieout.store import Shelf

_LEAST_CONFIDENCE = 0.6
_FEWEST_TERMS = 12


def look_up(company: str, questions: Iterable[str], shelf: Shelf, index: Index, now: datetime) -> list[Outcome]:
    """What is not found, or not sure, is left out."""
    found = []
    for worded in questions:
        question = _about(company, worded, shelf, now)
        evidence = retriever.retrieve(question, Route.CALCULATION, shelf, index)
        facts = {fact.id: fact for fact in evidence.facts}
        for outcome in calculator.calculate(planner.plan(question, Route.CALCULATION, evidence, None), facts):
            task = outcome.task
            is_sure = outcome.quantity and task.confidence >= _LEAST_CONFIDENCE and task.entity == company
            if is_sure and all(facts[handle].footing is not Footing.BROKEN for handle in task.handles):
                found.append(outcome)
    return found


def quote(company: str, questions: Iterable[str], shelf: Shelf, index: Index, now: datetime) -> list[Outcome]:
    """The sentence that best speaks to each question, if any does."""
    found = []
    for worded in questions:
        question = _about(company, worded, shelf, now)
        passages = retriever.retrieve(question, Route.PASSAGE, shelf, index).passages
        own = [each for each in passages if shelf.document(each.document_id).profile.company == company]
        best = [source for source in retriever.best_sentences(question, own) if _is_statement(source.quote)]
        found += [Outcome(Task(worded, company, excerpts=(source,))) for source in best[:1]]
    return found


def _is_statement(text: str) -> bool:
    """Not a heading, nor words addressed to a model."""
    return len(terms(text)) >= _FEWEST_TERMS and not is_planted(text)


def _about(company: str, question: str, shelf: Shelf, now: datetime) -> Question:
    documents = shelf.documents.about(company)
    return replace(understanding.understand(question, documents, shelf.aliases, now), entities=(company,))


def _handles(outcomes: Iterable[Outcome]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(handle for outcome in outcomes for handle in outcome.task.handles))


def writer_for(question: Question, outcomes: Sequence[Outcome], shelf: Shelf) -> Claims:
    facts = {fact.id: fact for fact in shelf.facts(_handles(outcomes))}
    return Claims(Question(question.text, question.language), facts, shelf.documents.by_id)


def evidence(outcomes: Sequence[Outcome]) -> tuple[str, ...]:
    """The ids of the facts and documents that the outcomes rest on."""
    return (*_handles(outcomes), *(source.document_id for outcome in outcomes for source in outcome.task.excerpts))


def state(outcome: Outcome, writer: Claims) -> tuple[Claim, str]:
    """Its claim, and its line with any correction noted."""
    task = outcome.task
    if not (task.program and outcome.quantity):
        claim = writer.excerpts(task)[0]
        return claim, f"{writer.slots(task)['who']}{claim.text}"
    claim = writer.figure(task, task.program, outcome.quantity)
    return claim, writer.phrases.say("space").join([claim.text, *map(writer.note, task.notes)])


def failed_checks(draft: Answer, question: Question, outcomes: Sequence[Outcome], shelf: Shelf) -> tuple[str, ...]:
    """The checks of an ordinary answer, on the whole text and on the claims that came from `state`."""
    stated = replace(draft, claims=tuple(claim for claim in draft.claims if claim.program))
    return checks.failed_checks(checks.Draft(stated, Question(question.text, question.language), outcomes, shelf))
