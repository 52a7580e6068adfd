"""What a query may call by name."""

from dataclasses import dataclass

from tieout.domain.query import QuerySpec


@dataclass(frozen=True, slots=True)
class CompanyList:
    name: str
    companies: tuple[str, ...]
    unknown: tuple[str, ...] = ()
    """Those of them that no document is about. Answers name them under `left_out`."""


@dataclass(frozen=True, slots=True)
class StoredQuery:
    name: str
    query: QuerySpec
    title: str = ""
    built_in: bool = False


@dataclass(frozen=True, slots=True)
class MetricName:
    id: str
    en: str
    zh: str
    formula: str = ""


@dataclass(frozen=True, slots=True)
class QueryNames:
    """All that one caller's queries may name."""

    metrics: tuple[MetricName, ...]
    """With the formulas and attributes."""
    companies: tuple[str, ...]
    company_lists: tuple[str, ...]
    stored_queries: tuple[StoredQuery, ...]
    datasets: dict[str, tuple[str, ...]]
    """Each with its columns."""
