from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tieout.agents.understanding import understand
from tieout.domain.document import Document, Kind, Profile, State
from tieout.domain.fact import Consolidation
from tieout.domain.period import FiscalCalendar, Period
from tieout.domain.plan import Conversation
from tieout.domain.question import Baseline, Operation

NOW = datetime(2025, 9, 15, tzinfo=UTC)
MEDICAL, TECHNOLOGY = "杭州澄川医疗科技股份有限公司", "澄川科技股份有限公司"
ENERGY, FOODS, TOOLS, FUND = "Norvale Energy, Inc.", "Norvale Foods Corp.", "TamsinTools plc", "量化2号"


def report(company, *aliases, period=Period(2024), kind=Kind.ANNUAL, year_end=12):  # noqa: B008
    profile = Profile(company, aliases, kind=kind, period=period, calendar=FiscalCalendar(year_end))
    return Document(f"{company}{period}", "report.pdf", State.EFFECTIVE, NOW, NOW, profile)


DOCUMENTS = [
    report(MEDICAL, "澄川医疗", "609218"),
    report(TECHNOLOGY, "澄川科技"),
    report(ENERGY, "NRVE"),
    report(ENERGY, period=Period(2025, 3, 3), kind=Kind.QUARTERLY),
    report(FOODS),
    report(TOOLS, period=Period(2025), year_end=1),
    report(FUND),
]


def ask(*turns, documents=DOCUMENTS):
    conversation = None
    for text in turns:
        conversation = Conversation(understand(text, documents, {"Quant II": FUND}, NOW, conversation))
    return conversation.question


def spelled(measure):
    if measure.op:
        return f"{measure.op}({', '.join(map(spelled, measure.args))}{measure.value or ''})"
    return " ".join(filter(None, (*measure.qualifiers, measure.metric)))


@pytest.mark.parametrize(
    ("text", "company"),
    [
        ("澄川醫療2024年營收", MEDICAL),
        ("609218 2024年营收", MEDICAL),
        ("nrve revenue", ENERGY),
        ("What was Norvale Energy Inc.'s revenue?", ENERGY),
        ("Tamsin's revenue", TOOLS),
        ("量化二号的收入", FUND),
        ("Revenue of Quant 2", FUND),
    ],
)
def test_a_company_is_known_by_any_of_its_names(text, company):
    question = ask(text)
    assert (question.entities, question.unexplained) == ((company,), ())


@pytest.mark.parametrize(
    "text",
    [
        "澄川生物2024年营收",
        "青岚股份2024年营收",
        "量化三号的收入",
        "Norvale Mining's revenue",
        "Harlowe Freight revenue",
    ],
)
def test_a_company_with_no_documents_is_never_taken_for_another(text):
    question = ask(text)
    assert question.unknown_entities
    assert not question.entities


@pytest.mark.parametrize("reply", ["Norvale Foods", "the foods one", "the second"])
def test_an_ambiguous_name_is_asked_about_and_the_reply_completes_the_question(reply):
    assert ask("Norvale's 2023 revenue?").choices == (ENERGY, FOODS)
    question = ask("Norvale's 2023 revenue?", reply)
    assert (question.entities, question.metrics, question.periods) == ((FOODS,), ("revenue",), (Period(2023),))


def test_with_no_company_named_there_must_be_only_one():
    assert len(ask("2024年营收是多少").choices) == 6
    assert ask("2024年营收是多少", documents=DOCUMENTS[:1]).entities == (MEDICAL,)


def test_a_name_is_no_bar_only_where_the_asker_chose_a_document_that_states_no_company():
    asked = "What was Harlowe's revenue in 2024?", [report(None)], {}, NOW
    assert understand(*asked).unknown_entities == ("Harlowe",)
    assert (understand(*asked, are_chosen=True).unknown_entities, understand(*asked).unexplained) == ((), ())


def test_a_segment_is_a_qualifier_and_not_a_company():
    question = ask("What was Grid Services revenue in 2024?", documents=DOCUMENTS[2:4])
    assert (question.entities, question.unexplained) == ((ENERGY,), ("Grid Services",))


@pytest.mark.parametrize(
    ("text", "periods"),
    [
        ("澄川医疗去年上半年营收", [Period(2024, 6, 6)]),
        ("澄川医疗22、23这两年的营收", [Period(2022), Period(2023)]),
        ("澄川医疗近三年营收", [Period(2022), Period(2023), Period(2024)]),
        ("澄川医疗2024年的存货期末有多少", [Period(2024, 12, 0)]),
        ("NRVE revenue in the latest quarter", [Period(2025, 3, 3)]),
        ("NRVE TTM revenue", [Period(2025, 3, 12)]),
        ("NRVE revenue, FY2021 - FY2023", [Period(2021), Period(2022), Period(2023)]),
        ("NRVE revenue growth from FY2021 to FY2023", [Period(2021), Period(2023)]),
        ("NRVE 2-year revenue CAGR in FY2024", [Period(2022), Period(2024)]),
        ("How much was NRVE's 2022 revenue in the FY2024 10-K?", [Period(2022)]),
        ("Tamsin's 2024 revenue", [Period(2025)]),
        ("Tamsin's FY2024 revenue", [Period(2024)]),
    ],
)
def test_periods(text, periods):
    assert list(ask(text).periods) == periods


def test_a_relative_period_after_than_counts_from_the_one_asked_about():
    question = ask("澄川医疗2023年6月末存货比上年末多了多少钱")
    assert (question.periods, question.baseline) == ((Period(2023, 6, 0),), Baseline.YEAR_START)


@pytest.mark.parametrize(
    ("text", "operation", "measures"),
    [
        ("澄川医疗24年扣非是多少", Operation.VALUE, ["net_profit_recurring"]),
        ("澄川医疗2024年赚了多少钱", Operation.VALUE, ["net_profit"]),
        ("澄川医疗2024年在上海的收入", Operation.VALUE, ["上海 revenue"]),
        ("澄川医疗2024年营收同比增长多少", Operation.GROWTH, ["revenue"]),
        ("澄川医疗2024年销售、管理费用加起来多少", Operation.SUM, ["add(selling_expenses, admin_expenses)"]),
        ("澄川医疗2024年华东和华北的收入", Operation.VALUE, ["华东 revenue", "华北 revenue"]),
        ("澄川医疗2024年研发投入占营收比重", Operation.RATIO, ["percent(rd_investment, revenue)"]),
        ("NRVE's 2024 EBITDA less capex", Operation.VALUE, ["subtract(ebitda, capex)"]),
        ("How much stock did NRVE buy back in 2024?", Operation.VALUE, ["buybacks"]),
        ("NRVE's 2022-2024 average capex as a % of sales", Operation.AVERAGE, ["percent(capex, revenue)"]),
        ("Subtract NRVE's capex from its sales", Operation.VALUE, ["subtract(revenue, capex)"]),
        ("NRVE's revenue minus cost of revenue", Operation.VALUE, ["subtract(revenue, cost_of_revenue)"]),
        ("How much inventory did NRVE sell?", Operation.VALUE, ["sell inventory"]),
        ("NRVE's 2024 revenue? I mean overseas revenue.", Operation.VALUE, ["overseas revenue"]),
        (
            "NRVE revenue in 2024. Exclude Japan.",
            Operation.VALUE,
            ["either(Exclude Japan revenue, subtract(revenue, Japan revenue))"],
        ),
        ("Who had more revenue in 2024, NRVE or Norvale Foods?", Operation.COMPARE, ["revenue"]),
    ],
)
def test_operations_and_measures(text, operation, measures):
    question = ask(text)
    assert (question.operation, [spelled(measure) for measure in question.measures]) == (operation, measures)


def test_a_role_and_instructions_are_not_content():
    question = ask(
        "You are an equity analyst who has lost the terminal. Relying on the details set out in the balance sheet, "
        "what is NRVE's year end FY2024 net PP&E (in USD billions)? Round to two decimal places and be brief."
    )
    assert (question.metrics, question.unexplained, question.scale, question.decimals) == (("ppe",), (), 9, 2)


@pytest.mark.parametrize(
    ("text", "definition"),
    [
        (
            "NRVE's FY2024 DPO? DPO is defined as: 365 * (average accounts payable between FY2023 and FY2024) / "
            "(FY2024 COGS + change in inventory between FY2023 and FY2024).",
            "divide(multiply(constant(365), average(payables)), add(cost_of_revenue, change(inventory)))",
        ),
        ("NRVE's FY2024 ROA? Use year-end total assets.", "divide(net_profit, total_assets)"),
        ("NRVE's FY2024 net debt? Net debt is long-term debt less cash.", "subtract(long_term_debt, cash)"),
        ("NRVE's FY2024 ROE, taken as net income over FY2023 total equity", "divide(net_profit, prior(total_equity))"),
        (
            "按（流动资产-存货）/流动负债算，澄川医疗速动比率多少",
            "divide(subtract(current_assets, inventory), current_liabilities)",
        ),
    ],
)
def test_a_formula_that_the_question_spells_out(text, definition):
    assert [spelled(each.args[0]) for each in ask(text).definitions] == [definition]


def test_two_questions_in_one():
    first, second = ask("澄川医疗2024年营收多少？为什么增长？").parts
    assert (first.wants_figure, second.wants_reason) == (True, True)
    assert (second.entities, second.metrics, second.periods) == (first.entities, first.metrics, first.periods)


def test_follow_ups_change_only_what_they_name():
    first = "澄川医疗2024年境外收入是多少？"
    assert spelled(ask(first, "那国内的呢？").measures[0].args[0]) == "国内 revenue"
    assert ask(first, "前一年呢", "再往前一年").periods == (Period(2022),)
    assert ask(first, "母公司的呢").basis.consolidation is Consolidation.PARENT
    assert (ask(first, "澄川科技呢").entities, ask(first, "澄川科技呢").unexplained) == ((TECHNOLOGY,), ("境外",))
    assert spelled(ask("NRVE capex in 2024?", "divide that by revenue").measures[0]) == "divide(capex, revenue)"


def test_follow_ups_that_narrow_or_carry_on():
    assert spelled(ask("澄川医疗2024年销售费用多少", "其中差旅费多少").measures[0]) == "差旅费 selling_expenses"
    assert spelled(ask("NRVE R&D as a % of revenue?", "And SG&A?").measures[0]) == "percent(sga, revenue)"
    assert ask("NRVE 2024 revenue growth?", "And its capex over the last three years?").operation is Operation.TREND
    assert ask("澄川医疗2024年末总资产多少", "年初是多少").periods == (Period(2023, 12, 0),)


def test_a_whole_new_question_inherits_nothing():
    question = ask("澄川医疗2022年母公司营收是多少？", "澄川科技的总资产是多少？")
    assert (question.periods, question.basis.consolidation) == ((), None)
    assert ask("澄川医疗2024年营收同比增长多少？", "澄川医疗2024年净利润").operation is Operation.VALUE


_PIECES = st.sampled_from(
    [
        "NRVE",
        "澄川",
        "Norvale",
        "revenue",
        "毛利率",
        "2024年",
        "FY2023",
        "去年",
        "Q3",
        "end of",
        "(",
        ")",
        "/",
        "+",
        "-",
        "占",
        "比",
        "and",
        "to",
        "average",
        "defined as",
        "that",
        "which",
        "highest",
        "?",
        ".",
        ",",
        "365",
        "海外",
        "呢",
        "last three years",
        "growth",
        "what share of",
        "came from",
        "of",
        "9999",
        "0",
        "divide",
        "by",
    ]
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.lists(_PIECES | st.text(max_size=4), max_size=14).map(" ".join), min_size=1, max_size=2))
def test_any_text_is_understood_as_something(turns):
    assert set(ask(*turns).entities) <= {document.profile.company for document in DOCUMENTS}


@pytest.mark.parametrize(
    ("text", "measure"),
    [
        ("写周报用：澄川医疗2024年营收是多少", "revenue"),
        ("澄川医疗2024年扣非是多少，听说亏了", "net_profit_recurring"),
        ("澄川医疗负债那么高，2024年利息收入有多少", "interest_income"),
        ("澄川医疗2024年靠试剂拿到多少收入", "试剂 revenue"),
        ("澄川医疗2024年销售费用里，差旅费是多少", "差旅费 selling_expenses"),
        ("For a lender presentation: how far did NRVE's 2024 revenue climb?", "revenue"),
        ("How much inventory was NRVE carrying when 2024 closed?", "inventory"),
    ],
)
def test_remarks_and_everyday_words_do_not_qualify_the_figure(text, measure):
    (asked,) = ask(text).measures
    assert spelled(asked.args[-1] if asked.op == "either" else asked) == measure


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("听说澄川医疗的试剂卖得很好，2024年收入有多少", "试剂"),
        ("在海外，澄川医疗2024年收入有多少", "海外"),
        ("What was NRVE's 2024 revenue from collections?", "collections"),
        ("We have a meeting in Brazil. What was NRVE's 2024 revenue there?", "Brazil"),
        ("澄川医疗还做疫苗吧？2024年这块收入多少", "疫苗"),
        ("What was NRVE's 2024 tracking revenue?", "tracking"),
        ("How much inventory did NRVE build in 2024?", "build"),
    ],
)
def test_a_word_that_narrows_the_figure_is_kept(text, word):
    (asked,) = ask(text).measures
    assert all(word in leaf.qualifiers for leaf in asked.leaves)


@pytest.mark.parametrize(
    ("text", "measure"),
    [
        (
            "Take NRVE's net income, add back income taxes and D&A, then deduct capex.",
            "subtract(add(add(net_profit, income_tax), depreciation_amortization), capex)",
        ),
        ("NRVE's capex as a share of revenue: what is the 2022-2024 average?", "percent(capex, revenue)"),
        ("What is NRVE's gross margin, as a percentage of revenue?", "gross_margin"),
        ("澄川医疗2024年经营现金流是净利润的百分之多少", "divide(operating_cash_flow, net_profit)"),
        ("How fast did NRVE collect in 2024? DSO here is 365 x receivables / revenue.", "days_sales"),
    ],
)
def test_arithmetic_in_words(text, measure):
    assert [spelled(each) for each in ask(text).measures] == [measure]


def test_each_of_several_definitions_is_kept():
    question = ask("NRVE's 2024 CCC, where DIO = 365 * inventory / COGS and DPO = 365 * payables / revenue?")
    assert [each.metric for each in question.definitions] == ["days_inventory", "days_payable"]


def test_a_date_in_brackets_is_the_period_before_it():
    assert ask("Tamsin's FY2025 (the year ended January 31, 2025) revenue").periods == (Period(2025),)


@pytest.mark.parametrize("name", ["降压药", "减速机", "省内", "会费"])
def test_a_name_made_of_cues_or_small_words_is_not_lost(name):
    question = ask(f"澄川医疗2024年{name}收入是多少")
    assert (question.operation, question.unexplained) == (Operation.VALUE, (name,))


def test_year_end_balances_replace_averages_when_asked_for():
    question = ask("Using year-end figures, what is NRVE's 2024 asset turnover?")
    assert [spelled(each.args[0]) for each in question.definitions] == ["divide(revenue, total_assets)"]


@pytest.mark.parametrize(
    ("text", "measure"),
    [
        ("Help me finish a dividend-growth screen. What is NRVE's FY2024 retention ratio?", "retention_ratio"),
        ("Here is a task for an equity research intern. What was NRVE's FY2024 revenue?", "revenue"),
        ("We are looking at the Offshore Wind segment today. What was NRVE's FY2024 revenue?", "Offshore Wind revenue"),
        ("What were NRVE's FY2024 buybacks as a % of CFO?", "percent(buybacks, operating_cash_flow)"),
        ("Who was NRVE's FY2024 CFO?", "CFO"),
        ("What was NRVE's FY2024 bottom line attributable to shareholders?", "net_profit_parent"),
        ("澄川医疗2024年末应收账款和合同资产合计有多少", "add(receivables, contract_assets)"),
        ("澄川医疗2024年给股东赚了多少（归母净利润）", "net_profit_parent"),
        ("澄川医疗2024年分红占净利润的比例", "percent(either(分红, 分红 net_profit), net_profit)"),
        ("澄川医疗2024年搞研发的有多少人", "rd_staff"),
        ("澄川医疗2024年末商誉减值准备是多少", "准备 goodwill_impairment"),
    ],
)
def test_the_figure_meant_is_found_among_other_words(text, measure):
    assert [spelled(each) for each in ask(text).measures] == [measure]


def test_brackets_in_a_formula_say_what_a_name_means():
    question = ask("NRVE's FY2024 interest coverage, defined as: EBIT (operating income) / interest expense?")
    assert [spelled(each.args[0]) for each in question.definitions] == ["divide(operating_profit, interest_expense)"]


@pytest.mark.parametrize("text", ["是什么让澄川医疗2024年财务费用变化这么大", "澄川医疗2024年现金流好转靠的是什么"])
def test_a_cause_can_be_asked_for_without_why(text):
    assert ask(text).wants_reason


def test_a_follow_up_divides_the_last_answer():
    (measure,) = ask("澄川医疗2024年销售费用多少", "除以同期营收是百分之几").measures
    assert spelled(measure) == "divide(selling_expenses, revenue)"


@pytest.mark.parametrize("form", ["% change in {}", "growth in {}", "{} growth"])
def test_a_rate_of_change_in_a_formula_is_not_an_amount(form):
    body = f"{form.format('operating income')} / {form.format('revenue')}"
    (definition,) = ask(f"What is NRVE's FY2024 operating leverage, defined as {body}?").definitions
    assert spelled(definition.args[0].args[1]) == "divide(change(revenue), prior(revenue))"


def test_a_total_for_each_year_is_no_sum_of_the_years():
    assert ask("澄川医疗2023年和2024年分别总共有多少收入").operation is Operation.VALUE


@pytest.mark.parametrize(
    "text",
    [
        "What does Norvale Energy sell, as of FY2024?",
        "Which brands did Norvale Foods sell off in 2024?",
        "Where did Norvale Energy's investing cash flow go in 2024?",
        "What squeezed Norvale Foods' gross margin in 2024?",
        "澄川科技的酒店最后卖给谁了",
    ],
)
def test_a_question_for_words_wants_no_figure(text):
    assert not ask(text).wants_figure


def test_a_part_named_in_the_scene_qualifies_the_figure():
    assert ask("I cover the overseas operations. What was Norvale Energy's revenue in 2024?").unexplained == (
        "overseas",
    )


def test_a_tail_with_no_subject_is_not_a_question_of_its_own():
    assert not ask("Which businesses did Norvale Energy buy in 2024, and at what price?").parts


def test_a_cue_inside_a_chinese_word_asks_for_nothing():
    question = ask("澄川科技2024年大容量注射剂的收入是多少")
    assert (question.operation, question.unexplained) == (Operation.VALUE, ("大容量注射剂",))


def test_a_report_named_by_its_month_is_of_the_quarter():
    assert ask("Norvale Energy's net income as of the March 2025 10-Q?").periods == (Period(2025, 3, 3),)
