"""The `tieout` command. Each command imports what it needs only when it runs."""

import os
from typing import Any

import click

from tieout.cli import asking, companies, demo, documents, keys, lists, mcp, operating, queries, serving, vocabulary
from tieout.domain.errors import TieoutError


class _Tieout(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (TieoutError, OSError) as error:
            raise click.ClickException(str(error)) from error
        except Exception as error:
            if (explanation := _explained(error)) is None:
                raise
            raise click.ClickException(explanation) from error


def _explained(error: Any) -> str | None:
    """Known by name, which spares every command the import of pydantic and SQLAlchemy."""
    match type(error).__name__:
        case "ValidationError" if isinstance(error, ValueError):
            faults = error.errors()  # type: ignore[attr-defined]
            return "; ".join(f"TIEOUT_{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in faults)
        case "OperationalError":
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            return f"The database failed ({cause}). Check TIEOUT_DATABASE_URL, and that its disk has space."
        case "ArgumentError" | "NoSuchModuleError" if type(error).__module__ == "sqlalchemy.exc":
            return "TIEOUT_DATABASE_URL is no address. Write it as postgresql://user:password@host/database."
    return None


@click.group(cls=_Tieout, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="tieout")
def main() -> None:
    """Answers about financial documents, with every figure tied to its source.

    TIEOUT_DATA names the data folder.
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its pool spins after each small product.


for module in (serving, demo, asking, queries, documents, companies, lists, keys, mcp, vocabulary, operating):
    for command in module.COMMANDS:
        main.add_command(command)
