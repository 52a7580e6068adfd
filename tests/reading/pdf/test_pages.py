"""Tables and running heads over several pages."""

import pickle

from tests.reading.pdf.printing import only_table, rows_of, tables, texts
from tieout.reading.readers import pdf

HEADER = ["项目", "2024年", "2023年"]
CASH = ["货币资金", "8,600.00", "7,150.25"]
STOCK = ["存货", "3,120.50", "2,870.00"]
ASSETS = [["", "2024", "2023"], ["Cash", "310", "305"], ["Receivables", "120", "164"]]
DEBTS = [["Liabilities:", "", ""], ["Payables", "95", "80"], ["Loans", "200", "240"]]


def two_pages(sheet, first, second, **options):
    sheet.grid(700, first, **options)
    sheet.turn()
    sheet.grid(70, second, **options)
    return sheet.read()


def test_the_second_page_of_a_table_keeps_its_header_and_unit(sheet):
    sheet.text(297, 40, "青岚股份2024年年度报告", align="centre")
    sheet.text(500, 694, "单位：万元", align="right")
    sheet.grid(700, [HEADER, CASH])
    sheet.text(297, 810, "8")
    sheet.turn()
    sheet.text(297, 40, "青岚股份2024年年度报告", align="centre")
    sheet.grid(70, [STOCK])
    *before, table = sheet.read()
    assert before[-1].text == "单位：万元"
    assert rows_of(table) == [HEADER, CASH, STOCK]
    assert [cell.page for cell in table.cells] == [1] * 6 + [2] * 3


def test_a_repeated_header_is_dropped(sheet):
    assert only_table(two_pages(sheet, [HEADER, CASH], [HEADER, STOCK])) == [HEADER, CASH, STOCK]


def test_a_header_alone_at_the_foot_of_a_page_heads_the_next(sheet):
    assert only_table(two_pages(sheet, [HEADER], [CASH, STOCK])) == [HEADER, CASH, STOCK]


def test_a_table_with_another_header_is_not_joined(sheet):
    other = [["项目", "本期增加", "本期减少"], STOCK]
    assert [rows_of(table) for table in tables(two_pages(sheet, [HEADER, CASH], other))] == [[HEADER, CASH], other]


def test_a_table_under_its_own_title_is_not_joined(sheet):
    sheet.grid(700, [HEADER, CASH])
    sheet.turn()
    sheet.text(60, 60, "母公司资产负债表")
    sheet.grid(70, [HEADER, STOCK])
    assert len(tables(sheet.read())) == 2


def test_a_row_cut_by_the_page_break_is_mended(sheet):
    first, second = [HEADER, ["归属于母公司", "1,234,567.", "987,654.3"]], [["股东的净利润", "89", "2"], STOCK]
    blocks = two_pages(sheet, first, second, edges=(60, 125, 175, 225))
    assert only_table(blocks) == [HEADER, ["归属于母公司股东的净利润", "1,234,567.89", "987,654.32"], STOCK]


def test_whole_numbers_on_either_side_of_a_page_break_stay_apart(sheet):
    first, second = [HEADER, ["生产人员", "1205", "1130"]], [["销售人员", "86", "92"]]
    assert only_table(two_pages(sheet, first, second, edges=(60, 105, 135, 165)))[1:] == [first[1], *second]


def test_a_row_without_figures_at_the_top_of_a_page_stays_a_row(sheet):
    assert only_table(two_pages(sheet, [HEADER, CASH], [["应收票据", "", ""], STOCK]))[2] == ["应收票据", "", ""]


def test_an_unruled_table_goes_on_without_its_header(sheet):
    sheet.rows(740, ASSETS)
    sheet.turn()
    sheet.rows(70, DEBTS)
    assert only_table(sheet.read()) == ASSETS + DEBTS


def test_an_unruled_table_goes_on_under_its_repeated_title(sheet):
    for title, rows in (("Balance Sheets", ASSETS), ("Balance Sheets (continued)", [ASSETS[0], *DEBTS])):
        sheet.text(60, 60, title, bold=True)
        sheet.text(60, 74, "(In millions)")
        sheet.rows(110, rows)
        sheet.turn()
    blocks = sheet.read()
    assert texts(blocks) == ["Balance Sheets", "(In millions)"]
    assert only_table(blocks) == ASSETS + DEBTS


def test_tables_are_not_joined_over_a_page_that_is_missing(sheet):
    for rows in ([HEADER, CASH], [STOCK], [STOCK]):
        sheet.grid(100, rows)
        sheet.turn()
    pages = pickle.loads(pickle.dumps(pdf.read_pages(sheet.save(), [3, 1])))
    assert [table.page for table in tables(pdf.assemble(pages))] == [1, 3]


def test_running_heads_and_feet_go_but_unit_lines_stay(sheet):
    topics = ["Cash", "Debt", "Leases", "Taxes", "Equity", "Pensions"]
    for number, topic in enumerate(topics, 1):
        sheet.text(60, 40, "Harlowe Freight Annual Report")
        sheet.text(60, 70, "(In thousands)")
        sheet.text(60, 100, f"{topic} changed little.")
        sheet.text(60, 810, f"Form 10-K | {number}")
        sheet.turn()
    found = texts(sheet.read())
    assert found.count("Harlowe Freight Annual Report") == 1
    assert found.count("(In thousands)") == 6
    assert sum("Form 10-K" in text for text in found) <= 1
    assert [text.split()[0] for text in found if text.endswith("little.")] == topics


def test_the_date_under_each_title_is_no_running_head(sheet):
    for title in ["合并资产负债表", "母公司资产负债表", "合并利润表", "母公司利润表", "合并现金流量表"]:
        sheet.text(297, 50, title, align="centre")
        sheet.text(297, 80, "2024年度", align="centre")
        sheet.grid(100, [HEADER, CASH])
        sheet.turn()
    assert texts(sheet.read()).count("2024年度") == 5
