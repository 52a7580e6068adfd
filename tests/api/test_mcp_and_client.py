import asyncio
import os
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


def test_every_tool_takes_its_scope_from_the_key(samples, team):
    fact = samples.client.ask(REVENUE).citations[0].fact_id
    calls = {
        "ask": {"text": REVENUE, "company": "Norvale Energy"},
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
