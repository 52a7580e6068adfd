"""An answer's table in Excel: its layout, and that its formulas come to the answer's own figures."""

import io
import subprocess
from dataclasses import replace
from decimal import Decimal

import openpyxl
import pytest

from tieout.api.workbook import as_workbook
from tieout.api.workbook.formulas import FUNCTIONS
from tieout.domain.answer import Answer, Citation, Status
from tieout.domain.fact import Fact, Source
from tieout.domain.quantity import Quantity
from tieout.domain.query import QuerySpec
from tieout.domain.table import LeftOut, ResultCell, ResultColumn, ResultRow, ResultTable, Total
from tieout.domain.value import Input, Value
from tieout.finance import programs
from tieout.finance.programs import call, constant


class Figures:
    """Cells whose values come from the real evaluator."""

    def __init__(self):
        self.facts = {}

    def printed(self, amount, unit="USD", **fields):
        key = f"f{len(self.facts)}"
        source = Source("d_1", f"Revenue | 2024 | {amount}", page=7)
        self.facts[key] = Fact(key, None, "Revenue", Quantity(Decimal(amount), unit, **fields), source)
        return programs.fact(self.facts[key])

    def cell(self, program, **fields):
        return ResultCell(Value.of(programs.evaluate(program, self.facts)), program=program, **fields)

    def answer(self, columns, rows, text="Revenue in 2024", title="Annual report", **fields):
        facts = list(enumerate(self.facts.values(), 1))
        inputs = tuple(Input(fact.label, Value.of(fact.quantity), n, fact.id) for n, fact in facts)
        cited = tuple(Citation(n, "d_1", fact.source.page, fact.source.quote, title) for n, fact in facts)
        rows = tuple(ResultRow(company, tuple(cells)) for company, cells in rows.items())
        table = ResultTable(tuple(columns), rows, inputs=inputs, **{"matched": len(rows)} | fields)
        query = QuerySpec(tuple(column.measure for column in columns), where="revenue > 0")
        return Answer("q", Status.ANSWERED, text=text, citations=cited, table=table, query=query)


def comps(currency="USD"):
    made, rows, sales = Figures(), {}, []
    for company, revenue, profit, unit in [
        ("Norvale Energy", "4120e6", "515e6", "USD"),
        ("Norvale Foods", "980e6", "-49e6", currency),
        ("Harlowe Freight", "750e6", None, "USD"),
    ]:
        sales.append(made.printed(revenue, unit))
        margin = made.cell(call("percent", made.printed(profit, unit), sales[-1])) if profit else None
        first = made.cell(sales[-1], ends="2024-06-30" if profit else "2024-12-31")
        rows[company] = [first, margin or ResultCell(missing="Its reports give no net profit.")]
    columns = [
        ResultColumn("revenue", "FY2024", label="Revenue"),
        ResultColumn("net_margin", "FY2024", "%", "Net margin"),
    ]
    median = Total(ResultColumn("median(revenue)", "FY2024", label="Median revenue"), made.cell(sales[1]), 3)
    left_out = (LeftOut("Alder Mills", "It has no report for FY2024."),)
    totals = (median,) if currency == "USD" else ()
    return made.answer(columns, rows, totals=totals, left_out=left_out, notes=("Year ends differ.",), matched=5)


def spread():
    made, columns, cells = Figures(), [], []
    lines = [
        ("营业收入", 0, False, ("5e7", "11e7")),
        ("营业成本", 1, False, ("3e7", "7e7")),
        ("毛利", 0, True, ("2e7", "4e7")),
    ]
    for label, level, is_total, amounts in lines:
        quarter, half = (made.printed(amount, "CNY") for amount in amounts)
        columns += [ResultColumn(label, each, "CNY", label, level, is_total) for each in ("2024Q1", "2024Q2")]
        cells += [made.cell(quarter, restated=is_total, notes=("后重述为 2,100 万元。",) * is_total)]
        cells += [made.cell(call("subtract", half, quarter))]
    columns += [ResultColumn("eps_basic", each, "CNY", "基本每股收益") for each in ("2024Q1", "2024Q2")]
    cells += [made.cell(made.printed("0.46", "CNY", per="share")), ResultCell(missing="每股数据不作推算。")]
    return made.answer(columns, {"澄川医疗": cells}, text="利润表")


def every_operation():
    made = Figures()
    new, old, loss, rate = (made.printed(*each) for each in [("1250e6",), ("1000e6",), ("-80e6",), ("21", "%")])
    guided = made.printed("1300e6", upper=Decimal("1400e6"))
    found = [
        *(call(op, new, old) for op in ("subtract", "divide", "percent", "growth")),
        *(call(op, new, old, loss) for op in ("add", "average", "max", "min", "count")),
        *(call(op, old, new, loss, new) for op in ("count_above", "count_below")),
        *(call(op, loss) for op in ("abs", "negate")),
        call("growth", new, loss),
        call("cagr", new, old, constant(3)),
        call("multiply", new, call("subtract", constant(1), rate)),
        call("subtract", rate, constant(5, "%")),
        call("subtract", constant(0), old),
        call("as_percent", call("divide", loss, new)),
        programs.in_unit("days", call("multiply", call("divide", old, new), constant(365))),
        programs.formula("revenue", new),
        *(programs.end_of(end, programs.formula("revenue", guided)) for end in ("lower", "upper")),
    ]
    assert {program.op for program in found} >= {*programs.OPERATORS, "unit", "formula", "end"}
    columns = [ResultColumn(f"m{at}", "FY2024") for at in range(len(found))]
    return made.answer(columns, {"Harlowe Freight": map(made.cell, found)})


def opened(answer, **options):
    return openpyxl.load_workbook(io.BytesIO(as_workbook(answer)), **options)


def values(sheet, cells):
    return [[cell.value for cell in row] for row in sheet[cells]]


def test_every_operator_has_a_formula():
    assert programs.OPERATORS.keys() <= FUNCTIONS.keys()
    assert all(row[2].data_type == "f" for row in opened(every_operation())["Table"].iter_rows(min_row=4))


def test_comps_have_companies_down_in_a_stated_unit():
    sheet = opened(comps(), data_only=True)["Table"]
    assert (sheet["A2"].value, sheet.freeze_panes) == ("Amounts in USD million.", "B6")
    assert values(sheet, "A3:D8") == [
        ["Company", "Revenue", "Net margin", "Period end"],
        [None, "FY2024", "FY2024", None],
        [None, "USD million", "%", None],
        ["Norvale Energy", 4120, 0.125, "2024-06-30"],
        ["Norvale Foods", 980, -0.05, "2024-06-30"],
        ["Harlowe Freight", 750, "n/a (1)", "2024-12-31"],
    ]
    assert [cell.value for cell in sheet["A"][9:] if cell.value] == [
        "Median revenue FY2024",
        "Year ends differ.",
        "The first 3 of 5 that passed.",
        "n/a (1)  Its reports give no net profit.",
        "Left out",
        "Alder Mills: It has no report for FY2024.",
    ]


def test_cells_are_formulas_over_blue_inputs_that_link_to_their_sources():
    book = opened(comps())
    assert values(book["Table"], "B6:C6") == [["='Inputs'!B2/1000000", "=('Inputs'!B3/'Inputs'!B2)"]]
    assert book["Table"]["B10"].value == "=MEDIAN(B6:B8)"
    assert values(book["Inputs"], "B3:F3") == [[515e6, "USD", "Annual report", 7, "Revenue | 2024 | 515e6"]]
    assert (book["Inputs"]["B3"].font.color.rgb, book["Inputs"]["D3"].hyperlink.location) == (
        "FF0000FF",
        "'Sources'!A3",
    )
    assert values(book["Query"], "A2:B4") == [
        ["measures", "revenue"],
        ["measures", "net_margin"],
        ["where", "revenue > 0"],
    ]


def test_each_amount_names_its_currency_where_they_differ():
    sheet = opened(comps("EUR"))["Table"]
    assert "not converted: USD million, EUR million" in sheet["A2"].value
    assert [sheet[at].number_format[:6] for at in ("B6", "B7")] == ['"USD "', '"EUR "']


def test_one_company_has_its_lines_down_and_periods_across():
    sheet = opened(spread(), data_only=True)["表格"]
    assert values(sheet, "A3:D7") == [
        [None, "单位", "2024Q1", "2024Q2"],
        ["营业收入", "万元", 5000, 6000],
        ["营业成本", "万元", 3000, 4000],
        ["毛利", "万元", 2000, 2000],
        ["基本每股收益", "元/股", 0.46, "无（1）"],
    ]
    assert [(cell.alignment.indent, cell.font.b) for cell in sheet["A"][3:6]] == [(0, False), (1, False), (0, True)]
    assert (sheet["C6"].fill.fgColor.rgb, sheet["C6"].comment.text) == ("FFFFF2CC", "后重述为 2,100 万元。")


def test_a_formula_that_would_not_give_the_answers_figure_is_left_a_number():
    made = Figures()
    cell = replace(made.cell(made.printed("5")), value=Value("6", "USD"))
    assert opened(made.answer([ResultColumn("revenue")], {"Harlowe Freight": [cell]}))["Table"]["C4"].value == 6


@pytest.mark.parametrize("text", ["=1+1", "{=1+1}", "https://example.com", "<r><t>&</r>"])
def test_users_text_stays_text(text):
    made = Figures()
    cells = [made.cell(made.printed("5"), notes=(text,)), ResultCell(text=text), ResultCell(missing=text)]
    columns = [ResultColumn(text, text, label=text)] * 3
    book = opened(made.answer(columns, {text: cells, "Other": cells}, text=text, title=text, notes=(text,)))
    found = [cell for sheet in book for row in sheet for cell in row if cell.value]
    assert {cell.value for cell in found if cell.data_type == "f"} == {"='Inputs'!B2"}
    assert not any(cell.hyperlink.target for cell in found if cell.hyperlink)
    assert book["Table"]["A6"].value.strip() == book["Inputs"]["D2"].value.strip() == text


@pytest.mark.slow
def test_libreoffice_recalculates_every_cell_to_the_answers_figure(tmp_path):
    answers = {"comps": comps(), "spread": spread(), "operations": every_operation()}
    for name, answer in answers.items():
        opened(answer).save(tmp_path / f"{name}.xlsx")  # Saved this way, it keeps its formulas and loses their results.
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", tmp_path / "out"]
    subprocess.run([*command, *tmp_path.glob("*.xlsx")], check=True, capture_output=True, timeout=120)

    for name, answer in answers.items():
        sheet = openpyxl.load_workbook(tmp_path / "out" / f"{name}.xlsx", data_only=True).worksheets[0]
        shown = [cell.value for row in sheet for cell in row if isinstance(cell.value, int | float)]
        cells = [*(cell for row in answer.table.rows for cell in row.cells), *(t.cell for t in answer.table.totals)]
        scales = {"USD": 1e6, "CNY": 1e4, "%": 100}
        figures = [cell.value for cell in cells if cell.value]
        assert shown == pytest.approx([float(v.amount) / (1 if v.per else scales.get(v.unit, 1)) for v in figures])
