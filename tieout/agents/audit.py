"""Works an old answer out again from the evidence that it was frozen with."""

from collections.abc import Iterator
from decimal import Decimal

from tieout.agents import analyst
from tieout.agents.analyst.scripts import rerun
from tieout.domain.analysis import Analysis
from tieout.domain.answer import Answer, Claim
from tieout.domain.errors import CalculationError
from tieout.domain.fact import Fact
from tieout.domain.value import Value
from tieout.finance.programs import evaluate
from tieout.sandbox import Sandbox
from tieout.store import Shelf


def differences(answer: Answer, shelf: Shelf) -> Iterator[str]:
    """`shelf` must hold the cited documents, withdrawn ones too."""
    handles = [cited.fact_id for cited in answer.citations]
    handles += [each.fact_id for each in answer.table.inputs] if answer.table else []  # A sentence may hold several.
    facts = {fact.id: fact for fact in shelf.facts(filter(None, handles))}
    for cited in answer.citations:
        if not shelf.holds(cited.document_id):
            yield f"[{cited.n}] is of a document that has been erased."
        elif cited.fact_id and cited.fact_id not in facts:
            yield f"[{cited.n}] is no longer in the store."
        elif cited.fact_id and facts[cited.fact_id].source.quote != cited.quote:
            yield f"[{cited.n}] now reads “{facts[cited.fact_id].source.quote}”, not “{cited.quote}”."
    for claim in answer.claims:
        yield from _recomputed(claim, facts)
    if table := answer.table:
        named = [
            (f"{row.company} ", *each) for row in table.rows for each in zip(table.columns, row.cells, strict=True)
        ]
        for who, column, cell in (*named, *(("", each.column, each.cell) for each in table.totals)):
            subject = f"{who}{column.label} {column.period or ''}".strip()
            yield from _recomputed(Claim("", subject=subject, value=cell.value, program=cell.program), facts)


def analysis_differences(analysis: Analysis, shelf: Shelf, sandbox: Sandbox | None) -> Iterator[str]:
    if analyst.replay(analysis, shelf) != analysis:
        yield "The analysis now gives other results from the same data."
    for script in analysis.scripts:
        if sandbox is None or analysis.material is None:
            yield "Its code could not be run again, since this server has no sandbox."
        elif (again := rerun(sandbox, script, analysis.material)).result != script.result:
            yield f"Its code now gives {again.fault or again.result}, not {script.result}."


def _recomputed(claim: Claim, facts: dict[str, Fact]) -> Iterator[str]:
    if claim.value is None or claim.program is None:
        return
    try:
        again = Value.of(evaluate(claim.program, facts))
    except CalculationError as error:
        yield f"{claim.subject} can no longer be calculated. {error}"
        return
    if (Decimal(again.amount), again.unit) != (Decimal(claim.value.amount), claim.value.unit):
        yield f"{claim.subject} is now {again.amount} ({again.unit}), not {claim.value.amount} ({claim.value.unit})."
