import asyncio
from datetime import UTC, datetime, timedelta

import msgspec

from tieout.activities.outcome import DECISION
from tieout.api.desk.counter import OPERATOR, Counter
from tieout.api.desk.questions import Questions
from tieout.domain.access import Role
from tieout.domain.answer import Answer, Status
from tieout.domain.errors import Conflict, Forbidden
from tieout.domain.message import Message, lineage
from tieout.domain.reports import Checked, Compliance, Decision, Review
from tieout.store.ledger import Entry


class Reviews(Counter):
    def queue(self) -> list[Review]:
        self.require(Role.REVIEWER, Role.ADMIN)
        waiting = (
            entry for entry in self.workspace.ledger.unfinished() if entry.answer.status is Status.PENDING_REVIEW
        )
        return sorted(filter(None, map(self._review, waiting)), key=lambda review: review.held_at)

    def _is_own(self, entry: Entry) -> bool:
        """An operator has no key to be told apart by, and could signal Temporal anyway: theirs is an override."""
        return entry.request.caller.id == self.caller.id != OPERATOR

    def _review(self, entry: Entry) -> Review | None:
        request = entry.request
        messages = {message.id: message for message in self.workspace.ledger.trace(request.id)}
        held = _hold(list(messages.values()))
        if held is None or DECISION in messages:
            return None
        own = self._is_own(entry)
        nearest = {} if own else {each.type: each.payload for each in reversed(lineage(messages, [held.id]))}
        return Review(
            id=request.id,
            question=request.text,
            asker=request.caller.name or request.caller.id,
            reason=held.payload["reason"],
            held_at=held.at,
            deadline=held.at + timedelta(seconds=request.budget.review_seconds),
            draft=msgspec.convert(nearest.get("Answer"), Answer | None),
            compliance=msgspec.convert(nearest.get("Compliance"), Compliance | None),
            checks=msgspec.convert(nearest.get("Checked"), Checked | None),
        )

    async def decide(self, question_id: str, decision: str, comment: str, wait: float) -> Answer:
        """The decision is entered before the workflow is signalled, so that a crash between them cannot lose it."""
        self.require(Role.REVIEWER)
        ledger = self.workspace.ledger
        entry = ledger.entry(question_id)
        if self._is_own(entry):
            raise Forbidden("Nobody may review their own request. Ask another reviewer.")
        if entry.answer.status is not Status.PENDING_REVIEW:
            raise Conflict(f"The question is {entry.answer.status}, and awaits no review. Nothing was changed.")
        await self.desk.watch.until(f"{question_id}/steps", 5, lambda: _hold(ledger.trace(question_id)), bool)
        held, now = _hold(ledger.trace(question_id)), datetime.now(UTC)
        if held is None or now > held.at + timedelta(seconds=entry.request.budget.review_seconds):
            raise Conflict("The deadline for this review has passed. Have the question asked again.")
        made = Decision(decision, self.caller.id, comment, name=self.caller.name, override=self.caller.id == OPERATOR)
        message = Message(
            DECISION,
            question_id,
            "reviewer",
            "supervisor",
            "Decision",
            made,
            now,
            inputs=(held.id,),
            signals=(decision,),
        )
        first = await asyncio.to_thread(ledger.append, entry.request, message)
        await self.desk.workflows.review(question_id, decision)
        if not first:
            raise Conflict("The review has been decided already. Nothing was changed.")
        return await Questions(self.desk, self.caller).answer(question_id, wait, past_review=True)


def _hold(messages: list[Message]) -> Message | None:
    return next((message for message in messages if message.type == "Hold"), None)
