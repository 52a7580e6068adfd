import pytest

from tests.harness import Team, report


@pytest.fixture(scope="module")
def three(stack):
    team = Team.new(stack)
    for company, revenue, profit in (
        ("Harlowe Freight", 750, 90),
        ("Tamsin Tools", 900, -20),
        ("Orrin Telecom", 620, 5),
    ):
        team.add(report(f"{company}, Inc.", revenue=revenue, profit=profit), f"{company}.md")
    return team


def rows(answer):
    assert answer.status == "answered", answer.text
    return [row.company.split()[0] for row in answer.table.rows]


def test_a_screen_in_words_shows_its_query_and_follow_ups_edit_it(three):
    first = three.client.ask("Which of my companies grew over 10% in 2024?")
    assert (rows(first), first.query.where) == (["Harlowe", "Tamsin"], "growth(revenue) > 10%")
    assert "10%" in first.text.splitlines()[0]
    assert rows(three.client.ask("sort them by revenue", conversation_id=first.conversation_id)) == [
        "Tamsin",
        "Harlowe",
    ]
    assert rows(three.client.ask("which of those lost money?", conversation_id=first.conversation_id)) == ["Tamsin"]


def test_a_word_that_no_query_can_say_is_asked_back_and_a_yes_runs_the_rest(three):
    asked = three.client.ask("Top two airlines by revenue in 2024")
    assert (asked.status, asked.table) == ("clarify", None)
    assert "“airlines”" in asked.text
    assert rows(three.client.ask("yes", conversation_id=asked.conversation_id)) == ["Tamsin", "Harlowe"]


def test_a_saved_list_that_is_named_narrows_the_screen(three):
    three.client.save_list("watchlist", ["Harlowe Freight", "Orrin Telecom"])
    assert rows(three.client.ask("Which company on my watchlist had the highest revenue in 2024?")) == ["Harlowe"]


def test_advice_is_refused_though_it_reads_like_a_screen(three):
    assert three.client.ask("Which of the companies with revenue growth over 10% should I buy?").status == "refused"
