"""Seeded markets, where the right answer is known without tieout."""

import operator
import statistics
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eval.screens.market import companies
from tests.agents.asking import Folder

seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)
MARKET = list(companies(14, lacking=0.3))
BY_HAND = {
    "revenue": lambda now, before: Fraction(now["revenue"] * 10**6),
    "operating_cash_flow": lambda now, before: Fraction(now["operating_cash_flow"] * 10**6),
    "gross_margin": lambda now, before: Fraction(100 * now["gross_profit"], now["revenue"]),
    "growth(revenue)": lambda now, before: Fraction(100 * (now["revenue"] - before["revenue"]), before["revenue"]),
    "operating_cash_flow / revenue": lambda now, before: Fraction(now["operating_cash_flow"], now["revenue"]),
}
SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
names = st.sampled_from(list(BY_HAND))


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("market"))
    for company in MARKET:
        folder.add(company.report())
    return folder


def by_hand(name, company, year=2024):
    try:
        return BY_HAND[name](company.figures[year], company.figures.get(year - 1, {}))
    except KeyError:
        return None


def comparison(name, sign, against):
    """As its text, and as a function of a company and a year to True, False or None."""

    def limit(year):
        known = [value for each in MARKET if (value := by_hand(name, each, year)) is not None]
        if against in ("median", "max"):
            return {"median": statistics.median, "max": max}[against](known) if known else None
        return against * (10**8 if name in ("revenue", "operating_cash_flow") else 1)

    def judge(company, year):
        value = by_hand(name, company, year)
        return None if value is None else SIGNS[sign](value, limit(year))

    unit = "%" if name in ("gross_margin", "growth(revenue)") else ""
    return f"{name} {sign} " + (f"{against}({name})" if isinstance(against, str) else f"{limit(2024)}{unit}"), judge


def settled(decider, verdicts):
    return decider if decider in verdicts else None if None in verdicts else not decider


def joined(op, one, other):
    return f"({one[0]}) {op} ({other[0]})", lambda *at: settled(op == "or", [one[1](*at), other[1](*at)])


def negated(one):
    return f"not ({one[0]})", lambda *at: None if (verdict := one[1](*at)) is None else not verdict


def over_years(op, one):
    return f"{op}({one[0]}, FY2023..FY2024)", lambda c, _: settled(op == "any", [one[1](c, y) for y in (2023, 2024)])


conditions = st.recursive(
    st.builds(
        comparison, names, st.sampled_from(list(SIGNS)), st.integers(-5, 40) | st.sampled_from(["median", "max"])
    ),
    lambda inner: (
        st.builds(joined, st.sampled_from(["and", "or"]), inner, inner)
        | st.builds(negated, inner)
        | st.builds(over_years, st.sampled_from(["every", "any"]), inner)
    ),
    max_leaves=4,
)


@seeded
@given(conditions, names, st.booleans(), st.integers(1, 8))
def test_a_screen_equals_brute_force(market, condition, key, descending, limit):
    where, judge = condition
    passed = [each for each in MARKET if judge(each, 2024)]
    ranked = sorted((each for each in passed if by_hand(key, each) is not None), key=lambda each: each.name)
    ranked.sort(key=lambda each: by_hand(key, each), reverse=descending)
    unjudged = [each for each in MARKET if judge(each, 2024) is None or (each in passed and each not in ranked)]

    table = market.query(measures=["revenue"], where=where, order_by="-" * descending + f"({key})", limit=limit).table
    assert [row.company for row in table.rows] == [each.name for each in ranked[:limit]]
    assert {each.company for each in table.left_out} == {each.name for each in unjudged}
    assert table.matched == len(ranked)


@settings(seeded, max_examples=15)
@given(
    st.lists(st.sampled_from(MARKET), min_size=1, max_size=4, unique_by=id), st.lists(names, min_size=1, unique=True)
)
def test_a_cell_equals_the_same_figure_asked_alone(market, some, measures):
    table = market.query(companies=[each.name for each in some], measures=measures, periods=["2023..2024"]).table
    for company, row in zip(some, table.rows, strict=True):
        for column, cell in zip(table.columns, row.cells, strict=True):
            alone = market.query(companies=[row.company], measures=[column.measure], periods=[column.period])
            assert alone.value == cell.value
            assert [each.quote for each in alone.citations] == [each.quote for each in cell.citations]
            right = by_hand(column.measure, company, int(column.period[2:]))
            assert cell.missing if right is None else abs(Fraction(Decimal(cell.value.amount)) - right) < 1e-20


@pytest.mark.parametrize(
    "asked",
    [
        "What was {0}'s gross margin in 2024?",
        "By what percentage did {0}'s revenue grow in 2024?",
        "What was {0}'s average revenue over 2023 and 2024?",
        "How much more revenue did {0} have than {1} in 2024?",
        "What was {0}'s net income as a percentage of revenue in 2023?",
        "Compare the revenue of {0} and {1} in 2023 and 2024",
    ],
)
def test_the_query_of_an_answer_in_words_gives_the_same_figures(market, asked):
    answer = market.ask(asked.format(MARKET[0].name, MARKET[5].name))
    again = market.query(**{name: getattr(answer.query, name) for name in answer.query.__slots__})
    assert [claim.value for claim in answer.claims] == [cell.value for row in again.table.rows for cell in row.cells]
    assert answer.value or answer.table.rows == again.table.rows
