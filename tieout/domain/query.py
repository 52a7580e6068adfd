from dataclasses import dataclass
from enum import StrEnum

from tieout.domain.fact import Basis
from tieout.domain.period import Period


class Route(StrEnum):
    REFUSE = "refuse"
    CHAT = "chat"
    FACT = "fact"
    PASSAGE = "passage"
    CALCULATION = "calculation"
    COMPARISON = "comparison"
    TREND = "trend"
    REPORT = "report"
    CLARIFY = "clarify"


@dataclass(frozen=True, slots=True)
class Routing:
    route: Route
    layer: str = "rules"
    """Who decided: "rules", "examples", "classifier" or "forced"."""
    reason: str | None = None
    """For a refusal or chat, which one: the key of its wording."""


class Operation(StrEnum):
    VALUE = "value"
    CHANGE = "change"
    GROWTH = "growth"
    CAGR = "cagr"
    AVERAGE = "average"
    SUM = "sum"
    RATIO = "ratio"
    COMPARE = "compare"
    TREND = "trend"
    EXPLAIN = "explain"
    """How the last answer was worked out."""


@dataclass(frozen=True, slots=True)
class Query:
    """A question, parsed once for router, search, planner and checks alike, with a follow-up's gaps filled."""

    text: str
    language: str = "en"
    entities: tuple[str, ...] = ()
    unknown_entities: tuple[str, ...] = ()
    """Companies that the question names and no document in scope is about."""
    choices: tuple[str, ...] = ()
    """The companies that an ambiguous name could mean."""
    metrics: tuple[str, ...] = ()
    """Ids of dictionary metrics and registered formulas."""
    periods: tuple[Period, ...] = ()
    basis: Basis = Basis()
    operation: Operation = Operation.VALUE
    unexplained: tuple[str, ...] = ()
    """Content words that none of the above accounts for. They block a figure whose facts do not mention them."""
    topic: str = ""
    """The question less its company names, pleasantries and instructions: what to search for."""
    scale: int | None = None
    decimals: int | None = None
    """The scale and rounding that the asker wants the text in."""
