"""Answers and tables on a terminal."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from tieout.domain.answer import Answer, Citation

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_QUOTE_CHARACTERS = 200


def plain(text: str) -> str:
    """A document's text must not be able to steer the terminal."""
    return _CONTROLS.sub("", text)


def show_json(value: object) -> None:
    import msgspec

    click.echo(msgspec.json.format(msgspec.json.encode(value), indent=2))


def show_answer(answer: "Answer") -> None:
    click.echo(plain(answer.text))
    for citation in answer.citations:
        show_citation(citation)
    for note in answer.degraded:
        click.secho(f"  ! {plain(note)}", fg="yellow")
    if answer.status == "pending_review":
        click.secho(f"  {answer.id}", dim=True)


def show_citation(citation: "Citation") -> None:
    page = f", p. {citation.page}" if citation.page else ""
    quote = " ".join(citation.quote.split())
    quote = quote[:_QUOTE_CHARACTERS] + "…" * (len(quote) > _QUOTE_CHARACTERS)
    click.secho(plain(f"  [{citation.n}] {citation.title}{page}: {quote}"), dim=True)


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
