"""A workspace's documents and aliases at one version, held in memory: every question filters them."""

from bisect import bisect_right
from collections.abc import Mapping
from datetime import datetime
from functools import cached_property, lru_cache

from tieout.domain.access import Scope
from tieout.domain.document import Document, State
from tieout.finance.companies import Companies


class Catalog:
    def __init__(self, version: int, documents: Mapping[str, Document], aliases: Mapping[str, str]) -> None:
        self.version = version
        self.documents = documents
        self.aliases = aliases
        self._visible = lru_cache(maxsize=256)(self._filter)

    @cached_property
    def companies(self) -> Companies:
        return self.companies_besides(None)

    def companies_besides(self, document_id: str | None) -> Companies:
        live = (d for d in self.documents.values() if d.state is not State.FAILED and d.id != document_id)
        return Companies((document.profile for document in live), self.aliases)

    @cached_property
    def _effective(self) -> list[Document]:
        effective = (document for document in self.documents.values() if document.state is State.EFFECTIVE)
        return sorted(effective, key=_age)

    @cached_property
    def superseding(self) -> list[Document]:
        """Whatever an upload says, one company's document does not replace another's."""
        pairs = ((later, self.documents[later.supersedes]) for later in self._effective if later.supersedes)
        return [later for later, earlier in pairs if len({later.profile.company, earlier.profile.company} - {None}) < 2]

    @cached_property
    def _public_companies(self) -> Companies:
        """A pin is resolved among these, so that no private upload can make it ambiguous."""
        public = (document for document in self.documents.values() if document.public)
        return Companies((document.profile for document in public), self.aliases)

    def visible(self, scope: Scope) -> tuple[tuple[Document, ...], frozenset[str]]:
        """What a question may rest on, oldest first, and its ids. Equal scopes get the very same tuple."""
        if scope.withdrawn_too:
            kept = (each for each in self.documents.values() if each.state in (State.EFFECTIVE, State.WITHDRAWN))
            return self._narrowed(scope, sorted(kept, key=_age))
        published = len(self._effective)
        if scope.as_of:
            published = bisect_right(self._effective, scope.as_of, key=lambda document: document.published_at)
        return self._visible(Scope(scope.pin, scope.company, scope.document_ids), published)

    def _filter(self, scope: Scope, published: int) -> tuple[tuple[Document, ...], frozenset[str]]:
        return self._narrowed(scope, self._effective[:published])

    def _narrowed(self, scope: Scope, documents: list[Document]) -> tuple[tuple[Document, ...], frozenset[str]]:
        if scope.pin is not None:
            documents = [document for document in documents if self.is_open_to(scope.pin, document)]
        if scope.company is not None:
            meant = self.companies.meant_by(scope.company)
            documents = [document for document in documents if document.profile.company in meant]
        if scope.document_ids is not None:
            wanted = set(scope.document_ids)
            documents = [document for document in documents if document.id in wanted]
        return tuple(documents), frozenset(document.id for document in documents)

    def is_open_to(self, pin: str, document: Document) -> bool:
        company = self._public_companies.named(pin)
        return document.public and company is not None and document.profile.company == company


def _age(document: Document) -> tuple[datetime, datetime]:
    return document.published_at, document.uploaded_at
