from dataclasses import replace
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.factories import make_fact
from tieout.agents import writer
from tieout.agents.calculator import calculate
from tieout.agents.checks import Draft, failed_checks
from tieout.agents.compliance import comply
from tieout.agents.writer.phrases import Phrases
from tieout.domain.access import Scope
from tieout.domain.answer import Answer, Status
from tieout.domain.document import Profile, Reading
from tieout.domain.fact import Basis, Consolidation, Footing, Passage, Source
from tieout.domain.period import FiscalCalendar, Period
from tieout.domain.plan import Note, NoteKind, Plan, Shape, Task
from tieout.domain.quantity import Quantity
from tieout.domain.question import Question
from tieout.domain.request import Upload
from tieout.domain.value import Value
from tieout.finance.numbers import find_numbers
from tieout.finance.programs import call, fact
from tieout.store import Store

COMPANY = "Harlowe Freight"
QUERY = Question("?", entities=(COMPANY,))
PRINTED = {
    "revenue": make_fact("Revenue", "750", metric="revenue"),
    "before": make_fact("Revenue", "600", Period(2023), metric="revenue"),
    "first": make_fact("Revenue", "755", metric="revenue"),
    "profit": make_fact("Profit", "90"),
    "broken": make_fact("Costs", "450", footing=Footing.BROKEN),
    "assets": make_fact("Total assets", "-900", Period(2024, 12, 0), metric="total_assets"),
    "bare": make_fact("Revenue", "750", None, unit=None, scale=None, entity=None),
    "parent": make_fact("Revenue", "210", basis=Basis(Consolidation.PARENT)),
    "euros": make_fact("Revenue", "700", Period(2022), unit="EUR"),
    "guided": replace(
        make_fact("Revenue", "700", basis=Basis(guidance=True)),
        quantity=Quantity(Decimal("7E8"), "USD", 6, upper=Decimal("7.4E8")),
    ),
}


class Desk:
    def __init__(self, folder):
        self.workspace = Store(f"sqlite:///{folder / 'db'}", folder / "originals").workspace("w").create()
        (folder / "report").write_text("report")
        staged = self.workspace.documents.stage(folder / "report", "report.md", Upload())
        self.facts = {
            name: replace(each, id=f"{staged.id}.1.{n}", source=replace(each.source, document_id=staged.id))
            for n, (name, each) in enumerate(PRINTED.items())
        }
        passage = Passage(staged.id, 0, "Routes opened in the north.")
        self.workspace.documents.keep_reading(
            staged.id, 1, Reading(Profile(COMPANY), tuple(self.facts.values()), (passage,))
        )
        self.document = self.workspace.documents.make_effective(staged.id, 1)

    def task(self, *names, op=None, **more):
        used = [self.facts[name] for name in names]
        program = call(op, *map(fact, used)) if op else fact(used[0])
        return Task(**{"subject": "revenue", "entity": COMPANY, "period": used[0].period, "program": program} | more)

    def draft(self, *tasks, shape=Shape.PARTS, question=QUERY):
        facts = {each.id: each for each in self.facts.values()}
        outcomes = calculate(Plan(tasks), facts)
        answer = writer.write(Answer("q", Status.RUNNING), question, shape, outcomes, facts, [self.document], {})
        return Draft(answer, question, outcomes, self.workspace.shelf(Scope()))


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    return Desk(tmp_path_factory.mktemp("writer"))


def altered(draft, **changes):
    return replace(draft, answer=replace(draft.answer, **changes))


def test_a_sound_answer_passes_all_ten_checks(desk):
    draft = desk.draft(desk.task("profit", "revenue", op="percent", subject="net margin"))
    assert draft.answer.text.startswith(
        "Harlowe Freight, net margin, FY2024: 12.00% [1][2].\nFormula: Profit / Revenue"
    )
    assert failed_checks(draft) == ()


def test_each_check_catches_its_own_fault(desk):
    good = desk.draft(desk.task("revenue"))
    (citation,), (claim,) = good.answer.citations, good.answer.claims
    corrected = desk.draft(desk.task("revenue", notes=(Note(NoteKind.SUPERSEDED, (desk.facts["first"].id,)),)))
    invented = Task("routes", excerpts=(Source(desk.document.id, "Routes closed."),))
    faults = [
        ("well_formed", altered(good, status=Status.NOT_FOUND)),
        ("every_part_covered", replace(good, question=replace(QUERY, entities=(COMPANY, "Tamsin Tools")))),
        ("quotes_in_sources", altered(good, citations=(replace(citation, quote="Revenue | 2024 | 570"),))),
        ("quotes_in_sources", desk.draft(invented)),
        ("right_company", replace(good, question=Question("?", unknown_entities=("Tamsin Tools",)))),
        ("right_period_and_basis", desk.draft(desk.task("before", period=Period(2024)))),
        (
            "right_period_and_basis",
            desk.draft(
                desk.task("revenue"),
                desk.task("parent"),
                question=replace(QUERY, basis=Basis(Consolidation.CONSOLIDATED)),
            ),
        ),
        ("right_unit", replace(good, question=replace(QUERY, unit="percent"))),
        ("shown_equals_computed", altered(good, claims=(replace(claim, value=Value("570000000", "USD")),))),
        (
            "shown_equals_computed",
            altered(good, text="$750 thousand [1]", claims=(replace(claim, figure="$750 thousand"),)),
        ),
        ("enough_evidence", desk.draft(desk.task("broken"))),
        ("enough_evidence", desk.draft(desk.task("assets"))),
        ("within_scope", replace(good, shelf=desk.workspace.shelf(Scope(as_of=datetime(2020, 1, 1, tzinfo=UTC))))),
        ("correction_noted", altered(corrected, citations=corrected.answer.citations[:1])),
    ]
    assert [name for name, draft in faults if name not in failed_checks(draft)] == []


@pytest.mark.parametrize(
    ("names", "shape", "verdict"),
    [
        (("before", "revenue"), Shape.LARGEST, "Highest: FY2024."),
        (("before", "revenue"), Shape.TREND, "It rose."),
        (("guided", "revenue"), Shape.GUIDANCE, "above the guidance"),
        (("euros", "revenue"), Shape.LARGEST, "different units, so they are not ranked"),
    ],
)
def test_code_gives_the_verdict(desk, names, shape, verdict):
    draft = desk.draft(*map(desk.task, names), shape=shape)
    assert (verdict in draft.answer.text, draft.answer.value, failed_checks(draft)) == (True, None, ())


def test_a_missing_part_is_named_and_an_unsettled_conflict_asks(desk):
    assert "Not found: Harlowe Freight, profit" in desk.draft(desk.task("revenue"), Task("profit", COMPANY)).answer.text
    rivals = desk.draft(Task("revenue", COMPANY, support=(desk.facts["revenue"].id, desk.facts["first"].id))).answer
    assert (rivals.status, "$750 million [1]; $755 million [2]" in rivals.text) == ("clarify", True)


def test_what_the_document_leaves_unstated_is_said(desk):
    text = desk.draft(desk.task("bare", entity=None), question=Question("?")).answer.text
    assert text.startswith("Revenue: 750 (company not stated, period not stated, as printed")


def test_guidance_goes_out_with_its_condition(desk):
    result = comply(desk.draft(desk.task("guided")).answer, "en")
    assert (result.clearance, result.rules) == ("pass_with_conditions", ("forward_looking",))


def test_yi_is_converted_exactly_for_an_english_reader():
    assert Phrases("en").figure(Quantity(Decimal("46.8").scaleb(8), "CNY", 8)) == "CNY 4.68 billion"


def test_a_fiscal_year_that_is_no_calendar_year_is_named_with_its_end():
    period = FiscalCalendar(1).period(date(2025, 1, 31), 12)
    assert Phrases("en").period(period, FiscalCalendar(1)) == "FY2025 (ended 2025-01-31)"


@settings(derandomize=True, max_examples=150)
@given(
    st.decimals(min_value="-1e10", max_value="1e10", places=2),
    st.sampled_from([0, 3, 4, 6, 8, 9]),
    st.sampled_from(["USD", "CNY", "EUR", "shares"]),
    st.sampled_from(["en", "zh"]),
)
def test_a_printed_figure_is_shown_to_its_last_digit(printed, scale, unit, language):
    quantity = Quantity(printed.scaleb(scale), unit, scale)
    (read,) = find_numbers(Phrases(language).figure(quantity))
    assert (read.quantity.amount, read.quantity.unit) == (quantity.amount, unit)
