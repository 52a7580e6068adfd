import asyncio

import pytest
from temporalio.client import Client

from tests.harness import eventually, report
from tieout.domain.errors import Conflict, Forbidden

PROMISE = "The freight fund offers a guaranteed return to every holder."
QUESTION = "What does Harlowe Freight say the freight fund offers to holders?"


@pytest.fixture
def held(team):
    team.add(report(more=PROMISE))
    asker = team.client_as("asker")
    answer = asker.ask(QUESTION)
    assert answer.status == "pending_review"
    return asker, answer


def signal(stack, question_id, *payloads):
    async def send():
        temporal = stack.desk.workflows.temporal
        client = await Client.connect(temporal.service_client.config.target_host)
        handle = client.get_workflow_handle(f"{question_id}@{stack.desk.workflows.installation}")
        for payload in payloads:
            await handle.signal("review", payload)

    asyncio.run(send())


def decision_in(team, question_id):
    return next(
        message["payload"] for message in team.client_as("reviewer").trace(question_id) if message["type"] == "Decision"
    )


def test_a_veto_waits_for_a_reviewer_who_can_release_it(team, held):
    asker, answer = held
    reviewer = team.client_as("reviewer")
    (review,) = eventually(reviewer.reviews)
    assert (review.id, review.reason) == (answer.id, "compliance_veto")
    assert PROMISE in review.draft.text

    reviewer.review(answer.id, "approve", "It quotes the document.")

    assert PROMISE in asker.answer(answer.id).text
    assert decision_in(team, answer.id)["comment"] == "It quotes the document."
    assert reviewer.reviews() == []


def test_the_asker_never_sees_a_draft_that_was_not_approved(team, held):
    asker, answer = held

    def all_they_can_read():
        paths = ("", "/trace", "/events")
        return b"".join(asker.send("GET", f"/v1/questions/{answer.id}{path}") for path in paths)

    assert b"guaranteed" not in all_they_can_read()
    assert team.client_as("reviewer").review(answer.id, "reject").status == "refused"
    assert b"guaranteed" not in all_they_can_read()


def test_only_reviewers_decide_and_not_on_their_own_request(team, held):
    asker, answer = held
    for client in (asker, team.client, team.client_as("reviewer", "Harlowe Freight")):
        with pytest.raises(Forbidden):
            client.review(answer.id, "approve")
    reviewer = team.client_as("reviewer")
    own = reviewer.ask(QUESTION)
    with pytest.raises(Forbidden, match="own request"):
        reviewer.review(own.id, "approve")
    assert eventually(lambda: [each for each in reviewer.reviews() if each.id == own.id])[0].draft is None


def test_a_second_decision_changes_nothing(team, held):
    asker, answer = held
    team.client_as("reviewer").review(answer.id, "reject")
    with pytest.raises(Conflict):
        team.client_as("reviewer").review(answer.id, "approve")
    assert asker.answer(answer.id).status == "refused"


def test_a_bare_signal_is_an_operators_override_and_malformed_ones_are_ignored(team, held):
    asker, answer = held
    signal(team.stack, answer.id, 7, {"decision": "maybe"}, {"decision": ["approve"]}, None, {"decision": "approve"})
    eventually(lambda: asker.answer(answer.id).status == "evidence_only")
    assert decision_in(team, answer.id)["override"] is True


def test_no_decision_by_the_deadline_means_not_approved(team):
    team.add(report(more=PROMISE))
    answer = team.client.ask(QUESTION, budget={"review_seconds": 0.2})
    eventually(lambda: team.client.answer(answer.id).status == "refused")
    with pytest.raises(Conflict):
        team.client_as("reviewer").review(answer.id, "approve")
    assert decision_in(team, answer.id)["decision"] == "expired"


def test_the_time_to_live_pauses_while_a_person_decides(team):
    team.add(report(more=PROMISE))
    team.client.ask(QUESTION)
    answer = team.client.ask(QUESTION, budget={"time_to_live": 2})
    assert team.client.call(dict, "GET", f"/v1/questions/{answer.id}")["status"] == "pending_review"
    asyncio.run(asyncio.sleep(2))
    assert team.client_as("reviewer").review(answer.id, "approve").status == "evidence_only"


def test_a_denial_of_a_promise_is_not_a_promise(team):
    team.add(report(more="The freight fund offers no guaranteed return to holders."))
    assert team.client.ask(QUESTION).status == "evidence_only"


@pytest.mark.parametrize("change", ["withdrawn", "made private", "superseded"])
def test_approval_releases_nothing_from_a_source_that_changed_meanwhile(team, change):
    document = team.add(report(more=PROMISE), public="true")["id"]
    public = team.client_as("asker", "Harlowe Freight")
    answer = public.ask(QUESTION)
    {
        "withdrawn": lambda: team.client.withdraw(document),
        "made private": lambda: team.client.amend(document, public=False),
        "superseded": lambda: team.add(report(), public="true", supersedes=document),
    }[change]()
    assert team.client_as("reviewer").review(answer.id, "approve").status == "not_found"
    assert "guaranteed" not in str((public.answer(answer.id), public.trace(answer.id)))


def test_erasing_a_source_ends_the_review_and_its_workflow(team, held):
    asker, answer = held
    team.client.erase(team.client.documents()[0].id)
    eventually(lambda: any(message["type"] == "Published" for message in asker.trace(answer.id)))
    assert ("erased" in asker.answer(answer.id).text, team.client.reviews()) == (True, [])
