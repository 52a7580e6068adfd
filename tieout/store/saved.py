"""What a workspace keeps under names of its own choosing: lists of companies, and queries."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from sqlalchemy import Engine, Table, delete, select, update

from tieout.domain.saved import CompanyList, StoredQuery
from tieout.store.database import dump, insert_new, load

T = TypeVar("T", CompanyList, StoredQuery)


@dataclass(frozen=True)
class Saved(Generic[T]):
    engine: Engine
    workspace: str
    table: Table
    kind: type[T]

    def names(self) -> list[str]:
        with self.engine.connect() as connection:
            return sorted(connection.scalars(select(self.table.c.name).filter_by(workspace=self.workspace)))

    def get(self, name: str) -> T | None:
        with self.engine.connect() as connection:
            body = connection.scalar(select(self.table.c.body).filter_by(workspace=self.workspace, name=name))
        return load(self.kind, body) if body else None

    def put(self, value: T) -> None:
        key, body = {"workspace": self.workspace, "name": value.name}, dump(value)
        with self.engine.begin() as connection:
            if not connection.execute(insert_new(self.engine, self.table), key | {"body": body}).rowcount:
                connection.execute(update(self.table).filter_by(**key).values(body=body))

    def delete(self, name: str) -> None:
        with self.engine.begin() as connection:
            connection.execute(delete(self.table).filter_by(workspace=self.workspace, name=name))
