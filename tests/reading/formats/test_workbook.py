import io
import re
from datetime import date
from zipfile import ZipFile

import openpyxl
import pytest
import xlwt
from openpyxl.styles import Alignment

from tieout.domain.errors import Unreadable
from tieout.reading.readers.number_formats import show
from tieout.reading.readers.workbook import NOT_CALCULATED


def book_of(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (2024.0, "General", "2024"),
        (2.48e15, "0.00E+00", "2480000000000000"),
        (0.215, "0.00%", "21.50%"),
        (0.21534, "0%", "21.534%"),
        (21.5, '0.0"%"', "21.5%"),
        (-1250, '_("$ "#,##0_);_("$ "(#,##0)', "-$1,250"),
        (1250.5, "#,##0.00 [$€-407]", "1,250.50 €"),
        (1250000, "#,##0,", "1,250"),
        (15205000, '0\\.0,"万"', "1520.5万"),
        (338, "000000", "000338"),
        (2024, '"FY"0', "FY2024"),
        (date(2024, 1, 2), "mm-dd-yy", "2024-01-02"),
        (date(2024, 12, 1), "mmm-yy", "2024-12"),
    ],
)
def test_a_value_reads_as_shown_with_every_digit(value, number_format, shown):
    assert show(value, number_format) == shown


def test_merged_headers_titles_and_indents_survive(read):
    book = book_of(["利润表"], ["项目", "2024年"], [None, "金额", "占比"], ["境外", 520.5, 0.25])
    for cells in ("A1:C1", "A2:A3", "B2:C2"):
        book.active.merge_cells(cells)
    book.active["A4"].alignment = Alignment(indent=1)
    book.active["C4"].number_format = "0%"
    title, table = read(saved(book), "a.xlsx")
    cells = {cell.text: cell for cell in table.cells}
    assert title.text == "利润表"
    assert (cells["项目"].row_span, cells["2024年"].column_span, cells["25%"].column) == (2, 2, 2)
    assert cells["境外"].indent > cells["项目"].indent


def test_each_visible_sheet_is_a_table_under_its_name(read):
    book = book_of(["Item", 2024], ["Sales", 5])
    for name in ("Costs", "Scratch"):
        book.copy_worksheet(book.active).title = name
    book["Scratch"].sheet_state = "hidden"
    assert [block.caption for block in read(saved(book), "a.xlsx") if hasattr(block, "cells")] == ["", "Costs"]


def test_a_formula_that_was_never_calculated_is_named(look):
    assert look(saved(book_of(["Item", 2024], ["Sales", 5], ["Total", "=B2"])), "a.xlsx")[0][2] == [
        "Total",
        NOT_CALCULATED,
    ]


def test_stored_numbers_are_not_respelled_with_typed_ones(look):
    book = book_of(["Item", 2024], ["EPS", 1.234], ["Sales", "1.520,5"])
    assert look(saved(book), "a.xlsx")[0][1:] == [["EPS", "1.234"], ["Sales", "1,520.5"]]


def test_an_ambiguous_date_is_refused_by_sheet_and_cell(read):
    with pytest.raises(Unreadable, match='Sheet "Sheet", cell A2: "01/02/2024"'):
        read(saved(book_of(["Date", "NAV"], ["01/02/2024", 1.5])), "a.xlsx")


def test_xls_has_the_same_dates_percentages_and_merges(read):
    book = xlwt.Workbook()
    sheet = book.add_sheet("比率")
    sheet.write(0, 0, "项目")
    sheet.write_merge(0, 0, 1, 2, date(2024, 12, 31), xlwt.easyxf(num_format_str="d/m/yy"))
    sheet.write(1, 0, "毛利率")
    sheet.write(1, 1, 0.215, xlwt.easyxf(num_format_str="0.0%"))
    sheet.write(1, 2, 7)
    (table,) = read(saved(book), "a.xls")
    assert [cell.text for cell in table.cells] == ["项目", "2024-12-31", "毛利率", "21.5%", "7"]
    assert (table.caption, table.cells[1].column_span) == ("比率", 2)


@pytest.mark.parametrize(
    "source",
    ["科目\t金额\n营业收入\t520\n", "<meta charset=gb2312><table><tr><td>科目<td>金额<tr><td>营业收入<td>520</table>"],
)
def test_a_terminal_export_is_read_by_content_not_by_name(look, source):
    assert look(source.encode("gbk"), "导出.XLS") == [[["科目", "金额"], ["营业收入", "520"]]]


def test_a_filing_workbook_gives_each_sheet_its_title_and_unit_line(look):
    book = book_of(["Cover", "Jun. 29, 2024"], ["Entity Central Index Key", "0000000001"])
    sheet = book.create_sheet("Segments - Sales (Deta")
    corner = "Segments - Sales (Details) - USD ($) $ in Millions"
    for row in ([corner, "Jun. 29, 2024"], ["Rail"], ["Segment Information [Line Items]"], ["Sales", 5]):
        sheet.append(row)
    assert look(saved(book), "a.xlsx")[-3:] == [
        "Segments - Sales (Details)",
        "USD ($) $ in Millions",
        [["", "Jun. 29, 2024"], ["Rail", ""], ["Sales", "5"]],
    ]


@pytest.mark.parametrize(("value", "text"), [(b"5", "5"), (b"0", NOT_CALCULATED)])
def test_a_formula_reads_as_its_saved_value_unless_that_is_a_placeholder(look, value, text):
    file = io.BytesIO()
    with ZipFile(io.BytesIO(saved(book_of(["Sales", 5], ["Total", "=B1"])))) as old, ZipFile(file, "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb"<v ?/>|<v></v>", b"<v>%b</v>" % value, old.read(name)))
    assert look(file.getvalue(), "a.xlsx")[0][1] == ["Total", text]
