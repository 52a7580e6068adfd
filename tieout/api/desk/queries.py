"""Running queries, and keeping the lists of companies and the stored queries that they may name."""

import asyncio
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse
from typing import Any

from tieout.agents.executor import dataset_names, datasets
from tieout.agents.risk.sheets import spreadsheets
from tieout.api.desk.counter import Counter
from tieout.api.desk.questions import Questions
from tieout.domain.access import Role, Scope
from tieout.domain.answer import Answer
from tieout.domain.errors import Conflict, Fault, InvalidInput, InvalidQuery, NotFound
from tieout.domain.query import Query, QuerySpec, comparisons
from tieout.domain.request import digest
from tieout.domain.saved import CompanyList, QueryNames, StoredQuery
from tieout.finance.queries import built_in, names, printing, validation
from tieout.finance.words import language_of
from tieout.store import Shelf

_SHOWN_CHARACTERS = 500
_CANDIDATES = 10
_NAME = re.compile(r"\w([\w .&-]{0,48}\w)?")
_NO_LIST = "There is no list “{}”. `tieout lists` shows them."
_NO_QUERY = "There is no stored query “{}”. `tieout queries` shows them."


@dataclass(frozen=True)
class GivenQuery:
    fields: Mapping[str, Any]
    """Those of a `QuerySpec` that the caller set."""
    stored: str | None = None
    language: str | None = None
    faults: tuple[Fault, ...] = ()
    """Of the fields that could not be read, and so are not among `fields`."""


class Queries(Counter):
    """A key pinned to a company faces the public, so it has the built-in queries alone, and no list."""

    async def run(
        self,
        given: GivenQuery,
        scope: Scope = Scope(),
        *,
        conversation_id: str | None = None,
        idempotency_key: str | None = None,
        budget: Mapping[str, float] | None = None,
        wait: float = 0,
    ) -> Answer:
        language = given.language or language_of(f"{given.fields} {given.stored} {self._own_query(given.stored)}")
        spec = await asyncio.to_thread(self._resolved, replace(given, language=language), scope)
        line = printing.in_a_line(spec)
        text = line if len(line) <= _SHOWN_CHARACTERS else f"{line[:_SHOWN_CHARACTERS]}…"
        questions = Questions(self.desk, self.caller)
        request = questions.admitted(text, scope, conversation_id, idempotency_key, budget)
        fingerprint = digest(given, scope, conversation_id, budget)
        return await questions.submit(replace(request, query=spec, language=language, fingerprint=fingerprint), wait)

    def names(self, language: str) -> QueryNames:
        shelf, lists, stored = self.shelf(), tuple(self._list_names()), tuple(self.stored_queries(language))
        columns = {
            dataset_names.name_of(sheet, shelf): tuple(column.name for column in sheet.dataset.columns)
            for sheet in spreadsheets(shelf)
        }
        return QueryNames(names.listed(), shelf.documents.companies, lists, stored, columns)

    def company_lists(self) -> list[CompanyList]:
        return [found for name in self._list_names() if (found := self._list(name))]

    def company_list(self, name: str) -> CompanyList:
        if (found := self._list(name)) is None:
            raise NotFound(_NO_LIST.format(name))
        return found

    def save_list(self, name: str, companies: Sequence[str]) -> CompanyList:
        self._check_saving(name)
        if faults := list(_ambiguous(self.shelf(), _places("companies", companies))):
            raise InvalidQuery(*faults)
        self.workspace.company_lists.put(CompanyList(name, self.workspace.register.lasting_names(companies)))
        return self.company_list(name)

    def delete_list(self, name: str) -> CompanyList:
        self.require(Role.ADMIN)
        gone = self.company_list(name)
        if users := [each.name for each in self.stored_queries() if each.query.company_list == name]:
            raise Conflict(f"Stored queries use this list: {', '.join(users)}. Change or delete them first.")
        self.workspace.company_lists.delete(name)
        return gone

    def stored_queries(self, language: str = "en") -> list[StoredQuery]:
        own = map(self._own_query, [] if self.caller.pin else self.workspace.stored_queries.names())
        return list((built_in.queries(language) | {each.name: each for each in own if each}).values())

    def stored_query(self, name: str, language: str = "en") -> StoredQuery:
        if (found := self._own_query(name) or built_in.queries(language).get(name)) is None:
            raise NotFound(_NO_QUERY.format(name))
        return found

    def save_query(self, name: str, title: str, given: GivenQuery) -> StoredQuery:
        """One that starts from another stored query is a copy of it."""
        self._check_saving(name)
        if name in built_in.queries():
            raise Conflict(f"“{name}” is built in. Choose another name.")
        self._resolved(given, Scope())
        spec = self._merged(given)
        lasting = replace(spec, companies=self.workspace.register.lasting_names(spec.companies))
        self.workspace.stored_queries.put(StoredQuery(name, lasting, title))
        return self.stored_query(name)

    def delete_query(self, name: str) -> StoredQuery:
        self.require(Role.ADMIN)
        if (gone := self.stored_query(name)).built_in:
            raise Conflict(f"“{name}” is built in, and stays. Store a query of your own beside it.")
        self.workspace.stored_queries.delete(name)
        return gone

    def _check_saving(self, name: str) -> None:
        self.require(Role.ADMIN)
        self.require_workspace()
        if not _NAME.fullmatch(name):
            raise InvalidInput("That is no name to save under. Use up to 50 letters, digits, spaces, dots and dashes.")

    def _resolved(self, given: GivenQuery, scope: Scope) -> QuerySpec:
        """Canonical, and with its list's companies, so that no later change to what it names can alter it."""
        unread, faults = list(given.faults), list[Fault]()
        try:
            spec = self._merged(given)
        except NotFound as error:
            known = (each.name for each in self.stored_queries())
            unread.append(Fault("stored", str(error), names.nearest(given.stored or "", known)))
            spec = QuerySpec(**given.fields)
        named = _places("companies", spec.companies)
        if (name := spec.company_list) is not None:
            if found := self._list(name):
                named += (("company_list", company) for company in found.companies)
            else:
                faults.append(Fault("company_list", _NO_LIST.format(name), names.nearest(name, self._list_names())))
        spec = replace(spec, companies=tuple(dict.fromkeys(company for _, company in named)), company_list=None)
        try:
            query = validation.read(spec)
            named += _named_in_expressions(query)
            if query.dataset:
                datasets.check(spec, self.shelf(scope))
        except InvalidQuery as error:
            # The measures may be missing only because they, or the query that has them, could not be read.
            is_explained = not spec.measures and any(each.field.startswith(("measures", "stored")) for each in unread)
            faults += (each for each in error.faults if not (is_explained and each.field == "measures"))
        if faults := [*unread, *faults, *_ambiguous(self.shelf(scope), named)]:
            raise InvalidQuery(*faults)
        return printing.as_spec(query)

    def _merged(self, given: GivenQuery) -> QuerySpec:
        base = QuerySpec() if given.stored is None else self.stored_query(given.stored, given.language or "en").query
        if given.fields.keys() & {"companies", "company_list"}:
            base = replace(base, companies=(), company_list=None)
        return replace(base, **given.fields)

    def _own_query(self, name: str | None) -> StoredQuery | None:
        if name is None or self.caller.pin or (saved := self.workspace.stored_queries.get(name)) is None:
            return None
        companies = self.workspace.register.current_names(saved.query.companies)
        return replace(saved, query=replace(saved.query, companies=companies))

    def _list_names(self) -> list[str]:
        return [] if self.caller.pin else self.workspace.company_lists.names()

    def _list(self, name: str) -> CompanyList | None:
        if self.caller.pin or (saved := self.workspace.company_lists.get(name)) is None:
            return None
        companies, shelf = self.workspace.register.current_names(saved.companies), self.shelf()
        inexact = set(companies).difference(shelf.documents.companies)
        return CompanyList(name, companies, tuple(sorted(filterfalse(shelf.companies_meant, inexact))))


def _places(field: str, companies: Iterable[str]) -> list[tuple[str, str]]:
    return [(f"{field}[{at}]", company) for at, company in enumerate(companies)]


def _named_in_expressions(query: Query) -> list[tuple[str, str]]:
    measures = {
        "measures": query.measures,
        "where": [side for each in comparisons(query.where) for side in (each.left, each.right)],
        "order_by": [each.measure for each in query.order_by],
    }
    nodes = ((field, node) for field, some in measures.items() for measure in some for node in measure.nodes)
    return [] if query.dataset else list(dict.fromkeys((field, node.text) for field, node in nodes if node.op == "of"))


def _ambiguous(shelf: Shelf, named: Iterable[tuple[str, str]]) -> Iterator[Fault]:
    exact = set(shelf.documents.companies)
    for field, name in named:
        if name not in exact and len(meant := shelf.companies_meant(name)) > 1:
            message = f"“{name}” could mean {len(meant):,} companies. Name one of them."
            yield Fault(field, message, tuple(sorted(meant)[:_CANDIDATES]))
