import tempfile
from pathlib import Path

import click

from eval.server import Server
from eval.speed.asking import time_asking
from eval.speed.reading import joined, time_growth, time_reading, upload_all
from eval.speed.timing import seconds

files = click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))


@click.group()
def main():
    """Each command takes PDF reports."""


@main.command()
@files
def reading(paths):
    """Upload to answerable, against pdfplumber. Vectors are being made meanwhile, as they are by default."""
    with tempfile.TemporaryDirectory() as scratch, Server(Path(scratch)) as server:
        time_reading(server, list(paths))


@main.command()
@files
def growth(paths):
    """Time and memory for one file of 500 pages and one of 2,000."""
    with tempfile.TemporaryDirectory() as scratch:
        time_growth(list(paths), Path(scratch))


@main.command()
@files
@click.option(
    "--data", type=click.Path(path_type=Path), help="A data folder to keep, so that files are read only once."
)
@click.option("--workspace", default="reports")
def asking(paths, data, workspace):
    """Questions, search, export and the command line, against the floor."""
    with tempfile.TemporaryDirectory() as scratch:
        server = Server(data or Path(scratch, "data"))
        with server:
            upload_all(server, workspace, list(paths))
            client = server.client(workspace)
            for document in client.documents():
                while not client.document(document.id, wait=600, indexed=True).indexed:
                    pass
        print(f"start-up: {seconds(server.start):.1f} s")
        try:
            time_asking(server, workspace, joined(list(paths), 600, Path(scratch, "large.pdf")))
        finally:
            server.stop()


if __name__ == "__main__":
    main()
