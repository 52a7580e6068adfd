"""Compares tieout with no model, tieout with a model, and plain RAG with that model, on the same questions."""

import asyncio
import json
import statistics
import tempfile
import time
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path

import click

from eval.accuracy.__main__ import Folder, Run
from eval.accuracy.cases import SCALES, Case, read_cases
from eval.accuracy.report import Result
from eval.accuracy.scoring import ABSTAINED, RIGHT, WRONG, score
from eval.server import Server
from tieout.client import Client
from tieout.domain.value import Value
from tieout.finance.numbers import find_numbers
from tieout.inference.language import Model, ModelJunk, ModelOverflow, Models, ModelTimeout, Tier, one_of, record, words
from tieout.runtime.folder import DataFolder
from tieout.runtime.models import language_models

RAG_PROMPT = (
    'Answer the question from the passages. Reply in JSON: "answer" is the figure with its unit, or one sentence, '
    'or empty if the passages do not say; "passage" is the one you used.'
)
RAG_PASSAGES = 3


def plain_rag(client: Client, files: dict[str, str], models: Models, case: Case) -> Result:
    """The model reads the best passages and writes the answer itself. It has tieout's retrieval, to be fair to it."""
    began, question = time.perf_counter(), " ".join((*case.history, case.question))
    hits = {f"P{n}": hit for n, hit in enumerate(client.search(question, RAG_PASSAGES, as_of=case.as_of), 1)}
    material = "\n\n".join([*(f"{name}: {hit.quote}" for name, hit in hits.items()), f"Question: {question}"])
    schema = record(answer=words(200), passage=one_of("", *hits))
    try:
        reply = Model(models, "eval", "rag", time.monotonic() + models.seconds).ask("rag", RAG_PROMPT, material, schema)
    except (ModelJunk, ModelOverflow, ModelTimeout):  # A server that is down is no fault of the model's.
        reply = {"answer": "", "passage": ""}
    text, cited = reply["answer"], hits.get(reply["passage"])
    value = _figure_in(text, case) if case.kind in ("number", "unanswerable") else None
    answer = {
        "status": "answered" if text else "not_found",
        "text": text,
        "value": value,
        "claims": [{"value": value}],
        "spans": [text] if text and case.kind in ("span", "list") else None,
        "citations": [{"document_id": cited.document_id, "page": cited.page}] if cited and text else [],
    }
    return Result(case, answer, score(case, answer, files), time.perf_counter() - began)


def _figure_in(text: str, case: Case) -> dict | None:
    """The last one. If it states no scale, it is given the benefit of the doubt."""
    for *_, quantity in find_numbers(text)[-1:]:
        scale = SCALES[case.scale] if quantity.scale is None else 0
        return asdict(Value.of(replace(quantity, amount=quantity.amount.scaleb(scale))))
    return None


def totals(results: list[Result]) -> dict:
    verdicts, seconds = Counter(each.verdict for each in results), [each.seconds for each in results]
    counts = {verdict: verdicts[verdict] for verdict in (RIGHT, WRONG, ABSTAINED)}
    return counts | {"median_seconds": round(statistics.median(seconds), 2), "max_seconds": round(max(seconds), 2)}


def model_use(traces: list[list[dict]]) -> dict:
    """pass@k counts the questions whose wording passed code and verifier within k drafts."""
    drafts = [sum(message["type"] == "Narration" for message in trace) for trace in traces]
    passed = [any(m["type"] == "Verification" and "passed" in m["signals"] for m in trace) for trace in traces]
    return {
        "asked_the_model": sum(any(message["calls"] for message in trace) for trace in traces),
        "calls": sum(len(message["calls"]) for trace in traces for message in trace),
        "worded": sum(map(bool, drafts)),
        **{f"pass@{k}": sum(ok and n <= k for ok, n in zip(passed, drafts, strict=True)) for k in (1, 2, 3)},
    }


def spread(results: list, count: int | None) -> list:
    return (
        results
        if count is None or count >= len(results)
        else [results[n * len(results) // count] for n in range(count)]
    )


def compare(models: Models, data: Path, cases: list[Case], paths: list[Path], sizes: dict[bool, int | None]) -> dict:
    with Server(
        data, TIEOUT_MODEL_URL="", TIEOUT_MODEL="", TIEOUT_STRONG_MODEL_URL="", TIEOUT_STRONG_MODEL=""
    ) as server:
        run = Run(server, "models", paths, {})
        everything = [run.ask(case, False, True) for case in cases]
    groups = {is_open: [r for r in everything if _is_open(r) == is_open] for is_open in (True, False)}
    without = [result for is_open, group in groups.items() for result in spread(group, sizes[is_open])]

    small = models.endpoint(Tier.SMALL)
    named = {
        "MODEL_URL": small.url,
        "MODEL": small.model,
        "MODEL_KEY": small.key or "",
        "MODEL_SECONDS": models.seconds,
    }
    with Server(data, **{f"TIEOUT_{name}": str(value) for name, value in named.items()}) as server:
        run = Run(server, "models", paths, {})
        aided = [run.ask(result.case, False, True) for result in without]
        traces = [run.reviewer.trace(result.answer["id"]) for result in aided]
        rag = [plain_rag(run.client, run.files, models, result.case) for result in without]
    changes = [
        (old.verdict, new.verdict) for old, new in zip(without, aided, strict=True) if old.verdict != new.verdict
    ]
    return {
        "model": small.model,
        "questions": len(without),
        "no_model": totals(without),
        "with_model": totals(aided) | model_use(traces),
        "plain_rag": totals(rag),
        "added": {verdict: sum(new == verdict for _, new in changes) for verdict in (RIGHT, WRONG)},
        "lost": sum(old == RIGHT for old, _ in changes),
        "degraded": dict(Counter(note for result in aided for note in result.answer["degraded"])),
    }


def _is_open(result: Result) -> bool:
    return result.answer["status"] in ("evidence_only", "not_found")


@click.command()
@click.argument("questions", type=Folder)
@click.option("--docs", type=Folder, required=True)
@click.option("--local-model", metavar="NAME", help="Otherwise TIEOUT_MODEL_URL and TIEOUT_MODEL name the model.")
@click.option("--match", default="", help="Only questions whose id holds this.")
@click.option("--open", "open_", type=int, help="How many to take of those that end in excerpts or 'not found'.")
@click.option("--settled", type=int, help="How many to take of the others.")
def main(questions, docs, local_model, match, open_, settled):
    """Fails if the model adds more than one wrong answer for five right ones, or on balance loses right ones."""
    cases = [case for case in read_cases(questions) if match in case.id]
    paths = sorted(path for path in docs.iterdir() if path.is_file())

    async def measure(data: Path) -> dict:
        async with language_models(DataFolder(data), local_model, lambda _: None) as models:
            if models is None:
                raise click.UsageError(
                    "No model is named. Give --local-model, or set TIEOUT_MODEL_URL and TIEOUT_MODEL."
                )
            return await asyncio.to_thread(compare, models, data, cases, paths, {True: open_, False: settled})

    with tempfile.TemporaryDirectory() as scratch:
        measured = asyncio.run(measure(Path(scratch)))
    click.echo(json.dumps(measured, indent=1))
    if 5 * measured["added"][WRONG] > measured["added"][RIGHT] or measured["lost"] > measured["added"][RIGHT]:
        raise click.ClickException("The model does harm.")


if __name__ == "__main__":
    main()
