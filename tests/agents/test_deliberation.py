"""Which questions are deliberated, by whom, and on which options."""

import json
from pathlib import Path

import pytest

from tieout.agents.deliberation import needs_deliberation, note_for
from tieout.agents.deliberation.panel import convene
from tieout.agents.risk import asks_for_recheck
from tieout.domain.question import Question

SETS = Path(__file__).parents[2] / "eval" / "sets"


def about(text, *entities):
    return Question(text, "en" if text.isascii() else "zh", entities or ("Alder",))


@pytest.mark.parametrize(
    "text",
    [
        "Should we extend more credit to Alder?",
        "请评估是否应当给赤杨增加授信额度",
        "我们该不该继续和赤杨合作？",
        "Which of Alder and Birch is the safer counterparty?",
        "Is it prudent to give Alder longer payment terms?",
    ],
)
def test_a_decision_is_deliberated(text):
    assert needs_deliberation(about(text))


@pytest.mark.parametrize(
    ("text", "has_note"),
    [
        ("Is Alder capital-intensive?", True),
        ("Does Alder have a healthy liquidity profile by its quick ratio?", True),
        ("赤杨的现金流健康吗？", True),
        ("Why did Alder's margin fall?", False),
        ("What should we know about Alder's revenue?", False),
        ("What should we know about Alder's credit facility?", False),
        ("Where should I look for Alder's loan covenants?", False),
        ("What does Alder say is its riskiest counterparty?", False),
        ("赤杨的担保事项是否应当披露？", False),
        ("Should I buy Alder shares on credit?", False),
    ],
)
def test_what_the_filings_answer_stays_ordinary(text, has_note):
    assert (needs_deliberation(about(text)), bool(note_for(about(text)))) == (False, has_note)


@pytest.mark.parametrize("name", ["samples", "zh_dev", "en_dev"])
def test_neither_flow_captures_an_analysts_question(name):
    lines = (SETS / name / "questions.jsonl").read_text("utf-8").splitlines()
    queries = [
        Question(json.loads(line)["question"], entities=entities) for line in lines for entities in ((), ("A", "B"))
    ]
    assert [question.text for question in queries if needs_deliberation(question) or asks_for_recheck(question)] == []


def test_the_panel_grows_with_the_question_and_always_has_a_contrarian():
    plain = convene(about("Should we renew the contract with Alder?"), (), ())
    weighty = convene(about("Should we lend to Alder, given its cash, margins, restatement and lawsuit?"), (), ())
    assert [len(panel.seats) for panel in (plain, weighty)] == [3, 7]
    assert (plain.agreement_needed, weighty.agreement_needed) == (0.70, 0.85)
    assert plain.seats[0].persona == weighty.seats[0].persona == "contrarian"


@pytest.mark.parametrize(
    ("question", "options"),
    [
        (about("Which of Alder and Birch is the safer counterparty?", "Alder", "Birch"), ("Alder", "Birch")),
        (about("Should we lend to Alder or wait a year?"), ("lend to Alder", "wait a year")),
        (about("我们应该给赤杨续约还是更换供应商？"), ("给赤杨续约", "更换供应商")),
        (about("Should we lend to Alder or not?"), ("Yes", "Yes, but only with safeguards", "No")),
    ],
)
def test_the_options_come_from_the_question(question, options):
    assert convene(question, (), ()).options == options
