"""CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise, zip_longest
from pathlib import Path

import polars as pl

from tieout.domain import limits
from tieout.domain.blocks import Block
from tieout.domain.errors import Unreadable
from tieout.finance import frames
from tieout.reading.readers.common import grid, runs, sheet, spelling
from tieout.reading.readers.common.decoding import clean, read_text
from tieout.reading.readers.common.grid import Draft, Row

_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_FENCE = re.compile(r"^```\w*$", re.MULTILINE)
_QUOTED = re.compile(r'"[^"]*"')
_SPLIT_VALUES = (r"(?<![\d.])\d{1,3},\d{3}(?!\d)", r"^\W?\d+,\d+\W?$", r"[^\W\d]\.?,[^\W\d]")
_SAMPLE_CHARACTERS = 100_000
_ROWS_AT_ONCE = 5_000

csv.field_size_limit(limits.FILE_BYTES)


def read(path: Path) -> list[Block]:
    return parse(read_text(path))


def parse(source: str) -> list[Block]:
    source = _FENCE.sub("", source) if "```" in source else source
    if declared := _DECLARED.match(source):
        source = source[declared.end() - 1 :]
    delimiter = declared[1] if declared else find_delimiter(source)[0]
    if len(source) > runs.FEWEST_CELLS:
        with suppress(runs.NoRecords):
            return _parse_long(source, delimiter)
    lines: list[int] = []

    def records() -> Iterator[list[str]]:
        for line, fields in _records(source, delimiter):
            lines.append(line)
            yield fields

    return _blocks(enumerate(records()), lines, delimiter)


def _blocks(
    records: Iterable[tuple[int, list[str]]],
    lines: Sequence[int] | pl.Series,
    delimiter: str,
    aside: Sequence[runs.RecordRun] = (),
) -> list[Block]:
    """`records` have their numbers, and `lines` says where each starts."""
    rows = []
    width = 0
    for number, fields in records:
        if not (row := _row(fields, number)):
            continue
        rows.append(row)
        if len(fields) > width and len(row) > 1 and sheet.is_header(row):
            lacks_corner = row[0].column == 0 and grid.is_period(row[0].text[:4])
            width = len(fields) + lacks_corner
        elif 0 < width < row[-1].end and delimiter == ",":
            _refuse_split_value(row, lines[number])
    cells = runs.with_spellings([cell for row in rows for cell in row], aside)
    grid.check_cells(len(cells))
    spelling.settle(cells, lambda cell: f"Line {lines[cell.row]}", aside, semicolons=delimiter == ";")
    return sheet.to_blocks(rows, runs=aside)


def _parse_long(source: str, delimiter: str) -> list[Block]:
    fields, counts, lines = _columns(source, delimiter)
    texts = pl.DataFrame([runs.tidied(column, _text, also='^="') for column in fields])
    found = runs.find_runs(texts, kept=(counts > counts.mode().min()).arg_true())
    left = runs.others(texts.height, found)
    rows = zip(left, fields[left].iter_rows(), counts.gather(left), strict=True)
    records = ((number, [field or "" for field in row[:count]]) for number, row, count in rows)
    return _blocks(
        records, lines, delimiter, [runs.RecordRun(each.start, texts[each.start : each.stop]) for each in found]
    )


def _columns(source: str, delimiter: str) -> tuple[pl.DataFrame, pl.Series, pl.Series]:
    """The fields as columns; and for each record, how many it has and its line."""
    data, mark = source.encode(), f"\\x{{{ord(delimiter):x}}}"
    lines = pl.read_lines(data).to_series()
    field = f'(?:"(?:[^"]|"")*"|[^"{mark}]*)'
    is_quoted = b'"' in data
    counts = (lines.str.replace_all(_QUOTED.pattern, "") if is_quoted else lines).str.count_matches(
        delimiter, literal=True
    ) + 1
    width = counts.top_k(1).item() if len(counts) else 0
    if not runs.is_long(len(lines), width):
        raise runs.NoRecords
    if delimiter.isascii() and (not is_quoted or lines.str.contains(f"^{field}(?:{mark}{field})*$").all()):
        schema = {str(at): pl.String for at in range(width)}
        fields = pl.read_csv(data, has_header=False, separator=delimiter, schema=schema, missing_columns="insert")
        if fields.height == len(lines):
            return fields, counts, pl.int_range(1, len(lines) + 1, eager=True)
    # Polars knows only the strict form of quoting.
    records, parts, sizes, starts = _records(source, delimiter), [], [], []
    while batch := list(islice(records, _ROWS_AT_ONCE)):
        starts += [line for line, _ in batch]
        sizes += [len(row) for _, row in batch]
        parts.append(frames.of_columns(zip_longest(*(row or [""] for _, row in batch))))
    return pl.concat(parts, how="diagonal").rechunk(), pl.Series(sizes), pl.Series(starts)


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
    return [
        Draft(text, number, column, indent=0 if column else grid.leading_space(field))
        for column, field in enumerate(fields)
        if (text := _text(field))
    ]


def _text(field: str) -> str:
    """Exports write ="000123" to keep a spreadsheet from dropping the zeros."""
    return clean(field[2:-1] if field.startswith('="') else field)


def _refuse_split_value(row: Row, line: int) -> None:
    """A row longer than its header may hold a number or a name that was cut at its own comma."""
    pairs = [f"{left.text[-30:]},{right.text[:30]}" for left, right in pairwise(row)]
    if pair := next((pair for pattern in _SPLIT_VALUES for pair in pairs if re.search(pattern, pair)), None):
        raise Unreadable(
            f'Line {line} has more fields than the header: "{pair}" may be one value or two. '
            "Put values that hold commas in quotation marks, or name every column, and upload the file again."
        )
