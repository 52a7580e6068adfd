"""What a worker counts, for Prometheus. No label names a workspace, a company or a question."""

import logging
from datetime import UTC, datetime

from prometheus_client import Counter, Histogram

from tieout.domain.message import Message
from tieout.domain.request import Request

_SECONDS = (0.001, 0.005, 0.02, 0.05, 0.1, 0.25, 1, 5, 30, 120)
_STEPS = Histogram("tieout_step_seconds", "Time of one step", ["step"], buckets=_SECONDS)
_QUESTIONS = Histogram(
    "tieout_question_seconds", "From acceptance to the answer", ["route", "status"], buckets=_SECONDS
)
_TOKENS = Counter("tieout_model_tokens", "Tokens of language model calls", ["purpose", "direction"])
DOCUMENTS = Counter("tieout_documents", "Documents read", ["state"])
logger = logging.getLogger("tieout.questions")


def count(step: str, message: Message, request: Request) -> None:
    _STEPS.labels(step).observe(message.milliseconds / 1000)
    for call in message.calls:
        _TOKENS.labels(call.purpose, "in").inc(call.tokens_in)
        _TOKENS.labels(call.purpose, "out").inc(call.tokens_out)
    if message.type == "Published":
        ended = {"route": "none"} | dict(signal.split("=") for signal in message.signals if "=" in signal)
        seconds = (datetime.now(UTC) - request.accepted_at).total_seconds()
        _QUESTIONS.labels(ended["route"], ended["status"]).observe(seconds)
        fields = {
            "request_id": request.id,
            "workspace": request.caller.workspace,
            "seconds": round(seconds, 3),
            **ended,
        }
        logger.info("question ended", extra={"fields": fields})
