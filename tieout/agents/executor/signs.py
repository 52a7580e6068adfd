"""Costs and outflows are positive, however a report prints them and however their row was found."""

from tieout.agents.binder.authority import table_of
from tieout.agents.binder.labels import is_expense
from tieout.agents.binder.lookup import Library
from tieout.agents.binder.profits import is_deduction
from tieout.domain.fact import Aspect, Fact, Statement
from tieout.domain.plan import Program
from tieout.domain.query import Measure
from tieout.finance import programs
from tieout.finance.formulas import AROUND_TAX
from tieout.finance.metrics import METRICS
from tieout.finance.sums import plain, row_pattern


def signed(fact: Fact, measure: Measure, library: Library) -> Program:
    program = programs.fact(fact)
    if fact.quantity.amount < 0 and _is_cost(fact, measure) and not _is_credit(fact, library):
        return programs.call("abs", program)
    if fact.metric == measure.metric == "minority_profit" and not measure.qualifiers and is_deduction(fact, library):
        return programs.call("negate", program)
    is_tax = fact.metric == measure.metric == "income_tax" and not measure.qualifiers
    return programs.call("negate", program) if is_tax and _is_added_to_profit(fact, library) else program


def _is_cost(fact: Fact, measure: Measure) -> bool:
    if fact.aspect is not Aspect.LEVEL:
        return False
    if fact.metric in METRICS:
        return METRICS[fact.metric].cost and (fact.metric == measure.metric or fact.statement is not None)
    asked = METRICS.get(measure.metric or "")
    if asked and asked.cost and (not measure.qualifiers or fact.statement is Statement.CASH_FLOW):
        return not row_pattern("either_way").search(fact.label.lower())
    return is_expense(fact) or _is_outflow(fact)


def _is_outflow(fact: Fact) -> bool:
    is_paid = fact.statement is Statement.CASH_FLOW and row_pattern("outflows").search(plain(fact.label))
    return bool(is_paid) and not row_pattern("either_way").search(fact.label.lower())


def _is_credit(fact: Fact, library: Library) -> bool:
    """A minus in a row of the income statement that is a plain cost in another year."""
    place = fact.source.document_id, fact.source.block, fact.source.row
    row = (each for each in library.facts if (*table_of(each), each.source.row) == place)
    is_mixed = any(each.quantity.amount > 0 and each.aspect is Aspect.LEVEL for each in row)
    return fact.statement is Statement.INCOME and is_mixed


def _is_added_to_profit(tax: Fact, library: Library) -> bool:
    around = (library.metric(Measure(metric=key), tax.period, tax.source.document_id) for key in AROUND_TAX)
    before, *afters = (found and found.fact.quantity.amount for found in around)
    after = next(filter(None, afters), None)
    return bool(before and after and (after - before) * tax.quantity.amount > 0)
