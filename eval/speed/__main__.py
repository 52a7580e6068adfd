import os
import pkgutil
import tempfile
import time
from pathlib import Path

import click

from eval.accuracy.cases import read_cases
from eval.speed.bench import Bench, Corpus, files_in
from eval.speed.timing import heading, row

# Each section's module, which is imported only if it runs: the peers need extras.
SECTIONS = {
    "questions": "asking",
    "rag": "rag_peer",
    "haystack": "haystack_peer",
    "upload": "asking",
    "start": "starting",
    "disk": "starting",
    "features": "features",
    "formats": "reading",
    "growth": "reading",
    "tables": "tables",
    "sandbox": "starting",
}
_WITHOUT_WORKSPACES = {"haystack", "disk", "formats", "growth", "tables", "sandbox"}
_SAMPLE_QUESTIONS = Path(__file__).parents[1] / "sets" / "samples"


def _paths(name: str, description: str):
    return click.option(name, multiple=True, type=click.Path(exists=True, path_type=Path), help=description)


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(list(SECTIONS)))
@_paths("--load", "Files or folders for the large workspace, to ask about.")
@click.option("--data", type=Path, help="A data folder that keeps the large workspace, so that it is read only once.")
@click.option("--workspace", default="reports", show_default=True, help="The large workspace's name.")
@_paths("--reports", "PDF reports to read beside Haystack, and to join into long files.")
@_paths("--formats", "More files of any format whose upload is timed.")
@_paths("--questions", "Folders of question sets, for recall and for plain RAG.")
@click.option("--model", default="HuggingFaceTB/SmolLM2-1.7B-Instruct", show_default=True, help="For plain RAG.")
def main(sections, load, data, workspace, reports, formats, questions, model):
    """Times SECTIONS, or all, beside their floors and peers. The samples stand in for any files that are not given."""
    sections, began, busy = sections or list(SECTIONS), time.monotonic(), os.getloadavg()[0]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        small = Corpus(scratch / "small", "samples", files_in())
        large = Corpus(data or scratch / "large", workspace, files_in(load)) if load or data else small
        pdfs = files_in(reports) or [path for path in small.files if path.suffix == ".pdf"]
        cases = [case for each in questions or [_SAMPLE_QUESTIONS] for case in read_cases(each)]
        bench = Bench(scratch, small, large, pdfs, files_in(formats), cases, model)
        if set(sections) - _WITHOUT_WORKSPACES:
            large.load()
        if "features" in sections and large is not small:
            small.load()
        goals = [
            goal for name in sections for goal in pkgutil.resolve_name(f"eval.speed.{SECTIONS[name]}:{name}")(bench)
        ]
    if goals:
        heading("Measure", "Figures", "Result", "Target", "Verdict")
    for goal in goals:
        row(goal.measure, goal.figures, goal.result, goal.target, "met" if goal.met else "**missed**")
    print(f"\n{time.monotonic() - began:.0f} s on {os.cpu_count()} cores, whose load was {busy:.1f} before the run.")


if __name__ == "__main__":
    main()
