"""Evidence and plans that passed the checks, by what was asked once it is resolved. Never by similar wording."""

import threading
from collections.abc import Hashable
from dataclasses import dataclass, replace

from cachetools import LRUCache

from tieout.agents.binder.learned.scorer import is_loose
from tieout.domain.plan import Conversation, Evidence, Plan
from tieout.domain.question import Question, Route
from tieout.store import Shelf

_FACTS_KEPT = 100_000


@dataclass(frozen=True)
class Planned:
    wording: str
    evidence: Evidence
    plans: tuple[Plan, ...]

    def serves(self, question: Question) -> bool:
        """Only the rules' figures follow from the resolved question alone; the rest also read its words."""
        by_rules = all(plan.planner == "rules" and all(task.program for task in plan.tasks) for plan in self.plans)
        return self.wording == question.text or (by_rules and not is_loose(question))


def cache_key(
    workspace: str, shelf: Shelf, question: Question, route: Route, conversation: Conversation | None
) -> Hashable:
    # Within one version of the corpus, the count of visible documents stands for the time asked as of.
    scope = (replace(shelf.scope, as_of=None), len(shelf.documents))
    return workspace, shelf.version, scope, replace(question, text="", topic=""), route, conversation


class PlanCache:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: LRUCache[Hashable, Planned] = LRUCache(_FACTS_KEPT, _size)

    def get(self, key: Hashable, question: Question) -> Planned | None:
        with self._lock:
            planned = self._kept.get(key)
        return planned if planned and planned.serves(question) else None

    def put(self, key: Hashable, planned: Planned) -> None:
        with self._lock:
            self._kept[key] = planned

    def clear(self) -> None:
        with self._lock:
            self._kept.clear()


def _size(planned: Planned) -> int:
    return min(100 + len(planned.evidence.facts), _FACTS_KEPT)
