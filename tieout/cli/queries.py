import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import click

from tieout.cli.asking import as_of_option
from tieout.cli.connection import connected, json_option, say, workspace_option
from tieout.cli.output import show_answer, show_csv, show_json, show_table

_FIELDS = (
    click.argument("measures", nargs=-1),
    click.option("--company", "-c", "companies", multiple=True, help="A name or ticker. May be repeated."),
    click.option("--list", "-l", "company_list", help="A saved list of companies."),
    click.option("--period", "-p", "periods", multiple=True, help="Such as FY2022..FY2024 or 2025Q3. May be repeated."),
    click.option("--where", help="Such as 'gross_margin > 20% and net_profit > 0'."),
    click.option("--order-by", help="Such as -revenue, for the largest first."),
    click.option("--limit", type=int, help="How many rows."),
    click.option("--define", multiple=True, help="Such as 'roa = net_profit / total_assets'. May be repeated."),
    click.option("--dataset", help="An uploaded table, whose rows replace the companies."),
    click.option("--group-by", multiple=True, help="A column of the dataset. May be repeated."),
    click.option("--stored", "-s", help="Start from this stored query, such as comps."),
    click.option("--language", type=click.Choice(["en", "zh"]), help="By default Chinese if the query has any."),
    click.option("--file", "-f", type=click.File("rb"), help="Start from this JSON query; - is standard input."),
)


def _query_fields(command: Callable[..., None]) -> Callable[..., None]:
    for field in reversed(_FIELDS):
        command = field(command)
    return command


def _body(file: IO[bytes] | None, options: dict[str, Any]) -> dict[str, Any]:
    try:
        body = json.load(file) if file else {}
    except (ValueError, RecursionError) as error:
        raise click.UsageError(f"The file is not JSON: {error}. Correct it.") from error
    if not isinstance(body, dict):
        raise click.UsageError('The file holds no query. Write an object, such as {"measures": ["revenue"]}.')
    if not (body := body | {name: value for name, value in options.items() if value not in (None, ())}):
        raise click.UsageError("Name a measure, such as revenue, or give --stored or --file.")
    return body


@click.command()
@_query_fields
@as_of_option
@click.option("--document", "document_ids", multiple=True, help="Only this document. May be repeated.")
@click.option("--csv", "as_csv", is_flag=True, help="Print a line for each cell, with its exact value and sources.")
@click.option("--xlsx", type=click.Path(dir_okay=False, path_type=Path), help="Also write this Excel workbook.")
@workspace_option
@json_option
def query(
    file: IO[bytes] | None, as_csv: bool, xlsx: Path | None, workspace: str | None, as_json: bool, **options: Any
) -> None:
    """Give MEASURES for companies and periods, as a table.

    \b
    tieout query revenue 'growth(revenue)' -p FY2024 --order-by -revenue --limit 3
    tieout query --stored comps -c 'Norvale Energy' -c 'Norvale Foods' --xlsx comps.xlsx

    `tieout metrics` lists the ids, and `tieout queries` the stored queries.
    """
    if as_csv and as_json:
        raise click.UsageError("Give --csv or --json, and not both.")
    body = _body(file, options)
    with connected(workspace) as client:
        answer = client.query(body)
        (show_json if as_json else show_csv if as_csv else show_answer)(answer)
        if xlsx and answer.status == "answered":
            xlsx.write_bytes(client.export(answer.id))
            say(f"Wrote {xlsx}")
        elif xlsx:
            raise click.ClickException(f"The answer is {answer.status}, so {xlsx} was not written.")
    sys.exit(answer.status == "failed")


@click.group(invoke_without_command=True)
@click.pass_context
def queries(context: click.Context) -> None:
    """List, save and delete stored queries. `tieout query --stored NAME` runs one."""
    if context.invoked_subcommand is None:
        context.invoke(list_queries, workspace=os.environ.get("TIEOUT_WORKSPACE"))


@queries.command("list")
@workspace_option
@json_option
def list_queries(workspace: str | None, as_json: bool) -> None:
    """List the built-in queries and the workspace's own."""
    with connected(workspace) as client:
        stored = client.stored_queries()
    rows = ((each.name, each.title, "built in" if each.built_in else "workspace") for each in stored)
    show_json({"stored_queries": stored}) if as_json else show_table(("name", "title", "from"), rows)


@queries.command("show")
@click.argument("name")
@workspace_option
def show_query(name: str, workspace: str | None) -> None:
    """Print a stored query as JSON, which --file takes back."""
    with connected(workspace) as client:
        show_json(client.stored_query(name).query)


@queries.command("save")
@click.argument("name")
@_query_fields
@click.option("--title", help="What it is for.")
@workspace_option
def save_query(name: str, file: IO[bytes] | None, workspace: str | None, **options: Any) -> None:
    """Store a query as NAME, in place of any of that name."""
    body = _body(file, options)
    with connected(workspace) as client:
        show_json(client.save_query(name, body).query)


@queries.command("delete")
@click.argument("name")
@workspace_option
def delete_query(name: str, workspace: str | None) -> None:
    """Delete one of the workspace's own."""
    with connected(workspace) as client:
        say(f"Deleted {client.delete_query(name).name}")


COMMANDS = [query, queries]
