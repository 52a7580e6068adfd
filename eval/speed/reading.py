"""From upload to answerable, beside pdfplumber and bare text extraction."""

import time
from collections import defaultdict
from itertools import cycle
from pathlib import Path

import pypdfium2

from eval.server import Server
from eval.speed.timing import memory_samples, seconds
from tieout.domain.access import Scope
from tieout.domain.blocks import Block, Cell, Table, Text
from tieout.domain.document import FootingCheck
from tieout.domain.fact import Statement
from tieout.reading.interpreter import interpret

PRIMARY = (Statement.INCOME, Statement.BALANCE, Statement.CASH_FLOW)


def upload_all(server: Server, workspace: str, paths: list[Path]) -> float:
    client, began = server.client(workspace), time.perf_counter()
    for document in [client.upload(path, wait=0) for path in paths]:
        assert client.document(document.id, wait=600).state == "effective"
    return time.perf_counter() - began


def statements_that_foot(checks: list[FootingCheck]) -> int:
    """Of one report's three: those with sums to check, all of which hold."""
    results = defaultdict(list)
    for check in checks:
        results[check.statement].append(check.foots)
    return sum(bool(results[statement]) and all(results[statement]) for statement in PRIMARY)


def _pdfplumber(path: Path) -> tuple[float, list[Block]]:
    """Its time for `extract_text` and `extract_tables`, and its cells with the lines above them for the interpreter."""
    import pdfplumber

    spent, blocks = 0.0, []
    with pdfplumber.open(path) as document:
        for number, page in enumerate(document.pages, 1):
            began = time.perf_counter()
            page.extract_text()
            tables = [(table.bbox[1], table.extract()) for table in page.find_tables()]
            spent += time.perf_counter() - began
            inside = [table.bbox for table in page.find_tables()]
            lines = [
                line for line in page.extract_text_lines() if not any(box[1] <= line["top"] < box[3] for box in inside)
            ]
            placed = [(line["top"], Text(line["text"], number)) for line in lines]
            for top, rows in tables:
                cells = (
                    Cell(" ".join(text.split()), r, c, page=number)
                    for r, row in enumerate(rows)
                    for c, text in enumerate(row)
                    if text
                )
                placed.append((top, Table(tuple(cells), page=number)))
            blocks += [
                block for _, block in sorted(placed, key=lambda item: item[0]) if isinstance(block, Text) or block.cells
            ]
            page.close()
    return spent, blocks


def time_reading(server: Server, paths: list[Path]) -> None:
    pages = sum(len(pypdfium2.PdfDocument(path)) for path in paths)
    bare = seconds(
        lambda: [page.get_textpage().get_text_range() for path in paths for page in pypdfium2.PdfDocument(path)]
    )
    theirs, their_feet = 0.0, 0
    for path in paths:
        spent, blocks = _pdfplumber(path)
        theirs += spent
        their_feet += statements_that_foot(interpret(blocks, document_id="d", edition=1, filename=path.name).checks)
    ours = upload_all(server, "reading", paths)
    shelf = server.store.workspace("reading").shelf(Scope())
    our_feet = sum(statements_that_foot(shelf.checks(document)) for document in shelf.documents)
    print(f"{len(paths)} files, {pages} pages, {3 * len(paths)} statements")
    print(f"floor, bare text by PDFium   {pages / bare:7.1f} pages a second")
    print(f"pdfplumber                   {pages / theirs:7.1f} pages a second; {their_feet} statements foot")
    print(f"tieout, upload to answerable {pages / ours:7.1f} pages a second; {our_feet} statements foot")


def joined(paths: list[Path], pages: int, target: Path) -> Path:
    whole = pypdfium2.PdfDocument.new()
    for path in cycle(paths):
        part = pypdfium2.PdfDocument(path)
        whole.import_pages(part, list(range(min(len(part), pages - len(whole)))))
        if len(whole) == pages:
            break
    whole.save(target)
    return target


def time_growth(paths: list[Path], scratch: Path) -> None:
    for pages in (500, 2000):
        file = joined(paths, pages, scratch / f"{pages}.pdf")
        with Server(scratch / str(pages)) as server, memory_samples(server.process.pid) as memory:
            spent = upload_all(server, f"pages-{pages}", [file])
        print(f"one file of {pages} pages: {spent:.1f} s, peak {max(memory):.0f} MB in all")
