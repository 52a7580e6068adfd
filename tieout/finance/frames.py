"""A dataset's cells as polars columns of text, named by their places: "0", "1" and so on."""

import io
from collections.abc import Callable, Iterable, Sequence

import polars as pl

from tieout.finance.words import fold

ROW = "row"
"""Names a column of each row's number."""
FEW = 500
"""A shorter column is done sooner value by value."""


def of_columns(columns: Iterable[Sequence[str | None]]) -> pl.DataFrame:
    return pl.DataFrame([pl.Series(str(at), cells, pl.String) for at, cells in enumerate(columns)])


def pack(frame: pl.DataFrame) -> bytes:
    packed = io.BytesIO()
    frame.write_parquet(packed, compression="lz4", statistics=False)
    return packed.getvalue()


def unpack(data: bytes) -> pl.DataFrame:
    return pl.read_parquet(data)


def by_value(column: pl.Series, function: Callable[[str], str | None], where: pl.Series | None = None) -> pl.Series:
    """Rewrites the cells, or those that `where` marks, with one call for each different text."""
    if len(column) < FEW and where is None:
        return pl.Series(column.name, [text and function(text) for text in column.to_list()], pl.String)
    texts = (column if where is None else column.filter(where)).drop_nulls().unique().to_list()
    changes = {text: new for text in texts if (new := function(text)) != text}
    return replaced(column, changes)


def replaced(column: pl.Series, changes: dict[str, str | None]) -> pl.Series:
    if not changes:
        return column
    return column.replace(pl.Series(list(changes), dtype=pl.String), pl.Series(list(changes.values()), dtype=pl.String))


def folded(column: pl.Series) -> pl.Series:
    return by_value(column, fold, column.str.len_bytes() != column.str.len_chars()).str.to_lowercase()


def holding(column: pl.Series, words: Iterable[str]) -> pl.Series:
    """Marks the cells that have the start of one of the phrases. A quick sieve, for an exact test to follow."""
    starts = list({fold(word).replace("-", " ").split()[0] for word in words if word.strip("- ")})
    if column.str.len_bytes().sum() == column.str.len_chars().sum():
        return column.str.contains_any(starts, ascii_case_insensitive=True).fill_null(False)
    texts = column.drop_nulls().unique()
    return column.is_in(texts.filter(folded(texts).str.contains_any(starts)).to_list()).fill_null(False)


def filled(frame: pl.DataFrame) -> pl.Series:
    """How many cells each row has."""
    return frame.select(pl.sum_horizontal(pl.all().is_not_null())).to_series()
