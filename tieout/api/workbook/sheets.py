"""Writing cells, in an analyst's colours: blue for a number that was typed in, black for a formula."""

from collections.abc import Iterable, Sequence
from typing import Any

from tieout.api.workbook.formulas import Formula
from tieout.finance.vocabulary import load

Style = dict[str, object]
HEADER: Style = {"bold": True, "bottom": 1, "bg_color": "#EEF1F5", "valign": "bottom"}
TITLE: Style = {"bold": True, "font_size": 13}
QUIET: Style = {"font_color": "#666666"}
_INPUT: Style = {"font_color": "#0000FF"}
_LINK: Style = {"underline": 1}
_MOST_LINKS = 65_000  # Excel's limit for a sheet.


def cell_name(row: int, column: int) -> str:
    from xlsxwriter.utility import xl_rowcol_to_cell

    return str(xl_rowcol_to_cell(row, column))


class Book:
    def __init__(self, workbook: Any, language: str) -> None:
        self.workbook, self.language = workbook, language
        self._formats: dict[frozenset[tuple[str, object]], Any] = {}

    def say(self, key: str, **slots: object) -> str:
        template: str = load("workbook")[self.language][key]
        return template.format(**slots)

    def format(self, style: Style) -> Any:
        if (key := frozenset(style.items())) not in self._formats:
            self._formats[key] = self.workbook.add_format(style)
        return self._formats[key]


class Sheet:
    def __init__(self, book: Book, name: str) -> None:
        self.book, self.cells = book, book.workbook.add_worksheet(name)
        self.cells.set_landscape()
        self.cells.fit_to_pages(1, 0)

    @classmethod
    def listing(cls, book: Book, key: str, widths: Sequence[int]) -> "Sheet":
        """One with a row of headers. Its wording is the sheet's name and then the headers, parted by "|"."""
        name, *headers = book.say(key).split("|")
        sheet = cls(book, name)
        sheet.texts(0, headers, HEADER)
        sheet.cells.freeze_panes(1, 0)
        sheet.widths(widths)
        return sheet

    def widths(self, widths: Iterable[float]) -> None:
        for column, width in enumerate(widths):
            self.cells.set_column(column, column, width)

    def address(self, row: int, column: int) -> str:
        return f"'{self.cells.name}'!{cell_name(row, column)}"

    def text(self, row: int, column: int, text: str | int | None, style: Style | None = None) -> None:
        """Never a formula or a link, whatever it says."""
        if isinstance(text, int):
            self.cells.write_number(row, column, text, self.book.format(style or {}))
        elif text:
            # XlsxWriter takes text between these tags for markup of its own.
            self.cells.write_string(row, column, text + " " * text.endswith("</r>"), self.book.format(style or {}))
        elif style:
            self.cells.write_blank(row, column, None, self.book.format(style))

    def texts(self, row: int, texts: Iterable[str | int | None], style: Style | None = None) -> None:
        for column, text in enumerate(texts):
            self.text(row, column, text, style)

    def link(self, row: int, column: int, text: str, address: str) -> None:
        if row < _MOST_LINKS:
            self.cells.write_url(row, column, f"internal:{address}")
        self.text(row, column, text, _LINK)

    def number(self, row: int, column: int, number: float, formula: Formula | None, style: Style) -> None:
        if formula:
            self.cells.write_formula(row, column, f"={formula.text}", self.book.format(style), number)
        else:
            self.cells.write_number(row, column, number, self.book.format(style | _INPUT))
