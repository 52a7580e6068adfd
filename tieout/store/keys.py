"""API keys. Only a digest is kept; a key is long and random, so a fast hash is enough."""

import hashlib
import secrets
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from sqlalchemy import Engine, bindparam, insert, select, update

from tieout.domain.access import Caller, Key, Role
from tieout.domain.errors import InvalidInput, NotFound
from tieout.store import schema
from tieout.store.database import dump, load

_keys = schema.keys.c
_BY_DIGEST = select(_keys.body).where(_keys.digest == bindparam("digest"))


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def authenticate(engine: Engine, secret: str) -> Caller | None:
    with engine.connect() as connection:
        body = connection.scalar(_BY_DIGEST, {"digest": _digest(secret)})
    if body is None:
        return None
    key = load(Key, body)
    expired = key.expires_at is not None and key.expires_at <= datetime.now(UTC)
    return None if key.revoked_at or expired else key.caller


@dataclass(frozen=True)
class Keys:
    engine: Engine
    workspace: str

    def create(
        self, role: Role, company: str | None = None, name: str | None = None, expires_at: datetime | None = None
    ) -> tuple[Key, str]:
        """The key and its secret, which cannot be had again."""
        if company is not None and not company.strip():
            raise InvalidInput("The company to pin the key to is empty. Name one, or leave it out.")
        secret = f"tk_{secrets.token_urlsafe(32)}"
        caller = Caller(f"k_{secrets.token_hex(6)}", self.workspace, role, company, name)
        key = Key(caller, datetime.now(UTC), expires_at)
        row = {"digest": _digest(secret), "workspace": self.workspace, "id": caller.id, "body": dump(key)}
        with self.engine.begin() as connection:
            connection.execute(insert(schema.keys), row)
        return key, secret

    def all(self) -> list[Key]:
        with self.engine.connect() as connection:
            bodies = connection.scalars(select(_keys.body).where(_keys.workspace == self.workspace))
            return sorted((load(Key, body) for body in bodies), key=lambda key: key.created_at)

    def revoke(self, key_id: str) -> Key:
        own = (_keys.workspace == self.workspace) & (_keys.id == key_id)
        with self.engine.begin() as connection:
            if (body := connection.scalar(select(_keys.body).where(own))) is None:
                raise NotFound("There is no such key. List the keys to see their ids.")
            key = load(Key, body)
            key = replace(key, revoked_at=key.revoked_at or datetime.now(UTC))
            connection.execute(update(schema.keys).where(own).values(body=dump(key)))
        return key
