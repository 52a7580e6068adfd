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
    milliseconds: float = 0
