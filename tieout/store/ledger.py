"""Questions, their answers, and every message on the way there."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

from sqlalchemy import ColumnElement, Engine, bindparam, delete, func, select, update

from tieout.domain.answer import Answer, Status
from tieout.domain.document import Document
from tieout.domain.errors import Conflict, NotFound
from tieout.domain.message import Message
from tieout.domain.plan import Conversation
from tieout.domain.reports import RouteUsage
from tieout.domain.request import Feedback, Request
from tieout.domain.selection import SCREENED_ALL, Selection
from tieout.store import schema
from tieout.store.database import dump, insert_new, load

_questions, _messages = schema.questions.c, schema.messages.c
_OWN = (_questions.workspace == bindparam("own")) & (_questions.id == bindparam("question"))
_QUESTION = select(_questions.request, _questions.answer).where(_OWN)
OPEN = _questions.status.in_([Status.RUNNING.value, Status.PENDING_REVIEW.value])
_SETTLE = update(schema.questions).where(
    _OWN, (_questions.status == "running") | (_questions.status == "pending_review")
)
_RUNNING = select(func.count()).where(_questions.workspace == bindparam("own"), _questions.status == "running")
_TRACE = select(_messages.body).join(schema.questions, _questions.id == _messages.question_id).where(_OWN)
_HAS = _TRACE.with_only_columns(_messages.id).where(_messages.type == bindparam("kind")).limit(1)
_MEMORY = (
    select(_questions.memory)
    .where(_questions.workspace == bindparam("own"), _questions.asker == bindparam("asker"))
    .where(_questions.conversation == bindparam("conversation"), _questions.accepted_at < bindparam("before"))
    .where(_questions.memory.is_not(None))
    .order_by(_questions.accepted_at.desc())
    .limit(1)
)
_MARK = re.compile(r"\[\d+\]")
NO_SUCH_QUESTION = "There is no such question. Use the id that asking it returned."
ERASED = "This answer rested on a document that has been erased."


@dataclass(frozen=True)
class Entry:
    request: Request
    answer: Answer


@dataclass(frozen=True)
class Ledger:
    engine: Engine
    workspace: str

    def open(self, request: Request) -> Request:
        """The request on record under this id: an earlier one, if the caller has sent it before."""
        row = {
            "id": request.id,
            "workspace": self.workspace,
            "asker": request.caller.id,
            "conversation": request.conversation_id,
            "accepted_at": request.accepted_at.timestamp(),
            "status": Status.RUNNING.value,
            "request": dump(request),
        }
        with self.engine.begin() as connection:
            if connection.execute(insert_new(self.engine, schema.questions), row).rowcount:
                return request
        earlier = self.entry(request.id).request
        if earlier.fingerprint != request.fingerprint:
            raise Conflict("This Idempotency-Key was used for another question. Use a new key.")
        return earlier

    def entry(self, question_id: str) -> Entry:
        with self.engine.connect() as connection:
            row = connection.execute(_QUESTION, {"own": self.workspace, "question": question_id}).first()
        if row is None:
            raise NotFound(NO_SUCH_QUESTION)
        return _entry(*row)

    def entries(
        self, *, asker: str | None = None, conversation: str | None = None, citing: str | None = None, limit: int | None
    ) -> list[Entry]:
        """Newest first."""
        conditions = [
            column == value
            for column, value in ((_questions.asker, asker), (_questions.conversation, conversation))
            if value is not None
        ]
        if citing is not None:
            conditions.append(_questions.answer.contains(citing, autoescape=True))
        return self._entries(*conditions, limit=limit)

    def earlier_turns(self, request: Request) -> list[Request]:
        turns = self.entries(asker=request.caller.id, conversation=request.conversation_id, limit=None)
        return [turn.request for turn in reversed(turns) if turn.request.accepted_at < request.accepted_at]

    def running(self) -> int:
        with self.engine.connect() as connection:
            return connection.scalar(_RUNNING, {"own": self.workspace}) or 0

    def usage(self, since: datetime) -> list[RouteUsage]:
        wrong = {feedback.question_id for feedback in self.feedback() if feedback.wrong}
        ended = select(_questions.route, _questions.milliseconds, _questions.status, _questions.id).where(
            _questions.workspace == self.workspace, _questions.accepted_at >= since.timestamp(), ~OPEN
        )
        with self.engine.connect() as connection:
            rows = connection.execute(ended.order_by(_questions.route, _questions.milliseconds)).all()
        routes = ((route, list(group)) for route, group in groupby(rows, lambda row: row.route))
        return [
            RouteUsage(
                route,
                questions=len(group),
                answered=sum(row.status == Status.ANSWERED for row in group),
                marked_wrong=sum(row.id in wrong for row in group),
                median_milliseconds=round(group[len(group) // 2].milliseconds, 1),
                p95_milliseconds=round(group[int(len(group) * 0.95)].milliseconds, 1),
            )
            for route, group in routes
        ]

    def forget(self, before: datetime) -> None:
        """Deletes the questions that ended and were asked before then, with their traces."""
        old = (_questions.workspace == self.workspace) & (_questions.accepted_at < before.timestamp()) & ~OPEN
        with self.engine.begin() as connection:
            for table in (schema.messages, schema.feedback):
                connection.execute(delete(table).where(table.c.question_id.in_(select(_questions.id).where(old))))
            connection.execute(delete(schema.inbox).where(schema.inbox.c.id.in_(select(_questions.id).where(old))))
            connection.execute(delete(schema.questions).where(old))

    def unfinished(self) -> list[Entry]:
        return self._entries(OPEN, limit=None)

    def _entries(self, *conditions: ColumnElement[bool], limit: int | None) -> list[Entry]:
        own = select(_questions.request, _questions.answer).where(_questions.workspace == self.workspace, *conditions)
        with self.engine.connect() as connection:
            return [
                _entry(*row) for row in connection.execute(own.order_by(_questions.accepted_at.desc()).limit(limit))
            ]

    def settle(self, request: Request, answer: Answer, memory: Conversation | None = None) -> None:
        """A final answer is written once; later tries change nothing."""
        row = {
            "own": self.workspace,
            "question": request.id,
            "status": answer.status.value,
            "route": answer.route and answer.route.value,
            "milliseconds": (datetime.now(UTC) - request.accepted_at).total_seconds() * 1000,
            "answer": dump(answer),
            "memory": memory and dump(memory),
        }
        with self.engine.begin() as connection:
            connection.execute(_SETTLE, row)

    def conversation(self, request: Request) -> Conversation | None:
        """As the asker's last question in it left it."""
        key = {"own": self.workspace, "asker": request.caller.id, "conversation": request.conversation_id}
        with self.engine.connect() as connection:
            memory = connection.scalar(_MEMORY, key | {"before": request.accepted_at.timestamp()})
        return load(Conversation, memory) if memory else None

    def append(self, request: Request, *messages: Message) -> bool:
        """False, with none entered, if a message with one of their ids is there already."""
        rows = [{"question_id": request.id, "id": each.id, "type": each.type, "body": dump(each)} for each in messages]
        with self.engine.connect() as connection:
            if all_new := connection.execute(insert_new(self.engine, schema.messages), rows).rowcount == len(rows):
                connection.commit()
        return all_new

    def trace(self, question_id: str) -> list[Message]:
        """Payloads come back as plain JSON."""
        with self.engine.connect() as connection:
            bodies = connection.scalars(_TRACE, {"own": self.workspace, "question": question_id})
            return sorted((load(Message, body) for body in bodies), key=lambda message: (message.at, message.id))

    def has(self, question_id: str, payload_type: str) -> bool:
        with self.engine.connect() as connection:
            key = {"own": self.workspace, "question": question_id, "kind": payload_type}
            return connection.scalar(_HAS, key) is not None

    def past(self, payload_type: str, limit: int) -> list[Message]:
        """The newest messages of one type, from questions whose answer went out."""
        answered = (_questions.workspace == self.workspace) & (_questions.status == Status.ANSWERED.value)
        found = select(_messages.body).join(schema.questions, _questions.id == _messages.question_id)
        found = found.where(answered, _messages.type == payload_type).order_by(_questions.accepted_at.desc())
        with self.engine.connect() as connection:
            messages = [load(Message, body) for body in connection.scalars(found.limit(limit))]
        return [message for message in messages if message.payload is not None]

    def add_feedback(self, feedback: Feedback) -> None:
        """A caller's later word on an answer replaces their earlier one."""
        key = {"question_id": feedback.question_id, "caller": feedback.caller, "workspace": self.workspace}
        with self.engine.begin() as connection:
            connection.execute(delete(schema.feedback).filter_by(**key))
            connection.execute(insert_new(self.engine, schema.feedback), key | {"body": dump(feedback)})

    def feedback(self) -> list[Feedback]:
        with self.engine.connect() as connection:
            bodies = connection.scalars(select(schema.feedback.c.body).filter_by(workspace=self.workspace))
            return sorted((load(Feedback, body) for body in bodies), key=lambda feedback: feedback.at)

    def erase(self, document_id: str, came: datetime) -> None:
        """Clears every answer, trace and conversation that drew on the document, as a screen may with no citation."""
        own = select(_questions.id).where(_questions.workspace == self.workspace)
        # Having been searched leaves only its id, unless nothing was found: that answer lists the titles.
        found_nothing = own.where(_questions.status == Status.NOT_FOUND.value)
        drew_on = select(_messages.question_id).where(
            _messages.question_id.in_(own),
            (_messages.type != "Found") | _messages.question_id.in_(found_nothing),
            _messages.body.contains(document_id, autoescape=True),
        )
        since = _messages.question_id.in_(own.where(_questions.accepted_at >= came.timestamp()))
        decided = _messages.body.contains(document_id, autoescape=True) | _messages.body.contains(SCREENED_ALL)
        screened = select(_messages.question_id).where(since, _messages.type == Selection.__name__, decided)
        with self.engine.connect() as connection:
            affected, screens = (set(connection.scalars(each.distinct())) for each in (drew_on, screened))
        for question_id in affected | screens:
            self._blank(self.entry(question_id), document_id, is_screen=question_id in screens)
        with self.engine.begin() as connection:
            remembers = _questions.memory.contains(document_id, autoescape=True)
            connection.execute(update(schema.questions).where(_questions.id.in_(own), remembers).values(memory=None))

    def unname(self, successor: Document, earlier: Document) -> None:
        """Takes its title out of the answers that say what has replaced the earlier document."""
        title = successor.profile.title or successor.filename
        if title in (earlier.profile.title or earlier.filename):
            return
        for entry in self.entries(citing=earlier.id, limit=None):
            if (answer := _unnamed(title, entry.answer)) != entry.answer:
                own = update(schema.questions).where(_questions.id == entry.request.id)
                with self.engine.begin() as connection:
                    connection.execute(own.values(answer=dump(answer)))
            for message in self.trace(entry.request.id):
                if message.type == Answer.__name__ and message.payload:
                    draft = _unnamed(title, load(Answer, dump(message.payload)))
                    own = update(schema.messages).filter_by(question_id=entry.request.id, id=message.id)
                    with self.engine.begin() as connection:
                        connection.execute(own.values(body=dump(replace(message, payload=draft))))

    def _blank(self, entry: Entry, document_id: str, is_screen: bool) -> None:
        request, answer = entry.request, entry.answer
        row: dict[str, Any] = {"memory": None}
        lists_titles = not answer.citations or answer.status is Status.NOT_FOUND
        if is_screen or lists_titles or any(cited.document_id == document_id for cited in answer.citations):
            citations = tuple(
                replace(cited, quote="", title="", company=None, section=(), notice=ERASED)
                for cited in answer.citations
                if cited.document_id == document_id
            )
            blank = replace(
                request.blank_answer(Status.NOT_FOUND), route=answer.route, text=ERASED, citations=citations
            )
            row |= {"answer": dump(blank), "status": blank.status.value}
        trace = self.trace(request.id)
        with self.engine.begin() as connection:
            connection.execute(update(schema.questions).where(_questions.id == request.id).values(row))
            connection.execute(delete(schema.feedback).filter_by(question_id=request.id))
            for message in trace:
                own = update(schema.messages).filter_by(question_id=request.id, id=message.id)
                connection.execute(own.values(body=dump(replace(message, payload=None))))


def _unnamed(title: str, answer: Answer) -> Answer:
    table = answer.table and replace(answer.table, notes=tuple(_without(title, each) for each in answer.table.notes))
    return replace(answer, text=_without(title, answer.text), table=table)


def _without(title: str, text: str) -> str:
    """A line with a citation mark is a claim or a reference, and stays as it is."""
    return "\n".join(line if _MARK.search(line) else line.replace(title, "…") for line in text.split("\n"))


def _entry(request_body: str, answer_body: str | None) -> Entry:
    request = load(Request, request_body)
    return Entry(request, load(Answer, answer_body) if answer_body else request.blank_answer(Status.RUNNING))
