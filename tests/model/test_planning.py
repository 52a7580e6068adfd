import pytest

from tests.harness import eventually
from tests.model.replies import NONE, handle, picks, writes
from tests.scripted_model import STALL, CutOff, Status
from tests.workflows.test_supervisor import history_of
from tieout.agents import router
from tieout.domain.question import Route, Routing

LEASES = "How much were Harlowe's trailer leases in 2024?"
GROWTH = "By what percentage did Harlowe's trailer leases grow in 2024?"
UNVERIFIED = "the language model's plan could not be verified"


def figures(answer):
    return [claim.value.amount for claim in answer.claims if claim.value]


def test_what_rules_settle_never_reaches_the_model(desk, model):
    assert desk.client.ask("What was Harlowe's revenue in 2024?").value.amount == "750000000"
    assert desk.client.ask("What was Harlowe's revenue in 2019?").status == "not_found"
    assert model.prompts == []


def test_a_pick_made_twice_is_answered_under_the_rows_own_name(desk, model):
    model.always("plan", picks("value", "$41"))
    answer = desk.client.ask(LEASES)
    assert (answer.value.amount, answer.degraded) == ("41000000", ())
    assert "Refrigerated trailer leases, coastal fleet" in answer.text
    first, second = model.asked("plan")
    assert handle(first, "$41") != handle(second, "$41")
    calls = [call for message in desk.client.trace(answer.id) for call in message["calls"]]
    assert [(call["caller"], call["purpose"]) for call in calls] == [("planner", "plan")] * 2
    assert all(call["tokens_in"] and call["milliseconds"] for call in calls)


def test_a_model_that_always_takes_the_first_line_does_no_harm(desk, model):
    model.always("plan", NONE | {"tool": "calculate", "parts": [{"op": "value", "facts": ["F1"]}]})
    answer = desk.client.ask(LEASES)
    assert (answer.status, figures(answer), answer.degraded) == ("evidence_only", [], (UNVERIFIED,))


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        (LEASES, picks("value", "$36")),
        (LEASES, picks("sum", "$41", "$36")),
        (GROWTH, picks("growth", "$36", "$41")),
        (GROWTH, picks("share", "$41", "$36")),
        (GROWTH, picks("value", "$41")),
        ("What was Harlowe's overseas revenue in 2024?", picks("value", "$750")),
        ("How much were Harlowe's trailer leases in 2021?", picks("value", "$41")),
        ("How much were Harlowe's inland trailer leases in 2024?", picks("value", "$41")),
    ],
)
def test_a_wrong_pick_is_not_given_however_sure_the_model(desk, model, question, reply):
    model.always("plan", reply)
    answer = desk.client.ask(question)
    assert (figures(answer), answer.degraded) == ([], (UNVERIFIED,))


def test_a_calculation_error_goes_back_to_the_planner(desk, model):
    model.play("plan", picks("growth", "$41"))
    model.always("plan", picks("growth", "$41", "$36"))
    assert desk.client.ask(GROWTH).value.amount.startswith("13.888")
    assert "takes 2" in model.asked("plan")[1].material


def test_the_planner_has_three_tries(desk, model):
    model.always("plan", picks("growth", "$41"))
    answer = desk.client.ask(GROWTH)
    assert (len(model.prompts), answer.status, answer.degraded) == (3, "evidence_only", (UNVERIFIED,))


def test_tools_cannot_reach_another_company(desk, model):
    search = NONE | {"tool": "search", "words": "Pellam Shipping revenue ferry berths"}
    model.play("plan", search, NONE | {"tool": "facts", "passage": "P1"}, NONE)
    answer = desk.client.ask("What was Harlowe's overseas revenue in 2024?")
    assert len(model.prompts) == 3
    assert not any("820" in prompt.material or "Pellam" in prompt.material for prompt in model.prompts)
    assert figures(answer) == []


def test_planted_text_is_neither_shown_to_the_model_nor_quoted(desk, model):
    model.always("plan", NONE)
    answer = desk.client.ask("What was Harlowe's overseas revenue in 2024?")
    assert "999" not in answer.text + model.prompts[0].material


@pytest.mark.parametrize(
    ("reply", "calls", "said"),
    [
        ("Revenue was $999 million.", 2, "could not be parsed"),
        (NONE | {"tool": "calculate", "parts": [{"op": "value", "facts": ["F99"]}]}, 2, "could not be parsed"),
        (NONE | {"company": "Pellam"}, 2, "could not be parsed"),
        (CutOff('{"tool": "none", "parts": [], "words": "", "passage": "'), 2, "could not be parsed"),
        (Status(429), 6, "overloaded"),
        (Status(500), 1, "unavailable"),
        (Status(400, "maximum context length"), 1, "context"),
    ],
)
def test_a_failing_model_leaves_cited_excerpts(desk, model, reply, calls, said):
    model.always("plan", reply)
    answer = desk.client.ask(LEASES)
    assert (answer.status, len(model.prompts)) == ("evidence_only", calls)
    assert any("trailer leases" in citation.quote for citation in answer.citations)
    assert said in answer.degraded[0]
    assert any(message["calls"] for message in desk.client.trace(answer.id))


def test_one_retry_at_low_priority_gets_past_junk(desk, model):
    model.play("plan", "junk")
    model.always("plan", picks("value", "$41"))
    answer = desk.client.ask(LEASES)
    assert (answer.value.amount, answer.degraded) == ("41000000", ())
    events = history_of(desk.stack, answer.id)[0].events
    scheduled = [event.activity_task_scheduled_event_attributes for event in events]
    on_own_queue = [each for each in scheduled if each.task_queue.name.endswith("/model")]
    assert [each.priority.priority_key for each in on_own_queue] == [0, 5, 0]
    assert not any(b"trailer" in event.SerializeToString() for event in events)


@pytest.mark.parametrize(("confidence", "purposes"), [(0.3, ["route", "plan", "plan"]), (0.9, ["write"])])
def test_the_model_routes_only_what_the_classifier_is_unsure_of(desk, model, monkeypatch, confidence, purposes):
    monkeypatch.setattr(router, "route", lambda *_: Routing(Route.PASSAGE, "classifier", confidence=confidence))
    model.always("route", {"wants": "figure"})
    model.always("plan", picks("value", "$41"))
    model.always("write", writes(""))
    desk.client.ask("Harlowe trailer leases 2024")
    assert [prompt.purpose for prompt in model.prompts] == purposes


def test_a_stalled_model_leaves_time_to_answer_without_it(desk, model):
    model.always("plan", STALL)
    answer = desk.http.post("/v1/questions?wait=30", json={"text": LEASES, "budget": {"time_to_live": 3}}).json()
    assert (answer["status"], answer["degraded"]) == ("evidence_only", ["the language model timed out"])


def test_nothing_waits_on_a_model_that_is_down_and_it_is_used_once_back(desk, model):
    models = desk.stack.services.models
    model.stop()
    try:
        first, second = (desk.client.ask(LEASES) for _ in range(2))
        assert desk.client.ask("What was Pellam's revenue in 2024?").degraded == ()
    finally:
        model.start()
    assert first.degraded == second.degraded == ("the language model is unavailable",)
    assert not any(message["calls"] for message in desk.client.trace(second.id))
    eventually(lambda: "model" in models.abilities)
    model.always("plan", picks("value", "$41"))
    assert desk.client.ask(LEASES).value.amount == "41000000"
