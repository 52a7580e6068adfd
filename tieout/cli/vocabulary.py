import click

from tieout.cli.output import show_table


@click.command()
@click.argument("word", default="")
def metrics(word: str) -> None:
    """List the ids that queries and your own formulas use. WORD keeps those that contain it."""
    from tieout.finance.queries import names

    rows = ((each.id, each.en, each.zh, each.formula) for each in names.listed())
    wanted = (row for row in rows if word.casefold() in " ".join(row[:3]).casefold())
    show_table(("id", "English", "Chinese", "formula"), wanted)


COMMANDS = [metrics]
