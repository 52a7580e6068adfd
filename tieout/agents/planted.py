"""Text in a document that speaks to a language model. It is neither shown to one nor quoted."""

import re
from dataclasses import replace
from functools import cache

from tieout.domain.plan import Plan
from tieout.finance.spelling import any_of
from tieout.finance.vocabulary import load
from tieout.finance.words import fold


def without_planted(plan: Plan) -> Plan:
    kept = (replace(task, excerpts=tuple(e for e in task.excerpts if not is_planted(e.quote))) for task in plan.tasks)
    return replace(plan, tasks=tuple(kept))


def is_planted(text: str) -> bool:
    return _cues().search(fold(text)) is not None


@cache
def _cues() -> re.Pattern[str]:
    return re.compile(any_of(load("prose")["planted"]))
