"""A primary statement in each report, whole, however many pages it takes."""

from collections.abc import Iterator, Sequence
from itertools import chain

from tieout.agents.executor.spreads import rows
from tieout.agents.executor.spreads.reports import Reports
from tieout.agents.executor.spreads.rows import Printing, words
from tieout.domain.fact import Fact, Footing, Statement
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
    return None if "comprehensive" in name.lower() else found


def printings(statement: Statement, reports: Reports) -> Iterator[Printing]:
    for document in reports.documents:
        cells = reports.cells(reports.shelf.facts_in_statements([document], [statement]))
        if runs := _runs(rows.by_table(fact for fact in cells if not fact.basis.adjusted), statement):
            tables = max(runs, key=lambda run: _merit(run, statement))
            if statement is Statement.EQUITY:
                yield Printing(document, _by_component(rows.stacked(row for t in tables for row in rows.of_grid(t))))
            else:
                yield Printing(document, [row for table in tables for row in rows.of_statement(table)])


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
    return is_near and len(repeated) <= (words(table[0].caption) == words(run[0][0].caption))


def _anchors(run: Sequence[Table], statement: Statement) -> set[str | None]:
    metrics = {fact.metric for table in run for fact in table if not fact.basis.segment}
    return metrics & set(load("tables")["anchors"].get(statement, ()))


def _merit(run: list[Table], statement: Statement) -> tuple[int, bool, bool, int]:
    facts = [fact for table in run for fact in table]
    is_proven = any(fact.footing is Footing.FOOTS for fact in facts)
    is_current = any(fact.basis.restated is not False for fact in facts)
    size = len({(fact.source.block, fact.source.row) for fact in facts})
    return min(len(_anchors(run, statement) - {"comprehensive_income"}), 3), is_current, is_proven, size
