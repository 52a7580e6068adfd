from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tieout.agents.calculator import calculate
from tieout.agents.memory import remember
from tieout.agents.planner import ranker
from tieout.agents.understanding import understand
from tieout.domain.document import Document, State
from tieout.domain.plan import Evidence, Plan, Task
from tieout.finance import programs
from tieout.reading.interpreter import interpret
from tieout.reading.readers import markdown

NOW = datetime(2025, 6, 1, tzinfo=UTC)
MILLION = Decimal(1_000_000)

FREIGHT = """
Revenue by service was as follows (in millions):

|  | 2024 | 2023 | 2022 |
| --- | --- | --- | --- |
| Truckload | $480 | $400 | $410 |
| Warehousing | 200 | 250 | 120 |
| Customs brokerage | 120 | 100 | 50 |
| Total revenue | $800 | $750 | $580 |

Fuel surcharges were $36 million and $30 million in 2024 and 2023, respectively.
"""
TEA = """
## 销售费用

单位：万元

| 项目 | 2024年 | 2023年 |
| --- | --- | --- |
| 广告宣传费 | 600.00 | 480.00 |
| 运输装卸费 | 250.00 | 300.00 |
| 展览费 | 150.00 | 120.00 |
| 合计 | 1,000.00 | 900.00 |
"""
BRIDGE = """
The change in freight margin was as follows (in millions):

|  | Amount |
| --- | --- |
| 2023 freight margin | $400 |
| Lane pricing | 60 |
| Driver pay | (25) |
| Backhaul volume | 45 |
| 2024 freight margin | $480 |
"""
SCHEDULE = """
Future lease payments at December 31, 2024 are as follows (in millions):

| Year | Amount |
| --- | --- |
| 2025 | $50 |
| 2026 | 40 |
| 2027 | 30 |
| Thereafter | 80 |
| Total | $200 |
"""
RETURNS = """
The graph assumes that $100 was invested on December 31, 2021.

|  | 2021 | 2022 | 2023 | 2024 |
| --- | --- | --- | --- | --- |
| Harlowe Freight | $100.00 | $112.00 | $131.00 | $165.00 |
| Transport Index | 100.00 | 93.00 | 118.00 | 140.00 |
"""


def evidence_of(text):
    reading = interpret(markdown.parse(text), document_id="d", edition=1, filename="note.md")
    document = Document("d", "note.md", State.EFFECTIVE, NOW, NOW, reading.profile)
    return Evidence((document,), reading.facts, reading.passages, complete=True)


def ask(evidence, *questions, abstain=True):
    """The outcomes of the last question."""
    conversation = None
    for worded in questions:
        question = understand(worded, evidence.documents, {}, NOW, conversation)
        plan = ranker.plan(question, evidence, conversation, abstain=abstain) or Plan()
        outcomes = calculate(plan, {fact.id: fact for fact in evidence.facts})
        conversation = remember(conversation, question, outcomes)
    return outcomes


def figure(evidence, *questions):
    (outcome,) = ask(evidence, *questions)
    return outcome.quantity.amount, outcome.quantity.unit


@pytest.fixture(scope="module")
def freight():
    return evidence_of(FREIGHT)


@pytest.fixture(scope="module")
def tea():
    return evidence_of(TEA)


@pytest.mark.parametrize(
    ("question", "amount", "unit"),
    [
        ("What was warehousing revenue in 2023?", 250 * MILLION, "USD"),
        ("What were fuel surcharges in 2023?", 30 * MILLION, "USD"),
        ("What was the change in warehousing between 2023 and 2024?", -50 * MILLION, "USD"),
        ("What was the percentage change in truckload revenue from 2023 to 2024?", 20, "%"),
        ("What percentage of total revenue was customs brokerage in 2024?", 15, "%"),
        ("What is the ratio of truckload to warehousing in 2024?", Decimal("2.4"), None),
        ("What was the average truckload revenue from 2022 to 2024?", 430 * MILLION, "USD"),
        ("What was the sum of warehousing and customs brokerage in 2024?", 320 * MILLION, "USD"),
        ("What is the change in the average warehousing between 2022-2023 and 2023-2024?", 40 * MILLION, "USD"),
        ("How many years did warehousing exceed $150 million?", 2, None),
    ],
)
def test_computes_what_an_english_question_means(freight, question, amount, unit):
    assert figure(freight, question) == (amount, unit)


@pytest.mark.parametrize(
    ("question", "amount", "unit"),
    [
        ("2023年展览费是多少？", 1_200_000, "CNY"),
        ("2024年广告宣传费比2023年增加了多少？", 1_200_000, "CNY"),
        ("2024年广告宣传费的同比增长率是多少？", 25, "%"),
        ("2024年展览费和运输装卸费一共多少？", 4_000_000, "CNY"),
        ("2024年广告宣传费是展览费的几倍？", 4, None),
    ],
)
def test_computes_what_a_chinese_question_means(tea, question, amount, unit):
    assert figure(tea, question) == (amount, unit)


@pytest.mark.parametrize(
    ("page", "question", "amount"),
    [
        (BRIDGE, "What was the net change in freight margin during 2024?", 80 * MILLION),
        (BRIDGE, "What percentage of the change in freight margin in 2024 was due to lane pricing?", 75),
        (SCHEDULE, "What percentage of total lease payments is due after 2027?", 40),
        (SCHEDULE, "What is the total of lease payments due after 2026?", 110 * MILLION),
        (RETURNS, "What was the return on the Transport Index from 2021 to 2024?", 40),
        (
            RETURNS,
            "What was the difference in return between Harlowe Freight and the Transport Index from 2021 to 2024?",
            25,
        ),
    ],
)
def test_knows_roll_forwards_schedules_and_indices(page, question, amount):
    assert figure(evidence_of(page), question)[0] == amount


@pytest.mark.parametrize("when", ["in 2029", "after 2029"])
def test_thereafter_is_not_given_for_a_part_of_it(when):
    assert not ask(evidence_of(SCHEDULE), f"What percentage of total lease payments is due {when}?")


def test_a_compound_may_be_written_with_or_without_its_gap():
    assert figure(evidence_of(BRIDGE), "What was back haul volume?") == (45 * MILLION, "USD")


def test_a_follow_up_repeats_the_last_calculation_on_another_row(freight):
    turns = ["What percentage of total revenue was truckload in 2024?", "And what percentage was warehousing?"]
    assert figure(freight, *turns) == (25, "%")


def test_a_follow_up_may_bring_its_own_number(freight):
    turns = ["What is the ratio of truckload revenue in 2024 to 2023?", "What is that minus 1?"]
    assert figure(freight, *turns) == (Decimal("0.2"), None)


def test_names_the_year_with_the_largest_figure(freight):
    (outcome,) = ask(freight, "In which year was warehousing the largest?")
    assert outcome.task.spans == ("2023",)
    assert len(outcome.task.support) == 3


def test_gives_several_figures_in_the_order_asked(freight):
    outcomes = ask(freight, "What was truckload revenue in 2023 and 2024 respectively?")
    assert [outcome.quantity.amount for outcome in outcomes] == [400 * MILLION, 480 * MILLION]


def test_says_what_it_computed(freight):
    (outcome,) = ask(freight, "What was the percentage change in truckload from 2023 to 2024?")
    assert outcome.task.subject == "percentage change in Truckload from 2023 to 2024"


def test_follow_ups_build_on_earlier_answers(freight):
    turns = ["What was truckload revenue in 2024?", "And in 2023?", "What was the change?"]
    assert figure(freight, *turns) == (80 * MILLION, "USD")
    assert figure(freight, *turns, "What is that change divided by the 2023 value?") == (Decimal("0.2"), None)


def test_that_refers_to_nothing_after_a_question_went_unanswered(freight):
    turns = ["What was truckload revenue in 2024?", "What was air freight revenue in 2019?"]
    assert not ask(freight, *turns, "What is that divided by total revenue?")


@pytest.mark.parametrize(
    "question",
    [
        "What was truckload revenue in 2021?",
        "What was the change in truckload revenue from 2024 to 2025?",
        "What was the average truckload revenue from 2020 to 2024?",
        "What was air freight revenue in 2024?",
        "What was overseas truckload revenue in 2024?",
        "What was adjusted total revenue in 2024?",
        "What was truckload revenue in the third quarter of 2024?",
        "What was warehousing revenue in Canada in 2024?",
        "what was the growth rate of truckload revenue in asia from 2023 to 2024",
        "What percentage of total revenue was refrigerated truckload in 2024?",
        "What was the five-year average of truckload revenue?",
        "What was the compound annual growth rate of truckload from 2022 to 2024?",
        "Why did warehousing revenue fall in 2024?",
    ],
)
def test_declines_a_near_miss(freight, question):
    assert not ask(freight, question)


@pytest.mark.parametrize(
    "question",
    [
        "2022年展览费是多少？",
        "2024年海外展览费是多少？",
        "2024年上半年展览费是多少？",
        "2024年差旅费是多少？",
        "2024年业务宣传费是多少？",
        "2024年展览费率是多少？",
    ],
)
def test_declines_a_near_miss_in_chinese(tea, question):
    assert not ask(tea, question)


@pytest.mark.parametrize(
    "question",
    [
        "What was the growth rate of truckload revenue in Mexico from 2023 to 2024?",
        "What was the change in retail warehousing revenue from 2023 to 2024?",
        "What was the change in warehousing costs from 2023 to 2024?",
        "What were total payments in 2024?",
    ],
)
def test_a_word_said_in_passing_does_not_describe_the_table(question):
    page = FREIGHT + "\nWe opened a depot in Mexico for retail customers, which raised our costs.\n"
    assert not ask(evidence_of(page), question)


def test_a_margin_is_not_given_for_a_profit():
    regions = evidence_of("| 地区 | 营业收入 | 毛利率 |\n|---|---|---|\n| 华东 | 5,200 | 40% |\n| 华北 | 2,800 | 30% |")
    assert figure(regions, "华东的毛利率是多少？") == (40, "%")
    assert not ask(regions, "华东的毛利是多少？")


def test_a_total_is_not_ranked_among_its_parts(tea):
    (outcome,) = ask(tea, "2024年哪项费用最高？", abstain=False)
    assert outcome.task.spans == ("广告宣传费",)


def test_keeps_the_rules_plan_if_it_agrees_and_not_otherwise(freight):
    question = understand("What was truckload revenue in 2024?", freight.documents, {}, NOW, None)
    right, wrong = (Plan((Task("revenue", program=programs.fact(fact)),)) for fact in freight.facts[:2])
    assert ranker.can_check(right, question, freight)
    assert ranker.plan(question, freight, None, right) is right
    assert ranker.plan(question, freight, None, wrong, abstain=False).tasks[0].program == right.tasks[0].program


def test_guesses_when_told_not_to_abstain(freight):
    (outcome,) = ask(freight, "What was truckload revenue in 2021?", abstain=False)
    assert outcome.task.confidence < ranker.SURE


def test_in_part_of_a_report_the_period_must_be_named(freight):
    report = replace(freight, complete=False)
    assert figure(report, "What was customs brokerage in 2024?") == (120 * MILLION, "USD")
    assert not ask(report, "What was the change in customs brokerage?")


def test_in_part_of_a_report_two_rows_that_fit_alike_give_no_figure():
    report = replace(evidence_of(FREIGHT + FREIGHT.replace("| 120 | 100 |", "| 12 | 10 |")), complete=False)
    assert not ask(report, "What was customs brokerage in 2024?")


def test_without_facts_there_is_no_plan(freight):
    assert not ask(replace(freight, facts=()), "What was truckload revenue in 2024?", abstain=False)


_WORDS = (
    "truckload total 2024 2023 0 5% $3 million change average ratio which year largest exceed how many and 占 增长 ?"
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(_WORDS.split()), max_size=9).map(" ".join))
def test_every_program_it_offers_can_be_run(freight, question):
    outcomes = ask(freight, "What was truckload revenue in 2024?", question, abstain=False)
    assert outcomes
    assert not any(outcome.error for outcome in outcomes)
