from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.factories import make_fact
from tieout.domain.errors import BasisMismatch, CalculationError, PeriodMismatch, UnitMismatch
from tieout.domain.fact import Basis, Consolidation
from tieout.domain.period import Period
from tieout.finance.programs import call, constant, evaluate, fact, spell


def run(op, *facts):
    return evaluate(call(op, *map(fact, facts)), {each.id: each for each in facts})


def test_a_margin_is_in_points():
    margin = run("percent", make_fact("Profit", "90"), make_fact("Revenue", "750"))
    assert (margin.amount, margin.unit) == (12, "%")


def test_a_margin_refuses_figures_from_different_years():
    with pytest.raises(PeriodMismatch, match="same period"):
        run("percent", make_fact("Profit", "90"), make_fact("Revenue", "600", Period(2023)))


def test_currencies_are_never_mixed():
    with pytest.raises(UnitMismatch, match="CNY and USD"):
        run("divide", make_fact("Revenue", "90"), make_fact("Revenue", "600", unit="CNY", entity="澄川科技"))


def test_yi_and_wan_are_converted_by_code():
    ours = make_fact("营业收入", "46.8", unit="CNY", scale=8, entity="澄川科技")
    rival = make_fact("营业收入", "52000", unit="CNY", scale=4, entity="青岚股份")
    assert run("divide", ours, rival).amount == 9


def test_a_quarter_is_the_difference_of_two_years_to_date():
    nine, six = make_fact("Cash", "510", Period(2024, 9, 9)), make_fact("Cash", "320", Period(2024, 6, 6))
    assert run("subtract", nine, six).amount == 190_000_000


@pytest.mark.parametrize("op", ["subtract", "growth", "average"])
def test_a_year_is_not_held_against_last_years_nine_months(op):
    with pytest.raises(PeriodMismatch, match="same length"):
        run(op, make_fact("Cash", "700"), make_fact("Cash", "510", Period(2023, 9, 9)))


def test_a_flow_may_meet_the_balances_that_bound_it_and_no_others():
    profit = make_fact("Profit", "90")
    assets = {year: make_fact("Assets", "900", Period(year, 12, 0)) for year in (2022, 2023, 2024)}
    facts = {each.id: each for each in (profit, *assets.values())}

    def return_on(*years):
        return evaluate(call("percent", fact(profit), call("average", *(fact(assets[y]) for y in years))), facts)

    assert return_on(2024, 2023).amount == 10
    with pytest.raises(PeriodMismatch):
        return_on(2023, 2022)


def test_parent_and_consolidated_figures_do_not_make_a_ratio():
    profit = make_fact("Profit", "90", basis=Basis(Consolidation.PARENT))
    with pytest.raises(BasisMismatch):
        run("percent", profit, make_fact("Revenue", "750", basis=Basis(Consolidation.CONSOLIDATED)))


def test_one_companys_profit_is_not_divided_by_anothers_revenue():
    with pytest.raises(BasisMismatch):
        run("percent", make_fact("Profit", "90"), make_fact("Revenue", "750", entity="Tamsin Tools"))


def test_an_unstated_scale_stays_unstated_and_meets_no_stated_one():
    bare = make_fact("Revenue", "5", scale=None)
    assert run("add", bare, make_fact("Other", "2", scale=None)).scale is None
    with pytest.raises(UnitMismatch, match="scale"):
        run("add", bare, make_fact("Other", "2"))


def test_money_over_shares_is_per_share():
    each = run("divide", make_fact("Profit", "90"), make_fact("Shares", "45", unit="shares"))
    assert (each.amount, each.unit, each.per) == (2, "USD", "share")


def test_a_zero_base_has_no_growth_rate():
    with pytest.raises(CalculationError, match="zero"):
        run("growth", make_fact("Profit", "90"), make_fact("Profit", "0", Period(2023)))


def test_a_program_is_spelled_with_the_brackets_it_needs():
    a, b, c = (make_fact(label, "1") for label in "ABC")
    names = {each.id: each.label for each in (a, b, c)}
    program = call("multiply", constant(365), call("divide", call("subtract", fact(a), fact(b)), fact(c)))
    assert spell(program, names.get) == "365 × ((A − B) / C)"


printed = st.decimals(min_value="0.01", max_value="1e9", places=2)
scales = st.sampled_from([0, 3, 4, 6, 8])


@settings(derandomize=True, max_examples=60)
@given(printed, scales, printed, scales)
def test_results_agree_with_exact_fractions_in_any_scale(new, new_scale, old, old_scale):
    now, then = make_fact("Sales", new, scale=new_scale), make_fact("Sales", old, Period(2023), scale=old_scale)
    a, b = Fraction(new) * 10**new_scale, Fraction(old) * 10**old_scale
    assert Fraction(run("subtract", now, then).amount) == a - b
    assert abs(Fraction(run("growth", now, then).amount) - (a - b) / b * 100) < Decimal("1e-6")
