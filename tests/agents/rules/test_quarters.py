from dataclasses import replace

import pytest

from tests.agents.rules.test_rules import HALF, NINE, Y23, Y24, Library, line
from tieout.agents.binder import lookup
from tieout.agents.executor.figures import series
from tieout.domain.document import Kind
from tieout.domain.period import Period
from tieout.domain.plan import Evidence
from tieout.domain.query import Measure
from tieout.domain.question import Question

NINE_23, Q3 = Period(2023, 9, 9), Period(2024, 9, 3)


def two_years(nine_again, year_again):
    """2023 was first reported as 300 for nine months and 420 for the year."""
    library = Library().add(line("Revenue", "300", NINE_23), period=NINE_23, kind=Kind.QUARTERLY)
    library.add(line("Revenue", "420", Y23), period=Y23)
    library.add(line("Revenue", "330", NINE), line("Revenue", nine_again, NINE_23), period=NINE, kind=Kind.QUARTERLY)
    return library.add(line("Revenue", "450", Y24), line("Revenue", year_again, Y23))


@pytest.mark.parametrize(
    ("nine_again", "year_again", "quarters"),
    [
        ("300", "420", [120, 120]),
        ("300", "380", [120, None]),  # A business was sold late in 2024, and only the annual report leaves it out.
        ("270", "420", [None, 120]),  # It was sold late in 2023.
    ],
)
def test_no_quarter_is_worked_out_across_a_restatement(nine_again, year_again, quarters):
    tasks = [two_years(nine_again, year_again).plan(f"Q4 {year} revenue?").tasks[0] for year in (2023, 2024)]
    assert [two_years(nine_again, year_again).figures(f"Q4 {year} revenue?")[0] for year in (2023, 2024)] == quarters
    assert ["restatement" in task.declined for task in tasks] == [each is None for each in quarters]


def test_nine_months_that_a_note_calls_this_period_are_not_the_third_quarter():
    library = Library().add(line("Selling expenses", "50", HALF), period=HALF, kind=Kind.INTERIM)
    misdated = replace(line("Selling expenses", "80", Q3), statement=None)
    library.add(line("Selling expenses", "80", NINE), misdated, period=NINE, kind=Kind.QUARTERLY)
    assert library.figures("Q3 2024 selling expenses?") == [30]


def test_a_payment_does_not_come_out_negative():
    library = Library().add(line("Income taxes paid", "48", NINE), period=NINE, kind=Kind.QUARTERLY)
    assert library.add(line("Income taxes paid", "26")).figures("Q4 2024 income taxes paid?") == [None]


def test_cash_at_a_quarters_end_is_that_of_the_year_to_date():
    closing = line("Cash and cash equivalents at end of period", "70", NINE)
    library = Library().add(closing, line("Cash and cash equivalents", "95", NINE), period=NINE, kind=Kind.QUARTERLY)
    assert in_a_query(library, "closing_cash", Q3) == [70]


def test_another_figure_does_not_stand_in_where_it_cannot_be_named():
    library = Library(line("Interest expense", "12"))
    assert in_a_query(library, "interest_paid", Y24) == []
    assert library.plan("Interest paid in 2024?").tasks[0].subject == "interest expense"


def in_a_query(library, key, period):
    evidence = Evidence(tuple(library.documents), tuple(library.facts))
    found = series(lookup.Library(Question(""), None, evidence), Measure(metric=key), [period])
    return [figure.value().amount for figure in found]
