from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Header, Response
from pydantic import Field

from tieout.api.desk import Queries
from tieout.api.rest.fields import Body, Id, Name, Visitor, Wait, reply
from tieout.api.rest.query_fields import Company, Language, QueryRequest, QueryToStore
from tieout.api.rest.questions import STILL_RUNNING
from tieout.domain import limits
from tieout.domain.answer import Answer, Status
from tieout.domain.saved import CompanyList, QueryNames, StoredQuery

router = APIRouter(tags=["queries"])


class Members(Body):
    companies: list[Company] = Field(min_length=1, max_length=limits.COMPANIES_PER_QUERY)


@dataclass(frozen=True)
class CompanyLists:
    company_lists: list[CompanyList]


@dataclass(frozen=True)
class StoredQueries:
    stored_queries: list[StoredQuery]


@router.post("/queries", response_model=Answer, responses=STILL_RUNNING)
async def run_query(
    visitor: Visitor, query: QueryRequest, wait: Wait = 0, idempotency_key: Annotated[Name | None, Header()] = None
) -> Response:
    """Its answer is a question's: poll, trace and export it under /v1/questions/{id}."""
    answer = await Queries(*visitor).run(
        query.given,
        query.scope,
        conversation_id=query.conversation_id,
        idempotency_key=idempotency_key,
        budget=query.budget.model_dump(exclude_none=True) if query.budget else None,
        wait=wait,
    )
    return reply(answer, answer.status is Status.RUNNING)


@router.get("/queries/schema", response_model=dict[str, Any])
def get_query_schema(_: Visitor) -> Response:
    """The JSON schema of a query, which also describes the language."""
    return reply({"$schema": "https://json-schema.org/draft/2020-12/schema", **QueryRequest.model_json_schema()})


@router.get("/queries/names", response_model=QueryNames)
def get_query_names(visitor: Visitor, language: Language = "en") -> Response:
    """The ids, companies, lists, stored queries and datasets that this key's queries may name."""
    return reply(Queries(*visitor).names(language))


@router.get("/company-lists", response_model=CompanyLists)
def list_company_lists(visitor: Visitor) -> Response:
    return reply(CompanyLists(Queries(*visitor).company_lists()))


@router.get("/company-lists/{name}", response_model=CompanyList)
def get_company_list(visitor: Visitor, name: Id) -> Response:
    return reply(Queries(*visitor).company_list(name))


@router.put("/company-lists/{name}", response_model=CompanyList)
def save_company_list(visitor: Visitor, name: Id, members: Members) -> Response:
    """Admins only. The list follows its companies through renames and merges."""
    return reply(Queries(*visitor).save_list(name, members.companies))


@router.delete("/company-lists/{name}", response_model=CompanyList)
def delete_company_list(visitor: Visitor, name: Id) -> Response:
    return reply(Queries(*visitor).delete_list(name))


@router.get("/stored-queries", response_model=StoredQueries)
def list_stored_queries(visitor: Visitor, language: Language = "en") -> Response:
    return reply(StoredQueries(Queries(*visitor).stored_queries(language)))


@router.get("/stored-queries/{name}", response_model=StoredQuery)
def get_stored_query(visitor: Visitor, name: Id, language: Language = "en") -> Response:
    return reply(Queries(*visitor).stored_query(name, language))


@router.put("/stored-queries/{name}", response_model=StoredQuery)
def save_stored_query(visitor: Visitor, name: Id, query: QueryToStore) -> Response:
    """Admins only. Run it by sending its name as a query's `stored`."""
    return reply(Queries(*visitor).save_query(name, query.title, query.given))


@router.delete("/stored-queries/{name}", response_model=StoredQuery)
def delete_stored_query(visitor: Visitor, name: Id) -> Response:
    return reply(Queries(*visitor).delete_query(name))
