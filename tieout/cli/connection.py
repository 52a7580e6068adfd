"""How a command reaches tieout: the server named, the one running on the data folder, or one started for it."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

import click

from tieout.domain.errors import Conflict, InvalidInput
from tieout.runtime.folder import Address, DataFolder

if TYPE_CHECKING:
    from tieout.client import Client

workspace_option = click.option(
    "--workspace", "-w", envvar="TIEOUT_WORKSPACE", help="By default the only one, or “default”."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def say(text: str) -> None:
    click.secho(f"· {text}", err=True, dim=True)


@contextmanager
def connected(workspace: str | None, role: str = "admin", ingesting: bool = False) -> Iterator["Client"]:
    from tieout.client import Client

    url, key = os.environ.get("TIEOUT_URL"), os.environ.get("TIEOUT_KEY")
    if url and not key:
        raise InvalidInput("TIEOUT_URL is set but TIEOUT_KEY is not. Set both, or neither.")
    with ExitStack() as stack:
        if url and key:
            yield Client(url, key)
        else:
            address = local_server(stack, ingesting)
            yield Client(address.url, key or address.key(workspace or "", role))


def local_server(stack: ExitStack, ingesting: bool) -> Address:
    """One that this starts lasts as long as `stack`, and is this command's alone."""
    folder, waiting = DataFolder.named_in_environment(), False
    while (address := folder.server()) is None:
        from tieout.activities.step import Queue
        from tieout.runtime.settings import Settings
        from tieout.runtime.stack import Options, running

        queues = [queue for queue in Queue if ingesting or queue not in (Queue.READING, Queue.EMBEDDING)]
        try:
            return stack.enter_context(running(Settings(), Options(queues=queues, say=say))).address
        except Conflict:
            if not waiting:
                say("Waiting for another tieout command on this data folder")
            waiting = True
            time.sleep(0.2)
    return address
