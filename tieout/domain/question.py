from dataclasses import dataclass
from enum import StrEnum

from tieout.domain.fact import Basis, Statement
from tieout.domain.period import Period
from tieout.domain.query import Measure, QuerySpec

ITEMS = "items"
"""As `Question.among`: the rows of the note on the metric asked about."""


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
    """Who decided: "rules", "examples", "classifier", "forced" or "query"."""
    reason: str | None = None
    """For a refusal or chat, which one: the key of its wording."""
    confidence: float = 1.0
    """Under 1 only where the classifier decided."""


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
    GUIDANCE = "guidance"
    """The guidance held against the actual figure."""
    EXPLAIN = "explain"
    """How the last answer was worked out."""


class Baseline(StrEnum):
    """What a change is measured from, where the question names one period."""

    YEAR_AGO = "year_ago"
    PREVIOUS = "previous"
    YEAR_START = "year_start"


@dataclass(frozen=True, slots=True)
class Question:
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
    currency: str | None = None
    """The one currency that it asks for the figure in."""
    operation: Operation = Operation.VALUE
    unexplained: tuple[str, ...] = ()
    """Content words that none of the above accounts for. They block a figure whose facts do not mention them."""
    topic: str = ""
    """The question less its company names, pleasantries and instructions: what to search for."""
    scale: int | None = None
    decimals: int | None = None
    """The scale and rounding that the asker wants the text in."""
    document_ids: tuple[str, ...] = ()
    """Documents that state no company, which the question names by their files."""
    measures: tuple[Measure, ...] = ()
    literal: Measure | None = None
    """All its words as one name, in case "and", "average" or "increase" are only part of a row's label."""
    definitions: tuple[Measure, ...] = ()
    """Formulas that the question spells out: each defines its `metric`, or else its `text`, as its one argument."""
    own_periods: tuple[tuple[Period, ...], ...] = ()
    """For each of `entities`, where they differ: "A in 2024 and B in fiscal 2025", "in its latest year"."""
    baseline: Baseline | None = None
    between: bool = False
    """It holds two companies or measures against each other, and not each against its own past."""
    falling: bool = False
    """It asks by how much something fell, so that a fall is a positive figure."""
    unit: str | None = None
    """The kind of figure wanted, if the question says: "percent", "ratio", "money" or "count"."""
    extreme: str | None = None
    """"largest" or "smallest", if it asks which is."""
    among: str | None = None
    """The kind of row that `extreme` ranks, where the question does not list them: "segment", "产品"."""
    statement: Statement | None = None
    """The one statement that the asker says to use."""
    wants_figure: bool = False
    """It asks "how much", or names a metric and little else."""
    wants_reason: bool = False
    wants_research: bool = False
    """It asks for third parties' views: those of `publishers`, or with none named anyone's."""
    publishers: tuple[str, ...] = ()
    views: tuple[str, ...] = ()
    """Which of their rating and target price it asks for."""
    wants_draft: bool = False
    is_on_file: bool = False
    """It names its periods, and the company has reported on all of them."""
    parts: tuple["Question", ...] = ()
    """Set if it is several questions. The fields above then cover them all, for search."""
    unread: tuple[str, ...] = ()
    """Words that would change the figure, and that this reading makes no use of. Its row must print them."""
    query: QuerySpec | None = None
    """Set if it is to be run as this query, and nothing else of it read."""
    is_unsure: bool = False
    """The query may not be the one meant, or leaves `unread` out: it is shown to the asker, and not run."""
