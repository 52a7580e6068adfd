import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Annotated

import msgspec
from fastapi import APIRouter, Header, Query, Response
from fastapi.responses import PlainTextResponse, StreamingResponse
from pydantic import Field

from tieout.api.desk import Audits, Questions
from tieout.api.rest.fields import Body, Comment, Filters, Id, Name, Prose, Visitor, Wait, reply
from tieout.api.workbook import as_workbook
from tieout.domain.answer import Answer, Status
from tieout.domain.message import Message
from tieout.domain.question import Route
from tieout.domain.reports import Replay
from tieout.domain.request import Feedback

router = APIRouter(tags=["questions"])
STILL_RUNNING: dict[int | str, dict[str, object]] = {202: {"model": Answer, "description": "Still running: poll"}}


class BudgetFields(Body):
    round_trips: int | None = Field(None, ge=0, le=10)
    stage_seconds: float | None = Field(None, ge=0.001, le=3600)
    time_to_live: float | None = Field(None, ge=0.001, le=86_400)
    specialists: int | None = Field(None, ge=1, le=20)
    sub_tasks: int | None = Field(None, ge=1, le=50)
    review_seconds: float | None = Field(None, ge=0.001, le=365 * 86_400)


class Question(Filters):
    text: Prose
    conversation_id: Name | None = None
    budget: BudgetFields | None = Field(None, description="Lowers the workspace's budgets for this question")
    route: Route | None = Field(None, description="Admins only: skips the router")
    abstain: bool = Field(True, description="Admins only: false gives the best guess, for measurement")


class Verdict(Body):
    wrong: bool = True
    comment: Comment = ""
    expected: Comment | None = None


@dataclass(frozen=True)
class Answers:
    questions: list[Answer]


@dataclass(frozen=True)
class Trace:
    id: str
    messages: list[Message]
    temporal_url: str | None


@router.post("/questions", response_model=Answer, responses=STILL_RUNNING)
async def ask(
    visitor: Visitor, question: Question, wait: Wait = 0, idempotency_key: Annotated[Name | None, Header()] = None
) -> Response:
    answer = await Questions(*visitor).ask(
        question.text,
        question.scope,
        conversation_id=question.conversation_id,
        idempotency_key=idempotency_key,
        budget=question.budget.model_dump(exclude_none=True) if question.budget else None,
        route=question.route,
        abstain=question.abstain,
        wait=wait,
    )
    return reply(answer, answer.status is Status.RUNNING)


@router.get("/questions", response_model=Answers)
def list_questions(
    visitor: Visitor,
    conversation_id: Name | None = None,
    citing: Annotated[Name | None, Query(description="Only answers that cite this document or fact")] = None,
    everyone: Annotated[bool, Query(description="Admins and reviewers: not only your own")] = False,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
) -> Response:
    return reply(Answers(Questions(*visitor).recent(conversation_id, citing, everyone, limit)))


@router.get("/questions/{question_id}", response_model=Answer, responses=STILL_RUNNING)
async def get_answer(visitor: Visitor, question_id: Id, wait: Wait = 0) -> Response:
    answer = await Questions(*visitor).answer(question_id, wait)
    return reply(answer, bool(wait) and answer.status is Status.RUNNING)


@router.get("/questions/{question_id}/trace", response_model=Trace)
def get_trace(visitor: Visitor, question_id: Id) -> Response:
    desk, caller = visitor
    link = None if caller.company else desk.workflows.link(question_id)
    return reply(Trace(question_id, Questions(*visitor).trace(question_id), link))


@router.get("/questions/{question_id}/export", response_class=Response)
async def export(visitor: Visitor, question_id: Id) -> Response:
    """An Excel workbook whose results are live formulas over the cited inputs."""
    content = await asyncio.to_thread(as_workbook, await Questions(*visitor).answer(question_id))
    headers = {"Content-Disposition": f'attachment; filename="{question_id}.xlsx"'}
    return Response(
        content, headers=headers, media_type="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
    )


@router.get("/questions/{question_id}/replay", response_model=Replay)
def replay(visitor: Visitor, question_id: Id) -> Response:
    """Works the answer out again from the evidence it was frozen with."""
    return reply(Audits(*visitor).replay(question_id))


@router.get("/questions/{question_id}/output", response_class=PlainTextResponse)
def get_output(visitor: Visitor, question_id: Id) -> Response:
    """All that the generated code behind an answer printed."""
    return PlainTextResponse(Audits(*visitor).output(question_id), headers={"Content-Disposition": "attachment"})


@router.get("/questions/{question_id}/events", response_class=StreamingResponse)
def stream_events(visitor: Visitor, question_id: Id) -> Response:
    """Server-sent events: a `message` for each step, then the `answer`."""
    questions = Questions(*visitor)
    questions.entry(question_id)

    async def lines() -> AsyncIterator[bytes]:
        async for event in questions.events(question_id):
            yield b"event: %b\ndata: %b\n\n" % (type(event).__name__.lower().encode(), msgspec.json.encode(event))

    return StreamingResponse(lines(), media_type="text/event-stream")


@router.post("/questions/{question_id}/cancel", response_model=Answer, responses=STILL_RUNNING)
async def cancel(visitor: Visitor, question_id: Id, wait: Wait = 0) -> Response:
    answer = await Questions(*visitor).cancel(question_id, wait)
    return reply(answer, not answer.status.is_final)


@router.post("/questions/{question_id}/feedback", response_model=Feedback)
def give_feedback(visitor: Visitor, question_id: Id, verdict: Verdict | None = None) -> Response:
    verdict = verdict or Verdict()
    return reply(Questions(*visitor).give_feedback(question_id, verdict.wrong, verdict.comment, verdict.expected))


@router.get("/feedback/cases", response_class=Response)
def export_cases(visitor: Visitor) -> Response:
    """The answers marked as wrong, one evaluation case a line."""
    return Response(msgspec.json.Encoder().encode_lines(Questions(*visitor).cases()), media_type="application/x-ndjson")
