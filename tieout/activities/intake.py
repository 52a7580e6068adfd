"""The steps that every question begins with."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from tieout.activities.case import Case
from tieout.activities.step import Report, step
from tieout.agents import analyst, deliberation, risk, router, understanding, writer
from tieout.agents.parser.assembly import Context
from tieout.agents.parser.questions import as_query
from tieout.agents.understanding import companies, picks
from tieout.agents.writer.unsure import ask_back
from tieout.domain.answer import Answer, Status
from tieout.domain.message import Sector
from tieout.domain.plan import Conversation
from tieout.domain.query import QuerySpec
from tieout.domain.question import Question, Route, Routing
from tieout.domain.saved import CompanyList
from tieout.finance.formulas import FORMULAS
from tieout.finance.queries.validation import read
from tieout.store import Shelf


def conversation_of(case: Case) -> Conversation | None:
    if case.request.conversation_id == case.request.id:
        return None
    return case.once(Conversation, lambda: _still_valid(case.workspace.ledger.conversation(case.request), case.shelf))


def _still_valid(conversation: Conversation | None, shelf: Shelf) -> Conversation | None:
    """Figures whose facts have been corrected or have left the scope are forgotten, and a renamed company followed."""
    if conversation and not all(map(shelf.documents.about, conversation.question.entities)):
        renamed = tuple(shelf.company_named(each) or each for each in conversation.question.entities)
        conversation = replace(conversation, question=replace(conversation.question, entities=renamed))
    handles = {handle for result in (conversation.results if conversation else ()) for handle in result.program.handles}
    if conversation is None or len(shelf.facts(handles)) == len(handles):
        return conversation
    return replace(conversation, results=(), answered=False)


def blank_answer(case: Case) -> Answer:
    routing = case.maybe(Routing)
    return replace(case.request.blank_answer(Status.RUNNING), route=routing.route if routing else None)


@step("intake", Sector.SUPERVISOR, Question)
def intake(case: Case) -> Report:
    request, shelf = case.request, case.shelf
    if request.query:
        return Report(Question(request.text, request.language or "en", query=request.query), case.services.abilities)
    if picked := picks.picked(request.text, conversation_of(case)):
        return Report(picked, case.services.abilities)
    now = request.scope.as_of or request.accepted_at
    known, chosen = (shelf.documents, shelf.aliases), request.scope.document_ids is not None
    question = understanding.understand(request.text, *known, now, conversation_of(case), are_chosen=chosen)
    question = question if request.route else _as_query(case, question, now)
    return Report(question, (f"parts={len(question.parts) or 1}", *case.services.abilities))


def _as_query(case: Case, question: Question, now: datetime) -> Question:
    """A refusal, an analysis, a re-check and a deliberation keep their routes, however much they read like a query."""
    shelf, encoder, saved = case.shelf, case.services.index.encoder, case.workspace.company_lists

    def lists() -> Iterator[CompanyList]:
        return filter(None, map(saved.get, () if case.request.scope.pin else saved.names()))

    context = Context(companies.directory(shelf.documents, shelf.aliases), now)
    if (parsed := as_query(question, context, conversation_of(case), encoder, lists)) is None:
        return question
    routing, before = router.route(question, encoder), conversation_of(case)
    # Out of its conversation, "drop Norvale" sounds like advice to the router's classifier.
    is_follow_up = before and before.question.query and not parsed.is_unsure and routing.layer != "rules"
    is_refused = routing.route is Route.REFUSE and not is_follow_up
    return question if is_refused or _flow(case, question, routing) else parsed


@step("router", Sector.SUPERVISOR, Routing)
def route(case: Case) -> Report:
    question, forced = case.input(Question), case.request.route
    if question.query:
        routing, flow = (
            Routing(Route.CLARIFY if question.is_unsure else _route_of(question.query), "query"),
            "analysis" if question.query.dataset else "query",
        )
        return Report(routing, (f"route={routing.route}", f"layer={routing.layer}", f"flow={flow}"))
    routing = Routing(forced, "forced") if forced else router.route(question, case.services.index.encoder)
    flow = "" if forced else _flow(case, question, routing)
    if flow:
        routing = replace(routing, route=Route.CALCULATION if flow == "analysis" else Route.REPORT, reason=None)
    degraded = ("embedding model",) if (encoder := case.services.index.encoder) and encoder.has_failed else ()
    return Report(routing, (f"route={routing.route}", f"layer={routing.layer}", f"flow={flow}"), degraded=degraded)


def _route_of(spec: QuerySpec) -> Route:
    query = read(spec)
    if query.dataset:
        return Route.CALCULATION
    if len(query.companies) != 1 and (query.companies or query.where or query.order_by or not query.periods):
        return Route.COMPARISON
    if query.periods[1:] or any(each.first != each.last or each.count not in (None, 1) for each in query.periods):
        return Route.TREND
    return (
        Route.FACT
        if all(each.op is None and each.metric not in FORMULAS for each in query.measures)
        else Route.CALCULATION
    )


def _flow(case: Case, question: Question, routing: Routing) -> str:
    """A re-check or a deliberation is staff's work: a key that faces the public is refused such advice."""
    if question.wants_research and routing.route is not Route.REFUSE:
        return ""
    is_staff = case.request.caller.company is None
    if is_staff and risk.asks_for_recheck(question, case.shelf):
        return "recheck"
    if analyst.concerns_datasets(question, case.shelf, conversation_of(case), wholly=routing.route is Route.REFUSE):
        return "analysis"
    open_to_judgement = routing.route not in (Route.REFUSE, Route.CLARIFY) or routing.reason == "advice"
    return "deliberation" if is_staff and open_to_judgement and deliberation.needs_deliberation(question) else ""


@step("writer", Sector.SUPERVISOR, Answer)
def reply(case: Case) -> Report:
    blank, question = blank_answer(case), case.input(Question)
    return Report(
        ask_back(blank, question) if question.is_unsure else writer.reply(blank, question, case.input(Routing))
    )
