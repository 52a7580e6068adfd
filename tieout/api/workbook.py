"""An answer as an Excel workbook: inputs with their sources, and results as live formulas over them."""

import io
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from tieout.agents.writer.phrases import Phrases
from tieout.domain.answer import Answer
from tieout.domain.plan import Program
from tieout.domain.quantity import PERCENT
from tieout.domain.value import Input, Value
from tieout.finance.words import language_of

# Percentages are fractions in a workbook, so "percent" is a plain division.
_FORMULAS = {
    "add": "SUM({all})",
    "subtract": "({0}-{1})",
    "multiply": "({0}*{1})",
    "divide": "({0}/{1})",
    "percent": "({0}/{1})",
    "growth": "(({0}-{1})/ABS({1}))",
    "cagr": "(({0}/{1})^(1/{2})-1)",
    "average": "AVERAGE({all})",
    "abs": "ABS({0})",
    "negate": "(-{0})",
    "max": "MAX({all})",
    "min": "MIN({all})",
    "count": "COUNT({all})",
    **dict.fromkeys(("formula", "unit", "as_percent"), "{0}"),
}
_COMPARISONS = {"count_above": ">", "count_below": "<"}


def as_workbook(answer: Answer) -> bytes:
    import xlsxwriter

    phrases, content = Phrases(language_of(answer.question)), io.BytesIO()
    as_text = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
    with xlsxwriter.Workbook(content, as_text) as book:
        results, inputs, sources = (
            _Sheet(book, phrases.say(f"workbook.{name}")) for name in ("results", "inputs", "sources")
        )
        cells: dict[str, str] = {}
        for key, given in _inputs(answer).items():
            cited = answer.citations[given.citation - 1]
            cells[key] = inputs.add(
                [given.name, None, _unit(given.value), cited.title, cited.page, cited.quote], given.value
            )
        for claim in answer.claims:
            if claim.value:
                name = " ".join(filter(None, (claim.company, claim.period, claim.subject)))
                formula = (
                    claim.program
                    and all(handle in cells for handle in claim.program.handles)
                    and _formula(claim.program, cells)
                )
                results.add(
                    [name, None, _unit(claim.value), claim.calculation and claim.calculation.expression],
                    claim.value,
                    formula or None,
                )
        for line in ("", answer.question, *answer.text.splitlines()):
            results.add([line])
        for cited in answer.citations:
            sources.add([cited.title, cited.page, f"[{cited.n}]", cited.quote])
    return content.getvalue()


class _Sheet:
    def __init__(self, book: Any, layout: str) -> None:
        """`layout` is the sheet's name and then its headers, parted by "|"."""
        name, *headers = layout.split("|")
        self._sheet = book.add_worksheet(name)
        self._formats = {
            True: book.add_format({"num_format": "0.00%"}),
            False: book.add_format({"num_format": "#,##0.00##"}),
        }
        self._row = 0
        self._sheet.write_row(0, 0, headers, book.add_format({"bold": True, "bottom": 1}))
        self._sheet.freeze_panes(1, 0)
        for column, width in enumerate((48, 22, 10, 48, 8, 60)):
            self._sheet.set_column(column, column, width)

    def add(self, texts: Sequence[object], value: Value | None = None, formula: str | None = None) -> str:
        """Returns the address of the value, which stands in the second column."""
        self._row += 1
        for column, text in enumerate(texts):
            if text:
                (self._sheet.write_number if isinstance(text, int) else self._sheet.write_string)(
                    self._row, column, text
                )
        if value:
            is_percent = value.unit == PERCENT
            number = float(Decimal(value.amount).scaleb(-2 if is_percent else 0))
            if formula:
                self._sheet.write_formula(self._row, 1, f"={formula}", self._formats[is_percent], number)
            else:
                self._sheet.write_number(self._row, 1, number, self._formats[is_percent])
        return f"'{self._sheet.name}'!B{self._row + 1}"


def _inputs(answer: Answer) -> dict[str, Input]:
    worked = [each for claim in answer.claims if claim.calculation for each in claim.calculation.inputs]
    looked_up = [
        Input(
            " ".join(filter(None, (claim.period, claim.subject))),
            claim.value,
            claim.citations[0],
            claim.program.handles[0],
        )
        for claim in answer.claims
        if claim.value and claim.program and not claim.calculation
    ]
    return {each.fact_id or f"{each.name}/{each.citation}": each for each in (*looked_up, *worked) if each.citation}


def _unit(value: Value) -> str:
    return (value.unit or "") + (f"/{value.per}" if value.per else "") + (f" … {value.upper}" if value.upper else "")


def _formula(program: Program, cells: Mapping[str, str]) -> str:
    if program.op == "fact":
        return cells[program.ref or ""]
    if program.op == "constant":
        return f"({program.value:f}{'%' if program.ref == PERCENT else ''})"
    args = [_formula(arg, cells) for arg in program.args]
    if program.op in _COMPARISONS:
        return f"({'+'.join(f'N({arg}{_COMPARISONS[program.op]}{args[0]})' for arg in args[1:])})"
    return _FORMULAS[program.op].format(*args, all=",".join(args))
