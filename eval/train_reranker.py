"""Trains the passage reranker: `python -m eval.train_reranker DATA`.

DATA holds `financebench` and `zh_reports`. Each text question of the `_dev` sets and the samples is searched among all
the reports that its folder's sets ask about, and the model learns to put first a passage of a gold page.
"""

import json
import sys
import tempfile
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np
from platformdirs import user_cache_path

import tieout.samples
from eval.accuracy.cases import Case, read_cases
from tieout.agents.retriever import rerank
from tieout.agents.retriever.features import Features, describe
from tieout.agents.retriever.passages import Search
from tieout.agents.retriever.scope import narrow
from tieout.agents.understanding import understand
from tieout.domain.access import Scope
from tieout.domain.request import Upload
from tieout.inference.encoder import Encoder
from tieout.reading.interpreter import interpret
from tieout.reading.readers import read_blocks
from tieout.search import Index
from tieout.store import Store, Workspace

SETS = ("prose_dev", "en_analyst_dev", "en_dev", "zh_dev", "zh_other_dev", "samples")
PENALTY, STEP, MOMENTUM, STEPS = 3e-3, 0.5, 0.9, 200
FOLDS = 5


class Example(NamedTuple):
    company: str
    hits: list[Features]
    is_gold: list[bool]


def ingest(files: Sequence[Path], folder: Path, encoder: Encoder) -> tuple[Workspace, Index]:
    workspace = Store(f"sqlite:///{folder}/store.db", folder / "originals").workspace("training").create()
    index, documents = Index(folder / "index", encoder), workspace.documents
    for file in files:
        document_id = documents.stage(file, file.name, Upload()).id
        reading = interpret(read_blocks(file, file.name), document_id=document_id, edition=1, filename=file.name)
        index.add(documents.keep_reading(document_id, 1, reading), reading)
        documents.keep_vectors(documents.make_effective(document_id, 1), index.embed(reading.passages))
    return workspace, index


def text_cases() -> list[Case]:
    cases = (case for name in SETS for case in read_cases(Path(__file__).parent / "sets" / name))
    return [case for case in cases if case.kind == "text" and case.gold_pages and not case.history]


def examples(cases: Sequence[Case], workspace: Workspace, index: Index) -> Iterator[Example]:
    """Of the cases about this workspace's files."""
    shelf = workspace.shelf(Scope())
    files = {document.id: document.filename for document in shelf.documents}
    companies = {document.filename: document.profile.company or "" for document in shelf.documents}
    for case in (case for case in cases if case.documents[0] in companies):
        question = understand(case.question, shelf.documents, {}, datetime.now(UTC), None)
        scope, searching = narrow(question, shelf.documents), Search(shelf, index)
        found = searching.candidates(question, scope)
        is_gold = [(files[each.passage.document_id], each.passage.page) in case.gold_pages for each in found]
        yield Example(
            companies[case.documents[0]], describe(question, found, searching.rarity(question), scope.fit), is_gold
        )


def fit(found: Sequence[Example]) -> dict[str, float]:
    """Maximises the softmax chance that a gold passage comes first."""
    found = [example for example in found if any(example.is_gold)]
    names = list(found[0].hits[0])
    features = np.array([[hit[name] for name in names] for example in found for hit in example.hits], float)
    gold = np.concatenate([example.is_gold for example in found])
    question = np.repeat(np.arange(len(found)), [len(example.hits) for example in found])
    weights, speed = np.zeros(len(names)), np.zeros(len(names))
    for _ in range(STEPS):
        odds = np.exp(features @ weights)
        chances, gold_chances = (each / np.bincount(question, each)[question] for each in (odds, odds * gold))
        speed = MOMENTUM * speed + features.T @ (chances - gold_chances) / len(found) + PENALTY * weights
        weights -= STEP * speed
    return {name: round(weight, 3) for name, weight in zip(names, weights.tolist(), strict=True)}


def first_is_gold(example: Example, weights: dict[str, float]) -> bool:
    scores = [rerank.score(hit, weights) for hit in example.hits]
    return bool(scores) and example.is_gold[int(np.argmax(scores))]


def on_unseen_companies(found: Sequence[Example]) -> float:
    companies = [example.company for example in found]
    fold = {name: at % FOLDS for at, name in enumerate(sorted(set(companies), key=lambda n: (companies.count(n), n)))}
    models = [fit([example for example in found if fold[example.company] != at]) for at in range(FOLDS)]
    return float(np.mean([first_is_gold(example, models[fold[example.company]]) for example in found]))


def train(found: Sequence[Example]) -> None:
    rerank.WEIGHTS.write_text(json.dumps(fit(found), indent=2) + "\n", "utf-8")
    fused = np.mean([first_is_gold(example, {"fused": 1}) for example in found])
    print(f"{len(found)} questions. A gold page is first for {fused:.1%} fused, and reranked for", end=" ")
    print(f"{on_unseen_companies(found):.1%} when their company is left out of training.")


def main(data: Path, encoder: Encoder) -> None:
    cases = text_cases()
    found: list[Example] = []
    asked = {file for case in cases for file in case.documents}
    for folder in (data / "financebench" / "docs", data / "zh_reports" / "docs", Path(tieout.samples.__path__[0])):
        with tempfile.TemporaryDirectory() as scratch:
            files = sorted(file for file in folder.glob("*.pdf") if file.name in asked)
            found += examples(cases, *ingest(files, Path(scratch), encoder))
    train(found)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Encoder(user_cache_path("tieout") / "models"))
