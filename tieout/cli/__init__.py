"""The `tieout` command. Each command imports what it needs only when it runs."""

from typing import Any

import click

from tieout.cli import asking, demo, documents, keys, mcp, operating, serving
from tieout.domain.errors import TieoutError


class _Tieout(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (TieoutError, OSError) as error:
            raise click.ClickException(str(error)) from error
        except ValueError as error:
            if type(error).__name__ != "ValidationError":  # By name, which spares every command pydantic's import.
                raise
            faults = (f"TIEOUT_{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors())  # type: ignore[attr-defined]
            raise click.ClickException("; ".join(faults)) from error


@click.group(cls=_Tieout, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="tieout")
def main() -> None:
    """Answers about financial documents, with every figure tied to its source.

    TIEOUT_DATA names the data folder.
    """


for module in (serving, demo, asking, documents, keys, mcp, operating):
    for command in module.COMMANDS:
        main.add_command(command)
