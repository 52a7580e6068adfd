"""Passages: text cut on its structure and never over a page, and tables with their caption and header."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from tieout.domain.blocks import Box, Table, Text
from tieout.domain.fact import Passage, Statement
from tieout.finance.spelling import any_of
from tieout.finance.vocabulary import load
from tieout.reading.interpreter.layout.grid import Grid

SHORTEST, LONGEST = 600, 1000
_LONGEST_TABLE = 3000
_STUB = 150
"""A heading does not end a passage that is shorter than this."""
_WORDS = load("sentences")
_END = re.compile(r"[。！？；]+[”’）]?|[.!?][\"”’)]?\s+(?=[^\s\d$%,;)])|\n+")
_ABBREVIATION = re.compile(rf"(?:{any_of(_WORDS['abbreviations'])}|\b[a-z])\.$")
_QUESTION = re.compile(rf"\s*(?:\d+[、.]\s*)?{any_of(_WORDS['questions'])}\s?\d*\s?[:：]")
_ANSWER = re.compile(rf"\s*{any_of(_WORDS['answers'])}\s?\d*\s?[:：]")


def split_sentences(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends. None is longer than a passage."""
    ends = [
        end.end()
        for end in _END.finditer(text)
        if not _ABBREVIATION.search(text[max(end.start() - 8, 0) : end.start() + 1].lower())
    ]
    spans = []
    start = 0
    for end in [*ends, len(text)]:
        while end - start > LONGEST:
            cut = max(text.rfind(mark, start + SHORTEST, start + LONGEST) for mark in (", ", "; ", "，", " ")) + 1
            spans.append((start, cut or start + LONGEST))
            start = spans[-1][1]
        if end > start:
            spans.append((start, end))
        start = end
    return spans


def is_question(text: str) -> bool:
    return _QUESTION.match(text[:24].lower()) is not None


def box_of(block: Text, start: int, end: int) -> Box | None:
    """Around the printed lines that hold these characters."""
    ends = [line.offset for line in block.lines[1:]] + [len(block.text)]
    return _around(
        line.box for line, stop in zip(block.lines, ends, strict=False) if line.offset < end and stop > start
    )


def _around(boxes: Iterable[Box | None]) -> Box | None:
    sides = list(zip(*(box for box in boxes if box), strict=True))
    return Box(min(sides[0]), min(sides[1]), max(sides[2]), max(sides[3])) if sides else None


@dataclass(slots=True)
class _Open:
    page: int | None
    section: tuple[str, ...]
    lines: list[str] = field(default_factory=list)
    boxes: list[Box | None] = field(default_factory=list)
    length: int = 0
    has_body: bool = False
    question: str = ""


class Cutter:
    """Takes the blocks in order, and says which passage each sentence or row went into."""

    def __init__(self, document_id: str) -> None:
        self._document_id = document_id
        self._passages: list[Passage] = []
        self._open: _Open | None = None

    def finish(self) -> tuple[Passage, ...]:
        self._close()
        return tuple(self._passages)

    def add_text(self, block: Text, sentences: Sequence[tuple[int, int]], section: tuple[str, ...]) -> list[int]:
        start = block.text[:24].lower()
        if self._open and self._ends_before(self._open, block, start):
            self._close()
        numbers: list[int] = []
        for piece in _pieces(sentences, LONGEST - (self._open.length if self._open else 0)):
            if numbers and self._open:
                question = self._open.question
                self._close()
                self._open = _Open(block.page, section, [question] if question else [], question=question)
            passage = self._open = self._open or _Open(block.page, section)
            first, last = piece[0][0], piece[-1][1]
            passage.lines.append(block.text[first:last].strip())
            passage.boxes.append(box_of(block, first, last))
            passage.length += last - first + 1
            passage.section = passage.section if passage.has_body else section
            passage.has_body |= block.heading is None
            if is_question(start) and not passage.question:
                passage.question = block.text[first : sentences[0][1]].strip()
            numbers += [len(self._passages)] * len(piece)
        return numbers

    def _ends_before(self, passage: _Open, block: Text, start: str) -> bool:
        if passage.page != block.page or (passage.has_body and is_question(start)):
            return True
        if _ANSWER.match(start) or not passage.has_body:
            return passage.length > LONGEST
        if block.heading is not None:
            return passage.length >= _STUB
        return passage.length >= SHORTEST and passage.length + len(block.text) > LONGEST

    def add_table(
        self, table: Table, grid: Grid, heading: str, section: tuple[str, ...], statement: Statement | None
    ) -> dict[int, int]:
        self._close()
        text = {number: " | ".join(cell.text for cell in cells) for number, cells in grid.lines.items()}
        headers = {row.number: band.header_rows for band in grid.bands for row in band.rows}
        numbers: dict[int, int] = {}
        for rows in _parts(grid, text):
            repeated = [number for number in headers.get(rows[0], ()) if number < rows[0]]
            body = "\n".join([*([heading] if heading else []), *(text[number] for number in (*repeated, *rows))])
            cells = [cell for number in rows for cell in grid.lines[number]]
            box, page = _around(cell.box for cell in cells), cells[0].page or table.page
            numbers |= dict.fromkeys(rows, len(self._passages))
            self._passages.append(
                Passage(self._document_id, len(self._passages), body, page, section, True, statement, box)
            )
        return numbers

    def _close(self) -> None:
        if passage := self._open:
            text, box = "\n".join(passage.lines), _around(passage.boxes)
            self._passages.append(
                Passage(self._document_id, len(self._passages), text, passage.page, passage.section, box=box)
            )
        self._open = None


def _pieces(sentences: Sequence[tuple[int, int]], room: int) -> Iterator[list[tuple[int, int]]]:
    """Runs of sentences, the first to fill the room that is left and each other a passage."""
    piece: list[tuple[int, int]] = []
    for start, end in sentences:
        if piece and end - piece[0][0] > room:
            yield piece
            piece, room = [], LONGEST
        piece.append((start, end))
    if piece:
        yield piece


def _parts(grid: Grid, text: dict[int, str]) -> Iterator[list[int]]:
    rows: list[int] = []
    length = 0
    for number, cells in grid.lines.items():
        if rows and (cells[0].page != grid.lines[rows[0]][0].page or length + len(text[number]) > _LONGEST_TABLE):
            yield rows
            rows, length = [], 0
        rows.append(number)
        length += len(text[number]) + 1
    if rows:
        yield rows
