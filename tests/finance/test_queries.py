from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tieout.domain.errors import InvalidQuery
from tieout.domain.period import FiscalCalendar, Period
from tieout.domain.query import Comparison, Logic, Measure, Order, Periods, Query, QuerySpec
from tieout.finance.queries import parsing, periods
from tieout.finance.queries.printing import as_spec, spell, spell_condition
from tieout.finance.queries.validation import read

seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)
years, words = st.integers(1990, 2040), st.text(min_size=1, max_size=12).filter(str.strip)
one_period = st.one_of(
    st.builds(Period, years, st.integers(1, 12), st.integers(1, 12)),
    st.dates(date(1990, 1, 1), date(2040, 1, 1)).map(lambda day: FiscalCalendar().period(day, 0)),
).map(Periods.of)
runs = st.one_of(
    one_period,
    st.builds(lambda year, n: Periods(Period(year), Period(year + n)), years, st.integers(1, 9)),
    st.builds(lambda year, n: Periods(q := Period(year, 6, 3), q.shifted(3 * n)), years, st.integers(1, 9)),
    st.builds(Periods, count=st.none() | st.integers(1, 12), months=st.sampled_from([3, 6, 12])),
)
constants = st.builds(
    Measure,
    op=st.just("constant"),
    value=st.decimals(-(10**12), 10**12, places=3),
    unit=st.sampled_from([None, "%", "USD", "CNY", "days"]),
)
metric_ids = st.sampled_from(["revenue", "net_profit", "gross_margin", "days_sales", "eps_basic"])
names = st.builds(Measure, metric=metric_ids) | st.builds(parsing.line, words, st.none() | metric_ids)


def operation(ops, *args, **fields):
    return st.builds(Measure, op=st.sampled_from(ops), args=st.tuples(*args), **fields)


def wider(inner):
    return st.one_of(
        operation(["add", "subtract", "multiply", "divide", "percent"], inner, inner | constants),
        operation(["add", "subtract", "multiply", "divide", "either", "max"], inner | constants, inner),
        operation(["negate", "abs", "growth", "qoq", "ttm", "prior", "median", "parent", "guidance"], inner),
        operation(["at", "growth", "cagr", "difference"], inner, periods=st.tuples(one_period)),
        operation(["sum", "mean"], inner, periods=st.lists(runs, min_size=1, max_size=2).map(tuple)),
        operation(["of", "estimate", "books"], inner, text=words),
        operation(["cagr"], inner, value=st.integers(1, 10).map(Decimal)),
    )


measures = st.recursive(names, wider, max_leaves=5)
signs = st.sampled_from(["<", "<=", "=", "!=", ">=", ">"])
stated = st.builds(
    Comparison,
    st.just(Measure("auditor", op="attribute")),
    st.sampled_from(["=", "contains"]),
    st.builds(Measure, words, op=st.just("text")),
)
conditions = st.recursive(
    st.builds(Comparison, measures, signs, measures | constants) | stated,
    lambda inner: st.one_of(
        st.builds(Logic, st.sampled_from(["and", "or"]), st.lists(inner, min_size=2, max_size=3).map(tuple)),
        st.builds(Logic, st.just("not"), st.tuples(inner)),
        st.builds(Logic, st.sampled_from(["every", "any"]), st.tuples(inner), st.tuples(runs)),
    ),
    max_leaves=3,
)


@seeded
@given(
    measures | operation(["label"], measures, text=words),
    conditions,
    st.lists(st.builds(Order, measures, st.booleans()), min_size=1, max_size=2),
    runs,
)
def test_a_query_that_is_printed_parses_back_to_itself(measure, where, orders, run):
    spec = as_spec(Query((measure,), periods=(run,), where=where, order_by=tuple(orders)))
    assert parsing.parse_measure(spec.measures[0]) == measure
    assert parsing.parse_condition(spec.where) == where
    assert parsing.parse_order(spec.order_by) == tuple(orders)
    assert parsing.parse_periods(spec.periods[0]) == run


@seeded
@given(
    st.lists(st.sampled_from([*"()[]\"'\\,.+-*/<=>%_0_ \n\0é", "revenue", "FY2024", "sum", " as ", "9e99"])).map(
        "".join
    )
)
def test_any_text_is_either_a_query_or_a_list_of_faults(text):
    try:
        query = read(QuerySpec((text,), periods=(text,), where=text, order_by=text, define=(text,)))
    except InvalidQuery as error:
        assert all(fault.field and fault.message for fault in error.faults)
    else:
        assert read(as_spec(query)) == query


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Revenue > 1.5bn AND NOT net_profit <> 0", "revenue > 1500000000 and not net_profit != 0"),
        ("营业收入 ≥ 10亿元 or growth（revenue）＞10％", "revenue >= 1000000000 CNY or growth(revenue) > 10%"),
        ("USD 5m < 'Rent' < $6m", '5000000 USD < "Rent" and "Rent" < 6000000 USD'),
        ("every(revenue[2023] > 0, 2022..2024)", "every(revenue[FY2023] > 0, FY2022..FY2024)"),
        ("industry in ('a', 'b')", 'industry = "a" or industry = "b"'),
    ],
)
def test_a_condition_is_read_as_people_type_it(typed, meant):
    assert spell_condition(parsing.parse_condition(typed)) == meant


def test_a_leading_minus_orders_the_whole_measure():
    first, second = parsing.parse_order("-revenue / total_assets + 1, net_profit")
    assert (spell(first.measure), first.descending, second.descending) == ("revenue / total_assets + 1", True, False)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2024q3..2025Q1", "2024Q3 2024Q4 2025Q1"),
        ("2024H1..2025H1", "2024H1 2024H2 2025H1"),
        ("2023-9M..2025-9M", "2023-9M 2024-9M 2025-9M"),
        ("2024Q3-TTM..2025Q1-TTM", "2024Q3-TTM FY2024 2025Q1-TTM"),
        ("2022-12-31..2024-12-31", "2022-12-31 2023-12-31 2024-12-31"),
    ],
)
def test_a_range_is_of_like_periods(typed, meant):
    assert " ".join(map(periods.spell_one, periods.listed(periods.parse(typed)))) == meant


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"periods": ("FY2024..2025H1",)}, "differ in length"),
        ({"periods": ("FY2024..FY2022",)}, "Name the earlier first"),
        ({"periods": ("2024-02-30",)}, "no such day"),
        ({"where": "growth(revenue) > 0.1"}, "Write 10%"),
        ({"where": "revenue > 1,000"}, "compares two things"),
        ({"where": "rank(revenue) + 1 <= 3"}, "must stand alone"),
        ({"measures": ("growht(revenue)",)}, "The nearest: growth"),
        ({"measures": ("Net income",)}, "net_profit"),
        ({"measures": ("growth(median(revenue))",)}, "median(growth(revenue))"),
        ({"measures": ("optional(inventory) / revenue",)}, "added or taken away"),
        ({"measures": ("optional(short_term_debt) - cash",)}, "added or taken away"),
        ({"measures": ("sum(gross_margin)",)}, "do not add up"),
        ({"measures": ("sum(total_assets, FY2023..FY2024)",)}, "do not add up"),
        ({"measures": ("revenue * 9e99",)}, "too large"),
        ({"where": "every(any(revenue > 0, 1950..2024), 1950..2024)"}, "periods within periods"),
        ({"measures": ('"a"',), "define": ('"a" = "b"', '"b" = "a"')}, "leads back to itself"),
        ({"measures": ("2 + 2",)}, "no printed figure"),
        ({"measures": ("(" * 500 + "revenue" + ")" * 500,)}, "cannot be read"),
        ({"measures": ("abs(" * 40 + "revenue" + ")" * 40,)}, "nests deeper"),
    ],
)
def test_a_fault_says_what_to_write(fields, said):
    with pytest.raises(InvalidQuery) as raised:
        read(QuerySpec(**{"measures": ("revenue",)} | fields))
    assert said in str(raised.value)
