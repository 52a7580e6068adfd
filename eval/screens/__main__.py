import itertools
import tempfile
from contextlib import ExitStack
from pathlib import Path

import click
import duckdb
import pandas as pd

from eval import daemons
from eval.screens.market import Company, companies, fill
from eval.server import Server
from eval.speed.floor import floor
from eval.speed.timing import heading, in_turns, row, seconds

WORKSPACE = "market"
_SQL = """
    WITH panel AS (
        SELECT company,
            max(amount) FILTER (metric = 'revenue') AS revenue,
            max(amount) FILTER (metric = 'gross_profit') / max(amount) FILTER (metric = 'revenue') AS gross_margin,
            max(amount) FILTER (metric = 'operating_cash_flow') AS operating_cash_flow
        FROM figures WHERE year = 2024 AND metric IN ('revenue', 'gross_profit', 'operating_cash_flow') GROUP BY company
    )
    SELECT * FROM panel WHERE gross_margin > ? AND operating_cash_flow > 0 ORDER BY revenue DESC, company LIMIT 10
"""


def screen(margin: float) -> dict[str, object]:
    return {
        "measures": ["revenue", "gross_margin", "operating_cash_flow"],
        "where": f"gross_margin > {margin:.3f}% and operating_cash_flow > 0",
        "order_by": "-revenue",
        "limit": 10,
    }


def ready_table(market: list[Company]) -> duckdb.DuckDBPyConnection:
    rows = [(c.name, year, *figure) for c in market for year, own in c.figures.items() for figure in own.items()]
    connection = duckdb.connect()
    connection.register("rows", pd.DataFrame(rows, columns=["company", "year", "metric", "amount"]))
    connection.execute("CREATE TABLE figures AS SELECT * FROM rows")
    return connection


def measure(server: Server, market: list[Company], turns: int) -> None:
    peer, margins = ready_table(market), (20 + step / 100 for step in itertools.count())  # No screen is asked twice.
    client = server.client(WORKSPACE)

    def in_duckdb(margin: float) -> list[str]:
        return [company for company, *_ in peer.execute(_SQL, [margin / 100]).fetchall()]

    def in_tieout(margin: float) -> list[str | None]:
        return [each.company for each in client.query(screen(margin)).table.rows]

    with server:
        client.query(measures=["net_profit"], companies=[market[0].name])  # The server has read its catalog.
        first = seconds(lambda: in_tieout(next(margins)))
        if in_tieout(30) != in_duckdb(30):
            raise click.ClickException("tieout and DuckDB chose other companies.")
        with floor(server) as empty:
            works = (lambda: in_tieout(next(margins)), lambda: in_duckdb(next(margins)), empty)
            ours, theirs, least = (each.median for each in in_turns(*works, turns=turns, each=3))
    with server:
        client.query(measures=["net_profit"], companies=[market[0].name])
        restarted = seconds(lambda: in_tieout(next(margins)))
    row(f"{len(market):,}", ours, theirs, least, f"{ours / (3 * theirs + least):.2f}×", restarted, first)


@click.command()
@click.argument("sizes", nargs=-1, type=click.IntRange(10, 10_000))
@click.option("--postgresql", is_flag=True, help="Keep the store in PostgreSQL.")
@click.option("--turns", default=15)
def main(sizes, postgresql, turns):
    """Times a screen by three measures over REST, beside the same query in DuckDB. SIZES are numbers of companies."""
    heading("Companies", "tieout", "DuckDB", "Floor", "Over 3 × DuckDB + floor", "After a restart", "The very first")
    for size in sizes or (1_250, 2_500, 5_000):
        with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
            database = {"TIEOUT_DATABASE_URL": stack.enter_context(daemons.postgresql()).url} if postgresql else {}
            server, market = Server(Path(scratch), TIEOUT_VECTORS="false", **database), list(companies(size))
            fill(server.store.workspace(WORKSPACE).create(), server.folder.path, market)
            measure(server, market, turns)


if __name__ == "__main__":
    main()
