"""Answers and tables on a terminal."""

import csv
import re
import sys
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from tieout.domain.answer import Answer, Citation

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_FORMULA = re.compile(r'(^|;)(?=[\s"]*[-=+@＝＋－＠])')
_QUOTE_CHARACTERS = 200


def plain(text: str) -> str:
    """A document's text must not be able to steer the terminal."""
    return _CONTROLS.sub("", text)


def show_json(value: object) -> None:
    import msgspec

    click.echo(msgspec.json.format(msgspec.json.encode(value), indent=2))


def show_answer(answer: "Answer") -> None:
    click.echo(plain(answer.caption))
    for citation in answer.citations:
        if not answer.is_tabular or f"[{citation.n}]" in answer.caption:
            show_citation(citation)
    if answer.is_tabular:
        from tieout.cli.grids import show_grid

        click.echo()
        show_grid(answer.grid())
    for note in answer.degraded:
        click.secho(f"  ! {plain(note)}", fg="yellow")
    if answer.status == "pending_review":
        click.secho(f"  {answer.id}", dim=True)


def show_csv(answer: "Answer") -> None:
    """The notes go to standard error, so that the output is the table alone."""
    from tieout.domain.grid import remarks
    from tieout.domain.records import CellRecord, records

    table, titles = answer.as_table(), {each.document_id: each.title for each in answer.citations}
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(CellRecord._fields)
    for *fields, notes, citations in records(table):
        cited = "; ".join(f"{_place(titles[each.document_id], each.page)}: {each.quote}" for each in citations)
        writer.writerow(map(_csv_field, (*fields, " ".join(notes), cited)))
    for note in (answer.caption, *(remarks(table) if answer.caption != answer.text else ()), *answer.degraded):
        click.secho(plain(note), fg="yellow", err=True)


def _csv_field(value: object) -> str:
    """A spreadsheet would run text that opens as a formula does, even after a semicolon where that is its separator."""
    if isinstance(value, Decimal):
        return f"{value:f}"
    return _FORMULA.sub(r"\1'", " ".join(plain(str(value or "")).split()))


def show_citation(citation: "Citation") -> None:
    quote = " ".join(citation.quote.split())
    quote = quote[:_QUOTE_CHARACTERS] + "…" * (len(quote) > _QUOTE_CHARACTERS)
    click.secho(plain(f"  [{citation.n}] {_place(citation.title, citation.page)}: {quote}"), dim=True)


def _place(title: str, page: int | None) -> str:
    return f"{title}, p. {page}" if page else title


def show_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(header, no_wrap=header == "id") for header in headers), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text("" if cell is None else plain(str(cell))) for cell in row))
    console = Console()
    console.width = console.width if console.is_terminal else 400
    console.print(table)
