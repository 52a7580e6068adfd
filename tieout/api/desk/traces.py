"""A question's messages as one caller may see them."""

from collections.abc import Sequence
from dataclasses import replace

from tieout.domain.message import Message, Progress, lineage

# These never hold a draft or anything that one could be pieced together from.
_ALWAYS_OPEN = ("Question", "Routing", "SubTask", "Partial", "Rollback", "Published")


def as_seen(messages: Sequence[Message], by_asker: bool) -> list[Message]:
    """The asker learns that each step happened, but reads only those behind an answer that was released to them."""
    discarded = {
        each
        for message in messages
        if message.type == "Rollback" and message.payload
        for each in message.payload["discarded"]
    }
    released = [message.id for message in messages if message.type == "Published" and "released" in message.signals]
    behind = {message.id for message in lineage({message.id: message for message in messages}, released)}
    seen = [replace(message, status=Progress.DISCARDED) if message.id in discarded else message for message in messages]
    return [
        message
        if not by_asker or message.id in behind or (message.type in _ALWAYS_OPEN and message.id not in discarded)
        else replace(message, payload=None, evidence=(), degraded=(), signals=(), confidence=0)
        for message in seen
    ]
