import logging
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from tieout.cli.connection import say

if TYPE_CHECKING:
    from tieout.runtime.stack import Stack

port_option = click.option(
    "--port", type=click.IntRange(0, 65535), help="By default 8420, or a free one if that is taken."
)


@contextmanager
def served(port: int | None, host: str = "127.0.0.1", local_model: str | None = None) -> Iterator["Stack"]:
    from tieout.runtime.settings import Settings
    from tieout.runtime.stack import Options, running

    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    settings = Settings()
    with running(settings, Options(host, port, local_model=local_model, say=say)) as stack:
        settings.folder.announce(stack.address)
        try:
            yield stack
        finally:
            settings.folder.retract()
            say("Stopping")


def serve_until_stopped(stack: "Stack") -> None:
    click.echo(f"tieout       {stack.address.url}")
    if stack.address.temporal_ui:
        click.echo(f"Temporal UI  {stack.address.temporal_ui}")
    say("Press Ctrl-C to stop")
    try:
        threading.Event().wait()
    except KeyboardInterrupt:
        return


@click.command()
@port_option
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--local-model", metavar="NAME", help="Also run this language model: a Hugging Face name or a path.")
def serve(port: int | None, host: str, local_model: str | None) -> None:
    """Run Temporal, the workers and the API."""
    with served(port, host, local_model) as stack:
        serve_until_stopped(stack)


COMMANDS = [serve]
