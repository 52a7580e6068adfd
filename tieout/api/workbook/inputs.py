"""The printed figures that an answer rests on, each linked to its source."""

from collections.abc import Iterable
from dataclasses import replace

from tieout.api.workbook import formulas, units
from tieout.api.workbook.formulas import Formula
from tieout.api.workbook.sheets import Book, Sheet
from tieout.domain.answer import Answer
from tieout.domain.value import Input, Value


def write_inputs(book: Book, answer: Answer) -> dict[str, Formula]:
    """Adds the sheets of inputs and of sources. Gives each input's cell, by the id of its fact."""
    inputs = Sheet.listing(book, "inputs", (48, 22, 10, 48, 8, 70))
    sources = Sheet.listing(book, "sources", (48, 8, 10, 90))
    cited = {each.n: (row, each) for row, each in enumerate(answer.citations, 1)}
    for row, source in cited.values():
        sources.texts(row, (source.title, source.page, f"[{source.n}]", source.quote, source.notice))
    cells = {}
    for row, (key, given) in enumerate(dict(_ends(book, answer)).items(), 1):
        cells[key] = Formula(inputs.address(row, 1), formulas.number(given.value))
        inputs.texts(row, (given.name, None, unit_of(given.value)))
        inputs.number(row, 1, cells[key].result, None, {"num_format": units.in_full(given.value)})
        if given.citation in cited:
            at, source = cited[given.citation]
            inputs.link(row, 3, source.title or f"[{source.n}]", sources.address(at, 0))
            inputs.text(row, 4, source.page, {"align": "left"})
            inputs.text(row, 5, source.quote)
    return cells


def unit_of(value: Value) -> str:
    return (value.unit or "") + (f"/{value.per}" if value.per else "") + (f" … {value.upper}" if value.upper else "")


def _ends(book: Book, answer: Answer) -> Iterable[tuple[str, Input]]:
    """A range takes a row for each of its ends."""
    for given in (each for each in _inputs(answer) if each.citation):
        key, value = given.fact_id or f"{given.name}/{given.citation}", replace(given.value, upper=None)
        yield key, replace(given, value=value)
        if given.value.upper:
            name, value = book.say("upper_end", name=given.name), replace(value, amount=given.value.upper)
            yield formulas.upper_end(key), replace(given, name=name, value=value)


def _inputs(answer: Answer) -> Iterable[Input]:
    for claim in answer.claims:
        if claim.calculation:
            yield from claim.calculation.inputs
        elif claim.value and claim.program and claim.program.handles and claim.citations:
            name = " ".join(filter(None, (claim.period, claim.subject)))
            yield Input(name, claim.value, claim.citations[0], claim.program.handles[0])
    yield from answer.table.inputs if answer.table else ()
