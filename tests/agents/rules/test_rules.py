from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.factories import make_fact
from tieout.agents.planner import rules
from tieout.agents.understanding import understand
from tieout.domain.document import Document, Kind, Profile, State
from tieout.domain.errors import CalculationError
from tieout.domain.fact import Basis, Consolidation, Footing, Statement
from tieout.domain.period import Period
from tieout.domain.plan import Conversation, Evidence, NoteKind, Result, Shape
from tieout.finance.metrics import METRICS, identify
from tieout.finance.programs import evaluate

NOW = datetime(2025, 9, 15, tzinfo=UTC)
Y23, Y24 = Period(2023), Period(2024)
HALF, NINE = Period(2024, 6, 6), Period(2024, 9, 9)


def line(label, printed, period=Y24, **more):
    """A line of a statement."""
    metric = identify(label)
    period = period.at_end() if METRICS[metric].instant else period
    return make_fact(
        label, printed, period, **{"scale": 0, "metric": metric, "statement": METRICS[metric].statement} | more
    )


def cell(label, header, printed, period=Y24, **more):
    """A cell of a breakdown whose columns are metrics."""
    fact = make_fact(label, printed, period, scale=0, headers=(header,), metric=identify(header), **more)
    return replace(fact, basis=Basis(segment=label), source=replace(fact.source, block=-1))


class Library:
    def __init__(self, *facts):
        self.documents, self.facts, self.conversation = [], [], None
        if facts:
            self.add(*facts)

    def add(self, *facts, period=Y24, kind=Kind.ANNUAL, day="2025-03-28", company="Harlowe Freight", supersedes=None):
        when = datetime.fromisoformat(day).replace(tzinfo=UTC)
        profile = Profile(company, kind=kind, period=period)
        key = f"d{len(self.documents)}"
        self.documents.append(Document(key, "report.pdf", State.EFFECTIVE, when, when, profile, supersedes=supersedes))
        self.facts += [replace(each, entity=company, source=replace(each.source, document_id=key)) for each in facts]
        return self

    def plan(self, text):
        question = understand(text, self.documents, {}, NOW, self.conversation)
        plan = rules.plan(question, Evidence(tuple(self.documents), tuple(self.facts)), self.conversation)
        results = tuple(Result(task.program, self.run(task)) for task in plan.tasks if task.program)
        self.conversation = Conversation(
            question, (*(self.conversation.results if self.conversation else ()), *results)
        )
        return plan

    def run(self, task):
        return task.program and evaluate(task.program, {fact.id: fact for fact in self.facts})

    def figures(self, text):
        return [task.program and round(self.run(task).amount, 2) for task in self.plan(text).tasks]

    def notes(self, text):
        return [note.kind for note in self.plan(text).tasks[0].notes]


def test_operands_are_of_one_year():
    library = Library(line("Net income", "90"), line("Net income", "60", Y23), line("Revenue", "600", Y23))
    assert library.figures("2024 net margin?") == [None]
    assert library.add(line("Revenue", "750")).figures("2024 net margin?") == [12]


def test_a_quarter_is_worked_out_from_year_to_date_figures():
    library = Library().add(line("Operating cash flow", "320", HALF), period=HALF, kind=Kind.INTERIM)
    library.add(line("Operating cash flow", "510", NINE), period=NINE, kind=Kind.QUARTERLY)
    assert library.figures("Q3 2024 operating cash flow?") == [190]
    assert library.notes("Q3 2024 operating cash flow?") == [NoteKind.DERIVED]


def test_nothing_stands_in_for_a_missing_period():
    library = Library(line("Revenue", "700"), line("Revenue", "480", Period(2023, 9, 9)))
    assert library.figures("Q4 2024 revenue?") == [None]


def test_a_day_that_does_not_exist_is_not_taken_for_the_latest():
    assert Library(line("Total assets", "900")).figures("Total assets at February 30, 2024?") == [None]


def test_what_was_spent_on_a_balance_is_not_that_balance():
    library = Library(line("Inventories", "40"))
    assert library.figures("How much inventory did it hold in 2024?") == [40]
    assert library.figures("How much did it spend on inventory in 2024?") == [None]


def test_minorities_are_counted_once():
    rows = [line("Total Harlowe stockholders' equity", "5365"), line("Noncontrolling interests", "35")]
    rows += [line("Total stockholders' equity", "5400")]
    library = Library(*(replace(row, source=replace(row.source, block=0, row=at)) for at, row in enumerate(rows)))
    assert library.figures("Total equity in 2024?") == [5400]


def test_trailing_twelve_months():
    library = Library().add(line("Revenue", "600", Y23), period=Y23)
    library.add(line("Revenue", "350", HALF), line("Revenue", "280", HALF.shifted(-12)), period=HALF, kind=Kind.INTERIM)
    assert library.figures("TTM revenue?") == [670]


def test_per_share_figures_are_not_worked_out_from_other_periods():
    library = Library(line("Diluted EPS", "4.00", per="share"), line("Diluted EPS", "2.90", NINE, per="share"))
    assert library.figures("Q4 2024 diluted EPS?") == [None]


def test_the_kind_of_document_counts_before_its_date():
    library = Library(line("Net income", "84300000")).add(
        line("Net income", "84300"), kind=Kind.OTHER, day="2025-05-01"
    )
    assert library.figures("2024 net income?") == [84300000]
    assert library.notes("2024 net income?") == [NoteKind.CONFLICT]


def test_a_restated_comparative_is_noted_and_growth_is_from_one_report():
    library = Library().add(line("Revenue", "410", Y23), period=Y23, day="2024-03-28")
    library.add(line("Revenue", "474"), line("Revenue", "395", Y23))
    assert library.figures("2023 revenue?") == [410]
    assert library.notes("2023 revenue?") == [NoteKind.RESTATED]
    assert library.figures("What was 2024 revenue growth?") == [20]
    assert library.figures("What was restated 2023 revenue?") == [395]


@pytest.mark.parametrize("later", [{"kind": Kind.CORRECTION}, {"kind": Kind.OTHER, "supersedes": "d0"}])
def test_a_correction_wins_also_inside_a_formula(later):
    library = Library(line("Net income", "90"), line("Revenue", "750"))
    library.add(line("Net income", "75", statement=None), day="2025-06-01", **later)
    assert library.figures("2024 net margin?") == [10]
    assert library.notes("2024 net income?") == [NoteKind.SUPERSEDED]


def test_a_late_correction_is_not_the_latest_period():
    quarter = Period(2025, 3, 3)
    library = Library().add(line("Revenue", "200", quarter), period=quarter, kind=Kind.QUARTERLY, day="2025-04-20")
    (task,) = library.add(line("Revenue", "740"), kind=Kind.CORRECTION, day="2025-06-01").plan("Latest revenue?").tasks
    assert (task.period, library.run(task).amount) == (quarter, 200)


def test_equal_sources_that_disagree_are_both_shown():
    (task,) = Library(line("Revenue", "750")).add(line("Revenue", "760")).plan("2024 revenue?").tasks
    assert (task.program, len(task.support)) == (None, 2)


def test_the_parent_company_is_given_only_when_asked_for():
    library = Library(line("营业收入", "2100", basis=Basis(Consolidation.PARENT)), line("营业收入", "9600"))
    assert library.figures("2024年营收是多少") == [9600]
    assert library.figures("2024年母公司营收是多少") == [2100]


def test_a_part_does_not_replace_the_whole_nor_the_whole_a_part():
    library = Library(cell("境外", "营业收入", "610"), cell("境外", "营业成本", "305"), line("营业收入", "880"))
    assert library.figures("2024年营收是多少") == [880]
    assert library.figures("2024年海外收入是多少") == [610]
    assert library.figures("What was overseas gross margin in 2024?") == [50]
    assert library.figures("2024年日本的收入是多少") == [None]
    assert library.figures("What was adjusted revenue in 2024?") == [None]


def test_a_row_that_says_more_than_was_asked_is_another_figure():
    library = Library(make_fact("政府补助退回款项", "5", scale=0))
    assert library.figures("2024年政府补贴是多少") == [None]
    assert library.add(make_fact("政府补助", "120", scale=0)).figures("2024年政府补贴是多少") == [120]


def test_a_figure_that_does_not_foot_is_not_given():
    assert Library(line("Revenue", "750", footing=Footing.BROKEN)).figures("2024 revenue?") == [None]


def test_the_most_precise_print_is_given():
    library = Library(line("Revenue", "1.2", scale=3), line("Revenue", "1234", statement=Statement.HIGHLIGHTS))
    assert library.figures("2024 revenue?") == [1234]


def test_costs_and_tax_are_positive_however_they_are_printed():
    labels = {
        "Revenue": "800",
        "Cost of sales": "-600",
        "Pretax income": "100",
        "Tax expense": "-21",
        "Net income": "79",
    }
    library = Library(*(line(label, printed) for label, printed in labels.items()))
    assert library.figures("2024 COGS, gross margin and effective tax rate?") == [600, 25, 21]


def test_a_printed_return_is_given_unless_the_question_defines_it():
    equity = [line("Shareholders' equity", "400", Y23), line("Shareholders' equity", "600")]
    library = Library(line("Return on equity", "19.4", unit="%"), line("Net income", "100"), *equity)
    assert library.figures("2024 ROE?") == [Decimal("19.4")]
    assert library.figures("What is 2024 ROE, defined as net income / average shareholders' equity?") == [20]


def test_a_stand_in_is_given_under_its_own_name():
    (task,) = Library(line("归属于上市公司股东的净利润", "90")).plan("2024年净利润是多少").tasks
    assert task.subject == "归属于母公司股东的净利润"


def test_operations_over_years():
    library = Library(line("Revenue", "100", Period(2022)), line("Revenue", "150", Y23), line("Revenue", "121"))
    assert library.figures("What was revenue CAGR from 2022 to 2024?") == [10]
    assert library.figures("What was average revenue in 2022-2023?") == [125]
    assert library.figures("2024年营收比2023年少了多少钱") == [29]
    assert library.figures("What was the revenue trend from 2021 to 2024?") == [None, 100, 150, 121]


def test_companies_are_compared_for_a_period_that_both_have():
    library = Library(line("Revenue", "750"), line("Revenue", "600", Y23))
    library.add(line("Revenue", "700", Y23), company="Norvale Foods", period=Y23)
    question = "Who has the lower revenue, Harlowe or Norvale?"
    assert (library.figures(question), library.plan(question).shape) == ([600, 700], Shape.SMALLEST)


def test_rows_of_the_kind_asked_about_are_ranked():
    rows = {"华东": ("分地区", "500"), "华北": ("分地区", "300"), "试剂": ("分产品", "450"), "设备": ("分产品", "350")}
    library = Library(*(cell(row, "营业收入", printed, parents=(kind,)) for row, (kind, printed) in rows.items()))
    assert library.figures("2024年哪个产品收入最高") == [450, 350]


def test_guidance_is_held_against_the_actual_figure():
    library = Library(line("Revenue", "750"), line("Revenue", "720", basis=Basis(guidance=True), statement=None))
    assert library.figures("What was 2024 revenue?") == [750]
    assert library.figures("Did 2024 revenue meet guidance?") == [720, 750]


def test_follow_ups_use_the_figures_already_given():
    library = Library(line("Revenue", "750"), line("Revenue", "600", Y23), line("Net income", "90"))
    turns = ["2024 revenue growth?", "What was 2024 revenue?", "and the year before?", "what's the difference?"]
    assert [library.figures(turn) for turn in turns] == [[25], [750], [600], [150]]
    assert library.figures("How did you get 25%?") == [25]


_WORDS = "revenue ROE 境外 存货 2024 2023 Q3 TTM / + ( ) 占 比 and to average growth CAGR that which highest ? 呢 0 %"
_PHRASES = ["net margin", "defined as", "how many times", "change in", "how did you get", "year before", "guidance"]
_PIECES = st.sampled_from([*_WORDS.split(), *_PHRASES, "segment", "difference", "combined"])


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.lists(_PIECES, min_size=1, max_size=8).map(" ".join), min_size=1, max_size=2))
def test_any_question_is_planned_from_the_facts_given(turns):
    lines = [line("Revenue", "750"), line("Revenue", "600", Y23), line("Net income", "90"), line("Inventories", "40")]
    library = Library(*lines, cell("境外", "营业收入", "610"))
    for text in turns:
        with suppress(CalculationError):
            assert {handle for task in library.plan(text).tasks for handle in task.handles} <= {
                f.id for f in library.facts
            }


def column(caption, header, rows, **more):
    """One column of one table."""
    facts = [make_fact(label, printed, headers=(header,), caption=caption, **more) for label, printed in rows.items()]
    return [replace(f, source=replace(f.source, block=-2, row=at, column=1)) for at, f in enumerate(facts)]


def test_a_remark_may_name_the_part_that_is_meant():
    library = Library(cell("试剂", "营业收入", "610"), line("营业收入", "880"))
    assert library.figures("听说试剂很火，Harlowe 2024年收入有多少") == [610]
    assert library.figures("想去面试，Harlowe 2024年收入有多少") == [880]


def test_the_largest_holder_is_the_row_with_the_largest_stake():
    stakes = {"林远": "12.5", "澄川控股": "31.2", "许禾": "4", "周岚": "3", "何川": "2"}
    library = Library(*column("股东名称", "持股比例", stakes, unit="%", scale=0))
    assert library.figures("2024年第一大股东持股比例是多少") == [Decimal("31.2")]
    assert library.figures("2024年第二大股东持股比例是多少") == [Decimal("12.5")]


@pytest.mark.parametrize(("total", "ranked"), [("100", [70, 30]), ("160", [])])
def test_the_items_of_a_note_are_ranked_only_if_they_are_all_there(total, ranked):
    items = column("销售费用", "本期发生额", {"差旅费": "70", "会议费": "30"}, scale=0)
    assert Library(line("销售费用", total), *items).figures("2024年销售费用里花得最多的是什么") == ranked


def test_a_provision_is_not_the_loss_of_the_same_name():
    library = Library(make_fact("合同资产减值损失", "6", scale=0))
    assert library.figures("2024年合同资产减值准备是多少") == [None]


def test_a_sum_with_no_scale_is_not_given_from_a_report_that_states_its_scales():
    library = Library(line("营业收入", "880"), make_fact("对外捐赠", "12", scale=None))
    assert library.figures("2024年对外捐赠是多少") == [None]


def test_by_how_much_guidance_was_beaten():
    guided = line("Revenue", "700", basis=Basis(guidance=True), statement=None)
    guided = replace(guided, quantity=replace(guided.quantity, upper=Decimal(720)))
    assert Library(line("Revenue", "750"), guided).figures("By how much did 2024 revenue beat guidance?") == [30]


def test_the_parent_against_the_group_is_not_taken_for_a_change_over_time():
    parent = Basis(Consolidation.PARENT)
    library = Library(line("营业收入", "2100", basis=parent), line("营业收入", "2500", Y23, basis=parent))
    assert library.figures("2024年母公司口径的营业收入比合并口径少多少") == [None]


@pytest.mark.parametrize(
    ("text", "figure"),
    [
        ("FY2024 revenue growth in percent, defined as (FY2024 revenue - FY2023 revenue) / FY2023 revenue?", 25),
        ("What is the FY2024 change in revenue, defined as FY2024 revenue - FY2023 revenue?", 100),
        ("FY2023 - FY2024 average revenue, defined as (FY2023 revenue + FY2024 revenue) / 2?", 450),
    ],
)
def test_an_operation_that_the_question_spells_out_is_done_once(text, figure):
    years = line("Revenue", "500"), line("Revenue", "400", Y23), line("Revenue", "380", Period(2022))
    assert Library(*years).figures(text) == [figure]


def test_the_depreciation_of_one_function_is_not_the_companys():
    rows = column("研发支出", "本期发生额", {"折旧与摊销": "43"}, scale=0)
    assert Library(*rows).figures("2024年折旧与摊销是多少") == [None]
