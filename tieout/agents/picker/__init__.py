"""The language model as planner: it picks facts and operations from a short list, and code vets the pick."""

from dataclasses import dataclass
from enum import StrEnum

from tieout.agents.picker.shortlist import Shortlist
from tieout.agents.picker.vetting import OPERATIONS, Pick, Rejected, vet
from tieout.domain.errors import CalculationError
from tieout.domain.plan import Plan
from tieout.domain.question import Question, Route
from tieout.finance.vocabulary import load
from tieout.inference.language import Model, Schema, one_of, record, several, words

__all__ = ["Selection", "Shortlist", "Tool", "propose", "route"]

_MOST_PARTS, _MOST_OPERANDS = 4, 5
_ROUTES = {"figure": Route.FACT, "words": Route.PASSAGE}


class Tool(StrEnum):
    CALCULATE = "calculate"
    SEARCH = "search"
    FACTS = "facts"
    NONE = "none"


@dataclass(frozen=True, slots=True)
class Selection:
    tool: Tool
    words: str = ""
    passage: tuple[str, int] | None = None
    picks: tuple[Pick, ...] = ()
    plan: Plan | None = None
    """What the picks come to, if they passed."""
    error: str | None = None
    """Why they cannot be calculated, which the model is told."""
    objection: str | None = None
    """Why they are not what was asked. The model is not told: with more guesses, even a weak one would get through."""


def route(model: Model, question: Question) -> Route:
    reply = model.ask("route", load("prompts")["router"], question.text, record(wants=one_of(*_ROUTES)), max_tokens=20)
    return _ROUTES[reply["wants"]]


def propose(model: Model, shortlist: Shortlist, error: str | None = None, *, reverse: bool = False) -> Selection:
    """`reverse` lists the facts the other way round under other handles, for a second opinion."""
    prompts = load("prompts")
    facts = {f"F{n}": fact for n, fact in enumerate(shortlist.facts[:: -1 if reverse else 1], 1)}
    passages = {} if reverse else {f"P{n}": passage for n, passage in enumerate(shortlist.passages, 1)}
    lines = [f"{handle}: {shortlist.describe(fact)}" for handle, fact in facts.items()]
    lines += [f"{handle}: {shortlist.summarise(passage)}" for handle, passage in passages.items()]
    material = prompts["material"].format(evidence="\n".join(lines), question=shortlist.wording)
    material += prompts["again"].format(problems=error) if error else ""
    reply = model.ask("plan", prompts["planner"], material, _schema(list(facts), list(passages)), max_tokens=250)

    if reply["tool"] == Tool.SEARCH and reply["words"].strip():
        return Selection(Tool.SEARCH, reply["words"])
    if reply["tool"] == Tool.FACTS and (passage := passages.get(reply["passage"])):
        return Selection(Tool.FACTS, passage=(passage.document_id, passage.number))
    if reply["tool"] != Tool.CALCULATE or not reply["parts"]:
        return Selection(Tool.NONE)
    parts = (Pick(part["op"], tuple(facts[handle].id for handle in part["facts"])) for part in reply["parts"])
    picks = tuple(dict.fromkeys(parts))
    try:
        return Selection(Tool.CALCULATE, picks=picks, plan=vet(picks, shortlist))
    except CalculationError as failure:
        return Selection(Tool.CALCULATE, picks=picks, error=str(failure))
    except Rejected as objection:
        return Selection(Tool.CALCULATE, picks=picks, objection=str(objection))


def _schema(facts: list[str], passages: list[str]) -> Schema:
    """It has no field for a company, a time or a figure."""
    part = record(op=one_of(*OPERATIONS), facts=several(one_of(*facts), _MOST_OPERANDS))
    return record(tool=one_of(*Tool), parts=several(part, _MOST_PARTS), words=words(60), passage=one_of("", *passages))
