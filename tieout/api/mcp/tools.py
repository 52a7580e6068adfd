from collections.abc import Awaitable, Callable, Mapping
from importlib.metadata import version
from typing import Any, Literal

import msgspec
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, RootModel

from tieout.api.mcp import replies
from tieout.domain.answer import Answer, Calculated, Citation, CitedFact
from tieout.domain.errors import TieoutError
from tieout.domain.saved import QueryNames
from tieout.finance.queries import guide

Send = Callable[[str, str, bytes | None, Mapping[str, str]], Awaitable[bytes]]
"""Makes a REST call from its method, path and JSON body, given the headers that the MCP request came with."""

_INSTRUCTIONS = (
    "Answers questions about the team's financial documents, in Chinese or English. Quote figures as given, with "
    "their citations. Never compute figures yourself: use `query` for figures, tables and screens, `ask` for "
    "anything else, or `get_facts` and then `calculate`."
)
_QUERY = "\n".join(
    [
        "Companies × measures × periods, as a table whose cells cite their pages. Give `measures` or `stored`; "
        "`list_names` has the ids and other names. An invalid query gets all its faults, with the nearest names.",
        *(f"{name}: {meaning}" for name, meaning in guide.FIELDS.items()),
    ]
)
Texts = list[str] | str | None


class Answered(RootModel[Answer]):
    pass  # The SDK derives no schema from a dataclass with slots.


class Worked(RootModel[Calculated]):
    pass


class Results(BaseModel):
    results: list[Citation]
    degraded: list[str] = []


class Facts(BaseModel):
    facts: list[CitedFact]
    degraded: list[str] = []


def create_server(send: Send) -> MCPServer:
    server = MCPServer("tieout", instructions=_INSTRUCTIONS, version=version("tieout"), log_level="WARNING")
    read_only = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    tool = server.tool(annotations=read_only)

    async def call(context: Context, path: str, **body: Any) -> bytes:
        method, content = ("POST", msgspec.json.encode(body)) if body else ("GET", None)
        try:
            return await send(method, path, content, context.headers or {})
        except TieoutError as error:
            raise ToolError(str(error)) from error

    @server.tool(description=_QUERY, annotations=read_only)
    async def query(
        context: Context,
        measures: Texts = None,
        companies: Texts = None,
        company_list: str | None = None,
        periods: Texts = None,
        where: str | None = None,
        order_by: Texts = None,
        limit: int | None = None,
        define: Texts = None,
        dataset: str | None = None,
        group_by: Texts = None,
        stored: str | None = None,
        language: str | None = None,
        as_of: str | None = None,
    ) -> replies.Tabled:
        fields = {name: value for name, value in locals().items() if name in guide.FIELDS}
        body = await call(context, "/v1/queries?wait=300", as_of=as_of, **fields)
        return replies.tabled(msgspec.json.decode(body, type=Answer))

    @tool
    async def list_names(
        context: Context,
        kind: Literal["metrics", "companies", "company_lists", "stored_queries", "datasets"],
        containing: str = "",
    ) -> replies.Named:
        """List what a query may name. With `containing`, such as "margin", each match comes with its definition."""
        names = msgspec.json.decode(await call(context, "/v1/queries/names"), type=QueryNames)
        return replies.named(names, kind, containing)

    @tool
    async def ask(
        context: Context,
        text: str,
        conversation_id: str | None = None,
        company: str | None = None,
        document_ids: list[str] | None = None,
        as_of: str | None = None,
    ) -> Answered:
        """Answer a question. Every figure cites its cell or sentence; a status other than "answered" gives none.

        It may then have `offers`: printed figures that may be the one meant. Run an offer's `query` to pick it.
        """
        filters = {"company": company, "document_ids": document_ids, "as_of": as_of}
        body = await call(context, "/v1/questions?wait=300", text=text, conversation_id=conversation_id, **filters)
        return Answered.model_validate_json(body)

    @tool
    async def search(
        context: Context, query: str, limit: int = 10, company: str | None = None, as_of: str | None = None
    ) -> Results:
        """Find the passages and tables that best match a query. `degraded` names any stage that it went without."""
        body = await call(context, "/v1/search", query=query, limit=limit, company=company, as_of=as_of)
        return Results.model_validate_json(body)

    @tool
    async def get_facts(
        context: Context, query: str, limit: int = 20, company: str | None = None, as_of: str | None = None
    ) -> Facts:
        """List printed figures, with ids for `calculate`. Name company, metric and period: "Acme revenue 2024"."""
        body = await call(context, "/v1/facts", query=query, limit=limit, company=company, as_of=as_of)
        return Facts.model_validate_json(body)

    @tool
    async def calculate(context: Context, expression: str, facts: dict[str, str]) -> Worked:
        """Evaluate an expression over facts, with units, such as "percent(profit, revenue)" or "growth(new, old)".

        `facts` maps each name to a fact's id. Also: + - * /, average, abs, min, max, cagr(new, old, years).
        """
        return Worked.model_validate_json(await call(context, "/v1/calculate", expression=expression, facts=facts))

    return server
