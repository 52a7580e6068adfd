"""A primary statement in each report, whole, however many pages it takes."""

from collections.abc import Iterator, Sequence
from itertools import chain

from tieout.agents.executor.spreads import rows
from tieout.agents.executor.spreads.labels import says, table_title, words
from tieout.agents.executor.spreads.reports import Reports
from tieout.agents.executor.spreads.rows import Printing
from tieout.domain.fact import Fact, Footing, Statement
from tieout.domain.period import Period
from tieout.finance.vocabulary import load

Table = list[Fact]
_STATEMENTS = (Statement.INCOME, Statement.BALANCE, Statement.CASH_FLOW, Statement.EQUITY)


def named(name: str) -> Statement | None:
    """By its id or a usual name. A statement of comprehensive income is found by its title, as a note is."""
    spreads = load("spreads")
    fillers = tuple(chain.from_iterable(map(words, spreads["statement_fillers"])))

    def core(text: str) -> list[str]:
        return [word for word in words(text) if word not in fillers]

    names = ((each, (*spreads["statements"][each], *load("tables")["titles"][each])) for each in _STATEMENTS)
    found = next((each for each, usual in names if core(name) in map(core, usual)), None)
    return None if says(name, "comprehensive") else found


def printings(statement: Statement, reports: Reports) -> Iterator[Printing]:
    """A report gives several where it prints the quarter and the year to date as statements of their own."""
    for document in reports.documents:
        cells = reports.cells(reports.shelf.facts_in_statements([document], [statement]))
        runs = sorted(_runs(rows.by_table(cells), statement), key=lambda run: _merit(run, statement), reverse=True)
        covered: set[Period] = set()
        for run in (run for run in runs if _is_titled_alike(run[0], runs[0][0])):
            if statement is Statement.EQUITY:
                found = _by_component(rows.stacked(row for table in run for row in rows.of_grid(table)))
            else:
                found = rows.of_statement([fact for table in run for fact in table])
            if covered.isdisjoint((printing := Printing(document, found)).periods):
                covered |= printing.periods
                yield printing


def _by_component(found: list[rows.Row]) -> list[rows.Row]:
    columns = list(dict.fromkeys(row.column for row in found))
    return sorted(found, key=lambda row: columns.index(row.column))


def _runs(tables: Sequence[Table], statement: Statement) -> list[list[Table]]:
    """A report may print it again in its commentary, or for its guarantors. Each printing is a run of tables."""
    runs: list[list[Table]] = []
    for table in tables:
        if runs and _goes_on(table, runs[-1], statement):
            runs[-1].append(table)
        else:
            runs.append([table])
    return runs


def _goes_on(table: Table, run: list[Table], statement: Statement) -> bool:
    repeated = _anchors([table], statement) & _anchors(run, statement)
    is_near = (table[0].source.page or 0) - (run[-1][-1].source.page or 0) <= 1 + (statement is Statement.EQUITY)
    is_another = says(table[0].caption, "comprehensive") and not says(run[0][0].caption, "comprehensive")
    return is_near and not is_another and len(repeated) <= _is_titled_alike(table, run[0])


def _is_titled_alike(one: Table, other: Table) -> bool:
    return words(table_title(one[0].caption)) == words(table_title(other[0].caption))


def _anchors(run: Sequence[Table], statement: Statement) -> set[str | None]:
    metrics = {fact.metric for table in run for fact in table if not fact.basis.segment}
    return metrics & set(load("tables")["anchors"].get(statement, ()))


def _merit(run: list[Table], statement: Statement) -> tuple[int, ...]:
    """Of equals the later, since the commentary comes first."""
    facts = [fact for table in run for fact in table]
    is_proven = any(fact.footing is Footing.FOOTS for fact in facts)
    is_current = any(fact.basis.restated is not False for fact in facts)
    size = len({(fact.source.block, fact.source.row) for fact in facts})
    return (
        min(len(_anchors(run, statement) - {"comprehensive_income"}), 3),
        is_current,
        is_proven,
        size,
        facts[0].source.block,
    )
