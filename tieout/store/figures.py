"""What measures came to for each company, so that a screen compares columns and binds nothing twice."""

from collections.abc import Collection, Mapping
from decimal import Decimal
from typing import NamedTuple

from sqlalchemy import Engine, delete, select

from tieout.domain.access import Scope
from tieout.domain.plan import Gap, Reason
from tieout.store import schema
from tieout.store.changes import Changes
from tieout.store.database import insert_new
from tieout.store.shelf import Shelf

_figures = schema.figures.c
_FEW_COMPANIES = 500


class Settled(NamedTuple):
    sources: str
    """Stands for the documents that it was bound in."""
    amount: Decimal | None = None
    unit: str | None = None
    text: str | None = None
    gap: Gap | None = None


class Figures:
    def __init__(self, engine: Engine, workspace: str, changes: Changes) -> None:
        self._engine = engine
        self._workspace = workspace
        self._changes = changes

    def read(self, measure: str, period: str, companies: Collection[str | None]) -> dict[str | None, Settled]:
        """Some may be stale, or from documents that the reader may not see: their `sources` tell."""
        columns = ("company", "sources", "amount", "unit", "text", "reason", "detail")
        own = select(*(_figures[name] for name in columns))
        own = own.filter_by(workspace=self._workspace, measure=measure, period=period)
        own = own.where(_figures.company.in_(companies)) if len(companies) <= _FEW_COMPANIES else own
        with self._engine.connect() as connection:
            return {
                company: Settled(sources, amount and Decimal(amount), unit, text, why and Gap(Reason(why), detail))
                for company, sources, amount, unit, text, why, detail in connection.execute(own).all()
            }

    def write(self, measure: str, period: str, settled: Mapping[str | None, Settled], shelf: Shelf) -> None:
        """Keeps those for which the shelf holds all the company's documents. A narrower view's are its own affair."""
        whole = self._whole(settled, shelf)
        key = {"workspace": self._workspace, "measure": measure, "period": period}
        rows = [key | {"company": company} | _row(settled[company]) for company in whole]
        if not rows:
            return
        with self._engine.begin() as connection:
            connection.execute(delete(schema.figures).filter_by(**key).where(_figures.company.in_(whole)))
            connection.execute(insert_new(self._engine, schema.figures), rows)
        if gone := set(whole) - set(self._whole(whole, shelf)):  # A document may have been erased meanwhile.
            with self._engine.begin() as connection:
                connection.execute(delete(schema.figures).filter_by(**key).where(_figures.company.in_(gone)))

    def clear(self) -> None:
        with self._engine.begin() as connection:
            connection.execute(delete(schema.figures).filter_by(workspace=self._workspace))

    def _whole(self, companies: Collection[str | None], shelf: Shelf) -> list[str]:
        everything = self._changes.catalog().visible(Scope())
        return [each for each in companies if each and everything.about(each) == shelf.documents.about(each)]


def _row(settled: Settled) -> dict[str, str | None]:
    return {
        "sources": settled.sources,
        "amount": None if settled.amount is None else str(settled.amount),
        "unit": settled.unit,
        "text": settled.text,
        "reason": settled.gap.reason.value if settled.gap else None,
        "detail": settled.gap.detail if settled.gap else None,
    }
