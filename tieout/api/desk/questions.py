import asyncio
import secrets
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing
from dataclasses import replace
from datetime import UTC, datetime

from tieout.agents.embargo import Embargo
from tieout.api.desk.counter import Counter
from tieout.api.desk.traces import as_seen
from tieout.domain import limits
from tieout.domain.access import Role, Scope
from tieout.domain.answer import BASE_VERSION, Answer, Citation, Status
from tieout.domain.document import Document, State
from tieout.domain.errors import Forbidden, InvalidInput, NotFound, TooLarge
from tieout.domain.fact import Source
from tieout.domain.message import Message
from tieout.domain.quantity import PERCENT
from tieout.domain.question import Route
from tieout.domain.request import Feedback, Request, digest
from tieout.finance.numbers import parse_number
from tieout.reading.corrections import CORRECTED_TO
from tieout.store.ledger import NO_SUCH_QUESTION, Entry

_NOT_CURRENT = "Please confirm this figure with the company before you use it."
_WITHDRAWN = "This document has been withdrawn since the answer was given."
_CORRECTED = "This figure was misread, and has been corrected since the answer was given."


class Questions(Counter):
    async def ask(
        self,
        text: str,
        scope: Scope = Scope(),
        *,
        conversation_id: str | None = None,
        idempotency_key: str | None = None,
        budget: Mapping[str, float] | None = None,
        route: Route | None = None,
        abstain: bool = True,
        wait: float = 0,
    ) -> Answer:
        text = checked_question(text)
        if route or not abstain:
            self.require(Role.ADMIN)
        request = self.admitted(text, scope, conversation_id, idempotency_key, budget)
        fingerprint = digest(text, scope, conversation_id, budget, route, abstain)
        return await self.submit(replace(request, route=route, abstain=abstain, fingerprint=fingerprint), wait)

    def admitted(
        self,
        text: str,
        scope: Scope,
        conversation_id: str | None,
        idempotency_key: str | None,
        budget: Mapping[str, float] | None,
    ) -> Request:
        """What a question and a query have in common."""
        self.require_workspace()
        self.desk.admission.check_questions(
            self.workspace.ledger.running() + self.desk.turns.waiting(self.workspace.name)
        )
        now, caller, policy = datetime.now(UTC), self.caller, self.workspace.policy()
        question_id = "q_" + (
            digest(caller.workspace, caller.id, idempotency_key) if idempotency_key else secrets.token_hex(10)
        )
        return Request(
            id=question_id,
            text=text,
            caller=caller,
            scope=caller.narrow(scope, now),
            accepted_at=now,
            conversation_id=conversation_id or question_id,
            budget=policy.budget.lowered(budget or {}),
            version=policy.rollout.version_for(f"{caller.id}/{conversation_id or question_id}"),
        )

    async def retry(self, past: Request, conversation_id: str | None, version: str) -> Answer:
        """A past question as a trial of a version, in its own scope and as of its own time."""
        self.require(Role.ADMIN)
        question_id = f"q_{secrets.token_hex(10)}"
        caller = replace(self.caller, company=past.caller.company, entry=past.caller.entry)
        request = replace(
            past, id=question_id, caller=caller, accepted_at=datetime.now(UTC), version=version, trial=True
        )
        return await self.submit(replace(request, conversation_id=conversation_id or question_id), limits.WAIT_SECONDS)

    async def submit(self, request: Request, wait: float) -> Answer:
        async def start() -> bool:
            entered = await asyncio.to_thread(self.workspace.ledger.open, request)
            return await self.desk.workflows.start_question(entered) and entered.version == BASE_VERSION

        await self.desk.turns.question(self.workspace.name, request.id, start)
        return await self.answer(request.id, wait)

    async def answer(self, question_id: str, wait: float = 0, past_review: bool = False) -> Answer:
        def ended(entry: Entry) -> bool:
            return entry.answer.status.is_final if past_review else entry.answer.status is not Status.RUNNING

        entry = await self.desk.watch.until(question_id, wait, lambda: self.entry(question_id), ended)
        return self._with_notices(entry.answer)

    def entry(self, question_id: str) -> Entry:
        entry = self.workspace.ledger.entry(question_id)
        if entry.request.caller.id != self.caller.id and self.caller.has(Role.ASKER):
            raise NotFound(NO_SUCH_QUESTION)
        return entry

    def recent(self, conversation_id: str | None, citing: str | None, everyone: bool, limit: int) -> list[Answer]:
        if everyone:
            self.require(Role.ADMIN, Role.REVIEWER)
        asker = None if everyone else self.caller.id
        document_id = citing and citing.partition(".")[0]
        entries = self.workspace.ledger.entries(
            asker=asker, conversation=conversation_id, citing=document_id, limit=limit
        )
        answers = [self._with_notices(entry.answer) for entry in entries]
        if not citing or citing == document_id:
            return answers
        # A fact has another id in each edition, so it is known by where it stands.
        facts = self.shelf(Scope(document_ids=(document_id or "",), withdrawn_too=True)).facts([citing])
        places = {_place(fact.source) for fact in facts}
        return [answer for answer in answers if places & set(map(_place, answer.citations))]

    def trace(self, question_id: str) -> list[Message]:
        own = self.entry(question_id).request.caller.id == self.caller.id
        return as_seen(self.workspace.ledger.trace(question_id), by_asker=own)

    async def events(self, question_id: str) -> AsyncIterator[Message | Answer]:
        """Each message as it is entered, then the answer once it is final or needs a person."""
        sent: set[str] = set()
        async with aclosing(self.desk.watch.changes(f"{question_id}/steps", limits.WAIT_SECONDS)) as changes:
            async for _ in changes:
                answer = self.entry(question_id).answer
                for message in self.trace(question_id):
                    if message.id not in sent:
                        sent.add(message.id)
                        yield message
                if answer.status is not Status.RUNNING:
                    yield self._with_notices(answer)
                    return

    async def cancel(self, question_id: str, wait: float) -> Answer:
        if self.entry(question_id).request.caller.id != self.caller.id and not self.caller.has(Role.ADMIN):
            raise Forbidden("Only the asker or an admin can cancel a question. Reject it instead, if it awaits review.")
        await self.desk.workflows.cancel(question_id)
        return await self.answer(question_id, wait, past_review=True)

    def give_feedback(self, question_id: str, wrong: bool, comment: str, expected: str | None) -> Feedback:
        self.entry(question_id)
        feedback = Feedback(question_id, self.caller.id, datetime.now(UTC), wrong, comment, expected)
        self.workspace.ledger.add_feedback(feedback)
        return feedback

    def cases(self) -> list[dict[str, object]]:
        """Answers marked as wrong, in the form of an evaluation set's questions."""
        self.require(Role.ADMIN, Role.REVIEWER)
        return [self._case(feedback) for feedback in self.workspace.ledger.feedback() if feedback.wrong]

    def _case(self, feedback: Feedback) -> dict[str, object]:
        ledger, documents = self.workspace.ledger, self.workspace.documents
        entry = ledger.entry(feedback.question_id)
        request, answer = entry.request, entry.answer
        expected = parse_number(feedback.expected or "")
        return {
            "id": request.id,
            "question": request.text,
            "documents": sorted({documents.get(cited.document_id).filename for cited in answer.citations}),
            "company": request.scope.company,
            "kind": "number" if expected else "text",
            "answer": feedback.expected,
            "value": f"{expected.amount:f}" if expected else None,
            "scale": "percent" if expected and expected.unit == PERCENT else "",
            "pages": [],
            "history": [turn.text for turn in ledger.earlier_turns(request)],
            "as_of": request.scope.as_of,
            "labelled_by": "user",
            "given": answer.text,
            "comment": feedback.comment,
        }

    def _with_notices(self, answer: Answer) -> Answer:
        documents = self.workspace.documents.catalog().documents if answer.citations else {}
        cited = tuple(self._noted(each, documents[each.document_id]) for each in answer.citations)
        if self.caller.pin and cited and (embargo := Embargo(self.shelf())).is_in_force:
            cited = tuple(replace(each, notice=_NOT_CURRENT) if embargo.on_any([each]) else each for each in cited)
        offers = tuple(replace(each, citation=cited[each.citation.n - 1]) for each in answer.offers)
        return replace(answer, citations=cited, offers=offers)

    def _noted(self, cited: Citation, document: Document) -> Citation:
        if document.state is State.WITHDRAWN:
            return replace(cited, notice=_WITHDRAWN)
        if cited.fact_id and not cited.fact_id.startswith(f"{document.id}.{document.edition}."):
            corrections = self.workspace.documents.upload(document.id).corrections
            if any((made.page, made.quote) == (cited.page, cited.quote) for made in corrections):
                return replace(cited, notice=_CORRECTED)
        return cited


def _place(cited: Citation | Source) -> tuple[str, int | None, str]:
    return cited.document_id, cited.page, cited.quote.partition(CORRECTED_TO)[0]


def checked_question(text: str) -> str:
    if len(text) > limits.QUESTION_CHARACTERS:
        raise TooLarge(f"The question has {len(text):,} characters. Shorten it to {limits.QUESTION_CHARACTERS:,}.")
    if not text.strip():
        raise InvalidInput("The question is empty. Say what you want to know.")
    return text.strip()
