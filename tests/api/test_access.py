"""Every route, with keys that should get nothing."""

import io
import re

import openpyxl
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.checks import not_a_server_error

from tests.harness import SAMPLES, Team, report
from tieout.domain.errors import NotFound

REVENUE = "What was Norvale Energy's revenue in 2024?"
SECRETS = ("8,472", "8472", "guaranteed", "secret-alias", "secret-holder", "secret-saved", "norvale_energy")


def everything_in(team):
    with_ids = [team.client.documents(), team.workspace.keys.all(), team.workspace.ledger.entries(limit=None)]
    return [
        *with_ids[:2],
        [each for each in with_ids[2] if each.request.caller.company is None],
        team.workspace.policy(),
        team.client.company_lists(),
        team.client.stored_queries(),
    ]


def test_no_route_gives_anything_to_another_workspace_a_pinned_key_a_revoked_key_or_none(team):
    document = team.client.upload(SAMPLES / "norvale_energy_2024_10k.pdf", public=True)
    notes = team.add(report(more="The fund offers a guaranteed return."))
    for each in (document.id, notes["id"]):
        team.client.document(each, wait=60, indexed=True)
    answer, held = team.client.ask(REVENUE), team.client.ask("What does Harlowe Freight say the fund offers?")
    team.http.post("/v1/aliases", json={"name": "secret-alias", "company": "Norvale Energy"})
    team.http.post(f"/v1/questions/{answer.id}/feedback")
    team.client.save_list("ours", ["secret-saved", "Harlowe Freight"])
    team.client.save_query("ours", measures="revenue", title="secret-saved")
    revoked, revoked_secret = team.workspace.keys.create("admin", name="secret-holder")
    team.workspace.keys.revoke(revoked.caller.id)
    other, fact = Team.new(team.stack), answer.citations[0].fact_id
    keys = [other.admin_key, other.key("reviewer"), revoked_secret, None]
    keys += [team.key(role, "Harlowe Freight") for role in ("admin", "reviewer")]
    bodies = {
        "/v1/questions": {"text": REVENUE, "document_ids": [document.id]},
        "/v1/queries": {"measures": ["revenue"], "document_ids": [document.id]},
        "/v1/search": {"query": "revenue fund"},
        "/v1/facts": {"query": "revenue 2024"},
        "/v1/calculate": {"expression": "a * 1", "facts": {"a": fact}},
        "/v1/reviews/{question_id}": {"decision": "approve"},
        "/v1/reviews/{question_id}/proof": {"decision": "approve"},
        "/v1/documents/{document_id}/corrections": {"fact_id": fact, "printed": "1"},
        "/v1/company-lists/{name}": {"companies": ["Harlowe Freight"]},
        "/v1/stored-queries/{name}": {"measures": ["cash"]},
        "/v1/keys": {"role": "admin"},
        "/v1/rollout": {"version": "other", "percent": 0},
        "/v1/rollout/trial": {"version": "base"},
    }
    paths = {
        path: methods
        for path, methods in team.http.get("/openapi.json").json()["paths"].items()
        if path.startswith("/v1")
    }
    before = everything_in(team)

    for key in keys:
        http = team.http_with(key)
        for path, methods in paths.items():
            for method, question in ((method, question) for method in methods for question in (answer, held)):
                ids = {"question_id": question.id, "document_id": document.id, "key_id": revoked.caller.id}
                url = path.format(**ids, page=1, name="ours")
                response = http.request(
                    method, url, params={"wait": 10}, json=None if method == "get" else bodies.get(path, {})
                )
                assert response.status_code < 500, (method, url)
                assert response.status_code == 401 or key not in (revoked_secret, None), (method, url)
                saves_its_own = key == other.admin_key and "{name}" in path and method != "get"
                assert response.status_code in (401, 403, 404) or "{" not in path or saves_its_own, (method, url)
                assert not any(word in response.text for word in SECRETS), (method, url)

    assert len(paths) > 25
    assert everything_in(team) == before


def test_an_asker_sees_only_their_own_questions_and_cannot_change_documents(team):
    document = team.add(report())
    theirs, asker = team.client.ask("Revenue in 2024?"), team.http_as("asker")
    assert asker.get(f"/v1/questions/{theirs.id}").json() == asker.get("/v1/questions/q_none").json()
    assert asker.get("/v1/questions").json() == {"questions": []}
    assert asker.delete(f"/v1/documents/{document['id']}").status_code == 403
    assert asker.post("/v1/documents", files={"file": ("a.md", "text")}).status_code == 403


def test_a_pinned_key_sees_public_documents_as_of_now_and_no_later(team):
    team.add(report(), public="true", published_at="2025-03-01")
    team.add(report(year=2025, revenue=800), public="true", published_at="2999-03-01")
    team.add(report(year=2026, revenue=900))
    desk = team.client_as("asker", "Harlowe Freight")
    assert desk.ask("Revenue in 2024?").value.amount == "750000000"
    assert [desk.ask(f"Revenue in {year}?", as_of="2999-12-31").value for year in (2025, 2026)] == [None, None]
    assert len(desk.documents()) == 1


def test_a_console_session_needs_the_consoles_header_and_ends_with_its_key(team):
    key, secret = team.workspace.keys.create("asker")
    browser, console = team.http_with(None), {"X-Tieout-Console": "1"}
    assert browser.post("/session", json={"key": secret}).status_code == 403
    cookie = browser.post("/session", json={"key": secret}, headers=console).headers["set-cookie"]
    assert ("HttpOnly" in cookie, "SameSite=strict" in cookie, secret in cookie) == (True, True, False)
    assert browser.post("/v1/search", json={"query": "x"}).status_code == 403
    assert browser.post("/v1/search", json={"query": "x"}, headers=console).status_code == 200
    assert "default-src 'self'" in browser.get("/").headers["content-security-policy"]
    team.workspace.keys.revoke(key.caller.id)
    assert browser.get("/v1/me").status_code == 401


def test_past_its_rate_a_key_gets_429_and_a_full_workspace_503(team, monkeypatch):
    admission = team.stack.desk.admission
    monkeypatch.setattr(admission, "running_questions", 0)
    busy = team.http.post("/v1/questions", json={"text": "Revenue?"})
    monkeypatch.setattr(admission, "requests_a_minute", 6)
    limited = next(reply for reply in (team.http.get("/v1/me") for _ in range(5)) if reply.is_error)
    assert [(each.status_code, int(each.headers["Retry-After"]) > 0) for each in (busy, limited)] == [
        (503, True),
        (429, True),
    ]
    assert team.http_as("asker").get("/v1/me").status_code == 200


def test_an_export_has_live_formulas_and_keeps_users_text_as_text(team):
    team.add(report(), "=1+1.md")
    answer = team.client.ask("=Harlowe Freight net margin in 2024")
    book = openpyxl.load_workbook(io.BytesIO(team.client.send("GET", f"/v1/questions/{answer.id}/export")))
    formulas = [cell.value for sheet in book for row in sheet for cell in row if cell.data_type == "f"]
    assert formulas == ["=('Inputs'!B2/'Inputs'!B3)"]
    assert [(row[1].value, row[5].value[-3:].strip()) for row in book["Inputs"][2:3]] == [(90e6, "90"), (750e6, "750")]


def test_a_corrected_fact_is_a_new_edition_that_outlives_a_reread(team):
    document = team.add(report())
    old = team.client.ask("Net income in 2024?")
    misread = {"fact_id": old.citations[0].fact_id, "printed": "96"}
    assert team.http.post(f"/v1/documents/{document['id']}/corrections?wait=30", json=misread).json()["edition"] == 2
    team.client.document(team.client.reread()[0].id, wait=30)
    new = team.client.ask("Net income in 2024?")
    assert (new.value.amount, new.citations[0].quote[-7:]) == ("96000000", "90 → 96")
    affected = team.http.get("/v1/questions", params={"citing": misread["fact_id"]}).json()["questions"]
    assert [each["id"] for each in affected] == [new.id, old.id]
    assert affected[1]["value"]["amount"] == "90000000"


@pytest.mark.slow
def test_schemathesis_finds_no_server_error(team):
    team.add(report())
    schema = schemathesis.openapi.from_url(f"{team.stack.address.url}/openapi.json")
    statuses = []
    for operation in schema.get_all_operations():
        modes = schemathesis.GenerationMode

        @settings(
            max_examples=12,
            deadline=None,
            derandomize=True,
            suppress_health_check=list(HealthCheck),
            phases=[Phase.generate],
            database=None,
        )
        @given(operation.ok().as_strategy() | operation.ok().as_strategy(generation_mode=modes.NEGATIVE))
        def call(case):
            response = case.call(headers={"Authorization": f"Bearer {team.admin_key}"})
            case.validate_response(response, checks=[not_a_server_error])
            statuses.append(response.status_code)

        call()
    assert {200, 404, 422} <= set(statuses)


NOTICE = "# Harlowe Freight, Inc.\n\n## Correction to the annual report for the fiscal year ended December 31, 2024\n\n"
CORRECTIONS = {
    "a table": NOTICE
    + "(USD in millions)\n\n| 2024 | As previously reported | As restated |\n|---|---|---|\n| Revenue | 750 | 761 |\n",
    "a sentence": NOTICE + "Revenue for 2024 was $761 million.",
    "loose words": NOTICE + "On page 3, for 750 read 761.",
    "a new version": report(revenue=761),
}


@pytest.mark.parametrize("form", CORRECTIONS)
def test_a_pinned_key_gets_neither_figure_while_a_correction_is_private(team, form):
    first = team.add(report(more="Revenue was $750 million in 2024."), public="true", published_at="2025-03-01")
    pinned, question = team.client_as("asker", "Harlowe Freight"), "What was Harlowe Freight's revenue in 2024?"
    assert pinned.ask(question, conversation_id="c").value.amount == "750000000"
    handle = pinned.facts(question).index[0]
    fields = {"supersedes": first["id"]} if form == "a new version" else {}

    correction = team.add(CORRECTIONS[form], "correction.md", **fields)

    assert "Make it public" in correction["warning"]
    others = ("What was revenue growth in 2024?", f"{question} And its net income in 2023?", "Why did revenue rise?")
    answers = [pinned.ask(each) for each in (question, *others)] + [pinned.ask("Divide that by 2", conversation_id="c")]
    assert (answers[0].status, answers[0].citations) == ("not_found", ())
    payloads = [message["payload"] for each in answers for message in pinned.trace(each.id)]
    seen = str((answers, payloads, pinned.search("revenue"), pinned.facts(question).to_dict()))
    assert not re.search(r"(?<![\w.])(750|761)(000000)?\b", seen)
    assert correction["id"] not in seen
    with pytest.raises(NotFound):
        pinned.calculate("revenue / 2", revenue=handle)
    assert pinned.ask(question, as_of="2025-04-01").value.amount == "750000000"
    if form != "loose words":
        assert pinned.ask("What was Harlowe Freight's net income in 2024?").value.amount == "90000000"
        assert team.client.amend(correction["id"], public=True).warning is None
        assert pinned.ask(question).value.amount == "761000000"


def test_a_write_from_an_old_revision_is_refused(team):
    document = team.add(report(), public="true")
    path, seen = f"/v1/documents/{document['id']}", {"If-Match": f'"{document["revision"]}"'}
    assert team.http.patch(path, json={"public": False}, headers=seen).status_code == 200
    assert team.http.patch(path, json={"public": True}, headers=seen).status_code == 412
    assert team.http.get(path).json()["public"] is False


@pytest.mark.parametrize("fields", [{}, {"published_at": "2099-01-01"}], ids=["today", "to be published"])
def test_a_private_version_that_names_no_company_withholds_the_old_figure_on_every_route(team, fields):
    public = team.add(report(more="Revenue was $750 million in 2024, and goodwill was $120 million."), public="true")
    pinned, asked = team.client_as("asker", "Harlowe Freight"), "What was Harlowe Freight's revenue in 2024?"
    earlier = pinned.ask(asked)
    revised = "| USD in millions | 2024 |\n|---|---|\n| Revenue | 761 |\n| Goodwill | 120 |"
    assert team.add(revised, "revised.md", supersedes=public["id"], **fields)["warning"]
    assert pinned.ask(asked).value is None
    assert pinned.answer(earlier.id).citations[0].notice
    for passage in range(3):
        assert "750" not in str(
            pinned.call(dict, "GET", f"/v1/documents/{public['id']}/contents", passage=passage)["passages"]
        )
    facts = pinned.call(dict, "POST", "/v1/facts", {"query": "Harlowe Freight goodwill 2024"})["facts"]
    assert not any("$750" in each["citation"]["quote"] for each in facts)
