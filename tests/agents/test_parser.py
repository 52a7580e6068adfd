from datetime import UTC, datetime

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from eval.parser import examples
from eval.parser.meaning import is_same
from tieout.agents.parser import Kind, parse
from tieout.agents.parser.assembly import Context
from tieout.agents.parser.lexer import Number, lex
from tieout.domain.query import QuerySpec
from tieout.finance.queries.validation import read

NOW = datetime(2026, 3, 1, tzinfo=UTC)


def parsed(*turns):
    """With no encoder, so only the words that ship have a meaning."""
    context = Context(examples.companies(), NOW)
    for text in turns:
        found = parse(text, context, None)
        context.last = read(found.readings[0].query) if found.readings else None
    return found


def spec(measure, periods=None, **fields):
    return QuerySpec((measure,), periods=(periods,) if periods else (), **fields)


@pytest.mark.parametrize(
    ("turns", "meant"),
    [
        (["top three by revenue"], spec("revenue", order_by="-revenue", limit=3)),
        (["whose operating cash flow is negative?"], spec("operating_cash_flow", where="operating_cash_flow < 0")),
        (["which of my companies grew over 10%?"], spec("growth(revenue)", where="growth(revenue) > 10%")),
        (["毛利率高于中位数的公司有几家"], spec("count()", where="gross_margin > median(gross_margin)")),
        (["连续三年净利润为正的"], spec("net_profit", where="every(net_profit > 0, last 3 years)")),
        (["澄川医疗近八个单季度营收"], spec("revenue", "last 8 quarters", companies=("澄川医疗",))),
        (
            ["spread Harlowe's income statement over four years"],
            spec('rows("income")', "last 4 years", companies=("Harlowe Freight",)),
        ),
        (["whose sales fell more than 20% in 2023?"], spec("revenue", "FY2023", where="growth(revenue) < -20%")),
        (
            ["2024年亏损最多的三家"],
            spec("net_profit", "FY2024", where="net_profit < 0", order_by="net_profit", limit=3),
        ),
        (["Which company has the best debt ratio?"], spec("debt_ratio", order_by="debt_ratio", limit=1)),
        (["top 5 by revenue in 2024", "and in 2023?"], spec("revenue", "FY2023", order_by="-revenue", limit=5)),
        (["rank everyone by ROE", "only the top 3"], spec("roe", order_by="-roe", limit=3)),
        (["营收前五的公司", "再加上净利率"], spec("net_margin", order_by="-revenue", limit=5)),
        (
            ["top 5 by revenue", "which of those lost money?"],
            spec("net_profit", where="rank(revenue) <= 5 and net_profit < 0"),
        ),
    ],
)
def test_words_become_the_query_meant(turns, meant):
    found = parsed(*turns)
    assert found.is_likely
    assert not found.readings[0].unread
    assert is_same(found.readings[0].query, meant), found.readings


@pytest.mark.parametrize(("text", "word"), [("top 3 banks by revenue", "banks"), ("哪些医药公司2024年亏损", "医药")])
def test_a_word_that_no_query_can_say_is_reported(text, word):
    (unread,) = parsed(text).readings[0].unread
    assert unread.startswith(word)


@pytest.mark.parametrize(
    "text",
    [
        "Who are Harlowe's top five customers?",
        "Which companies will grow fastest next year?",
        "澄川医疗哪个产品毛利率最高",
    ],
)
def test_what_only_looks_like_a_screen_is_no_query(text):
    assert parsed(text).kind is Kind.NONE


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("10个亿", Number(10, 8)),
        ("两成", Number(20, None, "%")),
        ("百分之十五", Number(15, None, "%")),
        ("$1.5bn", Number(1.5, 9, "USD")),
        ("50bps", Number(0.5, None, "%")),
        ("-5%", Number(-5, None, "%")),
    ],
)
def test_figures_are_lexed_exactly(text, number):
    assert [token.value for token in lex(text, examples.companies())] == [number]


def test_queries_that_differ_in_a_bound_a_sign_or_a_year_do_not_mean_the_same():
    meant = spec("revenue", "FY2024", where="growth(revenue) > 10%")
    assert is_same(spec("revenue", "FY2024", where="revenue > 1.1 * prior(revenue)"), meant)
    assert not is_same(spec("revenue", "FY2024", where="growth(revenue) > 15%"), meant)
    assert not is_same(spec("revenue", "FY2024", where="growth(revenue) < 10%"), meant)
    assert not is_same(spec("revenue", "FY2023", where="growth(revenue) > 10%"), meant)


_PIECES = [example.text for example in examples.worded(60, 1)]


@seed(0)
@settings(max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from(_PIECES) | st.text(max_size=12), min_size=1, max_size=3), st.integers(0, 30))
def test_any_words_give_valid_queries_or_none(texts, cut):
    turns = [texts[0], "".join(text[cut:] for text in texts)]
    assert all(read(each.query).measures for each in parsed(*turns).readings)
