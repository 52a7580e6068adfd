from dataclasses import replace
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tieout.agents.narrator.guard import faults, ungrounded
from tieout.agents.narrator.sources import _movement
from tieout.domain.answer import Calculation, Claim
from tieout.domain.fact import Fact, Source
from tieout.domain.period import Period
from tieout.domain.quantity import Quantity
from tieout.domain.value import Input, Value

SOURCE = "In fiscal 2024, revenue rose 25% because new routes opened. 2023年新增航线。"


@pytest.mark.parametrize(
    "text",
    [
        "Revenue was 25%",
        "Revenue was twenty-five million",
        "Revenue was about half of it",
        "Revenue was 2024 dollars",
        "In 2022 routes opened",
        "Revenue doubled",
        "Revenue was higher",
        "Revenue r\u200bose",
        "Revenue r\u043ese",
        "Revenue ↑",
        "Revenue was ９９",
        "Revenue was ¾ of it",
        "See evil.example for routes",
        "收入为十二亿元",
        "收入为壹佰萬元",
        "收入约占两成",
        "收入翻番",
        "收入为2024元",
        "收入有所下滑",
        "收入增長",
    ],
)
def test_figures_and_directions_of_the_models_own_are_caught(text):
    assert faults(text, SOURCE)


@pytest.mark.parametrize(
    "text",
    [
        "In fiscal 2024, routes were one of the reasons.",
        "3M opened routes in 2024.",
        "2023年公司进一步拓展航线，是原因之一。",
    ],
)
def test_plain_words_known_years_and_names_pass(text):
    assert faults(text, SOURCE, ["3M"]) == []


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.characters(categories=["Nd", "Nl", "No"]), st.sampled_from(["Routes {} opened", "航线{}开通", "{}"]))
def test_no_numeral_of_any_script_passes(numeral, text):
    assert faults(text.format(numeral), SOURCE)


def test_words_must_come_from_the_sources():
    assert ungrounded("The reason was that new routes opened.", SOURCE, "Why?") == []
    assert ungrounded("The reason was a tax holiday.", SOURCE, "Why?")
    assert ungrounded("Revenue: new routes opened in Norway.", SOURCE, "Why?")


def test_a_date_is_not_known_from_a_longer_one_that_ends_alike():
    source = "Routes opened on 31 March 2024."
    assert faults("Routes opened on 31 March 2024", source) == []
    assert faults("Routes opened on 1 March 2024", source)


@pytest.mark.parametrize(
    "other", [{}, {"entity": "Pellam"}, {"period": Period(2024, 3, 3)}, {"parents": ("Coastal fleet",)}]
)
def test_a_movement_is_of_one_thing_over_like_periods(other):
    old = Fact("old", "Harlowe", "Revenue", Quantity(Decimal(600), "USD"), Source("d", "600", 1), Period(2023))
    new = replace(old, **{"id": "new", "quantity": Quantity(Decimal(200), "USD"), "period": Period(2024)} | other)
    inputs = tuple(Input(name, Value("0"), 1, name) for name in ("old", "new"))
    moved = _movement(Claim("", (1,), calculation=Calculation("new - old", inputs)), {"old": old, "new": new}, "en")
    assert (moved is None) if other else ("fell" in moved)
