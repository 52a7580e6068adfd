"""A measure's values for many companies, as typed columns. Each is bound once, and kept until its sources change."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tieout.agents.executor.cells import Cells
from tieout.agents.executor.measures import WORDS
from tieout.domain.document import Document
from tieout.domain.period import Period
from tieout.domain.plan import Gap, NoteKind, Outcome, Reason
from tieout.domain.query import Measure
from tieout.domain.selection import Heading, Unjudged
from tieout.finance import formulas, vocabulary
from tieout.finance.queries.periods import spell_one
from tieout.store.figures import Figures, Settled

Mask = NDArray[np.bool_]
_COMPANIES_A_BATCH = 100


class Values:
    """In the order of the companies."""

    def __init__(self, settled: Sequence[Settled], times: int | None = None) -> None:
        """With `times`, it is one value that holds for so many companies."""
        self.settled = list(settled) * (1 if times is None else times)
        self.is_constant = times is not None
        self._own, self._times = settled, 1 if times is None else times
        self.known: Mask = self._column([each.gap is None for each in settled], bool)
        self.units: dict[str | None, Mask] = {
            unit: self._column([each.unit == unit for each in settled], bool) & self.known
            for unit in dict.fromkeys(each.unit for each in settled if each.gap is None)
        }
        self.amounts = self._amounts(0)
        """Only for comparing. Rounding to a float keeps the order of decimals, and their ties."""

    def scaled(self, power: int) -> NDArray[np.float64]:
        return self._amounts(power) if power else self.amounts

    def ranks(self) -> "Values":
        """1 for the largest, among those in the commonest unit. Ties share a rank."""
        wanted = self.commonest_units(self.known)[:1]
        ordered = np.sort(self.amounts[self.units[wanted[0]]]) if wanted else self.amounts[:0]
        places = (len(ordered) + 1 - np.searchsorted(ordered, self.amounts, "right")).tolist()
        gaps = (each.gap or (None if [each.unit] == wanted else _in_other_unit(each, wanted)) for each in self.settled)
        return Values(
            [Settled("", None if gap else Decimal(at), gap=gap) for at, gap in zip(places, gaps, strict=True)]
        )

    def _amounts(self, power: int) -> NDArray[np.float64]:
        amounts = (each.amount for each in self._own)
        return self._column([np.nan if each is None else float(each.scaleb(power)) for each in amounts], float)

    def _column(self, values: Sequence[object], kind: type) -> NDArray[Any]:
        return np.repeat(np.array(values, kind), self._times)

    def commonest_units(self, among: Mask) -> list[str | None]:
        counts = Counter({unit: int((mask & among).sum()) for unit, mask in self.units.items()})
        return sorted(+counts, key=lambda unit: (-counts[unit], int((self.units[unit] & among).argmax())))


@dataclass(frozen=True)
class Columns:
    companies: tuple[str | None, ...]
    cells: Cells
    kept: Figures

    def values(self, measure: Measure, period: Period | None) -> Values:
        if measure.op == "rank":
            return self.values(measure.args[0], period).ranks()
        if is_constant(measure):
            return Values([_settled(self.cells.outcome(measure, None, period), "")], len(self.companies))
        if self.cells.embargo.is_in_force or any(node.op in (WORDS, "of", "cell") for node in measure.nodes):
            # These depend on more than the company's own documents.
            return Values([_settled(self.cells.outcome(measure, each, period), "") for each in self.companies])
        source = self.cells.source
        key = _digest([measure, source.define, source.language]), spell_one(period) if period else ""
        derived, place = source.shelf.documents.derived, (key, self.companies)
        values = derived(place, lambda: None) or Values(self._settle(key, measure, period))
        return values if source.degraded else derived(place, lambda: values)

    def lacking(
        self, heading: Heading, values: Values, wanted: Sequence[str | None], among: Mask
    ) -> tuple[Unjudged, ...]:
        """Why each has no figure; or else that its figure is not in the unit wanted."""
        groups: dict[Gap, list[str]] = defaultdict(list)
        for at in np.flatnonzero(among).tolist():
            settled = values.settled[at]
            groups[settled.gap or _in_other_unit(settled, wanted)].append(self.companies[at] or "")
        return tuple(Unjudged(tuple(companies), gap, heading) for gap, companies in groups.items())

    def _settle(self, key: tuple[str, str], measure: Measure, period: Period | None) -> list[Settled]:
        shelf = self.cells.source.shelf
        sources = shelf.documents.derived((_sources, self.companies), self._sources)
        found = self.kept.read(*key, self.companies)
        stale = (each for each in self.companies if each not in found or found[each].sources != sources[each])
        inputs = {key for leaf in measure.leaves if leaf.metric for key in formulas.inputs(leaf.metric)}
        while batch := list(islice(stale, _COMPANIES_A_BATCH)):
            shelf.facts_by_metric(shelf.documents.about(*batch), inputs)  # In one trip, for the binder to find at hand.
            fresh = {each: _settled(self.cells.outcome(measure, each, period), sources[each]) for each in batch}
            if not self.cells.source.degraded:  # What a search missed while it was down may yet be there.
                self.kept.write(*key, fresh, shelf)
            found |= fresh
        return [found[each] for each in self.companies]

    def _sources(self) -> dict[str | None, str]:
        documents = self.cells.source.shelf.documents
        return {company: _sources(documents.about(company)) for company in self.companies}


def is_constant(measure: Measure) -> bool:
    """Whether it is the same for every company."""
    if measure.op in ("of", "cell", "constant") or measure.is_aggregate:
        return True
    return bool(measure.args) and measure.op != "rank" and all(map(is_constant, measure.args))


def _in_other_unit(settled: Settled, wanted: Sequence[str | None]) -> Gap:
    return Gap(Reason.OTHER_UNIT, " ".join(unit or "?" for unit in (settled.unit, *wanted)))


def _settled(outcome: Outcome, sources: str) -> Settled:
    quantity = outcome.quantity
    if quantity is None:
        return Settled(sources, text=next(iter(outcome.task.spans), None), gap=outcome.gap)
    if any(note.kind is NoteKind.NEGATIVE_BASE for note in outcome.task.notes):  # A smaller loss is no growth.
        return Settled(sources, gap=Gap(Reason.NEGATIVE_BASE))
    if quantity.upper is not None or quantity.scale is None:
        return Settled(sources, gap=Gap(Reason.SCALE if quantity.upper is None else Reason.RANGE))
    return Settled(sources, quantity.amount, quantity.unit)


def _sources(documents: Sequence[Document]) -> str:
    """All that a company's figures depend on."""
    editions = (
        (each.id, each.edition, each.issued, each.published_at.timestamp(), each.supersedes) for each in documents
    )
    return _digest([_release(), *editions])


@cache
def _release() -> str:
    """Another release, or an operator's own formulas, may bind a name to another cell."""
    package = Path(__file__).parents[2]
    files = sorted(path for folder in ("agents", "finance") for path in (package / folder).rglob("*.*"))
    own = (hashlib.sha256(path.read_bytes()).digest() for path in files if path.suffix in (".py", ".toml"))
    return _digest([vocabulary.additions(), *own])


def _digest(parts: Iterable[object]) -> str:
    return hashlib.blake2b(repr(list(parts)).encode(), digest_size=10).hexdigest()
