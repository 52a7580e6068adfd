import json
import sys
import tempfile
import time
import tomllib
from pathlib import Path

import click
import msgspec

from eval.accuracy.blame import blame
from eval.accuracy.cases import Case, read_cases, read_lines
from eval.accuracy.evidence import context_f1, first_gold_rank, is_bound
from eval.accuracy.report import Result, broken_gates, plot_risk_coverage, totals
from eval.accuracy.scoring import RIGHT, cited_pages, score
from eval.server import Server
from eval.splits import is_test
from tieout.domain.access import Scope

Folder = click.Path(exists=True, file_okay=False, path_type=Path)


class Run:
    """One workspace of documents, asked over REST. No question is told its company."""

    def __init__(self, server: Server, workspace: str, paths: list[Path], companies: dict[str, str]):
        self.client, self.reviewer = server.client(workspace), server.client(workspace, "reviewer")
        uploaded = [self.client.upload(path, wait=0, company=companies.get(path.name)) for path in paths]
        for document in uploaded:
            while document.reading or (document.state == "effective" and not document.indexed):
                document = self.client.document(document.id, wait=60, indexed=True)
        self.paths = {document.id: path for document, path in zip(uploaded, paths, strict=True)}
        self.files = {document_id: path.name for document_id, path in self.paths.items()}
        self.ids = {path.name: document.id for document, path in zip(uploaded, paths, strict=True)}
        self.shelf = server.store.workspace(workspace).shelf(Scope())

    def ask(self, case: Case, scoped: bool, abstain: bool) -> Result:
        filters = {"as_of": case.as_of, "document_ids": [self.ids[name] for name in case.documents] if scoped else None}
        conversation = None
        for text in (*case.history, case.question):
            began = time.perf_counter()
            given = self.client.ask(text, conversation_id=conversation, abstain=abstain, **filters)
            seconds, conversation = time.perf_counter() - began, given.conversation_id
        answer = json.loads(msgspec.json.encode(given))
        result = Result(case, answer, score(case, answer, self.files), seconds)
        bound = (is_bound(citation, self.paths[citation["document_id"]]) for citation in answer["citations"])
        result.bound = [flag for flag in bound if flag is not None]
        if case.gold_pages and case.kind != "unanswerable":
            result.context_f1 = context_f1(case, cited_pages(answer, self.files))
            hits = self.client.search(" ".join((*case.history, case.question)), 10, **filters)
            result.rank = first_gold_rank(case, [(self.files[hit.document_id], hit.page) for hit in hits])
        if result.verdict != RIGHT and (case.documents or case.kind == "unanswerable"):
            result.blame = blame(case, answer, self.reviewer.trace(given.id), self.shelf)
        return result


@click.command()
@click.argument("questions", type=Folder)
@click.option("--docs", type=Folder, help="The files to ingest, if not QUESTIONS/docs.")
@click.option(
    "--data", type=click.Path(path_type=Path), help="A data folder to keep, so that files are read only once."
)
@click.option("--split", type=click.Choice(["train", "test"]), help="For the public sets: see eval/splits.py.")
@click.option("--scoped", is_flag=True, help="Name each question's documents, for sets of one-page documents.")
@click.option("--name-companies", is_flag=True, help="Upload with the company from documents.jsonl.")
@click.option("--kind", help="Only questions of this kind.")
@click.option("--abstain/--no-abstain", default=True)
@click.option("--gates", type=click.File("rb"), help="A TOML file of limits; breaking one fails the run.")
@click.option("--out", type=click.Path(path_type=Path), default="eval/results")
def main(questions, docs, data, split, scoped, name_companies, kind, abstain, gates, out):
    """Run a question set through tieout, and score the answers."""
    docs = docs or questions / "docs"
    cases = [case for case in read_cases(questions) if kind in (None, case.kind)]
    paths = sorted(path for path in docs.iterdir() if path.is_file())
    if split:
        cases = [case for case in cases if is_test(case.documents[0], case.company) == (split == "test")]
        paths = [docs / name for name in sorted({name for case in cases for name in case.documents})]
    listed = read_lines(docs.parent / "documents.jsonl") if name_companies else []
    with tempfile.TemporaryDirectory() as scratch, Server(data or Path(scratch)) as server:
        workspace = docs.resolve().parent.name if docs.name == "docs" else docs.name
        run = Run(server, workspace, paths, {row["file"]: row["company"] for row in listed})
        results = [run.ask(case, scoped, abstain) for case in cases]

    out.mkdir(parents=True, exist_ok=True)
    name = questions.name + ("" if abstain else "-no-abstain")
    (out / f"{name}.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(results))
    plot_risk_coverage(results, out / f"{name}.png")
    measured = totals(results)
    click.echo(json.dumps(measured, indent=1))
    if broken := broken_gates(measured, tomllib.load(gates) if gates else {}):
        sys.exit("\n".join(broken))


if __name__ == "__main__":
    main()
