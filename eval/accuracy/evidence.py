"""How well an answer's evidence stands up: binding to the file, and agreement with the gold pages."""

import re
import unicodedata
from functools import cache
from pathlib import Path

import pypdfium2

from eval.accuracy.cases import Case

Pages = set[tuple[str, int]]


def _bare(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text)).lower()


@cache
def _printed(path: Path, page: int | None) -> str | None:
    if path.suffix == ".pdf" and page:
        return _bare(pypdfium2.PdfDocument(path)[page - 1].get_textpage().get_text_range()) or None
    return _bare(path.read_text("utf-8")) if path.suffix == ".md" else None


def is_bound(citation: dict, path: Path) -> bool | None:
    """Whether the cited page prints the quote, by the file and not by tieout's reading. None if it cannot tell."""
    printed = _printed(path, citation["page"])
    if printed is None:
        return None
    cells = [cell for cell in re.split(r" \| |\n", citation["quote"]) if _bare(cell)]
    if citation["fact_id"] and len(cells) > 1:
        return _bare(cells[-1]) in printed
    # Footnote marks and side columns interrupt a sentence in the file's own order, so it is looked for in pieces.
    quote = _bare(citation["quote"]) if len(cells) == 1 else ""
    pieces = [quote[start : start + 8] for start in range(0, len(quote), 8)] or list(map(_bare, cells))
    return sum(piece in printed for piece in pieces) >= 0.75 * len(pieces)


def context_f1(case: Case, cited: Pages) -> float:
    """Precision is over the cited pages; recall over the needed figures, any page that prints one counting."""
    needs = [Case("", "", evidence=[item]).gold_pages for item in case.evidence]
    needs = needs or [{(file, page) for file in case.documents} for page in case.pages]
    precision = len(cited & case.gold_pages) / len(cited) if cited else 0
    recall = sum(bool(pages & cited) for pages in needs) / len(needs)
    return 2 * precision * recall / (precision + recall) if precision and recall else 0


def first_gold_rank(case: Case, results: list[tuple[str, int]]) -> int | None:
    return next((rank for rank, page in enumerate(results, 1) if page in case.gold_pages), None)
