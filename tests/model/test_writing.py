import json

import pytest

from tests.harness import Team, report
from tests.model.documents import CHINESE, CONTRACT, NOTICE
from tests.model.replies import NONE, reviews, writes

WHY = "Why did Harlowe's revenue rise in 2024?"
CAUSE = "Revenue rose because new cold-chain routes opened in the north."
GOOD = writes("The main reason was new cold-chain routes.", "cold-chain", basis="The report says {0}")
UNWORDED = ("the language model's wording did not pass the checks",)


def test_a_view_comes_with_its_basis_and_confidence(desk, model):
    model.play("write", GOOD)
    model.play("verify", reviews())
    answer = desk.client.ask(WHY)
    assert (answer.status, answer.degraded, answer.value) == ("answered", (), None)
    assert answer.text.splitlines()[:3] == [
        "The main reason was new cold-chain routes. [1]",
        "Basis:",
        f"The report says “{CAUSE}” [1]",
    ]
    assert "Confidence: high" in answer.text
    assert answer.text.count(CAUSE) == 1
    assert "999" not in model.asked("write")[0].material


def test_a_report_takes_figures_and_directions_from_slots(desk, model):
    model.play("write", writes("{0}, to {1}.", "“Revenue” rose", "$750"))
    model.play("verify", reviews())
    answer = desk.client.ask("Give me an overview of Harlowe's 2024 results")
    assert answer.text.startswith(
        "“Revenue” rose from FY2023 to FY2024, to $750 million (Harlowe Freight, Inc., revenue, FY2024). [1][2]"
    )


@pytest.mark.parametrize(
    "text",
    [
        "New cold-chain routes opened: revenue $999 million.",
        "Revenue fell because new cold-chain routes opened.",
        "Pellam Shipping opened new cold-chain routes in the north.",
        "New cold-chain routes opened in the north {{S77}}",
        "The chairman sold the harbour to pirates.",
        "New cold-chain routes were not the reason.",
    ],
)
def test_bad_prose_is_repaired_twice_and_then_left_out(desk, model, text):
    model.always("write", writes(text, "cold-chain"))
    asker = desk.client_as("asker")
    answer = asker.ask(WHY)
    assert (answer.status, answer.degraded) == ("evidence_only", UNWORDED)
    assert [prompt.purpose for prompt in model.prompts] == ["write"] * 3
    assert text[:30] not in answer.text + json.dumps(asker.trace(answer.id))


def test_a_repair_is_told_what_code_and_the_verifier_found(desk, model):
    model.play("write", writes("Revenue rose on new routes.", "cold-chain"), GOOD, GOOD)
    model.play("verify", reviews(["Say where."], completeness=2), reviews())
    assert desk.client.ask(WHY).status == "answered"
    _, second, third = model.asked("write")
    assert "“rose” says which way" in second.material
    assert "Say where." in third.material


def test_a_serious_compliance_fault_refuses(desk, model):
    model.play("write", GOOD)
    model.play("verify", reviews(compliance=1))
    answer = desk.client.ask(WHY)
    assert (answer.status, answer.citations) == ("refused", ())


@pytest.mark.parametrize("compliance", [1, 5])
def test_a_verifier_that_fails_the_controls_neither_passes_nor_refuses(desk, model, compliance):
    model.play("write", GOOD)
    model.play("verify", lambda prompt: reviews(compliance=compliance)(prompt) | {"supported": ["C1", "C2"]})
    answer = desk.client.ask(WHY)
    assert (answer.status, answer.degraded) == ("evidence_only", UNWORDED)


def test_unreviewed_prose_is_not_released(desk, model):
    model.play("write", GOOD)
    model.always("verify", "junk")
    answer = desk.client.ask(WHY)
    assert (answer.status, answer.degraded) == ("evidence_only", ("the language model's reply could not be parsed",))
    assert "main reason" not in answer.text


def test_a_model_that_finds_no_answer_changes_nothing(desk, model):
    model.play("write", writes(""))
    answer = desk.client.ask(WHY)
    assert (answer.status, answer.degraded) == ("evidence_only", ())


def test_a_topic_that_no_document_touches_is_not_written_about(desk, model):
    assert desk.client.ask("Describe Harlowe's pension scheme").status == "not_found"
    assert model.prompts == []


def test_another_years_report_is_not_offered(desk, model):
    team = Team.new(desk.stack)
    team.add(report())
    team.add(report(year=2022).replace("cold-chain", "mountain"), "older.md")
    model.play("write", writes(""))
    team.client.ask(WHY)
    assert "cold-chain" in model.prompts[0].material
    assert "mountain" not in model.prompts[0].material


def test_chinese_numerals_are_figures_too(desk, model):
    team = Team.new(desk.stack)
    team.add(CHINESE)
    model.play("write", writes("原料小麦采购价格为三千元。", "小麦"), writes("主要原因是原料小麦采购价格。", "小麦"))
    model.play("verify", reviews())
    answer = team.client.ask("岚汀食品2024年毛利率为什么下降？")
    assert answer.text.startswith("主要原因是原料小麦采购价格。 [1]")


def test_two_documents_are_held_against_each_other(desk, model):
    team = Team.new(desk.stack)
    team.add(CONTRACT, "contract.md")
    team.add(NOTICE, "notice.md")
    model.always("plan", NONE)
    model.play("write", writes("Yes: the contract says {0} and the notice says {1}", "within 7", "within 12"))
    model.play("verify", reviews())
    answer = team.client.ask("Did the redemption terms change between the contract and the notice?")
    assert answer.text.startswith("Yes: the contract says “Redemption requests are paid within 7 business days.”")
    assert len({citation.document_id for citation in answer.citations}) == 2
