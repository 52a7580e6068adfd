import asyncio
import os
import re
from decimal import Decimal

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from eval.server import TIEOUT
from tests.harness import report
from tieout.domain.errors import InvalidInput

REVENUE = "What was Norvale Energy's revenue in 2024?"


def over_http(team, key, session):
    async def run():
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, trust_env=False, timeout=60)
        async with http, Client(streamable_http_client(f"{team.stack.address.url}/mcp", http_client=http)) as client:
            return await session(client)

    return asyncio.run(run())


def test_the_official_client_gets_a_right_cited_answer_and_can_calculate(samples):
    async def session(client):
        tools = (await client.list_tools()).tools
        assert {tool.name for tool in tools} == {"ask", "query", "list_names", "search", "get_facts", "calculate"}
        assert all(tool.annotations.read_only_hint and tool.output_schema["type"] == "object" for tool in tools)

        async def call(name, **arguments):
            return (await client.call_tool(name, arguments)).structured_content

        answer = await call("ask", text=REVENUE)
        assert (answer["value"]["amount"], answer["citations"][0]["quote"].endswith("8,472")) == ("8472000000", True)
        found = await call("search", query="Norvale Energy revenue 2024")
        assert (bool(found["results"]), found["degraded"]) == (True, [])
        years = {
            f"y{year}": (await call("get_facts", query=f"Norvale Energy revenue {year}"))["facts"][0]["id"]
            for year in (2023, 2024)
        }
        assert (await call("calculate", expression="y2024 - y2023", facts=years))["value"]["amount"] == "778000000"

    over_http(samples, samples.key("asker"), session)


def test_a_model_can_list_names_learn_from_its_faults_and_get_a_short_table(samples):
    async def session(client):
        async def call(name, **arguments):
            return (await client.call_tool(name, arguments)).structured_content

        assert len((await call("list_names", kind="companies"))["names"]) == 4
        assert (await call("list_names", kind="metrics", containing="毛利率"))["names"][0].endswith("/ revenue")
        refused = await client.call_tool("query", {"measures": "revenu", "stored": "comp"})
        assert (refused.is_error, refused.content[0].text.count("The nearest")) == (True, 2)
        return await call(
            "query", measures=["revenue"], companies=["Norvale Energy", "Alder"], periods="FY2023..FY2024"
        )

    reply = over_http(samples, samples.key("asker"), session)
    assert (
        re.sub(r"\[[AB]\d+\]", "[page]", reply["table"][1]) == "revenue | $7,694 million [page] | $8,472 million [page]"
    )
    assert (reply["notes"][0][:15], reply["sources"][0][:17], len(str(reply)) < 600) == (
        "Left out: Alder",
        "A: Norvale Energy",
        True,
    )


def test_every_tool_takes_its_scope_from_the_key(samples, team):
    fact = samples.client.ask(REVENUE).citations[0].fact_id
    calls = {
        "ask": {"text": REVENUE, "company": "Norvale Energy"},
        "query": {"measures": "revenue", "companies": "Norvale Energy", "periods": "FY2024"},
        "search": {"query": REVENUE, "company": "Norvale Energy"},
        "get_facts": {"query": REVENUE, "company": "Norvale Energy"},
        "calculate": {"expression": "a * 1", "facts": {"a": fact}},
    }

    async def session(client):
        return str([await client.call_tool(name, arguments) for name, arguments in calls.items()])

    assert over_http(samples, samples.key("asker"), session).count("8,472") >= len(calls)
    for key in (team.admin_key, samples.key("admin", "Norvale Foods")):
        assert "8,472" not in over_http(samples, key, session)
    revoked, secret = samples.workspace.keys.create("admin")
    samples.workspace.keys.revoke(revoked.caller.id)
    assert [samples.http_with(key).post("/mcp", json={}).status_code for key in (secret, None)] == [401, 401]


def test_mcp_on_standard_input_and_output(samples):
    environment = os.environ | {"TIEOUT_URL": samples.stack.address.url, "TIEOUT_KEY": samples.key("asker")}

    async def run():
        async with Client(StdioServerParameters(command=str(TIEOUT), args=["mcp"], env=environment)) as client:
            return await client.call_tool("ask", {"text": REVENUE})

    assert asyncio.run(run()).structured_content["value"]["amount"] == "8472000000"


def test_the_python_client_gives_facts_as_a_data_frame_and_answers_for_a_notebook(team):
    team.add(report(more="The depot &lt;b&gt;lease&lt;/b&gt; was renewed."))
    facts = team.client.facts("Harlowe Freight revenue 2024")
    assert facts.iloc[0].amount == Decimal(750_000_000)
    assert team.client.calculate("a / 3", a=facts.index[0]).value.amount == "250000000"
    assert "&lt;b&gt;lease" in team.client.ask("Was Harlowe Freight's depot lease renewed?")._repr_html_()


def test_a_table_comes_as_a_data_frame_that_mixes_no_currencies_and_loses_nothing(team):
    team.add(report()), team.add(report("Wexcombe Hotels plc", revenue=5000).replace("USD", "GBP"))
    measures = ["revenue", 'net_margin as "<b>"', "goodwill"]
    answer = team.client.query(measures=measures, companies=["Harlowe", "Wexcombe", "Alder"])
    wide, long = answer.to_pandas(), answer.to_pandas(long=True)
    assert wide["revenue"].to_numpy().tolist() == [[750_000_000, None], [None, 5_000_000_000]]
    assert wide["net_margin", "FY2024", "%"].tolist() == [Decimal(12), Decimal("1.8")]
    assert list(wide.attrs["left_out"]) == long[long.kind == "left_out"].company.tolist() == ["Alder"]
    assert (long.citations[0][0].quote[-3:], long.missing[2]) == ("750", "not found in its reports")
    assert all(text in answer._repr_html_() for text in ("<td>&lt;b&gt;</td>", "Left out: Alder"))
    assert team.client.query(answer.query).table == answer.table
    assert team.client.ask("Harlowe Freight's revenue in 2024?").to_pandas()["revenue"].iloc[0, 0] == 750_000_000
    for nothing in (team.client.ask("Hello"), team.client.query(measures="revenue", where="revenue < 0")):
        assert (len(nothing.to_pandas()), len(nothing.to_pandas(long=True)), bool(nothing._repr_html_())) == (
            0,
            0,
            True,
        )


@pytest.mark.parametrize(
    "expression", ["a.b", "open('x')", "a ** 2", "growth(a)", "1 + 1", "b", "a / 0", "(" * 400, "a\n="]
)
def test_calculate_takes_nothing_but_arithmetic_over_facts(samples, expression):
    with pytest.raises(InvalidInput):
        samples.client.calculate(expression, a=samples.client.ask(REVENUE).citations[0].fact_id)


def test_mcp_refuses_a_page_of_another_origin_even_with_a_key(team):
    def status(**headers):
        ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
        return team.http.post("/mcp", json=ping, headers={"accept": "application/json, text/event-stream", **headers})

    assert [status().status_code, status(origin=team.stack.address.url).status_code] == [200, 200]
    for origin in ("https://other.example", "http://localhost.other.example", "null", ""):
        assert status(origin=origin).status_code == 403
    assert status(origin="http://other.example", host="other.example").status_code == 403
