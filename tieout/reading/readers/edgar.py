"""The workbook that EDGAR makes of a filing, which packs a sheet's title and units into its corner cell."""

import re

from tieout.domain.blocks import Text
from tieout.reading.readers.common.grid import Row

_UNITS = re.compile(r" - (?=[A-Z]{3} \(.{1,3}\)|shares\b|[$€£¥] / shares)| (?=(?:shares|[$€£¥]) in [TMB])")
_TAXONOMY_ROWS = ("[Abstract]", "[Line Items]", "[Roll Forward]")


def is_filing(sheets: list[list[Row]]) -> bool:
    return any(row[0].text == "Entity Central Index Key" for rows in sheets[:1] for row in rows)


def unpack(rows: list[Row]) -> tuple[list[Text], list[Row]]:
    """The title and unit line, and the table without them and without the taxonomy's own headings."""
    (corner, *header), *body = rows
    title, *units = _UNITS.split(corner.text, 1)
    table = [row for row in (header, *body) if len(row) > 1 or (row and not row[0].text.endswith(_TAXONOMY_ROWS))]
    return [Text(title, heading=1), *map(Text, units)], table
