"""The workflow that every question is."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from temporalio import workflow

from tieout.activities.intake import intake, reply, route
from tieout.activities.outcome import comply, publish, withhold
from tieout.activities.review import call_reviewers, check_again, hold
from tieout.activities.step import Receipt
from tieout.domain.answer import Status
from tieout.domain.question import Route
from tieout.workflows.analysis import analysis
from tieout.workflows.arbiter import Action, Ruling, arbitrate
from tieout.workflows.deliberation import deliberation
from tieout.workflows.flow import Brief, Drafted
from tieout.workflows.ordinary import ordinary
from tieout.workflows.policies import ROUTE, STATUS
from tieout.workflows.query import query
from tieout.workflows.recheck import recheck
from tieout.workflows.review import Review
from tieout.workflows.supervision import OverBudget, StepFailed, Supervision, Ticket

FLOWS: dict[str, Callable[[Brief], Awaitable[Drafted]]] = {
    "query": query,
    "analysis": analysis,
    "recheck": recheck,
    "deliberation": deliberation,
}
"""The flows besides the ordinary one, by the name that the router signals."""


# If even saying so fails, the workflow fails rather than hangs, and housekeeping closes the question.
@workflow.defn(failure_exception_types=[StepFailed])
class Supervisor:
    @workflow.init
    def __init__(self, ticket: Ticket) -> None:
        self._supervision = Supervision(ticket)
        self._ask = self._supervision.ask
        self._known: tuple[Receipt, ...] = ()
        self._review = Review(self._supervision)

    @workflow.run
    async def run(self, ticket: Ticket) -> str:
        try:
            ended = await self._answer_within_budget()
        except StepFailed as step:
            ended = await self._withhold(Status.FAILED, "failed", str(step))
        self._show(ended.value("status"), ended)
        return ended.value("status")

    @workflow.signal
    def review(self, sent: Any = None, *_: Any) -> None:
        """Takes {"decision": …, "proof": …}. Early, repeated, malformed or unproven, it changes nothing."""
        self._review.signal(sent)

    @workflow.update(name="review")
    async def review_update(self, sent: Any = None) -> str:
        """As the signal, but one that changes nothing gets an error."""
        return await self._review.update(sent)

    @review_update.validator
    def validate_review(self, sent: Any = None) -> None:
        self._review.validate(sent)

    async def _answer_within_budget(self) -> Receipt:
        try:
            return await self._answer()
        except OverBudget as budget:
            return await self._stop(str(budget))
        except asyncio.CancelledError:
            return await self._stop("cancelled")

    async def _answer(self) -> Receipt:
        question, routing = await self._supervision.relay((intake, route))
        self._known = (routing,)
        if routing.value("route") in (Route.REFUSE, Route.CHAT, Route.CLARIFY):
            return await self._release(await self._ask(reply, routing))
        flow = FLOWS.get(routing.value("flow"), ordinary)
        brief = Brief(self._supervision, question, routing)
        while True:  # The arbiter rolls back at most twice.
            root, checked = await flow(brief)
            cleared = await self._ask(comply, checked)
            ruling = arbitrate(checked, cleared, brief.setbacks)
            if ruling.action is Action.PASS:
                return await self._release(cleared)
            if ruling.action is Action.PERSON:
                return await self._ask_a_person(ruling, checked, cleared)
            self._supervision.salvage = None
            await self._supervision.roll_back(root, ruling.reason)
            brief = replace(brief, setbacks=(*brief.setbacks, ruling.reason))

    async def _ask_a_person(self, ruling: Ruling, checked: Receipt, cleared: Receipt) -> Receipt:
        """Only closing steps follow, so the time to live does not run meanwhile."""
        self._supervision.closing, self._supervision.salvage, self._review.is_open = True, None, True
        try:
            held = await self._ask(hold, cleared, option=ruling.reason)
            self._show(Status.PENDING_REVIEW)
            if held.says("webhook"):
                with contextlib.suppress(StepFailed):
                    await self._ask(call_reviewers, held)
            decided = await self._review.decision(held)
        finally:
            self._review.is_open = False
        if not decided.says("approve"):
            return await self._withhold(Status.REFUSED, "rejected" if decided.says("reject") else "review_expired")
        if checked.says("failed"):  # Not even a person can release a figure that does not tie out.
            return await self._withhold(Status.NOT_FOUND, "unchecked")
        if (again := await self._ask(check_again, decided)).says("failed"):
            return await self._withhold(Status.NOT_FOUND, "outdated")
        return await self._release(cleared, again)

    async def _stop(self, budget: str) -> Receipt:
        """Gives what is known so far, if that passes like any other answer, and why it stopped."""
        self._supervision.closing = True
        with contextlib.suppress(StepFailed):
            if self._supervision.salvage and (checked := await self._supervision.salvage()):
                cleared = await self._ask(comply, checked)
                if arbitrate(checked, cleared, ()).action is Action.PASS:
                    return await self._release(cleared, stopped=budget)
        return await self._withhold(Status.FAILED, f"stopped_{budget}")

    async def _release(self, *inputs: Receipt, stopped: str = "") -> Receipt:
        self._supervision.closing = True
        return await self._ask(publish, *inputs, option=stopped)

    async def _withhold(self, status: Status, wording: str, stage: str = "") -> Receipt:
        self._supervision.closing = True
        return await self._ask(withhold, *self._known, option=f"{status}:{wording}:{stage}")

    def _show(self, status: str, *latest: Receipt) -> None:
        taken = next((receipt.value("route") for receipt in (*latest, *self._known) if receipt.value("route")), "none")
        workflow.upsert_search_attributes([STATUS.value_set(str(status)), ROUTE.value_set(taken)])
