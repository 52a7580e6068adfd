"""Keys are managed in the store directly, so these commands work whether or not a server runs."""

from datetime import datetime
from typing import TYPE_CHECKING

import click

from tieout.cli.connection import workspace_option
from tieout.cli.output import show_table
from tieout.domain.access import Role

if TYPE_CHECKING:
    from tieout.store import Workspace


def _workspace(name: str | None) -> "Workspace":
    from tieout.runtime.parts import open_store
    from tieout.runtime.settings import Settings

    store = open_store(Settings())
    return store.workspace(name or store.usual_workspace())


@click.group(invoke_without_command=True)
@click.pass_context
def keys(context: click.Context) -> None:
    """Create, list and revoke API keys."""
    if context.invoked_subcommand is None:
        context.invoke(list_keys)


@keys.command()
@workspace_option
@click.option("--role", type=click.Choice([role.value for role in Role]), required=True)
@click.option("--company", help="Pin the key to this company's public documents.")
@click.option("--name", help="Who holds it, for the record of reviews.")
@click.option("--expires", type=click.DateTime())
def create(workspace: str | None, role: str, company: str | None, name: str | None, expires: datetime | None) -> None:
    """Print a new key. It cannot be shown again."""
    _, secret = _workspace(workspace).create().keys.create(Role(role), company, name, expires and expires.astimezone())
    click.echo(secret)


@keys.command("list")
@workspace_option
def list_keys(workspace: str | None) -> None:
    """List a workspace's keys."""
    rows = (
        (key.caller.id, key.caller.role, key.caller.company, key.caller.name, key.expires_at, key.revoked_at)
        for key in _workspace(workspace).keys.all()
    )
    show_table(("id", "role", "company", "name", "expires", "revoked"), rows)


@keys.command()
@click.argument("key_id")
@workspace_option
def revoke(key_id: str, workspace: str | None) -> None:
    """Revoke a key, by the id that `list` shows."""
    _workspace(workspace).keys.revoke(key_id)


COMMANDS = [keys]
