"""Each check of a consensus, on a real Temporal server, with personas that say what the test scripts."""

import re
from dataclasses import replace

import pytest

from tests.harness import Team, eventually, report
from tests.scripted_model import Status, stack_with_model
from tests.workflows.test_supervisor import tamper
from tieout.agents.deliberation import memo

RENEW = "Should we renew the contract with Harlowe Freight?"
LEND = "Should we extend more credit to Harlowe Freight?"
STATEMENTS = """

## Consolidated Balance Sheets

(USD in millions)

| | December 31, 2024 | December 31, 2023 |
|---|---|---|
| Total current assets | 400 | 350 |
| Total assets | 1,000 | 900 |
| Total current liabilities | 250 | 240 |
| Total liabilities | 600 | 560 |
| Total stockholders' equity | 400 | 340 |
"""
REASONS = {
    "Contrarian": "Creditors carry much of the business.",
    "Liquidity": "Bills that are due look covered.",
    "Profitability": "Sales leave a sound margin.",
    "Risk": "Debt seems bearable.",
}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with stack_with_model(tmp_path_factory.mktemp("data"), seconds=20) as started:
        yield started


@pytest.fixture
def model(served):
    with served[1].script() as scripted:
        yield scripted


@pytest.fixture
def bank(served):
    team = Team.new(served[0])
    team.add(report(more=STATEMENTS))
    return team


def role(prompt):
    return re.search(r"Your role: ([\w ]+)\.", prompt.instructions)[1]


def stage(prompt):
    return (
        "adversarial"
        if "too easily" in prompt.instructions
        else "debate"
        if "not agreed" in prompt.instructions
        else "opening"
    )


def view(prompt, ranking="ABC", text=None, cites=("E1",), against=("E1",), conviction=None):
    return {
        "reason": {"evidence": list(cites), "text": text or REASONS[role(prompt)]},
        "objection": {"evidence": list(against), "text": "It may not last."},
        "ranking": list(ranking),
        "conviction": conviction or ("medium" if role(prompt) == "Contrarian" else "high"),
    }


def contrarian_says_no(prompt, **fields):
    return view(prompt, "CBA", **fields) if role(prompt) == "Contrarian" else view(prompt)


def tallies(team, answer):
    return [each["payload"] for each in team.client_as("reviewer").trace(answer.id) if each["type"] == "Tally"]


def held(team, answer):
    assert answer.status == "pending_review"
    return eventually(team.client_as("reviewer").reviews)[0]


def test_a_consensus_gives_a_memo_with_cited_figures_and_its_dissent(bank, model):
    model.always("deliberate", contrarian_says_no)
    answer = bank.client.ask(RENEW)
    assert (answer.status, answer.spans) == ("answered", ("Yes",))
    assert re.search(r"Dissent\n- Contrarian: No\. Creditors carry much of the business\. \[\d", answer.text)
    assert {claim.subject: float(claim.value.amount) for claim in answer.claims}["current ratio"] == 1.6
    (tally,) = tallies(bank, answer)
    assert [each["ranking"][0] for each in tally["opinions"]] == [2, 0, 0]


def test_personas_open_on_their_own_evidence_and_hear_each_other_only_in_debate(bank, model):
    model.always("deliberate", lambda p: view(p, "BAC") if (role(p), stage(p)) == ("Liquidity", "opening") else view(p))
    answer = bank.client.ask(RENEW)
    material = {(role(prompt), stage(prompt)): prompt.material for prompt in model.asked("deliberate")}
    assert "current ratio" in material["Liquidity", "opening"]
    assert "current ratio" not in material["Profitability", "opening"]
    assert REASONS["Liquidity"] not in material["Profitability", "opening"]
    assert REASONS["Liquidity"] in material["Profitability", "debate"]
    assert [tally["unmet"] for tally in tallies(bank, answer)] == [["agreed"], []]


def test_high_stakes_need_more_agreement_and_debate_ends_with_the_round_trips(bank, model):
    model.always("deliberate", contrarian_says_no)
    answer = bank.client.ask(LEND)
    review = held(bank, answer)
    assert (review.checks.hold, review.draft.spans) == ("no_consensus", None)
    counted = tallies(bank, answer)
    assert counted[-1]["rounds"] == ["opening", "debate", "debate"]
    assert all(0.70 < tally["agreement"] < 0.85 and tally["unmet"] == ["agreed"] for tally in counted)


def test_one_voice_is_no_quorum(bank, model):
    model.always("deliberate", lambda prompt: view(prompt) if role(prompt) == "Liquidity" else Status(500))
    answer = bank.client.ask(RENEW)
    assert "Contrarian: gave no view" in held(bank, answer).draft.text
    assert tallies(bank, answer)[-1]["unmet"] == ["quorum"]


def test_a_consensus_needs_the_ranking_done(bank, model):
    model.always("deliberate", lambda prompt: view(prompt, "A" if role(prompt) == "Liquidity" else "ABC"))
    answer = bank.client.ask(RENEW, budget={"round_trips": 0})
    assert held(bank, answer).checks.hold == "no_consensus"
    assert [tally["unmet"] for tally in tallies(bank, answer)] == [["ranked"]]


@pytest.mark.parametrize("reply", [lambda p: view(p, against=()), lambda p: contrarian_says_no(p, cites=())])
def test_a_consensus_needs_dissent_on_record(bank, model, reply):
    model.always("deliberate", reply)
    answer = bank.client.ask(RENEW, budget={"round_trips": 1})
    assert held(bank, answer).checks.hold == "no_consensus"
    assert [tally["unmet"] for tally in tallies(bank, answer)] == [["dissent_on_record"]] * 2


def test_quick_look_alike_agreement_forces_an_adversarial_round(bank, model):
    model.always("deliberate", lambda prompt: view(prompt, text="It looks sound."))
    answer = bank.client.ask(RENEW)
    assert [tally["unmet"] for tally in tallies(bank, answer)] == [["challenged"], []]
    assert answer.status == "answered" and "Rounds: opening, adversarial." in answer.text
    assert held(bank, bank.client.ask(RENEW, budget={"round_trips": 0})).checks.hold == "no_consensus"


def test_a_dissenter_who_stops_answering_still_counts(bank, model):
    silenced = ("Contrarian", "debate")
    model.always("deliberate", lambda p: Status(500) if (role(p), stage(p)) == silenced else contrarian_says_no(p))
    assert "Contrarian: No." in held(bank, bank.client.ask(LEND)).draft.text


def test_no_figure_or_direction_comes_from_the_model(bank, model):
    said = {"Contrarian": "Debt is 73% of assets.", "Liquidity": "Cover has risen.", "Profitability": "A sound margin."}
    model.always("deliberate", lambda prompt: view(prompt, text=said[role(prompt)]))
    text = bank.client.ask(RENEW).text
    assert [sentence in text for sentence in said.values()] == [False, False, True]


def test_decisions_and_records_are_remembered_in_their_workspace_only(bank, model):
    model.always("deliberate", contrarian_says_no)
    bank.client.ask(RENEW)
    again = bank.client.ask(RENEW)
    assert f"“{RENEW}”: Yes" in again.text
    seats = next(each["payload"]["seats"] for each in bank.client.trace(again.id) if each["type"] == "Panel")
    assert [(seat["sat"], seat["upheld"]) for seat in seats] == [(1, 0), (1, 1), (1, 1)]
    assert seats[0]["weight"] < 1 < seats[1]["weight"]

    other = Team.new(bank.stack)
    other.add(report(more=STATEMENTS))
    assert "Earlier decisions" not in other.client.ask(RENEW).text


def test_a_memo_that_fails_its_check_leaves_the_evidence_to_a_person(bank, model, monkeypatch):
    model.always("deliberate", contrarian_says_no)
    tamper(monkeypatch, memo, "write", lambda draft: replace(draft, text=draft.text.replace("1.6", "9.9")), times=1)
    review = held(bank, bank.client.ask(RENEW))
    assert (review.checks.hold, review.checks.failed, "9.9" in review.draft.text) == ("not_deliberated", (), False)


def test_too_few_sub_tasks_for_a_panel_give_the_evidence_so_far(bank, model):
    model.always("deliberate", view)
    answer = bank.client.ask(RENEW, budget={"sub_tasks": 2})
    assert "stopped: sub_tasks" in answer.degraded
    assert answer.spans is None and "current ratio" in answer.text


def test_with_no_model_the_cited_evidence_goes_to_a_person(team):
    team.add(report(more=STATEMENTS))
    review = held(team, team.client.ask(LEND))
    assert (review.checks.hold, review.checks.failed) == ("not_deliberated", ())
    answer = team.client_as("reviewer").review(review.id, "approve")
    assert answer.claims and answer.spans is None
    assert "no language model is set up" in answer.degraded
