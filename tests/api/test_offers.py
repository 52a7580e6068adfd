"""Where it claims no figure, an answer offers the printed ones that may be meant."""

from tests.harness import report

NOTES = """
## Note 7. Accrued liabilities

(USD in millions)

| | December 31, 2024 | December 31, 2023 |
|---|---|---|
| Warranty claims, trucks | {trucks} | 35 |
| Warranty claims, trailers | 17 | 12 |
| Fuel cards | 9 | 8 |
"""
VAGUE = "How much had Harlowe Freight accrued for warranty claims at the end of 2024?"
CORRECTION = (
    "# Harlowe Freight, Inc.\n\n## Correction to the annual report for the fiscal year ended December 31, 2024\n"
    + NOTES.format(trucks=44)
)


def amounts(answer):
    return [offer.value.amount for offer in answer.offers]


def test_an_offer_is_no_claim_and_its_query_answers_the_question(team):
    team.add(report(more=NOTES.format(trucks=41)))
    answer = team.http.post("/v1/questions?wait=30", json={"text": VAGUE}).json()

    assert (answer["value"], answer["status"] == "answered") == (None, False)
    assert {offer["value"]["amount"] for offer in answer["offers"][:2]} == {"41000000", "17000000"}
    for place, offer in enumerate(answer["offers"], 1):
        assert f"{place}. {offer['label']}" in answer["text"]
        assert offer["citation"] in answer["citations"]
        picked = team.http.post("/v1/queries?wait=30", json=offer["query"]).json()
        assert (picked["status"], picked["value"]) == ("answered", offer["value"])


def test_a_number_in_reply_picks_an_offer_and_only_just_after_it(team):
    team.add(report(more=NOTES.format(trucks=41)))
    offered = team.client.ask(VAGUE, conversation_id="c")

    assert team.client.ask("第二个", conversation_id="c").value == offered.offers[1].value
    assert team.client.ask("What was net income?", conversation_id="c").value.amount == "90000000"
    assert team.client.ask("1", conversation_id="c").value != offered.offers[0].value


def test_a_corrected_figure_is_offered_as_corrected_and_to_a_pinned_key_not_at_all_while_that_is_private(team):
    team.add(report(more=NOTES.format(trucks=41)), public="true", published_at="2025-03-01")
    team.add(CORRECTION, "correction.md")

    assert set(amounts(team.client.ask(VAGUE))[:2]) == {"44000000", "17000000"}
    seen = team.client_as("asker", "Harlowe Freight").ask(VAGUE)
    assert not {"41000000", "44000000"} & set(amounts(seen))
    assert "41 million" not in seen.text


def test_erasing_a_report_blanks_what_was_offered_from_it(team):
    document = team.add(report(more=NOTES.format(trucks=41)))
    offered = team.client.ask(VAGUE, conversation_id="c")
    assert offered.offers

    team.client.erase(document["id"])

    assert team.client.answer(offered.id).offers == ()
    assert "trailers" not in str(team.client_as("reviewer").trace(offered.id))
    assert team.client.ask("1", conversation_id="c").value is None


def test_erasing_a_report_that_was_only_searched_takes_its_title_out_of_an_answer_with_offers(team):
    team.add(report(more=NOTES.format(trucks=41)))
    later = team.add(report(year=2025))
    offered = team.client.ask("Harlowe Freight accrued warranty claims at the end of 2024?")
    assert offered.offers

    team.client.erase(later["id"])

    assert "2025" not in team.client.answer(offered.id).text
