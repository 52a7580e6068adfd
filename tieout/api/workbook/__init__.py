"""An answer as an Excel workbook: inputs with their sources, and results as live formulas over them."""

import io
from collections.abc import Mapping
from dataclasses import asdict

from tieout.api.workbook import formulas, units
from tieout.api.workbook.formulas import Formula
from tieout.api.workbook.grid import Grid
from tieout.api.workbook.inputs import unit_of, write_inputs
from tieout.api.workbook.sheets import Book, Sheet
from tieout.domain.answer import Answer
from tieout.domain.query import QuerySpec
from tieout.finance.words import language_of


def as_workbook(answer: Answer) -> bytes:
    import xlsxwriter

    content, heading = io.BytesIO(), answer.text.partition("\n")[0]
    with xlsxwriter.Workbook(content, {"in_memory": True}) as workbook:
        book = Book(workbook, language_of(heading if answer.table and heading else answer.question))
        grid = Sheet(book, book.say("table")) if answer.table else None
        results = Sheet.listing(book, "results", (48, 22, 10, 48))
        inputs = write_inputs(book, answer)
        if grid and answer.table:
            Grid(grid, answer.table, inputs).write(heading or answer.question)
        _write_results(results, answer, inputs)
        if answer.query:
            _write_query(Sheet.listing(book, "query", (16, 90)), answer.query)
    return content.getvalue()


def _write_results(sheet: Sheet, answer: Answer, inputs: Mapping[str, Formula]) -> None:
    figures = [(claim, claim.value) for claim in answer.claims if claim.value]
    for row, (claim, value) in enumerate(figures, 1):
        name = " ".join(filter(None, (claim.company, claim.period, claim.subject)))
        sheet.texts(row, (name, None, unit_of(value), claim.calculation.expression if claim.calculation else None))
        formula = formulas.of_program(claim.program, inputs, value)
        sheet.number(row, 1, formulas.number(value), formula, {"num_format": units.in_full(value)})
    for row, line in enumerate((answer.question, *answer.text.splitlines()), len(figures) + 2):
        sheet.text(row, 0, line)


def _write_query(sheet: Sheet, query: QuerySpec) -> None:
    given = (
        (field, value if isinstance(value, tuple) else (value,)) for field, value in asdict(query).items() if value
    )
    for row, texts in enumerate(((field, str(each)) for field, values in given for each in values), 1):
        sheet.texts(row, texts)
