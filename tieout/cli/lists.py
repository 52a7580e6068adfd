import os
from collections.abc import Sequence
from typing import IO, TYPE_CHECKING

import click

from tieout.cli.connection import connected, json_option, say, workspace_option
from tieout.cli.output import show_json, show_table

if TYPE_CHECKING:
    from tieout.domain.saved import CompanyList


def _show(listed: Sequence["CompanyList"]) -> None:
    rows = ((each.name, "; ".join(each.companies), "; ".join(each.unknown)) for each in listed)
    show_table(("name", "companies", "with no documents"), rows)


@click.group(invoke_without_command=True)
@click.pass_context
def lists(context: click.Context) -> None:
    """List, save and delete lists of companies. `tieout query --list NAME` uses one."""
    if context.invoked_subcommand is None:
        context.invoke(list_lists, workspace=os.environ.get("TIEOUT_WORKSPACE"))


@lists.command("list")
@workspace_option
@json_option
def list_lists(workspace: str | None, as_json: bool) -> None:
    """Show every list."""
    with connected(workspace) as client:
        listed = client.company_lists()
    show_json({"company_lists": listed}) if as_json else _show(listed)


@lists.command()
@click.argument("name")
@click.argument("companies", nargs=-1)
@click.option("--file", "-f", type=click.File(encoding="utf-8-sig"), help="A name or ticker on each line.")
@workspace_option
def save(name: str, companies: tuple[str, ...], file: IO[str] | None, workspace: str | None) -> None:
    """Save COMPANIES as NAME, in place of any list of that name."""
    try:
        members = [*companies, *filter(None, map(str.strip, file or ()))]
    except UnicodeDecodeError as error:
        raise click.UsageError("The file cannot be read. Save it as UTF-8 text.") from error
    if not members:
        raise click.UsageError("Name at least one company.")
    with connected(workspace) as client:
        _show([client.save_list(name, members)])


@lists.command()
@click.argument("name")
@workspace_option
def delete(name: str, workspace: str | None) -> None:
    """Delete a list. Its companies stay."""
    with connected(workspace) as client:
        say(f"Deleted {client.delete_list(name).name}")


COMMANDS = [lists]
