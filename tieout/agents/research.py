"""Cited figures for a report or a memo, each got by asking the ordinary agents an ordinary question."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from tieout.agents import calculator, checks, planner, retriever, understanding
from tieout.agents.writer.claims import Claims
from tieout.domain.answer import Answer, Claim
from tieout.domain.fact import Footing
from tieout.domain.plan import Outcome
from tieout.domain.query import Query, Route
from tieout.search import Index
from tieout.store import Shelf

_LEAST_CONFIDENCE = 0.6


def look_up(company: str, questions: Iterable[str], shelf: Shelf, index: Index, now: datetime) -> list[Outcome]:
    """What is not found, or not sure, is left out."""
    documents = [document for document in shelf.documents if document.profile.company == company]
    found = []
    for question in questions:
        query = replace(understanding.understand(question, documents, shelf.aliases, now), entities=(company,))
        evidence = retriever.retrieve(query, Route.CALCULATION, shelf, index)
        facts = {fact.id: fact for fact in evidence.facts}
        for outcome in calculator.calculate(planner.plan(query, Route.CALCULATION, evidence, None), facts):
            task = outcome.task
            is_sure = outcome.quantity and task.confidence >= _LEAST_CONFIDENCE and task.entity == company
            if is_sure and all(facts[handle].footing is not Footing.BROKEN for handle in task.handles):
                found.append(outcome)
    return found


def handles(outcomes: Iterable[Outcome]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(handle for outcome in outcomes for handle in outcome.task.handles))


def writer_for(query: Query, outcomes: Sequence[Outcome], shelf: Shelf) -> Claims:
    facts = {fact.id: fact for fact in shelf.facts(handles(outcomes))}
    return Claims(Query(query.text, query.language), facts, {document.id: document for document in shelf.documents})


def state(outcomes: Sequence[Outcome], writer: Claims) -> list[tuple[Claim, str]]:
    """Each figure's claim, and its line with any correction noted."""
    stated = []
    for outcome in outcomes:
        if outcome.task.program and outcome.quantity:
            claim = writer.figure(outcome.task, outcome.task.program, outcome.quantity)
            stated.append(
                (claim, writer.phrases.say("space").join([claim.text, *map(writer.note, outcome.task.notes)]))
            )
    return stated


def failed_checks(draft: Answer, query: Query, outcomes: Sequence[Outcome], shelf: Shelf) -> tuple[str, ...]:
    """The checks of an ordinary answer, on the whole text and on the claims that came from `state`."""
    stated = replace(draft, claims=tuple(claim for claim in draft.claims if claim.program))
    return checks.failed_checks(checks.Draft(stated, Query(query.text, query.language), outcomes, shelf))
