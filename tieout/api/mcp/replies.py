"""Replies in few tokens: a table's answer runs to hundreds of bytes a cell, and a model needs about twenty."""

from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel, Field

from tieout.domain.answer import Answer
from tieout.domain.saved import QueryNames

_MOST_CELLS = 2_000
_MOST_NAMES = 300


class Tabled(BaseModel):
    id: str
    status: str
    text: str
    table: list[str] = Field(description="The headings, then the rows. [A23 *1] is page 23 of source A, and note 1.")
    notes: list[str] = Field(description="Pass these on: they name what is missing, left out or not alike.")
    sources: list[str]


class Named(BaseModel):
    names: list[str]
    more: int = Field(description="How many were left off. Narrow the list with `containing`.")


def tabled(answer: Answer) -> Tabled:
    grid = answer.grid()
    if (cells := len(grid.lines) * len(grid.headings)) > _MOST_CELLS:
        raise ToolError(f"The table has {cells:,} cells. Ask for {_MOST_CELLS:,} at most: add `limit` or `where`.")
    lines = [(grid.corner, grid.headings), *grid.lines] if grid.lines else []
    table = [" | ".join(map(str, (name, *entries))) for name, entries in lines] + list(grid.totals)
    notes = [*grid.notes, *answer.degraded]
    return Tabled(
        id=answer.id, status=answer.status, text=answer.caption, table=table, notes=notes, sources=list(grid.sources)
    )


def named(names: QueryNames, kind: str, containing: str) -> Named:
    """An id alone, unless it was searched for."""
    described = {
        "metrics": [(each.id, _defined(f"{each.en}, {each.zh}", each.formula)) for each in names.metrics],
        "companies": [(each, "") for each in names.companies],
        "company_lists": [(each, "") for each in names.company_lists],
        "stored_queries": [(each.name, _defined(each.title, *each.query.measures)) for each in names.stored_queries],
        "datasets": [(f"{name}: {', '.join(columns)}", "") for name, columns in names.datasets.items()],
    }[kind]
    found = [
        f"{name}: {more}" if containing and more else name
        for name, more in described
        if containing.casefold() in f"{name} {more}".casefold()
    ]
    return Named(names=found[:_MOST_NAMES], more=len(found[_MOST_NAMES:]))


def _defined(title: str, *parts: str) -> str:
    return " = ".join(filter(None, (title, ", ".join(parts))))
