"""A client of a running tieout."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import quote, urlencode

import msgspec
import urllib3

from tieout.domain import limits
from tieout.domain.answer import Answer, Calculated, Citation, CitedFact, Status
from tieout.domain.company import CompanyView
from tieout.domain.document import DocumentView
from tieout.domain.errors import HTTP_STATUS, Fault, InvalidInput, InvalidQuery, TieoutError, TooLarge, Unavailable
from tieout.domain.query import QuerySpec
from tieout.domain.reports import Replay, Review, ReviewSignal
from tieout.domain.saved import CompanyList, QueryNames, StoredQuery

if TYPE_CHECKING:
    import pandas

T = TypeVar("T")
Fields = QuerySpec | Mapping[str, Any]
_FACT_COLUMNS = [
    "id",
    "company",
    "label",
    "metric",
    "period",
    "amount",
    "unit",
    "basis",
    "segment",
    "document_id",
    "page",
    "quote",
]
_ERRORS = {status: kind for kind, status in HTTP_STATUS.items()}


class Client:
    def __init__(self, url: str, key: str) -> None:
        if not (key.isascii() and key.isprintable()):
            raise InvalidInput("That is no tieout key. Copy the key again.")
        self.url = url.rstrip("/")
        self._key = key
        self._http = urllib3.PoolManager(maxsize=32, retries=False, timeout=limits.WAIT_SECONDS + 30)

    def ask(
        self,
        text: str,
        *,
        conversation_id: str | None = None,
        company: str | None = None,
        document_ids: Sequence[str] | None = None,
        as_of: date | str | None = None,
        **more: Any,
    ) -> Answer:
        """Returns once the question is answered or needs a person."""
        filters = {"company": company, "document_ids": document_ids, "as_of": as_of}
        body = {"text": text, "conversation_id": conversation_id, **filters, **more}
        return self._answered("/v1/questions", body)

    def query(self, query: Fields | None = None, /, **fields: Any) -> Answer:
        """`client.query(measures=["revenue"], periods="FY2024").to_pandas()`. Keywords override `query`'s fields."""
        return self._answered("/v1/queries", _fields(query) | fields)

    def _answered(self, path: str, body: object) -> Answer:
        answer = self.call(Answer, "POST", path, body, wait=limits.WAIT_SECONDS)
        while answer.status is Status.RUNNING:
            answer = self.answer(answer.id, wait=limits.WAIT_SECONDS)
        return answer

    def answer(self, question_id: str, wait: float = 0) -> Answer:
        return self.call(Answer, "GET", f"/v1/questions/{_segment(question_id)}", wait=wait)

    def trace(self, question_id: str) -> list[dict[str, Any]]:
        return self._field(list[dict[str, Any]], "messages", "GET", f"/v1/questions/{_segment(question_id)}/trace")

    def replay(self, question_id: str) -> Replay:
        return self.call(Replay, "GET", f"/v1/questions/{_segment(question_id)}/replay")

    def export(self, question_id: str) -> bytes:
        """An Excel workbook."""
        return self.send("GET", f"/v1/questions/{_segment(question_id)}/export")

    def mark_wrong(self, question_id: str, comment: str = "", expected: str | None = None) -> None:
        body = {"wrong": True, "comment": comment, "expected": expected}
        self.call(msgspec.Raw, "POST", f"/v1/questions/{_segment(question_id)}/feedback", body)

    def search(self, query: str, limit: int = 10, **filters: Any) -> list[Citation]:
        return self._field(list[Citation], "results", "POST", "/v1/search", {"query": query, "limit": limit, **filters})

    def facts(self, query: str, limit: int = 100, **filters: Any) -> "pandas.DataFrame":
        """One printed figure a row, indexed by id. Amounts are `Decimal`s."""
        import pandas

        found = self._field(list[CitedFact], "facts", "POST", "/v1/facts", {"query": query, "limit": limit, **filters})
        rows = [
            (
                f.id,
                f.company,
                f.label,
                f.metric,
                f.period,
                Decimal(f.value.amount),
                f.value.unit,
                f.basis.consolidation,
                f.basis.segment,
                f.citation.document_id,
                f.citation.page,
                f.citation.quote,
            )
            for f in found
        ]
        return pandas.DataFrame(rows, columns=_FACT_COLUMNS).set_index("id")

    def calculate(self, expression: str, **facts: str) -> Calculated:
        """`client.calculate("percent(a, b)", a=fact_id, b=other_id)`."""
        return self.call(Calculated, "POST", "/v1/calculate", {"expression": expression, "facts": facts})

    def upload(self, path: Path | str, *, wait: float = limits.WAIT_SECONDS, **fields: object) -> DocumentView:
        """`fields` are `company`, `published_at`, `supersedes`, `public`, `kind`, `period` and `draft`."""
        path = Path(path)
        if path.stat().st_size > limits.FILE_BYTES:
            raise TooLarge(
                f"The file is over the limit of {limits.FILE_BYTES >> 20} MB. Split it and upload the parts."
            )
        form: dict[str, Any] = {name: str(value) for name, value in fields.items() if value is not None}
        body, content_type = urllib3.encode_multipart_formdata(form | {"file": (path.name, path.read_bytes())})
        return msgspec.json.decode(
            self.send("POST", f"/v1/documents?wait={wait}", body, content_type), type=DocumentView
        )

    def document(self, document_id: str, wait: float = 0, indexed: bool = False) -> DocumentView:
        return self.call(DocumentView, "GET", f"/v1/documents/{_segment(document_id)}", wait=wait, indexed=indexed)

    def documents(self) -> list[DocumentView]:
        return self._field(list[DocumentView], "documents", "GET", "/v1/documents")

    def download(self, document_id: str) -> bytes:
        return self.send("GET", f"/v1/documents/{_segment(document_id)}/file")

    def amend(self, document_id: str, **fields: object) -> DocumentView:
        return self.call(
            DocumentView, "PATCH", f"/v1/documents/{_segment(document_id)}", fields, wait=limits.WAIT_SECONDS
        )

    def withdraw(self, document_id: str) -> DocumentView:
        return self.call(DocumentView, "DELETE", f"/v1/documents/{_segment(document_id)}")

    def erase(self, document_id: str) -> DocumentView:
        return self.call(DocumentView, "POST", f"/v1/documents/{_segment(document_id)}/erase")

    def reread(self) -> list[DocumentView]:
        return self._field(list[DocumentView], "documents", "POST", "/v1/documents/reread")

    def companies(self) -> list[CompanyView]:
        return self.call(list[CompanyView], "GET", "/v1/companies")

    def rename_company(self, company: str, name: str) -> CompanyView:
        return self.call(CompanyView, "POST", "/v1/companies/rename", {"company": company, "name": name})

    def merge_companies(self, company: str, into: str) -> CompanyView:
        return self.call(CompanyView, "POST", "/v1/companies/merge", {"company": company, "into": into})

    def split_company(self, company: str) -> CompanyView:
        return self.call(CompanyView, "POST", "/v1/companies/split", {"company": company})

    def query_names(self) -> QueryNames:
        return self.call(QueryNames, "GET", "/v1/queries/names")

    def company_lists(self) -> list[CompanyList]:
        return self._field(list[CompanyList], "company_lists", "GET", "/v1/company-lists")

    def save_list(self, name: str, companies: Sequence[str]) -> CompanyList:
        return self.call(CompanyList, "PUT", f"/v1/company-lists/{_segment(name)}", {"companies": companies})

    def delete_list(self, name: str) -> CompanyList:
        return self.call(CompanyList, "DELETE", f"/v1/company-lists/{_segment(name)}")

    def stored_queries(self) -> list[StoredQuery]:
        return self._field(list[StoredQuery], "stored_queries", "GET", "/v1/stored-queries")

    def stored_query(self, name: str) -> StoredQuery:
        return self.call(StoredQuery, "GET", f"/v1/stored-queries/{_segment(name)}")

    def save_query(self, name: str, query: Fields | None = None, /, **fields: Any) -> StoredQuery:
        """It takes what `query` does, and a `title`."""
        return self.call(StoredQuery, "PUT", f"/v1/stored-queries/{_segment(name)}", _fields(query) | fields)

    def delete_query(self, name: str) -> StoredQuery:
        return self.call(StoredQuery, "DELETE", f"/v1/stored-queries/{_segment(name)}")

    def reviews(self) -> list[Review]:
        return self._field(list[Review], "reviews", "GET", "/v1/reviews")

    def review(self, question_id: str, decision: str, comment: str = "") -> Answer:
        body = {"decision": decision, "comment": comment}
        return self.call(Answer, "POST", f"/v1/reviews/{_segment(question_id)}", body, wait=60)

    def review_proof(self, question_id: str, decision: str, comment: str = "") -> ReviewSignal:
        """Decides nothing until it is sent to the question's workflow, as the signal or update "review"."""
        body = {"decision": decision, "comment": comment}
        return self.call(ReviewSignal, "POST", f"/v1/reviews/{_segment(question_id)}/proof", body)

    def call(self, kind: type[T], method: str, path: str, body: object = None, **parameters: object) -> T:
        """Any REST call, with its reply read as `kind`."""
        try:
            encoded = None if body is None else msgspec.json.encode(body)
        except UnicodeEncodeError as error:
            raise InvalidInput("The text is not valid Unicode. Check the terminal's encoding.") from error
        return msgspec.json.decode(self.send(method, f"{path}?{urlencode(parameters)}", encoded), type=kind)

    def _field(self, kind: type[T], name: str, method: str, path: str, body: object = None) -> T:
        return msgspec.json.decode(self.call(dict[str, msgspec.Raw], method, path, body)[name], type=kind)

    def send(self, method: str, path: str, body: bytes | None = None, content_type: str = "application/json") -> bytes:
        headers = {"Authorization": f"Bearer {self._key}", "Content-Type": content_type}
        try:
            response = self._http.request(method, self.url + path, body=body, headers=headers)
        except urllib3.exceptions.HTTPError as error:
            raise Unavailable(f"tieout at {self.url} did not answer. Check that it is running.") from error
        if response.status < 300:
            return response.data
        if "problem+json" not in response.headers.get("Content-Type", ""):
            problem = {"detail": f"{self.url} answered {response.status}. Check the address."}
        elif faults := (problem := response.json()).get("faults"):
            raise InvalidQuery(*msgspec.convert(faults, list[Fault]))
        raise _ERRORS.get(response.status, TieoutError)(problem["detail"])


def _fields(query: Fields | None) -> dict[str, Any]:
    return asdict(query) if isinstance(query, QuerySpec) else dict(query or {})


def _segment(text: str) -> str:
    return quote(text, safe="")
