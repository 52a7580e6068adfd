"""Printed figures that may be the one wanted, each with the query that would claim it."""

from collections.abc import Sequence

from tieout.agents.binder.labels import full_name
from tieout.agents.writer.claims import Claims
from tieout.agents.writer.references import marks
from tieout.domain.answer import Offer
from tieout.domain.fact import Fact
from tieout.domain.query import Measure, Periods, Query
from tieout.domain.value import Value
from tieout.finance.queries.printing import as_spec


def offered(facts: Sequence[Fact], writer: Claims) -> tuple[tuple[Offer, ...], list[str]]:
    """They are cited like claims, so that scope, embargo, compliance and erasure hold for them too."""
    offers, say = [], writer.phrases.say
    lines = [say("offers.heading")] if facts else []
    for place, fact in enumerate(facts, 1):
        number, period = writer.references.cite(fact.source, fact.id), writer.period(fact.period, fact.entity)
        label = writer.phrases.listed([full_name(fact), *filter(None, [period]), *writer.basis([fact], fact.quantity)])
        query = Query(
            (Measure(fact.id, op="cell"),),
            companies=(fact.entity,) if fact.entity else (),
            periods=(Periods.of(fact.period),) if fact.period else (),
        )
        offers.append(Offer(label, Value.of(fact.quantity), writer.references.citations[number - 1], as_spec(query)))
        figure = writer.phrases.figure(fact.quantity)
        lines.append(say("offers.line", place=place, label=label, figure=figure, marks=marks([number])))
    return tuple(offers), lines
