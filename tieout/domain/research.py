from dataclasses import dataclass

from tieout.domain.plan import Outcome


@dataclass(frozen=True, slots=True)
class Research:
    """Cited figures and sentences, gathered for a risk report or for one persona."""

    outcomes: tuple[Outcome, ...] = ()
    persona: str | None = None
