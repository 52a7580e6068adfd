from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any


class Progress(StrEnum):
    PENDING = "pending"
    RUNNING = "running"
    WAITING_REVIEW = "waiting_review"
    COMPLETED = "completed"
    FAILED = "failed"
    DISCARDED = "discarded"


class Sector(StrEnum):
    SUPERVISOR = "supervisor"
    DATA = "data"
    RESEARCH = "research"
    RISK = "risk"
    COMPLIANCE = "compliance"


@dataclass(frozen=True, slots=True)
class ModelCall:
    caller: str
    purpose: str
    model: str
    tokens_in: int
    tokens_out: int
    milliseconds: float


@dataclass(frozen=True, slots=True)
class Message:
    """The one envelope in which an agent reports to the Supervisor. Once in the ledger it is never edited."""

    id: str
    question_id: str
    sender: str
    receiver: str
    type: str
    payload: Any
    at: datetime
    evidence: tuple[str, ...] = ()
    """Ids of the facts and documents it rests on."""
    confidence: float = 1.0
    status: Progress = Progress.COMPLETED
    inputs: tuple[str, ...] = ()
    """Ids of the messages it was derived from."""
    sector: Sector = Sector.SUPERVISOR
    signals: tuple[str, ...] = ()
    """All that the Supervisor learns of the payload, in words that say nothing of the question or its figures."""
    degraded: tuple[str, ...] = ()
    calls: tuple[ModelCall, ...] = ()
    milliseconds: float = 0


def lineage(messages: Mapping[str, Message], ids: Iterable[str]) -> list[Message]:
    """These messages and all they were derived from, the nearest first."""
    order = list(dict.fromkeys(ids))
    for message_id in order:
        order += [earlier for earlier in messages[message_id].inputs if earlier not in order]
    return [messages[message_id] for message_id in order]
