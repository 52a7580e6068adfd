"""Plain text: paragraphs, and tables that are drawn with tabs, bars or spaces."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby, pairwise
from pathlib import Path

from tieout.domain.blocks import Block, Text
from tieout.finance.words import has_hanzi
from tieout.reading.readers import delimited, records
from tieout.reading.readers.common import grid, paragraphs, sheet
from tieout.reading.readers.common.decoding import clean, read_text
from tieout.reading.readers.common.grid import Draft, Row
from tieout.reading.readers.common.paragraphs import Grid

_BAR = re.compile(r"[|│┃｜]")
_RULE = re.compile(r"[-=_+:| \t\u2500-\u257f]+")
_FIELD = re.compile(r"\S+(?: \S+)*")
_WORD = re.compile(r"\S+")
_HEADING = re.compile(r"(#{1,6}) (.+)")
_ITEM = re.compile(r"\s*(?:[-*•·] |\d{1,2}[.、)] ?\D|[(（].{1,3}[)）]|[一二三四五六七八九十]{1,3}、)|\u3000")
_WRAPPED_WIDTH = 55
_LONGEST_ROW = 1_000
_SAMPLE_CHARACTERS = 20_000


def read(path: Path) -> list[Block]:
    return parse(read_text(path))


def parse(source: str) -> list[Block]:
    return delimited.parse(source) if _is_delimited(source) else paragraphs.finish(parts_of(source))


def parts_of(source: str) -> list[Text | Grid]:
    lines = [line.rstrip() for line in source.split("\n") if not _is_rule(line)]
    rows = [_fields(line, number) for number, line in enumerate(lines)]
    parts: list[Text | Grid] = []
    done = 0
    for start, stop in _tables(lines, rows):
        parts += _paragraphs(lines[done:start])
        parts.append(Grid(_align([row for row in rows[start:stop] if row], lines)))
        done = stop
    return [*parts, *_paragraphs(lines[done:])]


def _is_delimited(source: str) -> bool:
    delimiter, share = delimited.find_delimiter(source)
    sample = source[:_SAMPLE_CHARACTERS].strip()
    if delimiter not in ",;\t" or "\n" not in sample:
        return False
    if delimiter == "\t":
        return share > 0.9 and "\t\t" not in sample
    # In sentences a space follows the mark, and in aligned tables it stands within numbers.
    return share >= 0.6 and not re.search(rf"\S  |{delimiter} [a-z]|\w \W?\d{{1,3}},\d{{3}}", sample)


def _is_rule(line: str) -> bool:
    return _RULE.fullmatch(line) is not None and re.search(r"[-=_\u2500\u2501\u2550]{3}", line) is not None


def _fields(line: str, number: int) -> Row:
    """Between bars or tabs, a field's column is its count. Between spaces, it is its place on the line."""
    if len(line) > _LONGEST_ROW:
        return [Draft(clean(line), number, 0)]
    if _is_marked(line):
        fields = _BAR.split(line.strip().lstrip("│┃")) if _BAR.search(line) else line.split("\t")
        cells = [
            Draft(clean(field), number, column, indent=grid.leading_space(field) * (column == 0))
            for column, field in enumerate(fields)
        ]
        return [cell for cell in cells if cell.text]
    line = re.sub(r"\.{3,}", lambda dots: " " * len(dots[0]), line.replace("\xa0", " ").replace("\u3000", "  "))
    line = re.sub(r"([$€£¥])( +)", r"\2\1", line)
    parts = (
        part
        for field in _FIELD.finditer(line)
        for part in (_WORD.finditer(line, *field.span()) if _is_spaced_row(*field[0].split()) else [field])
    )
    cells = [Draft(clean(part[0]), number, _width(line[: part.start()]), 1, _width(part[0])) for part in parts]
    return [cell for cell in cells if cell.text]


def _is_spaced_row(first: str, *values: str) -> bool:
    """Like "营业收入 520 480", as text copied from a PDF has it."""
    opens = has_hanzi(first) or grid.is_figure(first)
    return opens and all(grid.is_figure(text) or re.fullmatch(r"\d{4}(?:年.{0,8})?|[-—]+", text) for text in values)


def _is_marked(line: str) -> bool:
    return "\t" in line.strip() or (line.startswith("\t") and len(line) < 30) or _BAR.search(line) is not None


def _width(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)


def _tables(lines: list[str], rows: list[Row]) -> Iterator[tuple[int, int]]:
    """Runs of lines with several fields. Empty lines and short labels between them belong to the table."""
    runs: list[list[int]] = []
    has_figures = False
    for index, row in enumerate(rows):
        if len(row) < 2:
            continue
        between = lines[runs[-1][-1] + 1 : index] if runs else []
        goes_on = runs and sum(map(bool, between)) < 4 and all(map(_may_be_label, between))
        if not goes_on or (between and has_figures and sheet.is_header(row)):
            runs.append([])
            has_figures = False
        runs[-1].append(index)
        has_figures = has_figures or grid.is_figure(row[-1].text)
    for run in runs:
        if len(run) > 1 and any(_is_marked(lines[at]) or grid.is_figure(rows[at][-1].text) for at in run):
            yield run[0] - (run[0] > 0 and _stands_over(rows[run[0] - 1], rows[run[-1]])), run[-1] + 1


def _may_be_label(line: str) -> bool:
    return _width(line.strip()) < 80 and not line.endswith((".", "。"))


def _stands_over(line: Row, row: Row) -> bool:
    """Like "Year ended 31 December", alone over the figures."""
    if len(line) != 1 or re.search("[:：]", line[0].text):
        return False
    return line[0].column >= row[0].end and line[0].end > row[1].column


def _align(rows: list[Row], lines: list[str]) -> list[Row]:
    """Gives fields their columns: by count in a full row, and by place on the line in the others."""
    width = max(map(len, rows))
    full = [row for row in rows if len(row) == width]
    if any(_is_marked(lines[row[0].row]) for row in full):
        return [row if _is_marked(lines[row[0].row]) else _as_label(row) for row in rows]
    places = [(min(row[at].column for row in full), max(row[at].end for row in full)) for at in range(width)]
    aligned = []
    for row in rows:
        row[0].indent = row[0].column
        columns = _columns(row, places, is_top=row[0].row < full[0][0].row)
        for cell, (first, count) in zip(row, columns, strict=False):
            cell.column, cell.column_span = first, count
        aligned.append(row if columns else _as_label(row))
    return aligned


def _columns(row: Row, places: list[tuple[int, int]], is_top: bool) -> list[tuple[int, int]]:
    """Each field's first column and span; nothing if their places do not tell."""
    if len(row) == len(places):
        return [(column, 1) for column in range(len(row))]
    in_line = all(left[1] <= right[0] for left, right in pairwise(places[1:]))
    has_label = row[0].column < places[0][1] and not (is_top and re.match(r"\d{4}", row[0].text))
    label, values = [(0, 1)] * has_label, row[has_label:]
    if is_top and values and (len(places) - 1) % len(values) == 0 and sheet.is_header(row):
        span = (len(places) - 1) // len(values)
        return label + [(1 + at * span, span) for at in range(len(values))]
    under = [
        [at for at, (start, end) in enumerate(places) if at and start < cell.end and cell.column < end]
        for cell in values
    ]
    if not (in_line and all(under) and all(left[-1] < right[0] for left, right in pairwise(under))):
        return []
    return label + [(columns[0], len(columns)) for columns in under]


def _as_label(row: Row) -> Row:
    return [Draft(" ".join(cell.text for cell in row), row[0].row, 0, indent=row[0].indent)]


def _paragraphs(lines: list[str]) -> Iterator[Text]:
    """Joins lines that were wrapped, and keeps apart those that were ended."""
    for filled, group in groupby(lines, bool):
        if not filled:
            continue
        pieces: list[str] = []
        previous = ""
        for line in group:
            if pieces and not _runs_on(previous, line):
                yield from _text(pieces)
                pieces = []
            pieces.append(("" if has_hanzi(previous[-1:] + line.strip()[:1]) else " ") + line.strip())
            previous = line
        yield from _text(pieces)


def _runs_on(previous: str, line: str) -> bool:
    if records.opens_turn(line.strip()) or _ITEM.match(line) or _HEADING.match(previous) or _HEADING.match(line):
        return False
    return line.lstrip()[:1].islower() or (
        _width(previous) >= _WRAPPED_WIDTH and previous[-1] not in ".。!！?？:：)）" and not previous.isupper()
    )


def _text(pieces: list[str]) -> Iterator[Text]:
    if text := clean("".join(pieces)):
        heading = _HEADING.fullmatch(text)
        yield Text(heading[2], heading=len(heading[1])) if heading else Text(text)
