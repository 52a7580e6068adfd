"""What a conversation keeps of a turn."""

from collections.abc import Sequence

from tieout.domain.answer import Offer
from tieout.domain.plan import Conversation, Outcome, Result
from tieout.domain.question import Question

_RESULTS_KEPT = 6


def remember(
    before: Conversation | None, question: Question, given: Sequence[Outcome], offers: Sequence[Offer] = ()
) -> Conversation:
    """`given` is only what the asker was shown."""
    new = [Result(each.task.program, each.quantity) for each in given if each.task.program and each.quantity]
    results = (*(before.results if before else ()), *new)
    earlier = before.question if before and before.answered else None
    return Conversation(
        question,
        results[-_RESULTS_KEPT:],
        answered=bool(new),
        earlier=earlier,
        offers=tuple(each.query for each in offers),
    )
