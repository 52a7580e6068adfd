"""The steps in which a language model plans what rules and the ranker left open."""

from dataclasses import replace

from tieout.activities.case import Case
from tieout.activities.consulting import degraded, model_step
from tieout.activities.figures import FIGURE, WORDS, evidence_of, part_of, report_found, report_plan
from tieout.activities.intake import conversation_of
from tieout.activities.step import Report, step
from tieout.agents import calculator, picker, retriever
from tieout.agents.picker import Selection, Shortlist, Tool
from tieout.domain.message import Sector
from tieout.domain.plan import Evidence, Plan
from tieout.domain.query import Measure
from tieout.domain.question import Route, Routing
from tieout.domain.reports import Found
from tieout.inference.language import Model

_PASSAGES_SEARCHED = 4


def _shortlist(case: Case) -> Shortlist:
    return Shortlist(part_of(case), evidence_of(case), conversation_of(case))


@model_step("router", Sector.SUPERVISOR, Routing)
def route_by_model(case: Case, model: Model) -> Report:
    route = picker.route(model, part_of(case))
    return Report(Routing(route, "model"), (FIGURE if route is Route.FACT else WORDS,))


@model_step("planner", Sector.RESEARCH, Selection, specialist=True)
def propose(case: Case, model: Model) -> Report:
    shortlist, last = _shortlist(case), case.maybe(Selection)
    made = picker.propose(model, shortlist, last.error if last else None) if shortlist.facts else Selection(Tool.NONE)
    flags = {"vetted": made.plan, "error": made.error, "tool": made.tool in (Tool.SEARCH, Tool.FACTS)}
    is_lost = made.objection or (made.error and case.call.option == "last")
    signals = tuple(name for name, raised in flags.items() if raised)
    return Report(made, signals, degraded=degraded("unverified") if is_lost else ())


@step("retriever", Sector.DATA, Found, specialist=True)
def use_tool(case: Case) -> Report:
    """Within the request's shelf, and the companies and periods of its question, whatever the model asks for."""
    asked, shelf = case.input(Selection), case.shelf
    if asked.passage:
        passages = shelf.passages([asked.passage])
    else:
        words = asked.words
        question = replace(part_of(case), topic=words, measures=(Measure(words),), metrics=(), unexplained=(words,))
        passages = retriever.search(question, shelf, case.services.index, _PASSAGES_SEARCHED)
    facts = shelf.facts_in_passages((passage.document_id, passage.number) for passage in passages)
    documents = map(shelf.document, dict.fromkeys(passage.document_id for passage in passages))
    return report_found(case, Evidence(tuple(documents), tuple(facts), tuple(passages)))


@model_step("planner", Sector.RESEARCH, Plan, specialist=True)
def confirm(case: Case, model: Model) -> Report:
    """Asks afresh, with the facts in another order. Unless the figures are the same, the plan stays as it was."""
    shortlist = _shortlist(case)
    first, second = case.input(Selection).plan, picker.propose(model, shortlist, reverse=True).plan
    facts = {fact.id: fact for fact in shortlist.facts}
    figures = [{each.quantity for each in calculator.calculate(made or Plan(), facts)} for made in (first, second)]
    if first and figures[0] == figures[1]:
        return report_plan(first)
    return report_plan(case.input(Plan), degraded("unverified"))
