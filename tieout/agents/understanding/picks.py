"""A reply that picks one of the figures offered: "1", "the second one", 第二个."""

import re
from dataclasses import replace

from tieout.domain.plan import Conversation
from tieout.domain.question import Question
from tieout.finance.words import fold

_PLACES = (("1", "一", "first", "1st"), ("2", "二", "second", "2nd"), ("3", "三", "third", "3rd"))
_PICK = re.compile(
    r"\W*(?:(?:the|option|number|no|yes|ok|use|take|pick)\W+|[我就要选用是对的]\W*)*第?"
    rf"(?P<place>{'|'.join(word for words in _PLACES for word in words)})"
    r"(?:\W+(?:one|option|please|thanks)|\W*(?:[个项条号吧]|谢谢))*\W*"
)


def picked(text: str, conversation: Conversation | None) -> Question | None:
    """The question before, now with the query of the figure that was picked."""
    if not (conversation and conversation.offers and (found := _PICK.fullmatch(fold(text)))):
        return None
    queries = (query for query, words in zip(conversation.offers, _PLACES, strict=False) if found["place"] in words)
    return next((replace(conversation.question, text=text, query=query) for query in queries), None)
