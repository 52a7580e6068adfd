"""Trains the passage reranker: `python -m eval.train_reranker DATA`.

DATA holds the `tatqa` set. Each question on a training document is searched among that document and many others, and
the model learns to put first a passage that prints the answer or its inputs. The samples' questions add Chinese.
"""

import json
import random
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

import tieout.samples
from eval.accuracy.cases import read_cases, read_lines
from eval.splits import is_test
from tieout.agents.retriever import rerank
from tieout.agents.retriever.ideas import wanted_by
from tieout.agents.retriever.passages import Search
from tieout.agents.retriever.scope import narrow
from tieout.agents.understanding import understand
from tieout.domain.access import Scope
from tieout.domain.fact import Passage
from tieout.domain.request import Upload
from tieout.inference.encoder import Encoder
from tieout.reading.interpreter import interpret
from tieout.reading.readers import read_blocks
from tieout.search import Index
from tieout.store import Store

NOW = datetime(2026, 1, 1, tzinfo=UTC)
OTHER_DOCUMENTS = 40
PENALTY = 2e-3
Example = tuple[list[dict[str, float]], list[bool]]


class Library:
    def __init__(self, folder: Path, files: Sequence[Path], encoder: Encoder) -> None:
        folder.mkdir()
        self.workspace = Store(f"sqlite:///{folder}/store.db", folder / "originals").workspace("training").create()
        self.index = Index(folder / "index", encoder)
        self.ids = {file.name: self._add(file) for file in files}

    def _add(self, file: Path) -> str:
        documents = self.workspace.documents
        document_id = documents.stage(file, file.name, Upload()).id
        reading = interpret(read_blocks(file, file.name), document_id=document_id, edition=1, filename=file.name)
        self.index.add(documents.keep_reading(document_id, 1, reading), reading)
        documents.keep_vectors(documents.make_effective(document_id, 1), self.index.embed(reading.passages))
        return document_id

    def example(self, question: str, files: Sequence[str], gold: Sequence[str], printed: Sequence[str]) -> Example:
        """The features of each hit, and whether it is from a gold file and prints one of the gold strings."""
        shelf = self.workspace.shelf(Scope(document_ids=tuple(self.ids[file] for file in files)))
        query = understand(question, shelf.documents, {}, NOW, None)
        wanted = wanted_by(query)
        ideas = rerank.weighed(wanted.ideas, self.index.rarity(term for idea in wanted.ideas for term in idea.own))
        candidates = Search(shelf, self.index).candidates(query, narrow(query, shelf.documents))
        gold_ids = {self.ids[file] for file in gold}
        return (
            [rerank.features(query, wanted, ideas, candidate) for candidate in candidates],
            [each.passage.document_id in gold_ids and prints(each.passage, printed) for each in candidates],
        )


def prints(passage: Passage, strings: Sequence[str]) -> bool:
    text = "".join(passage.text.split())
    return any("".join(string.split())[:40] in text for string in strings)


def tatqa_examples(folder: Path, scratch: Path, encoder: Encoder) -> Iterator[Example]:
    rows = [row for row in read_lines(folder / "questions.jsonl") if not is_test(row["documents"][0], None)]
    names = sorted({row["documents"][0] for row in rows})
    library = Library(scratch / "tatqa", [folder / "docs" / name for name in names], encoder)
    chance = random.Random(0)
    for row in rows:
        spans = row["answer"] if isinstance(row["answer"], list) else []
        figures = re.findall(r"\d[\d,.]{2,}", " ".join(map(str, (row["derivation"] or "", *spans))))
        printed = [span for span in map(str, spans) if len(span) > 12] or figures
        files = [*row["documents"], *chance.sample(names, OTHER_DOCUMENTS)]
        yield library.example(row["question"], files, row["documents"], printed)


def sample_examples(scratch: Path, encoder: Encoder) -> Iterator[Example]:
    library = Library(scratch / "samples", sorted(Path(tieout.samples.__path__[0]).glob("*.pdf")), encoder)
    for case in read_cases(Path(__file__).parent / "sets" / "samples"):
        if case.evidence and not case.history:
            printed = [item["printed"] for item in case.evidence]
            yield library.example(case.question, case.documents, case.documents, printed)


def fit(examples: Sequence[Example]) -> dict[str, float]:
    """Maximises the softmax chance that a gold passage comes first."""
    names = list(examples[0][0][0])
    features = np.array([[row[name] for name in names] for rows, _ in examples for row in rows], float)
    gold = np.array([is_gold for _, marks in examples for is_gold in marks])
    question = np.repeat(np.arange(len(examples)), [len(marks) for _, marks in examples])
    weights = np.zeros(len(names))
    for _ in range(1500):
        odds = np.exp(features @ weights)
        error = (
            odds / np.bincount(question, odds)[question] - odds * gold / np.bincount(question, odds * gold)[question]
        )
        weights -= features.T @ error / len(examples) + PENALTY * weights
    return {name: round(weight, 3) for name, weight in zip(names, weights.tolist(), strict=True)}


def first_is_gold(examples: Sequence[Example], weights: dict[str, float]) -> float:
    def score(row: dict[str, float]) -> float:
        return sum(weights.get(name, 0) * value for name, value in row.items())

    return float(np.mean([marks[int(np.argmax([score(row) for row in rows]))] for rows, marks in examples]))


def main(data: Path, encoder: Encoder) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        found = (*tatqa_examples(data / "tatqa", Path(scratch), encoder), *sample_examples(Path(scratch), encoder))
    examples = [example for example in found if any(example[1])]
    weights = fit(examples)
    rerank.WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n", "utf-8")
    fused, reranked = first_is_gold(examples, {"fused": 1}), first_is_gold(examples, weights)
    print(
        f"{len(examples)} training questions. A gold passage is first for {fused:.1%} fused, {reranked:.1%} reranked."
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Encoder(user_cache_path("tieout") / "models"))
