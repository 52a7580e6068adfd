"""A workspace's documents and register at one version, held in memory: every question filters them."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cached_property, lru_cache

from tieout.domain.access import Scope
from tieout.domain.company import RegisterEntry
from tieout.domain.document import Document, Kind, Profile, State
from tieout.domain.holdings import Holdings, age
from tieout.finance.companies import Companies, spelling_of

_SCOPES_KEPT = 64
_OPENING = 4


class Catalog:
    """Each is made from the one before, so a change costs little however many documents there are."""

    def __init__(
        self, version: int, everything: Holdings, effective: Holdings, entries: Mapping[str, RegisterEntry]
    ) -> None:
        self.version = version
        self.documents: Mapping[str, Document] = everything.by_id
        self.entries = entries
        self.everything = everything
        self._effective = effective
        self._visible: dict[tuple[Scope, int], Holdings] = {}
        self._pins: dict[str, str | None] = {}

    @classmethod
    def empty(cls) -> "Catalog":
        return cls(0, Holdings(), Holdings(), {})

    @cached_property
    def aliases(self) -> dict[str, str]:
        """The names that admins have added, each with its company."""
        return {alias: entry.company for entry in self.entries.values() for alias in entry.aliases}

    def changed(
        self, version: int, documents: Collection[Document], entries: Iterable[RegisterEntry] = ()
    ) -> "Catalog":
        gone = [self.documents[document.id] for document in documents if document.id in self.documents]
        effective = self._effective.changed(_effective(gone), _effective(documents))
        register = {**self.entries, **{entry.id: entry for entry in entries}}
        return Catalog(version, self.everything.changed(gone, documents), effective, register)

    def named(self, name: str, among: Holdings | None = None) -> str | None:
        return self._companies(name, _is_among(among), self.aliases).named(name)

    def going_by(self, name: str) -> set[str]:
        """Every company with this name, whether in full or for short."""
        return self._companies(name, _is_live, self.aliases).going_by(name)

    def meant_by(self, name: str, among: Holdings | None = None) -> set[str]:
        """The companies that a filter stands for."""
        return self._companies(name, _is_among(among), self.aliases).meant_by(name)

    def is_open_to(self, pin: str, document: Document) -> bool:
        company = self.pinned(pin)
        return document.public and company is not None and document.profile.company == company

    def successors(self, scope: Scope) -> dict[str, Document]:
        """Whatever an upload says, one company's document does not replace another's."""
        visible = self.visible(scope)
        return {
            earlier: later
            for earlier, successors in visible.by(_by_predecessor).items()
            for later in _effective(successors)
            if len({later.profile.company, self.documents[earlier].profile.company} - {None}) < 2
        }

    def private_corrections(self, company: str | None, as_of: datetime | None = None) -> dict[str, frozenset[str]]:
        """By id, those that correct or supersede what the public can see, each with all that it supersedes."""
        about = self._effective.about(company)
        ids, later = {each.id for each in about}, self._effective.by(_by_predecessor).values()
        # A new version need not name the company; and one that is to be published tomorrow is known today.
        nameless = (each for some in later for each in some if each.profile.company is None)
        about += (each for each in nameless if not ids.isdisjoint(self._superseded_by(each)))
        own = [
            each
            for each in about
            if not as_of or each.published_at <= as_of or (not each.public and each.uploaded_at <= as_of)
        ]
        public = {each.id for each in own if each.public} if company else set()
        replaced = {earlier for each in own if each.public for earlier in self._superseded_by(each)}
        return {
            each.id: earlier
            for each in own
            if public and not each.public and each.id not in replaced
            if public & (earlier := frozenset(self._superseded_by(each))) or each.profile.kind is Kind.CORRECTION
        }

    def _superseded_by(self, document: Document) -> Iterator[str]:
        while document.supersedes:
            yield document.supersedes
            document = self.documents[document.supersedes]

    def visible(self, scope: Scope) -> Holdings:
        """What a question may rest on."""
        if scope.withdrawn_too:
            kept = self._narrowed(scope, self.everything)
            return Holdings(each for each in kept if each.state in (State.EFFECTIVE, State.WITHDRAWN))
        published = len(self._effective)
        if scope.as_of:
            published = bisect_right(self._effective, scope.as_of, key=lambda document: document.published_at)
        key = Scope(scope.pin, scope.company, scope.document_ids), published
        if (visible := self._visible.get(key)) is None:
            if len(self._visible) >= _SCOPES_KEPT:
                self._visible.clear()
            visible = self._visible[key] = Holdings.of(self._narrowed(scope, self._effective.oldest(published)))
        return visible

    def _narrowed(self, scope: Scope, among: Holdings) -> Sequence[Document]:
        documents: Sequence[Document] = among
        if scope.document_ids is not None:
            documents = sorted((among.by_id[each] for each in set(scope.document_ids) if each in among.by_id), key=age)
        if scope.company is not None:
            documents = Holdings.of(documents).about(*self.meant_by(scope.company))
        if scope.pin is not None:
            own = Holdings.of(documents).about(self.pinned(scope.pin))
            documents = [document for document in own if self.is_open_to(scope.pin, document)]
        return documents

    def pinned(self, pin: str) -> str | None:
        """A name is sought among public documents and never among aliases, so that neither can redirect it."""
        if pin in self.entries:
            return self.entries[pin].company
        if pin not in self._pins:
            self._pins[pin] = self._companies(pin, lambda document: document.public, {}).named(pin)
        return self._pins[pin]

    def _companies(self, name: str, counts: Callable[[Document], bool], known: Mapping[str, str]) -> Companies:
        """Those that the name could mean: any with a name or an alias that opens as it does."""
        opening = _opening(name)
        aliases = {alias: company for alias, company in known.items() if opening in _openings(alias)}
        filed = self.everything.by(_by_opening)
        alike = (each for key in {opening, *map(_opening, aliases.values())} for each in filed.get(key, ()))
        return Companies((document.profile for document in alike if counts(document)), aliases)


def _is_live(document: Document) -> bool:
    return document.state is not State.FAILED


def _is_among(holdings: Holdings | None) -> Callable[[Document], bool]:
    return _is_live if holdings is None else lambda document: document.id in holdings.by_id


def _effective(documents: Iterable[Document]) -> list[Document]:
    return [document for document in documents if document.state is State.EFFECTIVE]


def _names(profile: Profile) -> tuple[str, ...]:
    return (profile.company, *profile.aliases) if profile.company else ()


def _opening(name: str) -> str:
    return spelling_of(name)[:_OPENING]


@lru_cache(maxsize=50_000)
def _openings(name: str) -> frozenset[str]:
    opening = _opening(name)
    return frozenset({opening, *(opening[:length] for length in range(1, len(opening)))})


def _by_opening(document: Document) -> set[str]:
    return {opening for name in _names(document.profile) for opening in _openings(name)}


def _by_predecessor(document: Document) -> list[str]:
    return [document.supersedes] if document.supersedes else []
