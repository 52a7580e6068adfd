"""Plain questions about tables of records."""

import msgspec
import pytest

from tests.analysis.asking import amount, ask, payloads
from tests.harness import Team, report
from tieout.agents import analyst
from tieout.domain.access import Scope
from tieout.domain.analysis import Analysis

FILES = {
    "Atlas holdings.csv": """Atlas – holdings as of 6/30/2025,,,,
,,,,
Ticker,Name,Sector,Shares,Market Value
HRLW,Harlowe Freight,Industrials,"2,000","$200,000.00 "
ALL,Alder,Technology,"1,000","$300,000.00 "
BIR,Birch,Technology,"1,200","$150,000.00 "
ALL,Alder,Technology,500,"$150,000.00 "
,Total equities,Equities,"4,700","$800,000.00 "
CASH,Cash,,,"$200,000.00 "
,Net assets,,,"$1,000,000.00 "
""",
    "Atlas holdings 2025-05-30.csv": "Ticker,Shares,Market Value\nALL,1,10\nBIR,2,20\nGUM,3,40",
    "Growth Fund holdings.csv": "Name,Sector,Market Value\nElm,Oil,10\nFir,Oil,30\nOak,Tech,60\nTotal (USD),,100",
    "栖岚稳健一号持仓.csv": "证券代码,证券名称,行业,持仓数量(股),成本价,市值(万元)\n"
    "609218.SH,澄川医疗,医药,66000,31.2,250\n"
    "309527.SZ,澄川科技,电子,104000,12.5,350\n609771.SH,岚屿制药,医药,58000,40.1,300\n"
    ",银行存款,,,,100\n合计,,,,,1000",
    "prices.csv": "Date,HRLW,BIR\n"
    + "\n".join(f"3/{day}/2025,${day}.25,${50 - day}.50" for day in (12, 13, 14, 17, 18)),
    "expenses.csv": "Date,Kind,Amount\n2025-03-03,Rent,1000\n2025-03-14,Travel,250\n,Travel,77\n2025-04-03,Rent,900",
    "clients.csv": "Portfolio,Date,Name,Market value\nKestrel,2025-05-30,Teak,10\nKestrel,2025-06-30,Ash,30\n"
    "Kestrel,2025-06-30,Teak,10\nOsprey,2025-06-27,Ash,50\nOsprey,2025-06-27,Teak,150",
}


@pytest.fixture(scope="module")
def desk(stack):
    team = Team.new(stack)
    for name, content in FILES.items():
        team.add(content, name)
    team.add(report())
    return team


@pytest.mark.parametrize(
    ("question", "figures", "quoted"),
    [
        ("What was BIR's price on March 14, 2025?", [36.5], "2025-03-14"),
        ("Harlowe Freight's closing price as of March 16, 2025", [14.25], "2025-03-14"),
        ("How many shares of HRLW do we hold?", [2000], "2,000"),
        ("How many shares of ALL does Atlas hold?", [1500], "| 500 |"),
        ("What is the largest holding in Atlas?", [450_000], "Alder"),
        ("smallest position in Growth Fund", [10], "Elm"),
        ("top 2 holdings in Atlas by weight", [45, 20], "Harlowe"),
        ("Atlas market value by sector", [600_000, 200_000, 200_000], "Cash"),
        ("total market value of Atlas", [1_000_000], "Birch"),
        ("total market value of Atlas excluding cash", [800_000], "Birch"),
        ("total market value of Atlas in May 2025", [70], "GUM"),
        ("What is Growth Fund worth?", [100], "Oak"),
        ("weight of Harlowe Freight in Atlas", [20], "HRLW"),
        ("How many holdings does Atlas have?", [3], "Birch"),
        ("weight of Teak", [25, 75], "2025-06-27"),
        ("total amount by kind from March 3 to March 14, 2025", [1000, 250], "Rent"),
        ("稳健一号的总市值是多少？", [1e7], "银行存款"),
        ("稳健一号前两大持仓合计占比", [35, 30, 65], "岚屿制药"),
        ("稳健一号持有多少股609218", [66000], "澄川医疗"),
        ("稳健一号医药行业占比", [55], "岚屿制药"),
        ("稳健一号持有几只股票", [3], "澄川科技"),
        ("稳健一号中澄川医疗的成本价", [31.2], "31.2"),
    ],
)
def test_a_table_answers_with_its_rows_and_replays(desk, question, figures, quoted):
    answer = ask(desk, question)
    assert [amount(claim) for claim in answer["claims"]] == figures, answer["text"]
    assert any(quoted in citation["quote"] for citation in answer["citations"])
    stored = msgspec.convert(payloads(desk, answer, "Analysis")[-1], Analysis)
    assert analyst.replay(stored, desk.workspace.shelf(Scope())) == stored


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("What sector is Birch in Atlas?", "Technology"),
        ("BIR price on March 15, 2025", "2025-03-14 and 2025-03-17"),
        ("total market value of Atlas in 2023", "does not cover"),
        ("total amount by kind in March 2025", "for want of a date: 1"),
        ("2025年3月 Amount 合计", "1 行没有日期"),
        ("Which stock did worst in the last 3 trading days?", "lowest: BIR"),
    ],
)
def test_an_answer_says_what_it_found_and_what_it_left_out(desk, question, words):
    assert words.lower() in ask(desk, question)["text"].lower()


@pytest.mark.parametrize(
    "question",
    [
        "How many shares does Harlowe Freight have?",
        "What is Harlowe Freight's market value?",
        "Harlowe Freight's cash position",
        "Harlowe Freight's share price on June 3, 2022",
        "How many shares of GUM does Atlas hold?",
        "price of Birch in Atlas",
        "total shares of Atlas",
        "total market value of Atlas excluding Birch",
        "second largest holding in Atlas",
        "稳健一号成本价合计",
    ],
)
def test_no_figure_is_taken_from_a_table_that_does_not_answer(desk, question):
    assert not payloads(desk, ask(desk, question), "Analysis")


def test_a_follow_up_keeps_the_rest_of_the_question(desk):
    turns = {
        "What is the largest holding in Atlas?": 450_000,
        "and the smallest?": 150_000,
        "and Growth Fund?": 10,
        "weight of Birch in Atlas": 15,
        "and ALL?": 45,
        "BIR price on March 14, 2025": 36.5,
        "and HRLW?": 14.25,
        "and on March 17, 2025?": 17.25,
    }
    assert {text: amount(ask(desk, text, conversation_id="c")) for text in turns} == turns


def test_a_question_about_a_filing_is_no_follow_up_to_a_table(desk):
    ask(desk, "weight of Birch in Atlas", conversation_id="d")
    assert not payloads(desk, ask(desk, "What was Harlowe Freight's cash?", conversation_id="d"), "Analysis")


def test_group_totals_stored_by_the_first_release_replay(desk):
    rows, source = [["Oil", "1"], ["Oil", "2"]], {"document_id": "d", "quote": "Sector | Value"}
    totals = {"column": "Value", "by": "Sector", "unit": None, "rows": rows, "totals": [["Oil", "3"]], "source": source}
    stored = msgspec.convert({"totals": totals}, Analysis)
    assert analyst.replay(stored, desk.workspace.shelf(Scope())) == stored
