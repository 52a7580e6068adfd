import subprocess
import sys
from dataclasses import replace
from decimal import Decimal

import empyrical
import msgspec
import pandas as pd
import pytest

from tests.analysis.asking import amount, ask, payloads, sample_navs
from tests.harness import SAMPLES, report
from tieout.agents.analyst import replay
from tieout.domain.access import Scope
from tieout.domain.analysis import Analysis, Result

POSITIONS = """名称,行业,地区,市值(万元)
甲,医药,境内,120.5
乙,医药,境外,80
丙,能源,境内,300
丁,能源,境内,
戊,消费,境外,45.25
"""


def navs(values, start="2025-01-06", header="净值日期,单位净值"):
    days = pd.bdate_range(start, periods=len(values)).date
    return "\n".join([header, *(f"{day},{value}" for day, value in zip(days, values, strict=True))])


def test_strategies_are_compared_over_a_table_and_the_weekly_reports_that_extend_it(funds):
    answer = ask(funds, "根据最新周报，对比策略 X 和策略 Y 最近 12 周的收益，最大回撤发生在哪一周？")
    table = pd.read_csv(SAMPLES / "strategy_nav_2025.csv", index_col=0)
    for path in sorted(SAMPLES.glob("strategy_weekly_*.md")):
        rows = [line.split("|") for line in path.read_text().splitlines() if line.startswith(("| 策略 X", "| 策略 Y"))]
        table.loc[str(pd.Timestamp(path.stem[-8:]).date())] = [float(row[2]) for row in rows]
    recent = table.tail(13)
    returns = recent.pct_change().dropna()
    expected = [*empyrical.cum_returns_final(returns) * 100, *empyrical.max_drawdown(returns) * -100]
    assert [amount(claim) for claim in answer["claims"]] == pytest.approx(expected)
    assert answer["spans"] == list(dict.fromkeys((recent / recent.cummax()).idxmin()))
    assert [(len(curve["points"]), curve["marked"][-1]) for curve in answer["curves"]] == [(13, answer["spans"][0])] * 2
    assert "数据截至 2025-06-27" in answer["text"]
    assert len({citation["document_id"] for citation in answer["citations"]}) == 4


@pytest.mark.parametrize("question", ["the 60-day correlation of funds A and B", "A基金和B基金近60个交易日的相关系数"])
def test_correlation_is_over_shared_dates_with_dividends_reinvested(funds, question):
    expected = sample_navs().dropna().pct_change().tail(60).corr().iloc[0, 1]
    assert amount(ask(funds, question)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Fund B's return in Q1 2025?", lambda n: (n.loc["2025-03-31", "Fund B"] / n["Fund B"].iloc[0] - 1) * 100),
        ("Fund A's highest NAV in April 2025", lambda n: n.loc["2025-04", "Fund A"].max()),
        ("基金A 2025年3月的平均净值", lambda n: n.loc["2025-03", "Fund A"].mean()),
        ("Fund A volatility", lambda n: empyrical.annual_volatility(n["Fund A"].pct_change()) * 100),
        ("基金A的夏普比率，无风险利率2%", lambda n: empyrical.sharpe_ratio(n["Fund A"].pct_change(), 0.02 / 252)),
        (
            "Return of an equal-weight portfolio of funds A and B",
            lambda n: empyrical.cum_returns_final(n.dropna().pct_change().mean(axis=1)) * 100,
        ),
    ],
)
def test_one_figure_is_the_value(funds, question, expected):
    assert amount(ask(funds, question)) == pytest.approx(expected(sample_navs()))


def test_follow_ups_inherit_what_they_leave_out(funds):
    ask(funds, "the 60-day correlation of funds A and B", conversation_id="chain")
    ask(funds, "and over the last 20 trading days?", conversation_id="chain")
    ask(funds, "what about the volatility?", conversation_id="chain")
    answer = ask(funds, "and only Fund A?", conversation_id="chain")
    assert amount(answer) == amount(ask(funds, "20-day volatility of Fund A"))
    assert amount(ask(funds, "Harlowe Freight revenue in 2024?", conversation_id="chain")) == 750e6


def test_the_working_is_that_of_the_answer_given_and_its_code_runs(team):
    team.add(navs([1, 1.2, 0.9, 1.1]), "量化二号.csv")
    first = ask(team, "量化2号的收益率", conversation_id="c")
    team.add(navs([1.5, 1.6, 1.7], "2025-01-10"), "量化二号_20250114.csv")
    working = ask(team, "how was that computed?", conversation_id="c")
    assert working["value"] == first["value"]
    assert "def period_return" in working["text"]
    assert [given["value"]["amount"] for given in working["calculation"]["inputs"]] == ["1", "1.1"]
    exec(working["calculation"]["code"], names := {})
    assert names["result"] == 10


def test_a_stored_analysis_replays_and_a_changed_one_does_not(funds):
    (payload,) = payloads(funds, ask(funds, "Fund B max drawdown"), "Analysis")
    stored = msgspec.convert(payload, Analysis)
    changed = replace(stored, findings=(replace(stored.findings[0], result=Result(Decimal(1))),))
    shelf = funds.workspace.shelf(Scope())
    assert replay(changed, shelf) == replay(stored, shelf) == stored


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ("Fund A's return over the last 3 years", "2024-12-31 to 2025-06-27"),
        ("Fund A's return in 2025", "does not cover"),
        ("correlation of funds A and Z", "No series goes by that name"),
        ("daily correlation of strategies X and Y", "less frequent"),
        ("Fund A's Sortino ratio", "no language model"),
        ("Fund A's volatility in the last 3 months excluding May", "No registered function"),
    ],
)
def test_what_cannot_be_calculated_is_declined_with_the_cause(funds, question, cause):
    answer = ask(funds, question)
    assert (answer["status"], answer["value"]) == ("not_found", None)
    assert cause in answer["text"]


@pytest.mark.parametrize(
    "question",
    [
        "Harlowe Freight's return on equity in 2024",
        "Fund A's return on equity",
        "基金A的净资产收益率",
        "Fund A's NAV on 2019-03-04",
        "策略X为什么回撤？",
        "策略X的最大回撤止损线是多少",
        "What is the Sharpe ratio?",
        "Harlowe Freight total revenue by year",
    ],
)
def test_other_questions_are_left_to_the_ordinary_flow(funds, question):
    assert not payloads(funds, ask(funds, question), "Analysis")


def test_a_newer_file_extends_and_corrects_its_dataset(team):
    team.add(navs([1, 1.1, 1.2, 1.9]), "栖岚量化二号私募证券投资基金净值.csv")
    newer = team.add(navs([1.3, 1.25], "2025-01-09"), "栖岚量化2号私募证券投资基金_20250110.csv")
    assert amount(ask(team, "量化二号的最大回撤")) == pytest.approx((1 - 1.25 / 1.3) * 100)
    team.http.delete(f"/v1/documents/{newer['id']}").raise_for_status()
    assert amount(ask(team, "量化二号的收益率")) == 90


def test_weekly_reports_alone_make_a_series(team):
    for day, nav in [(13, "1.1000"), (6, "1.0000"), (20, "1.0450")]:
        text = f"# 量化二号周报\n\n截至2025年6月{day}日，量化二号单位净值为{nav}，累计净值2.5{day}，上周净值0.77。"
        team.add(text, f"周报{day}.md")
    answer = ask(team, "量化2号最大回撤发生在哪一周？")
    assert (amount(answer), answer["spans"]) == (5, ["2025-06-20"])


def test_a_newest_first_price_file_with_a_suspension_and_a_split(team):
    closes = [(20, 20), (22, 20), (0, 22), (24, 22), (12, 12), (12.5, 12), (13, 12.5), (12, 13), (15, 12)]
    header, *rows = navs(
        [f"609218,澄川医疗,{a},{b}" for a, b in closes], header="日期,股票代码,名称,收盘价,前收盘"
    ).split("\n")
    team.add("\n".join([header, *reversed(rows)]), "export.csv")
    team.add(report())
    assert amount(ask(team, "609218的涨幅")) == amount(ask(team, "澄川医疗的区间收益率")) == 50


def test_a_jump_gives_no_figure_unless_the_file_would_show_a_split(team):
    team.add(navs([20, 21, 10, 11], header="Date,Close"), "NRVE.csv")
    team.add(navs(["20,1", "21,1", "10.5,1", "11,1"], header="Date,Close,Split"), "NVFD.csv")
    answer = ask(team, "What is the max drawdown of NRVE?")
    assert (answer["status"], "NRVE 2025-01-08" in answer["text"]) == ("not_found", True)
    assert amount(ask(team, "What is the max drawdown of NVFD?")) == 50


def test_a_short_name_that_fits_two_series_is_asked_about(team):
    team.add(navs(["1,1", "2,3", "3,4"], header="日期,栖岚量化1号净值,远汀量化1号净值"), "净值.csv")
    answer = ask(team, "量化一号的收益率", conversation_id="c")
    assert (answer["status"], len(answer["choices"])) == ("clarify", 2)
    assert amount(ask(team, "远汀量化1号", conversation_id="c")) == 300


def test_totals_by_group(team):
    team.add(POSITIONS, "持仓.csv")
    answer = ask(team, "按行业汇总市值", conversation_id="c")
    assert {c["company"]: amount(c) for c in answer["claims"]} == {"能源": 3e6, "医药": 2_005_000, "消费": 452_500}
    assert "1 行" in answer["text"]
    assert amount(ask(team, "按地区呢？", conversation_id="c")["claims"][0]) == 4_205_000
    assert amount(ask(team, "医药行业的市值合计是多少")) == 2_005_000


def test_balances_are_not_added_up_over_dates(team):
    rows = [
        f"2025-0{month}-28,{sector},{month * n}"
        for month in (1, 2)
        for n, sector in enumerate(["Tech"] * 2 + ["Oil"], 1)
    ]
    team.add("\n".join(["Date,Sector,Market value", *rows]), "positions.csv")
    assert amount(ask(team, "What is the total market value of the Tech sector?")) == 6


def test_the_service_imports_neither_pandas_nor_scipy():
    code = "import sys, tieout.runtime.stack; sys.exit(bool({'pandas', 'scipy', 'docker'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def totals(team, table, question):
    team.add(table.replace(" / ", "\n"), "table.csv")
    answer = ask(team, question)
    return {each["company"]: amount(each) for each in answer["claims"]} if payloads(team, answer, "Analysis") else None


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (
            "Name,Sector,Maturity,Market value / Ash,Tech,2027-03-15,10 / Elm,Tech,2029-06-15,20"
            " / Fir,Oil,2031-09-15,40 / Oak,Oil,2028-01-15,80",
            {"Tech": 30, "Oil": 120},
        ),
        (
            "Name,Sector,As of,Market value / Ash,Tech,2025-01-31,10 / Elm,Tech,2025-01-31,20"
            " / Ash,Tech,2025-02-28,40 / Elm,Tech,2025-02-28,80",
            {"Tech": 120},
        ),
        (
            "Name,Sector,Bought,Market value / Ash,Tech,2024-03-15,10 / Elm,Tech,2024-06-17,20"
            " / Fir,Oil,2024-09-16,40 / Ash,Tech,2025-01-15,80",
            {},
        ),
    ],
)
def test_only_a_day_of_valuation_keeps_a_total_to_the_last_date(team, table, expected):
    assert totals(team, table, "Total market value by sector") == expected


def test_a_row_with_no_date_counts_in_a_total_over_all_dates(team):
    rows = [f"2025-01-{day},Rent,10" for day in range(10, 20)]
    assert totals(team, " / ".join(["Date,Kind,Amount", *rows, ",Rent,5"]), "Total amount by kind") == {"Rent": 105}


@pytest.mark.parametrize(("by", "expected"), [("sector", {}), ("currency", {"USD": 50, "JPY": 100})])
def test_currencies_are_not_added_to_one_another(team, by, expected):
    table = "Name,Sector,Currency,Amount / Ash,Tech,USD,10 / Elm,Tech,JPY,20 / Fir,Oil,USD,40 / Oak,Oil,JPY,80"
    assert totals(team, table, f"Total amount by {by}") == expected
