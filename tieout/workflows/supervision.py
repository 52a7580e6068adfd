"""The mechanism that all flows share: every step and sub-task is drawn from one request's budget."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import takewhile
from typing import TypeVar

from temporalio import workflow
from temporalio.common import Priority, RetryPolicy
from temporalio.exceptions import ActivityError, ApplicationError, CancelledError

from tieout.activities.case import Call
from tieout.activities.outcome import note_sub_task, roll_back
from tieout.activities.running import OUT_OF_TIME
from tieout.activities.step import Queue, Receipt, Step
from tieout.domain.message import Progress
from tieout.domain.request import Budget
from tieout.workflows.policies import BRIEF, HEARTBEAT, PATIENT, sibling_queue

T = TypeVar("T")
_CLOSING_SECONDS = 30
_GRACE = timedelta(seconds=5)
_LOW = Priority(priority_key=5)


@dataclass(frozen=True)
class Ticket:
    workspace: str
    question_id: str
    budget: Budget


class OverBudget(Exception):
    """Its one argument names the budget."""


class StepFailed(Exception):
    """Its one argument names the step, which has used up its retries."""


class Supervision:
    def __init__(self, ticket: Ticket) -> None:
        self.ticket = ticket
        self.budget = ticket.budget
        self.ordinary = True
        """False for the flows that need more specialists than an ordinary question may have."""
        self.closing = False
        """Once set, steps are free: telling the user what is known must not fail for want of budget."""
        self.salvage: Callable[[], Awaitable[Receipt | None]] | None = None
        """A flow's way to a checked draft of what it knows so far, should it be stopped."""
        self._deadline = workflow.now() + timedelta(seconds=ticket.budget.time_to_live)
        self._visits: Counter[tuple[str, int]] = Counter()
        self._specialists: set[str] = set()
        self._sub_tasks = 0

    async def ask(
        self,
        step: Step,
        *inputs: Receipt,
        part: int = 0,
        option: str = "",
        message_id: str = "",
        seconds: float | None = None,
        low_priority: bool = False,
        then: Sequence[Step] = (),
    ) -> Receipt:
        """Has an agent take one step. `seconds` is for a stage with a limit of its own, such as a model on a CPU."""
        if not self.closing:
            self._charge(step, part)
        message_id, ids = message_id or self._next_id(step, part), tuple(receipt.id for receipt in inputs)
        self._visits[step.name, part] += 1
        further = tuple((each.name, self._next_id(each, part)) for each in then)
        call = Call(self.ticket.workspace, self.ticket.question_id, message_id, ids, part, option, then=further)
        stage = timedelta(seconds=_CLOSING_SECONDS if self.closing else seconds or self.budget.stage_seconds)
        left = None if self.closing else self._deadline - workflow.now()
        try:
            return await self._execute(step, call, stage, left, low_priority)
        except (ActivityError, ApplicationError) as error:
            if isinstance(error.cause, CancelledError):
                raise asyncio.CancelledError from error
            cause = error.cause or error
            kind, details = (cause.type, cause.details) if isinstance(cause, ApplicationError) else (None, ())
            if kind == OUT_OF_TIME or (not self.closing and workflow.now() >= self._deadline):
                raise OverBudget("time_to_live") from error
            raise StepFailed(next(iter(details), step.name)) from error

    async def relay(
        self, steps: Sequence[Step], *inputs: Receipt, option: str = "", seconds: float | None = None
    ) -> list[Receipt]:
        """Quick steps in turn, each from the last one's report. They share an activity, which costs more than they do.

        The first gets the inputs and the option. Any that the activity did not take is asked for alone.
        """
        free = takewhile(lambda step: not step.specialist and self.may_return_to(step), steps[1:])
        first = await self.ask(steps[0], *inputs, option=option, seconds=seconds, then=tuple(free))
        receipts = [first, *first.then]
        self._visits.update((step.name, 0) for step in steps[1 : len(receipts)])
        for step in steps[len(receipts) :]:
            receipts.append(await self.ask(step, receipts[-1]))
        return receipts

    def _next_id(self, step: Step, part: int) -> str:
        return f"{step.name}.{part}.{self._visits[step.name, part] + 1}"

    async def _execute(self, step: Step, call: Call, stage: timedelta, left: timedelta | None, low: bool) -> Receipt:
        if step.queue is None:
            handle = workflow.start_local_activity(
                step.name,
                replace(call, seconds=stage.total_seconds(), deadline=self._deadline.timestamp() if left else None),
                result_type=Receipt,
                start_to_close_timeout=stage + _GRACE,
                retry_policy=PATIENT,
            )
        else:
            handle = workflow.start_activity(
                step.name,
                call,
                result_type=Receipt,
                task_queue=sibling_queue(workflow.info().task_queue, step.queue),
                start_to_close_timeout=stage,
                schedule_to_close_timeout=left or stage,
                heartbeat_timeout=HEARTBEAT,
                retry_policy=RetryPolicy(maximum_attempts=1) if step.queue is Queue.MODEL else BRIEF,
                priority=_LOW if low else Priority.default,
                summary=step.agent,
            )
        receipt: Receipt = await handle
        return receipt

    def _charge(self, step: Step, part: int) -> None:
        if workflow.now() >= self._deadline:
            raise OverBudget("time_to_live")
        if step is not note_sub_task and not self.may_return_to(step, part):
            raise OverBudget("round_trips")
        if not self.may_engage(step):
            raise OverBudget("specialists")
        if step.specialist:
            self._specialists.add(step.agent)

    def may_return_to(self, step: Step, part: int = 0) -> bool:
        """Each visit after the first is one round trip."""
        return self._visits[step.name, part] <= self.budget.round_trips

    def may_engage(self, step: Step) -> bool:
        return (
            not (self.ordinary and step.specialist) or len(self._specialists | {step.agent}) <= self.budget.specialists
        )

    @property
    def sub_tasks_left(self) -> int:
        return self.budget.sub_tasks - self._sub_tasks

    async def sub_tasks(self, works: Sequence[Callable[[], Awaitable[T]]], again: bool = False) -> list[T]:
        """Runs as many as the budget allows side by side, and only then raises if that was not all of them.

        Running the last ones `again` costs round trips, but no new sub-tasks.
        """
        self._sub_tasks -= min(len(works), self._sub_tasks) if again else 0
        first, allowed = self._sub_tasks, works[: self.sub_tasks_left]
        self._sub_tasks += len(allowed)
        if len(works) == len(allowed) == 1:  # The request's own status says all there is to say of a lone sub-task.
            return [await works[0]()]
        results = await side_by_side([self._tracked(first + offset, work) for offset, work in enumerate(allowed)])
        if len(allowed) < len(works):
            raise OverBudget("sub_tasks")
        return results

    async def _tracked(self, number: int, work: Callable[[], Awaitable[T]]) -> T:
        await self.ask(note_sub_task, part=number, option=Progress.RUNNING)
        try:
            result = await work()
        except StepFailed:
            await self.ask(note_sub_task, part=number, option=Progress.FAILED)
            raise
        await self.ask(note_sub_task, part=number, option=Progress.COMPLETED)
        return result

    async def roll_back(self, root: Receipt, reason: str) -> None:
        await self.ask(roll_back, root, option=reason)


async def side_by_side(works: Sequence[Awaitable[T]]) -> list[T]:
    """If one fails or the request is cancelled, none of the others is left running."""
    tasks = [asyncio.ensure_future(work) for work in works]
    try:
        return list(await asyncio.gather(*tasks))
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
