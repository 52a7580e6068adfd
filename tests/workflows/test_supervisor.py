"""Budgets and the arbiter's rules, on a real Temporal server. Agents are made to misbehave from inside the worker."""

import asyncio
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

from sqlalchemy.exc import OperationalError
from temporalio.client import Client

from tests.harness import eventually, report
from tieout.agents import calculator, planner, retriever, writer
from tieout.domain.value import Value

REVENUE = "What was Harlowe Freight's revenue in 2024?"
TWO_PARTS = f"{REVENUE} And what was its net income in 2023?"


def tamper(monkeypatch, module, name, change, times=99):
    real, calls = getattr(module, name), []

    def tampered(*args, **kwargs):
        calls.append(args)
        result = real(*args, **kwargs)
        return change(result) if len(calls) <= times else result

    monkeypatch.setattr(module, name, tampered)
    return calls


def misquote(answer):
    claims = tuple(replace(claim, value=Value("999", "USD")) for claim in answer.claims)
    return replace(answer, value=Value("999", "USD"), claims=claims, text=f"{answer.text} 999")


def unsure(plan):
    return replace(plan, tasks=tuple(replace(task, confidence=0.5) for task in plan.tasks))


def history_of(stack, question_id):
    async def fetch():
        client = await Client.connect(stack.desk.workflows.temporal.service_client.config.target_host)
        handle = client.get_workflow_handle(f"{question_id}@{stack.desk.workflows.installation}")
        await handle.result()
        return await handle.fetch_history(), await handle.describe()

    return asyncio.run(fetch())


def test_an_outage_is_retried(team, monkeypatch):
    def outage(_):
        raise OperationalError("", {}, OSError())

    team.add(report())
    calls = tamper(monkeypatch, retriever, "retrieve", outage, times=4)
    assert (team.client.ask(REVENUE).value.amount, len(calls)) == ("750000000", 5)


def test_a_fault_is_tried_three_times_and_then_reported(team, monkeypatch):
    team.add(report())
    calls = tamper(monkeypatch, calculator, "calculate", lambda _: 1 / 0)
    answer = team.client.ask(REVENUE)
    assert (answer.status, len(calls), "calculate" in answer.text) == ("failed", 3, True)


def test_a_draft_that_fails_a_check_is_rolled_back_with_all_derived_from_it(team, monkeypatch):
    team.add(report())
    tamper(monkeypatch, writer, "write", misquote, times=1)
    answer = team.client.ask(REVENUE)

    assert (answer.value, "999" in answer.text, bool(answer.degraded)) == (None, False, True)
    trace = team.client.trace(answer.id)
    discarded = [message for message in trace if message["status"] == "discarded"]
    assert [message["type"] for message in discarded] == ["Found", "Plan", "Worked", "Answer", "Checked", "Compliance"]
    assert not any(message["payload"] for message in discarded)
    assert team.client.ask(REVENUE).value.amount == "750000000"


def test_two_rejections_go_to_a_person_who_still_cannot_release_a_wrong_figure(team, monkeypatch):
    team.add(report())
    tamper(monkeypatch, writer, "write", misquote)
    answer = team.client.ask(REVENUE)
    reviewer = team.client_as("reviewer")
    assert (answer.status, eventually(reviewer.reviews)[0].reason) == ("pending_review", "rejected_twice")
    assert reviewer.review(answer.id, "approve").status == "not_found"


def test_low_confidence_fetches_again(team, monkeypatch):
    team.add(report())
    fetches = tamper(monkeypatch, retriever, "retrieve", lambda found: found)
    tamper(monkeypatch, planner, "plan", unsure, times=1)
    assert (team.client.ask(REVENUE).value.amount, len(fetches)) == ("750000000", 2)


def test_confidence_that_stays_low_gives_no_figure(team, monkeypatch):
    team.add(report())
    tamper(monkeypatch, planner, "plan", unsure)
    answer = team.client.ask(REVENUE)
    assert (answer.status in ("evidence_only", "not_found"), answer.value) == (True, None)


def test_evidence_that_cannot_be_opened_goes_to_a_person(team):
    team.workspace.documents.original(team.add(report())["id"]).unlink()
    assert team.client.ask(REVENUE).status == "pending_review"
    assert eventually(team.client.reviews)[0].reason == "evidence_unopenable"


def test_round_trips_are_bounded(team, monkeypatch):
    team.add(report())
    tamper(monkeypatch, planner, "plan", unsure)
    answer = team.client.ask(REVENUE, budget={"round_trips": 0})
    assert (answer.value, answer.degraded) == (None, ("stopped: round_trips",))


def test_specialists_are_bounded(team):
    team.add(report())
    assert team.client.ask(REVENUE, budget={"specialists": 1}).degraded == ("stopped: specialists",)


def test_past_the_sub_task_budget_the_user_gets_what_is_known_and_why(team):
    team.add(report())
    answer = team.client.ask(TWO_PARTS, budget={"sub_tasks": 1})
    assert ("$750 million" in answer.text, "$60 million" in answer.text) == (True, False)
    assert (answer.value, answer.degraded) == (None, ("stopped: sub_tasks",))


def test_a_request_lowers_its_workspaces_budget_but_cannot_raise_it(team):
    team.add(report())
    team.http.patch("/v1/budget", json={"sub_tasks": 1}).raise_for_status()
    assert team.client.ask(TWO_PARTS, budget={"sub_tasks": 12}).degraded == ("stopped: sub_tasks",)


def test_a_stage_that_overruns_is_cut_off_and_tried_again(team, monkeypatch):
    team.add(report())
    calls = tamper(monkeypatch, calculator, "calculate", lambda result: time.sleep(3) or result, times=1)
    assert (team.client.ask(REVENUE, budget={"stage_seconds": 1}).value.amount, len(calls)) == ("750000000", 2)


def test_the_time_to_live_ends_a_request(team, monkeypatch):
    team.add(report())
    calls = tamper(monkeypatch, retriever, "retrieve", lambda result: time.sleep(2) or result)
    answer = team.client.ask(REVENUE, budget={"time_to_live": 0.5})
    assert (answer.status, answer.degraded, len(calls) <= 1) == ("failed", ("stopped: time_to_live",), True)


def test_cancelling_stops_the_work_and_says_so(team):
    team.add(report(more="The fund offers a guaranteed return."))
    answer = team.client.ask("What does Harlowe Freight say the fund offers?")
    cancelled = team.http.post(f"/v1/questions/{answer.id}/cancel?wait=30").json()
    assert (cancelled["degraded"], "guaranteed" in cancelled["text"]) == (["stopped: cancelled"], False)
    assert team.client.reviews() == []


def test_a_webhook_tells_reviewers_and_carries_no_text(team, monkeypatch):
    received = []

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Hook) as hook:
        threading.Thread(target=hook.handle_request, daemon=True).start()
        monkeypatch.setattr(team.stack.services, "review_webhook", f"http://127.0.0.1:{hook.server_port}/")
        team.add(report(more="The fund offers a guaranteed return."))
        answer = team.client.ask("What does Harlowe Freight say the fund offers?")
        (event,) = eventually(lambda: received)
    assert (answer.id in event, "fund" in event) == (True, False)


def test_a_history_holds_ids_alone_and_can_be_found_by_workspace_route_and_status(team):
    team.add(report())
    history, description = history_of(team.stack, team.client.ask(REVENUE).id)
    raw = b"".join(event.SerializeToString() for event in history.events)
    assert not any(word in raw for word in (b"Harlowe", b"revenue", b"750000000"))
    found_by = {pair.key.name: pair.value for pair in description.typed_search_attributes}
    assert found_by.items() >= {"TieoutWorkspace": team.name, "TieoutRoute": "fact", "TieoutStatus": "answered"}.items()


def test_a_plain_question_takes_five_activities_and_leaves_a_message_for_each_step(team):
    team.add(report())
    answer = team.client.ask(REVENUE)
    history, _ = history_of(team.stack, answer.id)
    assert sum(event.HasField("marker_recorded_event_attributes") for event in history.events) == 5
    steps = [message["id"].partition(".")[0] for message in team.client.trace(answer.id)]
    assert steps == ["intake", "route", "retrieve", "plan", "calculate", "write", "check", "comply", "publish"]


def test_steps_that_share_an_activity_are_not_taken_again_when_a_later_one_is_retried(team, monkeypatch):
    team.add(report())
    plans = tamper(monkeypatch, planner, "plan", lambda made: made)
    drafts = tamper(monkeypatch, writer, "write", lambda _: 1 / 0, times=1)
    assert (team.client.ask(REVENUE).value.amount, len(plans), len(drafts)) == ("750000000", 1, 2)
