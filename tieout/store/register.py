"""The register of a workspace's companies: listing, renaming, merging, aliases, and what keys are pinned to."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass, replace

from tieout.domain.company import CompanyView, RegisterEntry
from tieout.domain.errors import Conflict, InvalidInput, NotFound
from tieout.finance.companies import spelling_of, split_name
from tieout.store.catalog import Catalog
from tieout.store.changes import Changes


@dataclass(frozen=True)
class Register:
    changes: Changes

    def listed(self) -> list[CompanyView]:
        catalog = self.changes.catalog()
        return [_view(catalog, company) for company in catalog.everything.companies]

    def lasting_names(self, names: Iterable[str]) -> tuple[str, ...]:
        """Names to save companies under, which outlast any rename or merge. An unknown one is kept as it is."""
        catalog = self.changes.catalog()
        first = {each.company: each.known_as for each in catalog.entries.values() if not each.merged_into}
        return tuple(first.get(company, company) for company in _named(catalog, names))

    def current_names(self, lasting: Iterable[str]) -> tuple[str, ...]:
        catalog = self.changes.catalog()
        today = {each.known_as: each.company for each in catalog.entries.values()}
        return _named(catalog, (today.get(name, name) for name in lasting))

    def rename(self, company: str, name: str) -> CompanyView:
        with self.changes.begin() as change:
            entry = _entry(change.catalog, company)
            _check_free(change.catalog, name, entry.company, "Merge the two if they are one company.")
            change.put_entries(replace(entry, renamed=name.strip()))
        return _view(self.changes.catalog(), name.strip())

    def merge(self, company: str, into: str) -> CompanyView:
        """Keys pinned to either then read both."""
        with self.changes.begin() as change:
            gone, kept = _entry(change.catalog, company), _entry(change.catalog, into)
            if gone.company == kept.company:
                raise Conflict("They are one company already.")
            parts = [gone, *(each for each in change.catalog.entries.values() if each.merged_into == gone.id)]
            kept = change.put_entries(kept, *(replace(each, merged_into=kept.id) for each in parts))[kept.id]
        return _view(self.changes.catalog(), kept.company)

    def split(self, company: str) -> CompanyView:
        """Sets apart the documents that go by this name, whether an admin merged them or their name did."""
        with self.changes.begin() as change:
            merged = (each for each in change.catalog.entries.values() if each.merged_into)
            entry = next((each for each in merged if spelling_of(company) in map(spelling_of, each.names)), None)
            apart = [replace(entry, merged_into=None)] if entry else _set_apart(change.catalog, company)
            entry = change.put_entries(*apart)[apart[0].id]
        return _view(self.changes.catalog(), entry.company)

    def set_alias(self, name: str, company: str | None) -> None:
        """None removes the alias."""
        with self.changes.begin() as change:
            catalog, spelling = change.catalog, spelling_of(name)
            changed = {
                entry.id: replace(entry, aliases=kept)
                for entry in catalog.entries.values()
                if (kept := tuple(each for each in entry.aliases if spelling_of(each) != spelling)) != entry.aliases
            }
            if company is not None:
                entry = _entry(catalog, company)
                without = catalog.changed(catalog.version, [], changed.values())
                _check_free(without, name, entry.company, "Choose another alias, or merge the two.")
                entry = changed.get(entry.id, entry)
                changed[entry.id] = replace(entry, aliases=(*entry.aliases, name))
            change.put_entries(*changed.values())

    def entry_to_pin(self, company: str, *, ahead_of_documents: bool = False) -> RegisterEntry:
        """`ahead_of_documents` takes the name on trust in a workspace that has none yet to check it against."""
        with self.changes.begin() as change:
            if ahead_of_documents and not change.catalog.documents:
                awaited = {spelling_of(each.company): each.company for each in change.catalog.entries.values()}
                entry = _entry_named(change.catalog, awaited.get(spelling_of(company), _checked(company)))
            else:
                entry = _entry(change.catalog, company)
            return change.put_entries(entry)[entry.id]


def _named(catalog: Catalog, names: Iterable[str]) -> tuple[str, ...]:
    exact = set(catalog.everything.companies)
    return tuple(dict.fromkeys(name if name in exact else catalog.named(name) or name for name in names))


def _entry(catalog: Catalog, name: str) -> RegisterEntry:
    if (company := catalog.named(_checked(name))) is None:
        alike = ", ".join(sorted(catalog.meant_by(name))[:5])
        remedy = f"Did you mean {alike}?" if alike else "Use a name that `tieout companies` lists."
        raise NotFound(f"No one company goes by “{name}”. {remedy}")
    return _entry_named(catalog, company)


def _entry_named(catalog: Catalog, company: str) -> RegisterEntry:
    own = (each for each in catalog.entries.values() if each.company == company and not each.merged_into)
    return next(own, None) or RegisterEntry(_new_id(), company, company)


def _set_apart(catalog: Catalog, name: str) -> list[RegisterEntry]:
    """An entry for the name and one for the rest, since no upload joins two entries."""
    kept = _entry(catalog, name)
    names = {each.naming.name for each in catalog.everything.about(kept.company) if each.naming.name}
    own = {each for each in names if split_name(each) == split_name(name)}
    if not own or own == names:
        raise NotFound(f"No documents of {kept.company} go by “{name}” alone. Give the name as they print it.")
    other = min(names - own) if split_name(kept.known_as) == split_name(name) else min(own)
    return [RegisterEntry(_new_id(), other, other), kept][:: 1 if other in own else -1]


def _new_id() -> str:
    return f"c_{secrets.token_hex(10)}"


def _checked(name: str) -> str:
    if not spelling_of(name):
        raise InvalidInput("The name has no letter or digit. Type the company's name.")
    return name.strip()


def _check_free(catalog: Catalog, name: str, company: str, remedy: str) -> None:
    spelling = spelling_of(_checked(name))
    entered = (each.company for each in catalog.entries.values() if spelling in map(spelling_of, each.names))
    if other := min({*catalog.going_by(name), *entered} - {company}, default=None):
        raise Conflict(f"“{name}” is already a name of {other}. {remedy}")


def _view(catalog: Catalog, company: str) -> CompanyView:
    documents = catalog.everything.about(company)
    entries = [each for each in catalog.entries.values() if each.company == company]
    aliases = {alias for document in documents for alias in document.profile.aliases}
    aliases |= {alias for entry in entries for alias in entry.aliases}
    tickers = {ticker for document in documents for ticker in document.naming.tickers}
    merged = (each.names[-1] for each in entries if each.merged_into)
    return CompanyView(company, tuple(sorted(aliases)), tuple(sorted(tickers)), tuple(sorted(merged)), len(documents))
