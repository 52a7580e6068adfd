from dataclasses import dataclass
from typing import NamedTuple

from tieout.activities.step import Receipt
from tieout.workflows.supervision import Supervision


class Drafted(NamedTuple):
    root: Receipt
    """The flow's first message: a rollback discards it and all derived from it."""
    checked: Receipt


@dataclass(frozen=True)
class Brief:
    """What a flow is given. A flow is a coroutine from this to a `Drafted`."""

    supervision: Supervision
    question: Receipt
    routing: Receipt
    setbacks: tuple[str, ...] = ()
    """Why earlier drafts were rolled back."""
