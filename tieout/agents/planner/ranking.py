"""Which row of a table is largest: "which segment grew fastest?", 哪个产品毛利率最高."""

from collections import defaultdict

from tieout.agents.planner.lookup import Library
from tieout.agents.planner.matching import listed, spaced
from tieout.domain.fact import Aspect, Fact
from tieout.domain.period import Period
from tieout.domain.query import Measure
from tieout.finance.formulas import inputs
from tieout.finance.synonyms import atoms
from tieout.finance.vocabulary import load


def rivals(among: str, library: Library, measure: Measure, period: Period | None) -> list[Measure]:
    """The measure for each row of the one breakdown that is of the kind asked about."""
    if not measure.metric or measure.qualifiers:
        return []
    wanted = inputs(measure.metric)
    tables: dict[tuple[object, ...], dict[str, Fact]] = defaultdict(dict)
    for fact in library.facts:
        name = fact.basis.segment
        is_dated = period is None or (fact.period and fact.period.closes == period.closes)
        if (
            name
            and is_dated
            and fact.metric in wanted
            and fact.aspect is Aspect.LEVEL
            and fact.source.column is not None
        ):
            tables[fact.source.document_id, fact.source.block, fact.parents][name] = fact
    kind = _kind(among)
    for report in library.reports(period):
        own = [rows for (document, *_), rows in tables.items() if document == report.id]
        fitting = [rows for rows in own if len(rows) > 1 and _is_of_kind(next(iter(rows.values())), kind)]
        if fitting:
            names = [
                name
                for name in max(fitting, key=len)
                if not any(word in spaced(atoms(name)) for word in listed("not_ranked"))
            ]
            return [Measure(name, measure.metric, (name,)) for name in names]
    return []


def _kind(among: str) -> list[str]:
    groups = [[spaced(atoms(word)) for word in kind["words"]] for kind in load("matching")["kinds"]]
    return next((words for words in groups if any(word in spaced(atoms(among)) for word in words)), [])


def _is_of_kind(fact: Fact, kind: list[str]) -> bool:
    """The nearest heading that names any kind decides."""
    every = [spaced(atoms(word)) for group in load("matching")["kinds"] for word in group["words"]]
    for heading in (*reversed(fact.parents), *fact.headers, fact.caption, *reversed(fact.source.section)):
        text = spaced(atoms(heading))
        if any(word in text for word in every):
            return any(word in text for word in kind)
    return False
