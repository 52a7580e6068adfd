"""The console in a real browser. CONSOLE_SCREENSHOTS names a folder to keep pictures of every page in."""

import os
import shutil
import threading
from datetime import datetime, timedelta
from pathlib import Path

import openpyxl
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.api.test_offers import NOTES, VAGUE
from tests.harness import SAMPLES, Team, eventually, report
from tieout.activities.ingest import Ingestion
from tieout.domain.request import Upload

pytestmark = pytest.mark.slow
MARKUP = "<img src=x onerror=document.title='run'>"
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)


@pytest.fixture
def sign_in(browser):
    faults = []

    def sign_in(team, role, **context):
        page = browser.new_context(viewport={"width": 1360, "height": 820}, **context).new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.goto(team.stack.address.url)
        page.locator("[name=key]").fill(team.key(role))
        page.keyboard.press("Enter")
        expect(page.locator("[name=text]")).to_be_focused()
        return page

    yield sign_in
    assert faults == []


def ask(page, question):
    answers = page.locator("article").count()
    page.locator("[name=text]").fill(question)
    page.keyboard.press("Enter")
    expect(page.locator("article")).to_have_count(answers + 1)
    return page.locator("article").last


def look(page, name):
    """No page may be wider than a phone."""
    for size, width in (("phone", 390), ("desktop", 1360)):
        page.set_viewport_size({"width": width, "height": 820})
        assert page.evaluate("() => document.getElementById('page').scrollWidth") <= width, name
        if folder := os.environ.get("CONSOLE_SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}-{size}.png"))


def test_upload_ask_open_the_cell_follow_up_export_and_approve(team, sign_in, tmp_path):
    page = sign_in(team, "admin")
    page.get_by_role("link", name="Documents").click()
    page.locator("[type=file]").set_input_files([SAMPLES / f"norvale_energy_{year}_10k.pdf" for year in (2023, 2024)])
    expect(page.locator(".badge.effective")).to_have_count(2)
    look(page, "documents")

    page.get_by_role("link", name="Ask").click()
    expect(page.locator("[name=text]")).to_be_focused()
    ask(page, "What was Norvale Energy's revenue growth in 2024?").get_by_role("button", name="10.11%").click()
    look(page, "formula")
    page.locator("#panel").get_by_role("button", name="8,472,000,000 USD").click()
    expect(page.locator("#panel .sheet mark")).to_be_in_viewport()
    expect(page.locator("#panel blockquote")).to_contain_text("8,472")
    look(page, "cell")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export to Excel").click()
    download.value.save_as(tmp_path / "answer.xlsx")
    assert openpyxl.load_workbook(tmp_path / "answer.xlsx")["Answer"]["B2"].value.startswith("=")

    expect(ask(page, "And its net income over the last three years?").locator("svg polyline")).to_have_count(1)
    look(page, "ask")
    page.keyboard.press("Escape")
    page.locator("article").first.get_by_role("link", name="Trace").click()
    expect(page.locator(".timeline li")).to_have_count(9)
    look(page, "trace")
    page.get_by_role("link", name="Admin").click()
    expect(page.get_by_role("cell", name="Calculation")).to_be_visible()
    look(page, "admin")
    page.get_by_role("link", name="Documents").click()
    page.locator("td a").first.click()
    page.get_by_role("spinbutton").fill("5")
    page.keyboard.press("Enter")
    expect(page.get_by_role("cell", name="Total current assets").first).to_be_visible()
    look(page, "document")

    team.add(report(more="The fund offers a guaranteed return."))
    page.get_by_role("link", name="Ask").click()
    expect(page.locator("article")).to_have_count(2)
    held = ask(page, "What does Harlowe Freight say the fund offers?")
    expect(held).to_contain_text("waiting for a reviewer")
    reviewer = sign_in(team, "reviewer", locale="zh-CN", color_scheme="dark")
    reviewer.get_by_role("link", name="复核").click()
    expect(reviewer.locator("article")).to_contain_text("guaranteed return")
    look(reviewer, "reviews")
    reviewer.get_by_role("button", name="批准").click()
    expect(held).to_contain_text("guaranteed return")


def test_markup_in_a_document_a_file_name_or_a_question_shows_as_text(team, sign_in):
    team.add(f"The depot lease was renewed {MARKUP} for ten years.", f"{MARKUP}.txt")
    page = sign_in(team, "admin")
    expect(ask(page, f"Was the depot lease renewed? {MARKUP}")).to_contain_text(MARKUP)
    page.get_by_role("link", name="Documents").click()
    page.locator("td a").click()
    expect(page.locator("main")).to_contain_text(f"{MARKUP}.txt")
    assert (page.title(), page.locator("main img").count()) == ("tieout", 0)


def test_a_click_on_an_offer_answers_with_its_figure_also_after_other_questions(team, sign_in):
    team.add(report(more=NOTES.format(trucks=41)))
    page = sign_in(team, "asker")
    ask(page, VAGUE)
    ask(page, "What was Harlowe Freight's revenue in 2024?")
    page.get_by_role("button", name="trailers").click()
    expect(page.locator("article").nth(2)).to_contain_text("$17 million")
    look(page, "offers")


def test_a_range_shows_both_ends_and_a_cut_figure_says_so(team, sign_in):
    values = [{"amount": "1000", "upper": "1200.5", "unit": "USD"}, {"amount": "0.0000004", "unit": "%"}]
    shown = sign_in(team, "asker").evaluate(
        "async (values) => values.map((await import('./console/source.js')).amountOf)", values
    )
    assert shown == ["1,000 – 1,200.5 USD", "0.000000…%"]


def test_a_long_list_of_documents_is_paged_and_can_be_narrowed_to_a_company(team, sign_in, tmp_path):
    earlier = team.add(report(year=2023), "earlier.md")
    team.add(report(), "later.md", supersedes=earlier["id"])
    for number in range(500):
        (tmp_path / "note").write_text(f"Note {number}")
        team.workspace.documents.withdraw(team.workspace.documents.stage(tmp_path / "note", "note.txt", Upload()).id)
    page = sign_in(team, "admin")
    page.get_by_role("link", name="Documents").click()
    expect(page.locator("td a")).to_have_count(100)
    page.get_by_role("button", name="Older").click()
    expect(page.locator("main")).to_contain_text("101–200 / 502")
    look(page, "many-documents")
    page.locator("[name=company]").fill("Harlowe")
    page.keyboard.press("Enter")
    expect(page.locator("td a")).to_have_count(2)
    page.locator("td a").last.click()
    expect(page.get_by_role("link", name="later.md")).to_be_visible()


def held_drafts(team, count):
    document = team.add(report(more="The fund offers a guaranteed return."))
    asker = team.client_as("asker")
    asked = [asker.ask("What does Harlowe Freight say the fund offers?").id for _ in range(count)]
    eventually(lambda: len(team.client.reviews()) == count)
    return document, asked


def test_a_second_click_on_approve_decides_nothing_and_the_card_tells_the_outcome(team, sign_in):
    document, asked = held_drafts(team, 2)
    page = sign_in(team, "reviewer")
    page.get_by_role("link", name="Reviews").click()
    first, second = page.locator("article").first, page.locator("article").last
    box = first.get_by_role("button", name="Approve").bounding_box()
    page.mouse.dblclick(box["x"] + 9, box["y"] + 9)
    expect(first).to_contain_text("Approved and released.")
    page.mouse.click(box["x"] + 9, box["y"] + 9)
    expect(second.get_by_role("button", name="Approve")).to_be_enabled()
    assert [team.client.answer(each).status for each in asked] == ["evidence_only", "pending_review"]

    team.client.withdraw(document["id"])
    second.get_by_role("button", name="Approve").click()
    expect(second).to_contain_text("Approved, but not released. A source of this answer changed")


def test_a_tab_does_nothing_in_the_workspace_that_another_tab_signed_in_to(team, sign_in):
    other, page = Team.new(team.stack), sign_in(team, "admin")
    page.clock.install()
    page.clock.pause_at(datetime.now() + timedelta(seconds=5))
    page.reload()
    page.get_by_role("link", name="Documents").click()
    expect(page.locator("main")).to_contain_text("No documents yet.")
    console = {"X-Tieout-Console": "1"}
    assert page.request.post(f"{team.stack.address.url}/session", data={"key": other.admin_key}, headers=console).ok

    page.locator("[type=file]").set_input_files({"name": "a.md", "mimeType": "text/plain", "buffer": report().encode()})

    expect(page.locator(".sign-in")).to_contain_text("another tab signed in")
    assert (team.client.documents(), other.client.documents()) == ([], [])


def test_a_stale_page_cannot_make_a_document_public_again(team, sign_in):
    document = team.add(report(), public="true")["id"]
    page = sign_in(team, "admin")
    page.goto(f"{team.stack.address.url}/#documents/{document}")
    expect(page.locator("[name=public]")).to_be_checked()
    team.client.amend(document, public=False)

    for told in (page.locator("#toast"), page.locator("#panel")):
        page.locator("[name=published_at]").fill("2025-03-01")
        with page.expect_request(lambda request: request.method == "PATCH") as sent:
            page.get_by_role("button", name="Save").click()
        expect(told).to_be_visible()
        expect(page.locator("[name=public]")).not_to_be_checked()
        assert sent.value.post_data_json == {"published_at": "2025-03-01"}
    saved = team.client.document(document)
    assert (saved.public, saved.published_at.astimezone().date().isoformat()) == (False, "2025-03-01")


def test_nothing_stays_on_screen_once_the_signed_in_key_is_revoked(team, sign_in):
    page = sign_in(team, "admin")
    own = team.workspace.keys.all()[-1].caller.id
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("link", name="Admin").click()
    page.get_by_role("button", name="Create").click()
    expect(page.locator("#panel")).to_contain_text("tk_")
    page.get_by_role("row", name=own).get_by_role("button", name="Revoke").click()
    expect(page.locator(".sign-in")).to_contain_text("session has ended")
    assert ("tk_" in page.content(), team.name in page.content()) == (False, False)

    page = sign_in(team, "admin")
    team.workspace.keys.revoke(team.workspace.keys.all()[-1].caller.id)
    page.get_by_role("button", name="Sign out").click()
    expect(page.locator(".sign-in")).to_be_visible()
    assert page.context.cookies() == []


def test_an_upload_that_waits_says_how_many_are_ahead(team, sign_in, monkeypatch):
    let, read = threading.Event(), Ingestion._read
    monkeypatch.setattr(Ingestion, "_read", lambda *arguments: let.wait(60) and read(*arguments))
    for year in (2022, 2023, 2024):
        team.http.post("/v1/documents", files={"file": (f"{year}.md", report(year=year))})
    page = sign_in(team, "admin")
    page.goto(f"{team.stack.address.url}/#documents")
    expect(page.locator("tr", has_text="2024.md")).to_contain_text("Waiting 2 ahead")
    let.set()
    expect(page.locator("tr", has_text="2024.md")).to_contain_text("Effective")


def test_a_table_is_a_grid_whose_cells_open_their_source(team, sign_in):
    team.add(report()), team.add(report("Tamsin Tools, Inc.", revenue=900))
    page = sign_in(team, "asker")
    common = {"conversation_id": page.evaluate("() => sessionStorage.getItem('conversation')")}
    for query in (
        {
            "measures": ["revenue", "goodwill", "net_margin", "median(revenue)"],
            "companies": ["Harlowe", "Tamsin", MARKUP],
        },
        {"measures": ['rows("income")'], "companies": ["Tamsin"], "periods": ["FY2023..FY2024"]},
    ):
        page.request.post(
            f"{page.url.partition('#')[0]}v1/queries?wait=30", data=query | common, headers={"X-Tieout-Console": "1"}
        )
    page.reload()
    screen, spread = page.locator("article").first, page.locator("article").last
    expect(spread.locator("th")).to_have_text(["Tamsin Tools, Inc.", "FY2023", "FY2024"])
    expect(screen.locator("tbody tr")).to_have_count(2)
    expect(screen.locator(".result li")).to_contain_text(MARKUP)
    look(page, "grids")
    screen.get_by_role("button", name="–").first.click()
    expect(page.locator("#panel")).to_contain_text("not found")
    screen.get_by_role("button", name="$900 million").click()
    expect(page.locator("#panel blockquote")).to_contain_text("900")
