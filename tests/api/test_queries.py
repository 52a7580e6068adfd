import jsonschema
import pytest

from tests.agents.test_standing import annual, note
from tests.harness import eventually, report
from tieout.activities import querying
from tieout.domain.errors import Conflict, Forbidden, InvalidInput, InvalidQuery, NotFound
from tieout.domain.query import QuerySpec
from tieout.domain.saved import CompanyList, StoredQuery
from tieout.finance.queries import guide
from tieout.store import Store, backup


def faults_of(http, **body):
    response = http.post("/v1/queries", json=body)
    assert (response.status_code, response.headers["content-type"]) == (422, "application/problem+json")
    return {fault["field"]: fault["nearest"] for fault in response.json()["faults"]}


def accepted(team, http=None, **body):
    response = (http or team.http).post("/v1/queries?wait=30", json=body)
    assert response.status_code == 200, response.text
    return team.workspace.ledger.entry(response.json()["id"]).request


def test_an_invalid_query_gets_all_its_faults_at_once_with_the_nearest_names(samples):
    faults = faults_of(
        samples.http,
        measures=["revenue", "growth(revenu)"],
        periods=["FY2024", "2024Q5"],
        companies=["Tamsin Tools", "Norvale"],
        company_list="none",
        where="gross_margin > 20",
        oder_by="-revenue",
        limit="three",
        as_of="yesterday",
    )
    assert set(faults) == {
        "measures[1]",
        "periods[1]",
        "companies[1]",
        "company_list",
        "where",
        "oder_by",
        "limit",
        "as_of",
    }
    assert (faults["measures[1]"][0], faults["oder_by"][0]) == ("revenue", "order_by")
    assert [name.split()[1].rstrip(",") for name in faults["companies[1]"]] == ["Energy", "Foods"]
    assert faults_of(samples.http, stored="comp") == {"stored": ["comps"]}
    assert list(faults_of(samples.http, measures=[7])) == ["measures[0]"]
    assert list(faults_of(samples.http, measures='revenue["Norvale"]')) == list(faults_of(samples.http)) == ["measures"]
    with pytest.raises(InvalidQuery, match="The nearest: revenue") as refused:
        samples.client.query(measures="revenu", limit=0)
    assert [fault.field for fault in refused.value.faults] == ["measures[0]", "limit"]


def test_a_name_is_in_doubt_only_among_the_companies_that_the_caller_sees(samples):
    pinned = samples.http_as("asker", "Norvale Foods")
    assert "Energy" not in pinned.post("/v1/queries?wait=30", json={"measures": "revenue", "companies": "Norvale"}).text
    assert [name[:13] for name in pinned.get("/v1/queries/names").json()["companies"]] == ["Norvale Foods"]


def test_a_query_is_accepted_in_loose_forms_and_kept_in_one(samples):
    request = accepted(samples, measures="营业收入", periods=[2024], order_by=["-revenue", "net_profit"], where=None)
    assert (request.query.measures, request.query.periods, request.language) == (("revenue",), ("FY2024",), "zh")
    assert request.text == "revenue for FY2024 order by -revenue, net_profit"
    assert accepted(samples, measures="revenue", companies="澄川医疗", language="en").language == "en"


def test_the_schema_admits_its_own_examples_and_so_does_the_server(samples):
    schema = samples.http.get("/v1/queries/schema").json()
    assert samples.http.get("/openapi.json").json()["components"]["schemas"]["QueryRequest"]["examples"]
    assert all(schema["properties"][name]["description"] for name in guide.FIELDS)
    for example in schema["examples"]:
        jsonschema.validate(example, schema)
        assert accepted(samples, **example).query.measures
    assert not jsonschema.Draft202012Validator(schema).is_valid({"measures": ["revenue"], "filter": "x"})


def test_a_retry_gets_the_same_answer_though_its_list_has_changed(team):
    def send(**more):
        body = {"measures": "revenue", "company_list": "mine", **more}
        return team.http.post("/v1/queries?wait=30", json=body, headers={"Idempotency-Key": "once"})

    team.client.save_list("mine", ["Alder"])
    first = send().json()
    team.client.save_list("mine", ["Birch"])
    assert (send().json(), send(limit=1).status_code) == (first, 409)
    assert team.http_as("asker").get(f"/v1/questions/{first['id']}").status_code == 404


def test_lists_and_stored_queries_follow_renames_and_merges(team):
    team.add(report()), team.add(report("HF Logistics Ltd", 2022)), team.add(report("Tamsin Tools plc"))
    team.client.rename_company("Harlowe Freight", "Northway")
    saved = team.client.save_list("我的 list", ["northway", "HF Logistics", "Tamsin Tools", "Alder"])
    assert (saved.companies, saved.unknown) == (
        ("Northway", "HF Logistics Ltd", "Tamsin Tools plc", "Alder"),
        ("Alder",),
    )
    team.client.save_query("pair", measures="revenue", companies=["Northway", "HF Logistics"])
    team.client.rename_company("Northway", "Southway")
    team.client.rename_company("Tamsin Tools", "Northway")
    team.client.merge_companies("HF Logistics", "Southway")
    assert accepted(team, measures="revenue", company_list="我的 list").query.companies == (
        "Southway",
        "Northway",
        "Alder",
    )
    assert accepted(team, stored="pair").query.companies == ("Southway",)


def test_a_requests_own_fields_override_those_of_a_stored_query(team):
    team.client.save_list("mine", ["Alder", "Birch"])
    team.client.save_query("top", measures="revenue", company_list="mine", where="revenue > 0", limit=3, title="Top")
    asker = team.http_as("asker")
    stored = accepted(team, asker, stored="top", limit=1).query
    assert (stored.companies, stored.company_list, stored.where, stored.limit) == (
        ("Alder", "Birch"),
        None,
        "revenue > 0",
        1,
    )
    changed = accepted(team, asker, stored="top", companies="Cedar", where="").query
    assert (changed.companies, changed.where, changed.limit) == (("Cedar",), None, 3)
    assert "上年同期" in accepted(team, asker, stored="profit_bridge", companies="澄川医疗").query.measures[0]


def test_admins_write_askers_read_and_a_pinned_key_has_the_built_in_queries_alone(team):
    team.add(report(), public="true")
    team.client.save_list("targets", ["Harlowe Freight", "Alder"])
    team.client.save_query("own", stored="comps", company_list="targets")
    asker, pinned = team.client_as("asker"), team.client_as("admin", "Harlowe Freight")
    assert (len(asker.company_lists()), asker.stored_query("own").query.periods) == (1, ("latest year",))
    assert (pinned.company_lists(), all(each.built_in for each in pinned.stored_queries())) == ([], True)
    for fields in ({"measures": "revenue", "company_list": "targets"}, {"stored": "own"}, {"stored": "own2"}):
        with pytest.raises(InvalidQuery) as refused:
            pinned.query(fields)
        assert not {"targets", "own"} & set(refused.value.faults[0].nearest)
    for error, attempt in (
        (Forbidden, lambda: asker.save_list("more", ["Alder"])),
        (Forbidden, lambda: pinned.delete_query("own")),
        (InvalidQuery, lambda: team.client.save_query("bad", measures="revenu")),
        (InvalidInput, lambda: team.client.save_list("=1", ["Alder"])),
        (Conflict, lambda: team.client.save_query("comps", measures="revenue")),
        (Conflict, lambda: team.client.delete_query("comps")),
        (Conflict, lambda: team.client.delete_list("targets")),
        (NotFound, lambda: team.client.delete_list("more")),
    ):
        with pytest.raises(error):
            attempt()
    team.client.delete_query("own"), team.client.delete_list("targets")
    assert (asker.company_lists(), all(each.built_in for each in asker.stored_queries())) == ([], True)


def test_a_backup_has_the_lists_and_stored_queries(tmp_path):
    source, target = (Store(f"sqlite:///{tmp_path / name}.db", tmp_path / name) for name in ("source", "target"))
    listed, stored = CompanyList("mine", ("Alder",)), StoredQuery("top", QuerySpec(("revenue",)))
    source.workspace("w").create().company_lists.put(listed)
    source.workspace("w").stored_queries.put(stored)
    backup.copy(source, target)
    assert (target.workspace("w").company_lists.get("mine"), target.workspace("w").stored_queries.get("top")) == (
        listed,
        stored,
    )


def test_a_profit_bridge_foots_though_a_report_lacks_some_of_its_lines(samples, team):
    team.add(report())
    for client, company in ((team.client, "Harlowe Freight"), (samples.client, "Norvale Energy")):
        *steps, closing = client.query(stored="profit_bridge", companies=company).to_pandas().iloc[0]
        assert (sum(filter(None, steps)), steps[-1] is not None) == (closing, True)
        if client is team.client:
            assert [step and step / 10**6 for step in steps] == [60, 150, -70, None, None, None, -50]


@pytest.mark.parametrize("name", ["comps", "overview", "earnings_review", "spread", "liquidity", "growth"])
@pytest.mark.parametrize("company", ["Norvale Energy", "澄川医疗"])
def test_a_built_in_query_is_answered(samples, name, company):
    answer = samples.client.query(stored=name, companies=company)
    assert (answer.status, answer.is_tabular) == ("answered", True), answer.text


def test_the_outlook_is_for_the_years_to_come(team):
    team.add(annual()), team.add(note())
    frame = team.client.query(stored="outlook").to_pandas()["estimate(revenue)"]
    assert frame.iloc[0].to_dict() == {("FY2025", "CNY"): 1_500_000_000, ("FY2026", "CNY"): 1_800_000_000}


def test_a_condition_of_compliance_goes_with_the_table_wherever_it_is_drawn(samples):
    answer = samples.client.query(measures=["revenue", "guidance(revenue)"], companies="Norvale Energy")
    assert ("not a promise" in answer.text, "not a promise" in " ".join(answer.grid().notes)) == (True, True)


@pytest.mark.parametrize("named", [300, 0])
def test_an_erasure_clears_a_screen_that_cited_nothing_of_the_document(team, monkeypatch, named):
    monkeypatch.setattr(querying, "_DOCUMENTS_NAMED", named)
    team.add(report())
    secret = team.add(report("Kestrel Mining, Inc.", revenue=7777))
    ranked = team.client.query(measures=["revenue"], where="rank(revenue) = 2")
    alone = team.client.query(measures=["revenue"], companies=["Harlowe Freight"])
    assert [cited.company for cited in ranked.citations] == ["Harlowe Freight, Inc."]
    team.http.post(f"/v1/documents/{secret['id']}/erase?wait=30").raise_for_status()
    eventually(lambda: team.client.answer(ranked.id).table is None)
    assert team.client.answer(alone.id).value == alone.value
