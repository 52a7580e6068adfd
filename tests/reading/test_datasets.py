import pytest

from tieout.domain.dataset import Column
from tieout.finance import frames
from tieout.reading.datasets import as_dataset
from tieout.reading.readers import delimited

POSITIONS = (
    "代码,名称,市值,权重%\n000011,甲,120.5,40\n600012,乙,90,30\n600013,丙,60,20\n600014,丁,30,10\n合计,,300.5,100\n"
)


def dataset(source, unit_line=""):
    return as_dataset(delimited.parse(source)[0], "test", unit_line)


def rows(dataset):
    return tuple(frames.unpack(dataset.data).rows())


def test_columns_are_typed_and_scaled_and_gaps_are_none():
    navs = dataset(
        ",日期,净值,规模(亿元),涨幅\n1,2024年1月5日,1.010,1.5,1%\n2,12 Jan 2024,nan,2,(2%)\n3,2024/1/19,1.03,--,3%\n"
    )
    assert navs.columns == (
        Column("日期", "date"),
        Column("净值", "number"),
        Column("规模(亿元)", "number", "CNY"),
        Column("涨幅", "number", "%"),
    )
    assert rows(navs) == (
        ("2024-01-05", "1.010", "150000000", "1"),
        ("2024-01-12", None, "200000000", "-2"),
        ("2024-01-19", "1.03", None, "3"),
    )


def test_codes_stay_text_totals_are_left_out_and_a_unit_line_scales_only_amounts():
    positions = dataset(POSITIONS, "单位：万元")
    assert rows(positions)[0] == ("000011", "甲", "1205000", "40")
    assert [column.unit for column in positions.columns] == [None, None, "CNY", "%"]
    assert len(rows(positions)) == 4


@pytest.mark.parametrize(
    "header", ["Date,Value ($m)", "Date,Value USD millions", "Date,Value\n,$m", "Date,Value ($m)\n-,-"]
)
def test_a_unit_is_read_from_the_name_or_the_row_below_it(header):
    values = dataset(f"{header}\n2024-01-05,1.5\n2024-01-12,2\n2024-01-19,3\n")
    assert (values.columns[1].unit, rows(values)[0][1]) == ("USD", "1500000")


def test_a_column_of_two_currencies_is_not_a_number():
    assert dataset("Date,Units,Value\n2024-01-05,1,$1\n2024-01-12,2,€2\n2024-01-19,3,$3\n").columns[2].type == "text"


@pytest.mark.parametrize(
    "header", ["Item,2024,2023", "项目,本期,上期", "Item,FY2024,FY2023", ",Year,Year\n,2024-06-30,2023-06-30"]
)
def test_a_statement_is_no_dataset(header):
    assert dataset(f"{header}\nSales,9,8\nCosts,5,4\nTax,1,1\nProfit,3,3\nEPS,1,1\n") is None


def test_fund_codes_can_name_columns():
    navs = dataset("日期,110099,000099\n2024-01-05,1.1,2.1\n2024-01-12,1.2,2.2\n2024-01-19,1.3,2.3\n")
    assert [column.name for column in navs.columns] == ["日期", "110099", "000099"]


def test_subtotals_go_and_a_holding_named_total_stays():
    source = "Name,Kind,Value\nTotal Return Fund,Fund,5\nAlder,Stock,3\nBirch,Stock,2\nTotal stocks,,5\n组合合计,,10\n"
    assert [row[0] for row in rows(dataset(source))] == ["Total Return Fund", "Alder", "Birch"]


def test_sections_by_asset_class_are_passed_over_and_no_others():
    source = "Name,Shares,Value\n{},,\nElm,1,10\nFir,2,30\n{},,\nAsh,4,50\n"
    positions = dataset(source.format("Equities", "Bonds"))
    assert (positions.columns[0].name, [row[0] for row in rows(positions)]) == ("Name", ["Elm", "Fir", "Ash"])
    assert dataset(source.format("Long", "Short")) is None
