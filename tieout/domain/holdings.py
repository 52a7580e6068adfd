"""Documents with look-ups that cost about the same among ten or ten thousand, also just after a change."""

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from functools import cached_property
from typing import Any, TypeVar

from tieout.domain.document import Document

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)
Filing = Callable[[Document], Iterable[Key]]
"""The keys to file a document under, each once. A module's own function, since look-ups are kept by it."""
Filed = Mapping[Key, tuple[Document, ...]]

_FEW_COMPANIES = 100
_DERIVED_KEPT = 64


def age(document: Document) -> tuple[datetime, datetime, str]:
    return document.published_at, document.uploaded_at, document.id


def recency(document: Document) -> tuple[date, str]:
    """For ordering sources. One that gives no date is never the newer, whenever it was uploaded."""
    return document.issued or date.min, document.id


def _by_company(document: Document) -> tuple[str | None]:
    return (document.profile.company,)


class Holdings(tuple[Document, ...]):
    """Oldest first. A look-up is built when first used, and from then on mended for each change."""

    @classmethod
    def of(cls, documents: Sequence[Document]) -> "Holdings":
        return documents if isinstance(documents, Holdings) else cls(documents)

    @cached_property
    def by_id(self) -> dict[str, Document]:
        return {document.id: document for document in self}

    @cached_property
    def companies(self) -> tuple[str, ...]:
        return tuple(sorted(filter(None, self.by(_by_company))))

    @cached_property
    def _filed(self) -> dict[Filing[Any], Filed[Any]]:
        return {}

    def by(self, filing: Filing[Key]) -> Filed[Key]:
        if filing not in self._filed:
            self._filed[filing] = {key: tuple(each) for key, each in grouped(self, filing).items()}
        return self._filed[filing]

    @cached_property
    def _derived(self) -> dict[Hashable, Any]:
        return {}

    def derived(self, key: Hashable, derive: Callable[[], Item]) -> Item:
        """Something that follows from these documents alone, kept for as long as they stand."""
        if (found := self._derived.get(key)) is None:
            if len(self._derived) >= _DERIVED_KEPT:
                self._derived.clear()
            found = self._derived[key] = derive()
        return found

    def about(self, *companies: str | None) -> list[Document]:
        """None stands for the documents that state no company."""
        wanted, filed = set(companies), self.by(_by_company)
        if len(wanted) > _FEW_COMPANIES:  # One pass is then quicker than sorting.
            return [document for document in self if document.profile.company in wanted]
        found = [document for company in wanted for document in filed.get(company, ())]
        return sorted(found, key=age) if len(wanted) > 1 else found

    def oldest(self, count: int) -> "Holdings":
        if count in (0, len(self)):
            return self if count else Holdings()
        part = _Oldest(self[:count])
        part.whole = self
        return part

    def changed(self, gone: Collection[Document], new: Collection[Document]) -> "Holdings":
        if not gone and not new:
            return self
        after = Holdings(_mended(self, gone, new))
        after.by_id = self.by_id | {document.id: document for document in new}
        for key in {document.id for document in gone} - {document.id for document in new}:
            del after.by_id[key]
        after._filed = {filing: _refiled(filed, filing, gone, new) for filing, filed in self._filed.copy().items()}
        if _by_company in after._filed:  # Nearly in order already, and so quick to sort.
            moved = {company for each in (*gone, *new) if (company := each.profile.company)}
            kept = [company for company in self.companies if company not in moved]
            after.companies = tuple(sorted([*kept, *filter(after.by(_by_company).get, moved)]))
        return after


class _Oldest(Holdings):
    """Those published by some time. It looks through the look-ups of the whole, and builds none."""

    whole: Holdings

    @cached_property
    def companies(self) -> tuple[str, ...]:
        present = {document.profile.company for document in self}
        return tuple(filter(present.__contains__, self.whole.companies))

    def by(self, filing: Filing[Key]) -> Filed[Key]:
        return _Until(self.whole.by(filing), self[-1])


class _Until(Mapping[Key, tuple[Document, ...]]):
    def __init__(self, filed: Filed[Key], newest: Document) -> None:
        self._filed = filed
        self._newest = age(newest)

    def __getitem__(self, key: Key) -> tuple[Document, ...]:
        documents = self._filed[key]
        if count := bisect_right(documents, self._newest, key=age):
            return documents[:count]
        raise KeyError(key)

    def __iter__(self) -> Iterator[Key]:
        return (key for key in self._filed if key in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def grouped(items: Iterable[Item], keys: Callable[[Item], Iterable[Key]]) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        for key in keys(item):
            groups[key].append(item)
    return groups


def _mended(ordered: Sequence[Document], gone: Iterable[Document], new: Iterable[Document]) -> list[Document]:
    if not ordered:
        return sorted(new, key=age)
    mended = list(ordered)
    for document in gone:
        del mended[bisect_left(mended, age(document), key=age)]
    for document in new:
        insort(mended, document, key=age)
    return mended


def _refiled(before: Filed[Key], filing: Filing[Key], gone: Iterable[Document], new: Iterable[Document]) -> Filed[Key]:
    filed, leaving, coming = dict(before), grouped(gone, filing), grouped(new, filing)
    for key in {*leaving, *coming}:
        if documents := _mended(filed.get(key, ()), leaving.get(key, ()), coming.get(key, ())):
            filed[key] = tuple(documents)
        else:
            del filed[key]
    return filed
