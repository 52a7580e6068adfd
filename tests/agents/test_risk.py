"""Positions, prices and limits as people lay them out."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from math import sin

import pytest
from openpyxl import Workbook

from tieout.agents.risk import asks_for_recheck, assessment, check, data, report
from tieout.domain.access import Scope
from tieout.domain.answer import Answer, Status, Value
from tieout.domain.portfolio import Remedy
from tieout.domain.question import Question
from tieout.domain.request import Upload
from tieout.finance.vocabulary import load
from tieout.reading.interpreter import interpret
from tieout.reading.readers import read_blocks
from tieout.store import Store

DAYS = [day for day in (date(2025, 5, 5) + timedelta(n) for n in range(57)) if day.weekday() < 5]
ALDER, BIRCH = (
    [f"{last + sin(pace * (len(DAYS) - 1 - n)):.2f}" for n in range(len(DAYS))] for last, pace in ((50, 1), (20, 2))
)
POSITIONS = "Name,Ticker,Sector,Quantity\nAlder,ALD,Energy,1000\nBirch,BIR,Utilities,2000\nCash,,,10000\n"


def wide(header="Date,ALD,BIR", alder=ALDER, birch=BIRCH):
    return "\n".join([header, *map(",".join, zip(map(str, DAYS), alder, birch, strict=True))])


def long(header, names, columns=(ALDER, BIRCH)):
    rows = [
        f"{day},{name},{price}"
        for name, prices in zip(names, columns, strict=True)
        for day, price in zip(DAYS, prices, strict=True)
    ]
    return "\n".join([header, *reversed(rows)])


@pytest.fixture
def recheck(tmp_path):
    workspace = Store(f"sqlite:///{tmp_path}/db", tmp_path / "originals").workspace("fund").create()

    def run(question="Re-check the portfolio", **files):
        for stem, content in ({"positions": POSITIONS, "prices": wide()} | files).items():
            if content is None:
                continue
            path = tmp_path / (f"{stem}.csv" if isinstance(content, str) else f"{stem}.xlsx")
            path.write_text(content, "utf-8") if isinstance(content, str) else content.save(path)
            document = workspace.documents.stage(path, path.name, Upload())
            reading = interpret(read_blocks(path, path.name), document_id=document.id, edition=1, filename=path.name)
            workspace.documents.keep_reading(document.id, 1, reading)
            workspace.documents.make_effective(document.id, 1)
        query, shelf = Question(question), workspace.shelf(Scope(as_of=datetime.now(UTC)))
        book, market = data.read(query, shelf, DAYS[-1])
        screening = assessment.screen(book)
        proposal = assessment.propose(book, market, screening)
        found = report.Findings(book, market, assessment.assess(book, market), screening, proposal)
        if book.holdings:
            draft = report.write(Answer("q", Status.RUNNING), query, found, shelf)
            assert check.failed_checks(draft, query, found, shelf, DAYS[-1]) == ()
            assert list(check.differences(draft, query, shelf, DAYS[-1])) == []
            run.last = draft, query, shelf
        return found

    return run


def weights(found):
    return [holding.weight for holding in found.book.securities]


def faults(found):
    return {
        (each.kind, each.subject): each.dates
        for each in found.book.findings
        if each.kind not in ("no_limits", "unnamed")
    }


def limits(found):
    return {
        (each.gauge.exposure.value, each.gauge.subject, each.is_floor, float(each.bound)) for each in found.book.limits
    }


@pytest.mark.parametrize(
    "positions",
    [
        POSITIONS,
        'Security,Symbol,Value (USD)\nAlder,ALD,"50,000"\nBirch,BIR,"40,000"\nCash,,"10,000"\nTotal,,"100,000"\n',
        "证券代码,证券名称,市值(万元)\nALD,赤杨,5\nBIR,白桦,4\n,银行存款,1\n",
        "Ticker,Weight\nALD,50%\nBIR,40%\n",
        "Ticker,Weight\nALD,0.5\nBIR,0.4\nCash,0.1\n",
        "代码,持仓市值,占净值比例(%)\nALD,50000,50\nBIR,40000,40\n",
        "Ticker,Shares,Market value\nALD,600,30000\nBIR,2000,40000\nALD,400,20000\nCash,,10000\n",
        "Date,Ticker,Qty\n2025-05-30,ALD,5\n2025-05-30,BIR,5\n2025-06-30,ALD,1000\n2025-06-30,BIR,2000\n2025-06-30,Cash,10000\n",
        "持仓明细\n单位：元\n股票代码,股票名称,持股数量,成本价,市值\nALD,赤杨,1000,31.2,50000\nBIR,白桦,2000,25,40000\n现金,,,,10000\n合计,,,,100000\n",
    ],
)
def test_every_layout_of_positions_gives_the_same_weights(recheck, positions):
    assert weights(recheck(positions=positions)) == [50, 40]


@pytest.mark.parametrize(
    ("title", "stem", "question", "name"),
    [
        ("Atlas – holdings as of 6/30/2025", "export", "Re-check portfolio Atlas", "Atlas"),
        ("Growth Fund holdings, June 2025", "export", "Re-check Growth Fund", "Growth Fund"),
        ("Harbourline Asset Management", "Atlas holdings", "Is Atlas within its limits?", "Atlas"),
        ("栖岚稳健一号持仓明细表", "导出20250630", "重检稳健一号", "栖岚稳健一号"),
    ],
)
def test_a_portfolio_goes_by_the_name_in_its_title_or_its_file(recheck, title, stem, question, name):
    other = {"Borealis holdings": POSITIONS.replace("1000\n", "7\n"), "Borealis limits": "Limit,Value\nMin cash,9%"}
    own = {stem: f"{title}\n\n{POSITIONS}", f"{name} limits": "Limit,Value\nMin cash,5%"}
    found = recheck(question, positions=None, **own, **other)
    assert (found.book.name, weights(found), limits(found)) == (name, [50, 40], {("cash", None, True, 5)})
    _, query, shelf = recheck.last
    assert asks_for_recheck(query, shelf)
    assert not asks_for_recheck(Question("Re-check Atlassian's revenue"), shelf)


def test_an_earlier_day_or_a_table_of_trades_does_not_replace_the_positions(recheck):
    later = {
        "positions 2025-06-30": POSITIONS,
        "positions 2025-05-30": POSITIONS.replace("1000\n", "7\n"),
        "export": "Ticker,Side,Quantity\nALD,Buy,5\nBIR,Sell,5\nALD,Buy,7",
    }
    assert weights(recheck(positions=None, **later)) == [50, 40]


def test_a_position_marked_short_is_negative(recheck):
    positions = "Ticker,Side,Value,Gain\nALD,Long,120,1\nBIR,Short,40,2\nCash,Long,20,0\n,,100,3"
    assert weights(recheck(positions=positions)) == [120, -40]


def test_a_short_table_with_gaps_is_read(recheck):
    assert weights(recheck(positions="Name,Ticker,Quantity,Market value\nAlder,ALD,1000,75000\nCash,,,25000\n")) == [75]


@pytest.mark.parametrize(
    "files",
    [
        {"prices": wide("日期,Alder 收盘价,白桦(BIR)")},
        {"prices": long("Date,Symbol,Adj Close", ("ALD", "BIR"))},
        {"prices": long("交易日期,证券名称,收盘价(元)", ("Alder", "Birch"))},
        {"prices": None, "ALD": wide("Date,Close,Volume"), "BIR_prices": wide("Date,Open,Close")},
    ],
)
def test_every_layout_of_prices_gives_the_same_returns(recheck, files):
    found = recheck(**files)
    assert (faults(found), weights(found), len(found.market.history.returns)) == ({}, [50, 40], len(DAYS) - 1)
    assert found.market.history.returns[-1] == pytest.approx([50 / float(ALDER[-2]) - 1, 20 / float(BIRCH[-2]) - 1])


def test_numeric_codes_match_with_or_without_their_exchange(recheck):
    found = recheck(positions="证券代码,数量\n609001.SH,1000\n009002.SZ,2500\n", prices=wide("日期,609001,009002"))
    assert weights(found) == [50, 50]


@pytest.mark.parametrize(
    ("changes", "kind", "days", "returns_lost"),
    [
        ({9: ""}, "missing", [9], 2),
        ({9: "n/a"}, "missing", [9], 2),
        ({9: "0"}, "impossible", [9], 2),
        ({9: "-50.1"}, "impossible", [9], 2),
        ({9: "501"}, "impossible", [9], 2),
        (dict.fromkeys(range(9, 14), "50.5"), "unchanged", [10, 11, 12, 13], 5),
        ({39: "", 40: ""}, "stale", [38], 2),
        ({n: f"{float(ALDER[n]) * 2:.2f}" for n in range(9)}, "jump", [9], 1),
    ],
)
def test_a_faulty_price_is_named_and_never_filled(recheck, changes, kind, days, returns_lost):
    found = recheck(prices=wide(alder=[changes.get(n, price) for n, price in enumerate(ALDER)]))
    assert faults(found) == {(kind, "Alder"): tuple(DAYS[n] for n in days)}
    assert len(found.market.history.returns) == len(DAYS) - 1 - returns_lost


def test_a_holding_with_no_price_stops_the_valuation(recheck):
    found = recheck(prices=wide("Date,ALD,XYZ"), limits="Limit,Value\nMax position,30%\n")
    assert {("no_prices", "Birch"), ("unvalued", "Birch")} <= faults(found).keys()
    assert (found.assessment.levels, found.assessment.veto, found.proposal.remedy) == ((), True, Remedy.UNDECIDED)


def test_with_no_prices_the_weights_are_still_held_to_their_limits(recheck):
    found = recheck(
        positions="Ticker,Weight\nALD,50%\nBIR,40%\n", prices=None, limits="Limit,Value\nMax position,45%\nMax VaR,2%\n"
    )
    assert ([limit.gauge.exposure for limit in found.assessment.unchecked], found.proposal.weights) == (
        ["var"],
        (45, 40),
    )


def test_values_in_several_currencies_are_not_added(recheck):
    found = recheck(positions="Ticker,Currency,Market value\nALD,USD,50000\nBIR,HKD,40000\nCash,USD,1\n")
    assert ("currencies", "HKD, USD") in faults(found) and not found.book.is_valued


@pytest.mark.parametrize(
    "table",
    [
        "Limit,Value\nMax single position,30%\nMin cash,5%\nMax VaR (95%),2%\n",
        "limit,value\nmax_position_weight,0.3\nmin_cash,0.05\nmax_var_95,0.02\n",
        "风控指标,限额,当前值\n单一证券占比,≤30%,50%\n现金比例,≥5%,10%\n95% VaR,不超过2%,1%\n",
        "Measure,Min,Max\nPosition,,30%\nCash,5%,\nVaR,,2%\n",
        "序号,指标,下限(%),上限(%),备注\n1,个股集中度,,30,按市值计\n2,现金,5,,\n3,VaR,,2,每日监控\n",
        "Max position,Min cash,Max VaR\n30%,5%,2%\n",
        "组合,单票上限,现金下限,VaR上限\n组合A,10%,1%,1%\n组合B,30%,5%,2%\n",
        "Limit,Portfolio A,Portfolio B\nPosition cap,10%,30%\nCash floor,1%,5%\nValue at risk,1%,2%\n",
        'Limit,Value\nMax position,30%\nMin cash,"$5,000"\nMax VaR,"$2,000"\n',
        "Metric,Operator,Threshold,Confidence\nPosition weight,<=,30%,\nCash,>=,5%,\nVaR,<=,2%,95%\n",
    ],
)
def test_every_layout_of_limits_gives_the_same_limits(recheck, table):
    found = recheck("Re-check portfolio B", positions=None, portfolio_b=POSITIONS, limits=table)
    assert limits(found) == {("position", None, False, 30), ("cash", None, True, 5), ("var", None, False, 2)}
    assert faults(found) == {}


def test_limits_add_up_over_files_and_a_later_one_replaces_its_like(recheck):
    found = recheck(limits="Limit,Value\nMax position,45%\nMin cash,5%\n", new_limits="Limit,Value\nMax position,48%\n")
    assert limits(found) == {("position", None, False, 48), ("cash", None, True, 5)}


def test_positions_may_carry_their_own_limits_and_results_are_no_limits(recheck):
    found = recheck(
        positions="Ticker,Weight,Market cap,Limit\nALD,50%,900,45%\nBIR,40%,800,60%\n",
        weekly="Strategy,Return,Max drawdown\nNorth,3%,2%\n",
    )
    assert limits(found) == {("position", "ALD", False, 45), ("position", "BIR", False, 60)}


def test_limits_are_not_taken_for_positions_nor_turnover_for_values(recheck):
    prices = "\n".join(f"{line},7" for line in long("trade_date,ts_code,close", ("ALD", "BIR")).splitlines())
    found = recheck(prices=prices.replace("close,7", "close,amount"), limits="Name,Value\nMax position,45%\n")
    assert found.proposal.weights == (45, 40)


def test_two_prices_for_one_day_are_impossible(recheck):
    found = recheck(prices=long("Date,Ticker,Close", ("ALD", "BIR")) + f"\n{DAYS[9]},ALD,52.00")
    assert faults(found) == {("impossible", "Alder"): (DAYS[9],)}


def test_quantities_on_exchanges_with_different_currencies_are_not_added(recheck):
    found = recheck(positions="代码,数量\n609001.SH,1000\n09002.HK,2500\n", prices=wide("日期,609001.SH,09002.HK"))
    assert ("currencies", "CNY, HKD") in faults(found)


def test_london_prices_are_not_taken_for_pounds(recheck):
    found = recheck(positions="Ticker,Quantity\nALD.L,1000\nBIR.L,2500\n", prices=wide("Date,ALD.L,BIR.L"))
    assert ("currencies", "GBP, GBX") in faults(found)


def test_a_var_limit_keeps_its_confidence_and_horizon(recheck):
    found = recheck(limits="Limit,Value\n10-day 97.5% VaR,9%\n")
    assert [(each.gauge.confidence, each.gauge.days) for each in found.book.limits] == [(Decimal("97.5"), 10)]


def test_a_limit_on_one_name_stands_in_place_of_the_general_one(recheck):
    found = recheck(limits="Type,Name,Max\nPosition,,30%\nPosition,Alder,45%\nSector,Utilities,28%\n")
    assert found.proposal.weights == (45, 28)


@pytest.mark.parametrize(
    "row", ["Tracking error,3%", "Top 10 positions,60%", "Mining sector,10%", "Max position,tbd", "Cash,5%-10%x"]
)
def test_a_limit_that_is_not_understood_is_named_and_never_guessed(recheck, row):
    found = recheck(limits=f"Limit,Value\nMax volatility,90%\n{row}\n")
    assert limits(found) == {("volatility", None, False, 90)}
    assert ("unread_limit", row.replace(",", " | ")) in faults(found) and found.assessment.veto


def test_one_workbook_can_hold_all_three(recheck):
    book = Workbook()
    book.remove(book.active)
    for title, text in {"持仓": POSITIONS, "价格": wide(), "限额": "项目,上限\n单一证券,45%"}.items():
        sheet = book.create_sheet(title)
        for line in text.splitlines():
            sheet.append(line.split(","))
    found = recheck("重检稳健一号组合", positions=None, prices=None, 稳健一号=book)
    assert (found.book.name, found.proposal.weights) == ("稳健一号", (45, 40))


def test_the_newest_positions_of_the_named_portfolio_are_used(recheck):
    files = {
        "positions": None,
        "组合B持仓_0530": "代码,权重\nALD,10%\nBIR,10%",
        "组合B持仓_0630": POSITIONS,
        "组合A持仓": "代码,权重\nALD,1%\nBIR,1%",
    }
    assert weights(recheck("对 B 组合做风险重检", **files)) == [50, 40]
    for question in ("Re-check portfolio C", "Re-check the portfolio"):
        assert recheck(question, positions=None, prices=None).book.holdings == ()


def test_an_audit_names_a_figure_that_no_longer_comes_out(recheck):
    recheck()
    draft, query, shelf = recheck.last
    altered = replace(draft, claims=(replace(draft.claims[0], value=Value("7")), *draft.claims[1:]))
    assert list(check.differences(altered, query, shelf, DAYS[-1])) == [
        "Total value is now 100000.000000, not 7.000000."
    ]


def test_a_restricted_holding_is_not_traded(recheck, monkeypatch):
    monkeypatch.setitem(load("compliance"), "restricted", ["ALD"])
    found = recheck(limits="Limit,Value\nMax position,45%\n")
    assert (found.screening.restricted, found.proposal.remedy) == (("Alder",), Remedy.IMPOSSIBLE)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("对组合 B 做一次风险重检并给出调仓建议", True),
        ("Re-check portfolio B.", True),
        ("Is portfolio A within its limits?", True),
        ("检查一下组合B有没有超限", True),
        ("What is the volatility of portfolio B?", False),
        ("How did the bank rebalance its loan portfolio?", False),
        ("按信用风险特征组合计提的坏账准备是如何评估的？", False),
    ],
)
def test_only_a_request_for_one_is_a_recheck(question, expected):
    assert asks_for_recheck(Question(question)) is expected


def with_third(header, row):
    return f"Name,Ticker,Quantity,Price,{header}\nAlder,ALD,1000,50,\nBirch,BIR,2000,20,\n{row}\nCash,,10000,,\n"


@pytest.mark.parametrize(
    ("header", "row", "kind"),
    [
        ("Asset class", "Cedar,CED,100000,98.5,Fixed income", "unvalued_bond"),
        ("Asset class", "Cedar,CED,10,98.5,Commodity", "unvalued_other"),
        ("Asset class", "Cedar,CED,10,98.5,Equity option", "derivative"),
        ("Sector", "Cedar,CED,100000,98.5,Bonds", "unvalued_bond"),
        ("Coupon", "Cedar,CED,100000,98.5,4.25", "unvalued_bond"),
        ("Multiplier", "Cedar,CED,10,5400,50", "derivative"),
        ("Note", "Cedar Power 4.25% 2031,CED,100000,98.5,", "unvalued_bond"),
        ("Note", "US Treasury 10Y,,100000,98.5,", "unvalued_bond"),
        ("Note", "24附息国债11,,1000,101.5,", "unvalued_bond"),
        ("Note", "澄川转债,,1000,121.5,", "unvalued_bond"),
        ("Note", "23澄川MTN001,,1000,101.5,", "unvalued_bond"),
        ("Note", "Index Sep,ESU5,10,5400,", "derivative"),
        ("Note", "沪深300,IF2509,-2,3900,", "derivative"),
        ("Note", "Alder Dec 55 Call,,10,2.5,", "derivative"),
        ("Note", "Alder hedge,ALD251219P00045000,10,2.5,", "derivative"),
        ("Note", "50ETF购9月2800,,10,0.05,", "derivative"),
        ("Market value", "Gold futures,,10,2400,2400000", "derivative"),
    ],
)
def test_a_bond_or_a_derivative_is_named_and_never_valued_as_a_share(recheck, header, row, kind):
    found = recheck(positions=with_third(header, row))
    assert (kind, row.partition(",")[0]) in [(each.kind, each.subject) for each in found.book.findings]
    assert (found.book.total, found.assessment.levels, found.assessment.veto) == (None, (), True)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Market value", "Cedar Power 4.25% 2031,CED,100000,98.5,98500"),
        ("Face value", "Cedar Power 4.25% 2031,CED,,98.5,100000"),
        ("Face value", "Cedar Power 4.25% 2031,CED,100000,98.5,100000"),
        ("面值", "24附息国债11,,1000,98.5,100"),
        ("Note", "Cedar Treasury Bond ETF,CTB,1000,98.5,"),
        ("Note", "Option Street Health,OSH,1000,98.5,"),
        ("Note", "澄川期货,609927.SH,1000,98.5,"),
        ("Multiplier", "Bond Street Stores,BSS,1000,98.5,1"),
        ("Asset class", "Cedar Futures,CDF,1000,98.5,US equity"),
    ],
)
def test_a_bond_with_its_value_or_face_is_valued_and_a_share_is_not_taken_for_one(recheck, header, row):
    assert recheck(positions=with_third(header, row)).book.total == 198_500
