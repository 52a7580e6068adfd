import json

import pytest

from tests.analysis.asking import amount, ask, payloads, sample_navs
from tests.harness import SAMPLES, Team
from tests.scripted_model import stack_with_model

pytestmark = pytest.mark.slow

QUESTION = "What was the median NAV of Fund A?"
BY_PANDAS = "result = levels.level.median()"
BY_NUMPY = "result = np.median(levels['level'].to_numpy())"


def programs(first, second, unit="number"):
    return lambda prompt: {"code": first if "pandas operations" in prompt.material else second, "unit": unit}


def with_funds(stack):
    team = Team.new(stack)
    team.add((SAMPLES / "fund_nav_2025.csv").read_bytes(), "fund_nav_2025.csv")
    return team


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with stack_with_model(tmp_path_factory.mktemp("data"), seconds=10) as (stack, model):
        yield with_funds(stack), model


@pytest.fixture
def team(served):
    return served[0]


@pytest.fixture
def model(served):
    with served[1].script() as scripted:
        yield scripted


def test_two_programs_that_agree_are_released_and_labelled(team, model):
    model.always("code", programs(BY_PANDAS, BY_NUMPY))
    answer = ask(team, QUESTION, conversation_id="c")
    assert amount(answer) == pytest.approx(sample_navs()["Fund A"].median())
    assert "a language model wrote" in answer["text"]
    working = ask(team, "How was that computed?", conversation_id="c")["text"]
    assert BY_PANDAS in working
    assert BY_NUMPY in working
    assert len(model.asked("code")) == 2


def test_registered_functions_ask_no_model(team, model):
    assert ask(team, "Fund A's Sharpe ratio")["status"] == "answered"
    assert not model.prompts


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        (BY_PANDAS, "result = levels.level.mean()", "different results"),
        (BY_PANDAS, BY_PANDAS + "  # again", "same program twice"),
        ("result = 25.17 + 0 * len(levels)", "result = float('25.17') if len(levels) else 0", "no usable result"),
        ("result = 5 * 5 + 0 * len(levels)", BY_NUMPY, "no usable result"),
        ("levels; result = 'It was 25.17'", "levels; result = [", "no usable result"),
    ],
)
def test_a_result_that_cannot_be_believed_is_withheld(team, model, first, second, cause):
    model.always("code", programs(first, second))
    answer = ask(team, QUESTION)
    assert (answer["status"], answer["value"]) == ("not_found", None)
    assert cause in answer["text"]
    assert len(model.asked("code")) <= 6


def test_a_fault_goes_back_to_the_model(team, model):
    def mend(prompt):
        return programs(BY_PANDAS if "KeyError" in prompt.material else "result = levels['nav']", BY_NUMPY)(prompt)

    model.always("code", mend)
    assert ask(team, QUESTION)["status"] == "answered"
    assert len(model.asked("code")) == 3


def test_junk_from_the_model_is_declined(team, model):
    model.always("code", "The median is 25.17")
    answer = ask(team, QUESTION)
    assert answer["status"] == "not_found"
    assert answer["degraded"]


def test_personal_columns_reach_neither_the_model_nor_the_code(team, model):
    rows = [f"Quill Person{chr(97 + n)},p{n}@example.org,{100 + n * n}" for n in range(9)]
    own = Team.new(team.stack)
    own.add("\n".join(["Client,Reach,Balance", *rows]), "clients.csv")
    code = "print(records.to_csv()); result = records.Balance.median()"
    model.always("code", programs(code, "result = np.median(records.Balance)"))
    answer = ask(own, "What is the median balance?")
    seen = json.dumps([payloads(own, answer, "Script"), [prompt.material for prompt in model.prompts]])
    assert amount(answer) == 116
    assert "masked-1" in seen
    assert "Quill" not in seen
    assert "example.org" not in seen


def test_with_no_sandbox_nothing_runs_and_the_answer_says_why(tmp_path, monkeypatch):
    monkeypatch.setenv("TIEOUT_SANDBOX", "none")
    with stack_with_model(tmp_path) as (stack, model):
        model.always("code", programs(BY_PANDAS, BY_NUMPY))
        answer = ask(with_funds(stack), QUESTION)
    assert answer["status"] == "not_found"
    assert "no sandbox" in answer["text"]
