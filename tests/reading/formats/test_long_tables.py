"""A long table is held as columns, and must read exactly as it would cell by cell."""

import csv
import io
import random
from datetime import date, timedelta
from decimal import Decimal

import pytest
import xlsxwriter

from tieout.domain.errors import Unreadable
from tieout.finance import frames
from tieout.reading.interpreter import interpret
from tieout.reading.readers import workbook
from tieout.reading.readers.common import runs

HEADER = ["Date", "Trade ID", "Name", "Quantity", "Amount"]
_chance = random.Random(7)
TRADES = [
    [
        date(2024, 1, 1) + timedelta(at // 2),
        f"{at:06}",
        _chance.choice(["榆树能源", "橡树食品", "Elm, Inc."]),
        _chance.randrange(1, 3000),
        Decimal(_chance.randrange(-(10**6), 10**8)).scaleb(-2),
    ]
    for at in range(520)
]
CLEAN = [tuple(map(str, row)) for row in TRADES]


@pytest.fixture(autouse=True)
def a_few_hundred_rows_are_many(monkeypatch):
    monkeypatch.setattr(runs, "FEWEST_ROWS", 100)
    monkeypatch.setattr(runs, "FEWEST_CELLS", 1000)
    monkeypatch.setattr(workbook, "_LONG_BYTES", 1000)


@pytest.fixture
def reading(read):
    return lambda content, name: interpret(read(content, name), document_id="d", edition=1, filename=name)


@pytest.fixture
def both_ways(reading, monkeypatch):
    """Its datasets' rows, once they are seen to be the same either way."""

    def amounts(dataset):
        cells = zip(dataset.columns, frames.unpack(dataset.data), strict=False)
        columns = ([text and Decimal(text) for text in own] if of.type == "number" else own for of, own in cells)
        return list(zip(*columns, strict=True))

    def contents(found):
        return [(dataset.name, dataset.columns, amounts(dataset)) for dataset in found.datasets]

    def both_ways(content, name="trades.csv"):
        long = reading(content, name)
        assert any(dataset.first for dataset in long.datasets) and len(long.facts) < 50
        monkeypatch.setattr(runs, "FEWEST_CELLS", 10**9)
        monkeypatch.setattr(workbook, "_LONG_BYTES", 10**9)
        monkeypatch.setattr(frames, "FEW", 10**9)
        assert contents(long) == contents(reading(content, name))
        return [frames.unpack(each.data)[:, : len(each.columns)].rows() for each in long.datasets]

    return both_ways


def saved(rows=TRADES, day=str, figure=str, above=(), below=(), every=None, encoding="utf-8", **dialect):
    lines = [*above, HEADER]
    for at, (when, code, name, *figures) in enumerate(rows, 1):
        lines.append([day(when), code, name, *map(figure, figures)])
        lines += [every] if every is not None and at % 170 == 0 else []
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([*lines, *below])
    return text.getvalue().encode(encoding)


SAVINGS = {
    "clean": {},
    "gbk": {"encoding": "gbk", "above": [["成交明细表"], ["编制单位：榆树资产管理有限公司"], []]},
    "utf-16 tabs": {"encoding": "utf-16", "delimiter": "\t"},
    "european": {
        "delimiter": ";",
        "figure": lambda each: f"{each:,}".translate(str.maketrans(",.", ".,")),
        "day": lambda each: f"{each:%d.%m.%Y}",
    },
    "thousands and month first": {"figure": "{:,}".format, "day": lambda each: f"{each.month}/{each.day}/{each.year}"},
    "accounting": {"figure": lambda each: f"({-each:,})" if each < 0 else f" {each:,} ", "quoting": csv.QUOTE_ALL},
    "dates in digits, subtotals": {"day": lambda each: f"{each:%Y%m%d}", "every": ["小计", "", "", "9", "9.5"]},
    "dates in words, empty rows": {"day": lambda each: f"{each.year}年{each.month}月{each.day}日", "every": []},
    "times, header again": {"day": lambda each: f"{each} 09:30:00", "every": HEADER},
    "total and notes": {"below": [["", "", "Total", "1", "2"], [], ['Source: the\n"back" office']]},
}


@pytest.mark.parametrize("how", SAVINGS)
def test_however_it_is_saved_it_gives_the_same_records(both_ways, how):
    assert both_ways(saved(**SAVINGS[how])) == [CLEAN]


def test_gaps_signs_and_a_late_column_are_read_alike(both_ways):
    odd = ["n/a", "#DIV/0!", "", "$5", "(0.00)", "7-", "1e3", "5 to 6", "-$1,200.5", "007"]
    rows = [[*row[:4], odd[at % 10] if 200 < at < 220 else row[4]] for at, row in enumerate(TRADES)]
    lines = saved(rows).decode().splitlines()
    lines[300] += ",checked"
    (found,) = both_ways("\n".join(lines))
    assert [row[4] for row in found[210:220]] == [None, None, None, "5", "0.00", "-7", "1000", None, "-1200.5", "7"]


def test_tables_below_and_beside_it_stay_apart(both_ways):
    below = [[], ["Fees"], ["Desk", "Staff", "Fee"], *([name, 2, 30] for name in ("East", "West", "North"))]
    lines = saved(below=below).decode().splitlines()
    for at, line in enumerate(["Fund,Units", *(f"F{n},{n}.5" for n in range(300))]):
        lines[at] += f",,{line}"
    assert [len(rows) for rows in both_ways("\n".join(lines))] == [520, 300, 3]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("2024-05-01,T,Elm,5,1,520", "Line 301 has more fields"),
        ("01/02/2024,T,Elm,5,1.5", 'Line 301: "01/02/2024" may be'),
    ],
)
def test_a_doubt_deep_in_the_file_is_refused_with_its_line(reading, line, message):
    lines = saved().decode().splitlines()
    with pytest.raises(Unreadable, match=message):
        reading("\n".join([*lines[:300], line, *lines[300:]]), "trades.csv")


def test_a_long_table_that_is_no_records_loses_no_row(reading):
    statement = reading("Item,FY2024,FY2023\n" + "".join(f"Line {n},{n}.5,7\n" for n in range(400)), "a.csv")
    past = reading("Number,Question,Answer\n" + "".join(f"{n},Why {n}?,Because.\n" for n in range(400)), "b.csv")
    assert (len(statement.facts), statement.datasets) == (800, ())
    assert sum(passage.text.count("Because") for passage in past.passages) == 400


def test_a_workbook_keeps_its_formats_merges_and_uncalculated_formulas(both_ways):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet("Trades")
        day, share, money, code = (
            book.add_format({"num_format": each}) for each in ("d-mmm-yy", "0.0%", '$#,##0.00,"k"', "000000")
        )
        sheet.merge_range(0, 1, 0, 4, "Blotter")
        sheet.write_row(2, 1, [*HEADER, "Weight", "Fee"])
        for at, (when, _, name, quantity, amount) in enumerate(TRADES, 3):
            sheet.write(at, 1, when, day)
            sheet.write(at, 2, at, code)
            sheet.write_row(
                at, 3, [name, quantity + 0.1 + 0.2, amount] if at not in (250, 251) else [None, "n/a", 1.234]
            )
            sheet.write(at, 6, quantity / 7000, share)
            sheet.write(at, 7, amount, money)
        sheet.merge_range(250, 3, 251, 3, "Yew")
        sheet.write(300, 5, 1234567.891, money)
        sheet.write_formula(301, 5, "=1+1")
        sheet.write_row(523, 1, ["Total", None, None, 5, 6])
        book.add_worksheet("Empty")
    (found,) = both_ways(file.getvalue(), "trades.xlsx")
    assert (len(found), found[298][4], found[248][1:5]) == (520, None, ("000251", "Yew", None, "1.234"))
