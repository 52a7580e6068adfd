"""CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

from tieout.domain import limits
from tieout.domain.blocks import Block
from tieout.domain.errors import Unreadable
from tieout.reading.readers.common import grid, sheet, spelling
from tieout.reading.readers.common.decoding import clean, read_text
from tieout.reading.readers.common.grid import Draft, Row

_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_FENCE = re.compile(r"^```\w*$", re.MULTILINE)
_QUOTED = re.compile(r'"[^"]*"')
_SPLIT_VALUES = (r"(?<![\d.])\d{1,3},\d{3}(?!\d)", r"^\W?\d+,\d+\W?$", r"[^\W\d]\.?,[^\W\d]")
_SAMPLE_CHARACTERS = 100_000

csv.field_size_limit(limits.FILE_BYTES)


def read(path: Path) -> list[Block]:
    return parse(read_text(path))


def parse(source: str) -> list[Block]:
    source = _FENCE.sub("", source)
    if declared := _DECLARED.match(source):
        source = source[declared.end() - 1 :]
    delimiter = declared[1] if declared else find_delimiter(source)[0]
    lines, rows = [], []
    width = 0
    for number, (line, fields) in enumerate(_records(source, delimiter)):
        lines.append(line)
        if not (row := _row(fields, number)):
            continue
        rows.append(row)
        if len(fields) > width and len(row) > 1 and sheet.is_header(row):
            lacks_corner = row[0].column == 0 and grid.is_period(row[0].text[:4])
            width = len(fields) + lacks_corner
        elif 0 < width < row[-1].end and delimiter == ",":
            _refuse_split_value(row, line)
    cells = [cell for row in rows for cell in row]
    grid.check_cells(len(cells))
    spelling.settle(cells, lambda cell: f"Line {lines[cell.row]}", semicolons=delimiter == ";")
    return sheet.to_blocks(rows)


def find_delimiter(source: str) -> tuple[str, float]:
    """The likeliest delimiter, and the share of lines that it cuts into the same number of fields."""
    lines = list(islice(filter(str.strip, _QUOTED.sub("q", source[:_SAMPLE_CHARACTERS]).split("\n")), 200))
    shares = {}
    for mark in "\t;|,，":
        counts = Counter(count for line in lines if (count := line.count(mark)))
        shares[mark] = max(counts.values(), default=0) / max(len(lines), 1)
    # Commas also stand in numbers and sentences, so they must win clearly.
    best = max(shares, key=lambda mark: shares[mark] * {",": 0.6, "，": 0.3}.get(mark, 1))
    return best, shares[best]


def _records(source: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    # Spaces before an opening quote would hide it; others may be a label's indent.
    source = re.sub(f'(?<={re.escape(delimiter)}) +(?=")', "", source)
    reader = csv.reader(io.StringIO(source), delimiter=delimiter, strict=delimiter != "\t")
    line = 1
    try:
        for fields in reader:
            yield line, fields
            line = reader.line_num + 1
    except csv.Error:
        raise Unreadable(
            f'Line {line}: a quotation mark (") does not close at the end of its field. Close it, or write it twice '
            "inside a quoted field, and upload the file again."
        ) from None


def _row(fields: list[str], number: int) -> Row:
    """Exports write ="000123" to keep a spreadsheet from dropping the zeros."""
    return [
        Draft(text, number, column, indent=0 if column else grid.leading_space(field))
        for column, field in enumerate(fields)
        if (text := clean(field[2:-1] if field.startswith('="') else field))
    ]


def _refuse_split_value(row: Row, line: int) -> None:
    """A row longer than its header may hold a number or a name that was cut at its own comma."""
    pairs = [f"{left.text[-30:]},{right.text[:30]}" for left, right in pairwise(row)]
    if pair := next((pair for pattern in _SPLIT_VALUES for pair in pairs if re.search(pattern, pair)), None):
        raise Unreadable(
            f'Line {line} has more fields than the header: "{pair}" may be one value or two. '
            "Put values that hold commas in quotation marks, or name every column, and upload the file again."
        )
