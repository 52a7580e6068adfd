"""The one shape of every step of every flow: a function from a `Case` to a `Report`, run as an activity."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

import msgspec
from cachetools import TTLCache

from tieout.activities import metrics
from tieout.activities.case import Call, Case, Dossier
from tieout.activities.services import Services
from tieout.domain.document import State
from tieout.domain.message import Message, Progress, Sector


class Queue(StrEnum):
    """Task queues. Steps with none of their own are local activities of the worker that serves `MAIN`."""

    MAIN = "main"
    READING = "reading"
    EMBEDDING = "embedding"
    MODEL = "model"
    SANDBOX = "sandbox"


@dataclass(frozen=True)
class Report:
    payload: Any
    signals: tuple[str, ...] = ()
    confidence: float = 1.0
    evidence: tuple[str, ...] = ()
    degraded: tuple[str, ...] = ()
    status: Progress = Progress.COMPLETED


@dataclass(frozen=True)
class Receipt:
    """What the Supervisor gets back: the id of the message, and enough to decide what comes next."""

    id: str
    signals: tuple[str, ...] = ()
    confidence: float = 1.0

    def says(self, *signals: str) -> bool:
        return any(signal in self.signals for signal in signals)

    def value(self, name: str) -> str:
        """Of a signal spelled "name=value"; empty if there is none."""
        return next((signal.partition("=")[2] for signal in self.signals if signal.startswith(f"{name}=")), "")


@dataclass(frozen=True)
class Step:
    name: str
    work: Callable[[Case], Report]
    agent: str
    sector: Sector
    reports: type
    queue: Queue | None = None
    specialist: bool = False
    """Whether its agent counts against the budget of specialists."""


STEPS: dict[str, Step] = {}
"""The capability map: which agent does what, where, and what it reports."""


def step(
    agent: str, sector: Sector, reports: type, *, queue: Queue | None = None, specialist: bool = False
) -> Callable[[Callable[[Case], Report]], Step]:
    def register(work: Callable[[Case], Report]) -> Step:
        STEPS[work.__name__] = Step(work.__name__, work, agent, sector, reports, queue, specialist)
        return STEPS[work.__name__]

    return register


class Clerk:
    """Opens the case for a step, and enters its report in the ledger."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._lock = threading.Lock()
        self._dossiers: TTLCache[tuple[str, str], Dossier] = TTLCache(512, ttl=60)

    def open(self, call: Call, cancelled: threading.Event) -> Case:
        key = (call.workspace, call.question_id)
        with self._lock:
            dossier = self._dossiers.get(key)
        if dossier is None:
            dossier = Dossier(self._services.store.workspace(call.workspace).ledger.entry(call.question_id).request)
            with self._lock:
                dossier = self._dossiers.setdefault(key, dossier)
        return Case(self._services, call, dossier, cancelled)

    def run(self, step: Step, case: Case) -> Receipt:
        began = time.perf_counter()
        report = step.work(case)
        message = Message(
            id=case.call.message_id,
            question_id=case.request.id,
            sender=step.agent,
            receiver="supervisor",
            type=step.reports.__name__,
            # Through JSON and back: the type that validates it here is the one its published schema is made from.
            payload=msgspec.json.decode(msgspec.json.encode(report.payload), type=step.reports),
            at=datetime.now(UTC),
            evidence=report.evidence,
            confidence=report.confidence,
            status=report.status,
            inputs=case.call.inputs,
            sector=step.sector,
            signals=report.signals,
            degraded=report.degraded,
            calls=tuple(case.model_calls),
            milliseconds=round((time.perf_counter() - began) * 1000, 2),
        )
        if case.workspace.ledger.append(case.request, message):
            case.dossier.messages[message.id] = message
            metrics.count(step.name, message, case.request)
        else:  # The step has run before, and its first report stands.
            case.dossier.derived.clear()
            message = case.reload()[message.id]
        self._services.changed(f"{case.request.id}/steps")
        if message.type in ("Published", "Hold"):
            _catch_up_with_erasures(case)
            self._services.changed(case.request.id)
        if message.type == "Published":
            with self._lock:
                self._dossiers.pop((case.call.workspace, case.request.id), None)
        return Receipt(message.id, message.signals, message.confidence)


def _catch_up_with_erasures(case: Case) -> None:
    """An erasure clears the messages that exist by then, and a running question may have added more."""
    documents = case.workspace.documents.catalog().documents
    drawn_on = {handle.partition(".")[0] for each in case.dossier.messages.values() for handle in each.evidence}
    for document_id in drawn_on:
        if document_id in documents and documents[document_id].state is State.ERASED:
            case.workspace.erase(document_id)
