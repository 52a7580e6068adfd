"""Invented companies with seeded figures, each with one annual report, read and stored as any upload is."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path

from eval.scale.corpus import invented_names
from tieout.domain.request import Upload
from tieout.reading.interpreter import interpret
from tieout.reading.readers import read_blocks
from tieout.search.embedded import TantivyKeywords
from tieout.search.index import marked, passage_entry, row_entries
from tieout.store import Workspace

YEARS = (2024, 2023)
_TRADES = ("Freight", "Foods", "Energy", "Tools")
_STATEMENTS = {
    "Consolidated Statements of Income": {
        "revenue": "Revenue",
        "cost_of_revenue": "Cost of revenue",
        "gross_profit": "Gross profit",
        "operating_expenses": "Operating expenses",
        "operating_profit": "Operating income",
        "income_tax": "Income tax expense",
        "net_profit": "Net income",
    },
    "Consolidated Statements of Cash Flows": {"operating_cash_flow": "Net cash provided by operating activities"},
}


@dataclass(frozen=True)
class Company:
    name: str
    currency: str
    figures: dict[int, dict[str, int]]
    """In millions, by year and metric. A metric that is not here is not printed."""

    def report(self) -> str:
        text = f"# {self.name}\n\nAnnual report for the fiscal year ended December 31, {YEARS[0]}\n"
        for title, labels in _STATEMENTS.items():
            printed = [key for key in labels if key in self.figures[YEARS[0]]]
            rows = [f"| {labels[key]} | {' | '.join(str(self.figures[y][key]) for y in YEARS)} |" for key in printed]
            head = f"\n## {title}\n\n({self.currency} in millions)\n\n| | {YEARS[0]} | {YEARS[1]} |\n|---|---|---|\n"
            text += head + "\n".join(rows) + "\n" if rows else ""
        return text


def companies(count: int, lacking: float = 0.02, currencies: tuple[str, ...] = ("USD",)) -> Iterator[Company]:
    """A share of them, `lacking`, prints no cash flow."""
    chance, words = random.Random(0), (names["Norvale"] for names in invented_names())
    for word, trade in islice(product(words, _TRADES), count):
        size, has_cash_flow = 10 ** chance.uniform(2.5, 5), chance.random() >= lacking
        figures = {year: _year(chance, size, has_cash_flow) for year in YEARS}
        yield Company(f"{word} {trade}, Inc.", chance.choice(currencies), figures)


def _year(chance: random.Random, size: float, has_cash_flow: bool) -> dict[str, int]:
    revenue = round(size * chance.uniform(0.8, 1.25))
    gross = round(revenue * chance.uniform(0.05, 0.6))
    expenses = round(revenue * chance.uniform(0.04, 0.35))
    tax = max(1, (gross - expenses) // 5)
    figures = {"revenue": revenue, "cost_of_revenue": revenue - gross, "gross_profit": gross}
    figures |= {"operating_expenses": expenses, "operating_profit": gross - expenses, "income_tax": tax}
    figures |= {"net_profit": gross - expenses - tax}
    return figures | ({"operating_cash_flow": round(revenue * chance.uniform(-0.1, 0.3))} if has_cash_flow else {})


def fill(workspace: Workspace, folder: Path, market: list[Company]) -> None:
    """`folder` is the data folder. The keyword index is written in one go."""
    documents, passages, rows, file = workspace.documents, [], [], folder / "report.md"
    for company in market:
        file.write_text(company.report(), "utf-8")
        upload = Upload(company.name)
        key = documents.stage(file, file.name, upload).id
        names = {"document_id": key, "edition": 1, "filename": file.name, "given": upload.given}
        reading = interpret(read_blocks(file, file.name), **names)
        documents.keep_reading(key, 1, reading)
        documents.keep_vectors(documents.make_effective(key, 1), b"")
        passages += ((key, entry) for entry in marked(map(passage_entry, reading.passages), 1))
        rows += ((key, entry) for entry in marked(row_entries(reading.facts), 1))
    for name, entries in (("passages", passages), ("rows", rows)):
        TantivyKeywords(folder / "index" / name).extend(entries)
