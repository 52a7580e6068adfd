"""The body of a query. Its schema is all that a language model may have to write queries from."""

from collections.abc import Callable
from dataclasses import fields
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, PrivateAttr, ValidationError, model_validator
from pydantic_core import ErrorDetails

from tieout.api.desk.queries import GivenQuery
from tieout.api.rest.fields import Body, Filters, Name, Prose
from tieout.api.rest.questions import BudgetFields
from tieout.domain.errors import Fault
from tieout.domain.query import QuerySpec
from tieout.finance.queries import guide, names

_MOST_FAULTS = 200


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _years(value: Any) -> Any:
    listed = [value] if isinstance(value, str | int) else value
    return [str(each) if isinstance(each, int) else each for each in listed] if isinstance(listed, list) else listed


def _joined(value: Any) -> Any:
    return ", ".join(value) if isinstance(value, list) and all(isinstance(each, str) for each in value) else value


Language = Literal["en", "zh"]
Company = Annotated[Name, Field(min_length=1)]
Companies = Annotated[list[Company] | None, BeforeValidator(_listed, json_schema_input_type=list[str] | str | None)]
Texts = Annotated[list[Prose] | None, BeforeValidator(_listed, json_schema_input_type=list[str] | str | None)]
Periods = Annotated[list[Name] | None, BeforeValidator(_years, json_schema_input_type=list[str] | str | None)]
Orders = Annotated[Prose | None, BeforeValidator(_joined, json_schema_input_type=str | list[str] | None)]


def _described(name: str, **constraints: Any) -> Any:
    return Field(None, description=guide.FIELDS[name], **constraints)


class QueryFields(Body):
    measures: Texts = _described("measures")
    companies: Companies = _described("companies")
    company_list: Name | None = _described("company_list")
    periods: Periods = _described("periods")
    where: Prose | None = _described("where")
    order_by: Orders = _described("order_by")
    limit: int | None = _described("limit", le=2**31, strict=True)
    define: Texts = _described("define")
    dataset: Name | None = _described("dataset")
    group_by: Texts = _described("group_by")
    stored: Name | None = _described("stored")
    language: Language | None = _described("language")
    _faults: tuple[Fault, ...] = PrivateAttr(())

    @model_validator(mode="wrap")
    @classmethod
    def _set_faults_aside(cls, body: Any, validate: Callable[[Any], Self]) -> Self:
        """So that they are reported together with those of the other fields' expressions."""
        try:
            return validate(body)
        except ValidationError as error:
            errors = error.errors()
            if not all(each["loc"] for each in errors):  # The body as a whole is at fault.
                raise
            faulty = {each["loc"][0] for each in errors}
            rest = validate({name: value for name, value in body.items() if name not in faulty})
            rest._faults = tuple(map(cls._fault, errors[:_MOST_FAULTS]))
            return rest

    @classmethod
    def _fault(cls, error: ErrorDetails) -> Fault:
        name, *within = error["loc"]
        field = str(name)[:80] + "".join(f"[{part}]" if isinstance(part, int) else f".{part[:80]}" for part in within)
        if error["type"] != "extra_forbidden":
            return Fault(field, f"{error['msg']}.")
        nearest = () if within else names.nearest(field, cls.model_fields)
        return Fault(field, "There is no such field. GET /v1/queries/schema lists them.", nearest)

    @property
    def given(self) -> GivenQuery:
        values = self.model_dump(include={field.name for field in fields(QuerySpec)}, exclude_none=True)
        spec = {name: tuple(value) if isinstance(value, list) else value for name, value in values.items()}
        return GivenQuery(spec, self.stored, self.language, self._faults)


class QueryRequest(Filters, QueryFields):
    """Companies × measures × periods, with a filter, an order and a limit. Only `measures` or `stored` is required."""

    model_config = ConfigDict(json_schema_extra={"examples": guide.EXAMPLES})

    conversation_id: Name | None = None
    budget: BudgetFields | None = Field(None, description="Lowers the workspace's budgets for this query")


class QueryToStore(QueryFields):
    title: Name = ""
