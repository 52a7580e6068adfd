"""Everything tieout keeps. Beyond finding a key's owner, every handle is born scoped to one workspace."""

import re
import secrets
from functools import cached_property
from pathlib import Path

from sqlalchemy import Engine, select, update

from tieout.domain.access import DEFAULT_WORKSPACE, DEMO_WORKSPACE, Caller, Scope
from tieout.domain.errors import InvalidInput
from tieout.domain.request import Policy
from tieout.domain.saved import CompanyList, StoredQuery
from tieout.store import schema
from tieout.store.changes import Changes
from tieout.store.database import connect, dump, insert_new, load
from tieout.store.documents import Documents
from tieout.store.figures import Figures
from tieout.store.inbox import Inbox
from tieout.store.keys import Keys, authenticate
from tieout.store.ledger import Ledger
from tieout.store.originals import Originals
from tieout.store.register import Register
from tieout.store.saved import Saved
from tieout.store.scans import Scans
from tieout.store.shelf import Shelf

__all__ = ["Shelf", "Store", "Workspace"]
_NAME = re.compile(r"[\w .-]{1,50}")


class Workspace:
    def __init__(self, engine: Engine, name: str, originals: Originals) -> None:
        self._engine = engine
        self.name = name
        changes = Changes(engine, name)
        self.documents = Documents(engine, name, originals, changes)
        self.register = Register(changes)
        self.figures = Figures(engine, name, changes)
        self.keys = Keys(engine, name, self.register)
        self.company_lists = Saved(engine, name, schema.company_lists, CompanyList)
        self.stored_queries = Saved(engine, name, schema.stored_queries, StoredQuery)
        self.inbox = Inbox(engine, name)
        self.ledger = Ledger(engine, name)
        self._policy = select(schema.workspaces.c.policy).filter_by(name=name)

    def create(self) -> "Workspace":
        if not _NAME.fullmatch(self.name):
            raise InvalidInput("A workspace's name is 1 to 50 letters, digits, spaces, dots, dashes or underscores.")
        row = {"name": self.name, "version": 0, "policy": dump(Policy())}
        with self._engine.begin() as connection:
            connection.execute(insert_new(self._engine, schema.workspaces), row)
        return self

    def exists(self) -> bool:
        with self._engine.connect() as connection:
            return connection.scalar(self._policy) is not None

    def shelf(self, scope: Scope) -> Shelf:
        return Shelf(self._engine, self.documents.catalog(), scope)

    def scans(self, document_id: str) -> Scans:
        return Scans(self._engine, self.documents.get(document_id).id)

    def policy(self) -> Policy:
        with self._engine.connect() as connection:
            return load(Policy, connection.scalar(self._policy) or "{}")

    def set_policy(self, policy: Policy) -> None:
        with self._engine.begin() as connection:
            connection.execute(update(schema.workspaces).filter_by(name=self.name).values(policy=dump(policy)))

    def erase(self, document_id: str) -> None:
        if (document := self.documents.get(document_id)).supersedes:  # First, while its title is still known.
            self.ledger.unname(document, self.documents.get(document.supersedes))
        self.documents.erase(document_id)
        self.scans(document_id).discard()
        self.figures.clear()
        self.ledger.erase(document_id, document.uploaded_at)
        if self._engine.name == "sqlite":  # Its log would still hold the old pages.
            with self._engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


class Store:
    def __init__(self, url: str, originals: Originals | Path) -> None:
        self.engine = connect(url)
        self.originals = Originals(originals) if isinstance(originals, Path) else originals
        self._workspaces: dict[str, Workspace] = {}

    @cached_property
    def installation(self) -> str:
        with self.engine.begin() as connection:
            connection.execute(insert_new(self.engine, schema.installation), {"row": 1, "name": secrets.token_hex(4)})
            return str(connection.scalar(select(schema.installation.c.name)))

    def workspace(self, name: str) -> Workspace:
        if name not in self._workspaces:
            self._workspaces.setdefault(name, Workspace(self.engine, name, self.originals))
        return self._workspaces[name]

    def workspaces(self) -> list[Workspace]:
        with self.engine.connect() as connection:
            return [self.workspace(name) for name in connection.scalars(select(schema.workspaces.c.name))]

    def usual_workspace(self) -> str:
        """The one meant where an operator names none."""
        names = [workspace.name for workspace in self.workspaces() if workspace.name != DEMO_WORKSPACE]
        if len(names) > 1 and DEFAULT_WORKSPACE not in names:
            raise InvalidInput(f"There are several workspaces ({', '.join(names)}). Name one with --workspace.")
        return names[0] if len(names) == 1 else DEFAULT_WORKSPACE

    def authenticate(self, secret: str) -> Caller | None:
        return authenticate(self.engine, secret)

    def close(self) -> None:
        self.engine.dispose()
