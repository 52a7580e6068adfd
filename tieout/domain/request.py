import hashlib
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from typing import Any

from tieout.domain.access import Caller, Scope
from tieout.domain.answer import BASE_VERSION, Answer, Status
from tieout.domain.document import Given, Kind
from tieout.domain.period import Period
from tieout.domain.quantity import Quantity
from tieout.domain.query import QuerySpec
from tieout.domain.question import Route


@dataclass(frozen=True, slots=True)
class Budget:
    round_trips: int = 2
    """Between any two agents."""
    stage_seconds: float = 30
    time_to_live: float = 300
    """In seconds, not counting the wait for a person."""
    specialists: int = 3
    """Besides compliance, for an ordinary question."""
    sub_tasks: int = 12
    review_seconds: float = 3 * 24 * 3600

    def lowered(self, wanted: Mapping[str, Any]) -> "Budget":
        """A request may lower its workspace's budgets, never raise them."""
        return replace(self, **{name: min(value, getattr(self, name)) for name, value in wanted.items()})


@dataclass(frozen=True, slots=True)
class Rollout:
    version: str = BASE_VERSION
    percent: int = 0

    def version_for(self, conversation: str) -> str:
        """A conversation stays with its version, also as the percentage rises."""
        return self.version if zlib.crc32(conversation.encode()) % 100 < self.percent else BASE_VERSION


@dataclass(frozen=True, slots=True)
class Policy:
    """What an admin sets for a workspace."""

    budget: Budget = Budget()
    rollout: Rollout = Rollout()


@dataclass(frozen=True, slots=True)
class Request:
    """A question as accepted, with its time and scope frozen."""

    id: str
    text: str
    caller: Caller
    scope: Scope
    accepted_at: datetime
    conversation_id: str
    budget: Budget = Budget()
    route: Route | None = None
    """Forced by an admin."""
    abstain: bool = True
    """An admin may turn this off, to measure the ranker's best guess."""
    version: str = BASE_VERSION
    trial: bool = False
    """Asked again to try out a version, and by no user."""
    fingerprint: str = ""
    """Of what the caller sent, to tell a retry from another question under the same idempotency key."""
    query: QuerySpec | None = None
    """Set if it came as a query. `text` then only shows it."""
    language: str | None = None
    """For a query, the one that its answer is to be in."""

    def blank_answer(self, status: Status) -> Answer:
        return Answer(
            self.id,
            status,
            question=self.text,
            conversation_id=self.conversation_id,
            as_of=self.scope.as_of,
            version=self.version,
        )


@dataclass(frozen=True, slots=True)
class Feedback:
    question_id: str
    caller: str
    at: datetime
    wrong: bool = True
    comment: str = ""
    expected: str | None = None


@dataclass(frozen=True, slots=True)
class Correction:
    """A misread figure, known by its page and quote so that it is still corrected when the file is read again."""

    page: int | None
    quote: str
    misread: Decimal
    quantity: Quantity
    by: str
    block: int | None = None
    """Which table or paragraph it was in, to tell it from its like on the same page."""


@dataclass(frozen=True, slots=True)
class Upload:
    """What the uploader says of a document. It overrides what the document says of itself."""

    company: str | None = None
    published_at: datetime | None = None
    supersedes: str | None = None
    public: bool | None = None
    corrections: tuple[Correction, ...] = ()
    kind: Kind | None = None
    period: Period | None = None
    draft: bool | None = None
    to_erase: bool | None = None
    """An admin has asked for its erasure. Without this, nothing erases a withdrawn document."""

    @property
    def given(self) -> Given:
        return Given(self.company, self.kind, self.period, self.draft)

    def amended(self, changes: "Upload") -> "Upload":
        given = {name: value for name in self.__slots__ if (value := getattr(changes, name)) is not None}
        return replace(self, **given | {"corrections": self.corrections + changes.corrections})  # type: ignore[arg-type]


def digest(*parts: object) -> str:
    """An id that the same parts always give, so that a repeated request is known for one."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]
