"""What is reported in a deliberation. An option is known by its place in `Panel.options`."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum


class Round(StrEnum):
    OPENING = "opening"
    DEBATE = "debate"
    ADVERSARIAL = "adversarial"


@dataclass(frozen=True, slots=True)
class Seat:
    persona: str
    weight: float = 1.0
    sat: int = 0
    upheld: int = 0
    """Its record in this workspace: the decisions it took part in, and those in which its opening view prevailed."""


@dataclass(frozen=True, slots=True)
class Resolution:
    """A consensus, as the workspace remembers it."""

    question: str
    entities: tuple[str, ...]
    choice: str
    on: date
    upheld: tuple[str, ...] = ()
    overruled: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Panel:
    options: tuple[str, ...]
    seats: tuple[Seat, ...]
    confidence: float
    """That the question could have been answered directly."""
    agreement_needed: float
    precedents: tuple[Resolution, ...] = ()


@dataclass(frozen=True, slots=True)
class Point:
    text: str = ""
    """A model's words, and empty unless they are free of figures and directions."""
    evidence: tuple[int, ...] = ()
    """Places among the persona's own `Research.outcomes`."""


@dataclass(frozen=True, slots=True)
class Opinion:
    persona: str
    round: Round
    ranking: tuple[int, ...]
    conviction: float
    reason: Point
    objection: Point
    """What speaks against its own first choice."""


@dataclass(frozen=True, slots=True)
class Tally:
    opinions: tuple[Opinion, ...]
    """Each persona's latest."""
    scores: tuple[float, ...]
    """Each option's share of the weighted ranking points."""
    leader: int
    agreement: float
    unmet: tuple[str, ...]
    """The checks that stand between this and a consensus."""
    rounds: tuple[Round, ...]
