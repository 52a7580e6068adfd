"""The reports that a question is looked for in, with their labels kept ready in memory."""

import threading
from collections.abc import Callable, Hashable, Sequence

from cachetools import LRUCache

from tieout.agents.binder.learned.lexicon import Vocabulary
from tieout.agents.binder.learned.shortlist import Labels
from tieout.domain.document import Document, Kind
from tieout.domain.period import Period
from tieout.store.shelf import Shelf

_REPORTS = 3
_YEARS_BACK = 3
_FULL_REPORT = 1000  # Facts
_FACTS_KEPT = 300_000  # For all workspaces together.
_lock = threading.Lock()
_kept: LRUCache[Hashable, Labels] = LRUCache(_FACTS_KEPT, lambda labels: min(len(labels.ids) + 1, _FACTS_KEPT))


def likeliest(documents: Sequence[Document], periods: Sequence[Period]) -> list[Document]:
    """The first few of one company's, and whatever may correct them. A period is printed again a year later."""
    closes = max((period.closes for period in periods), default=None)

    def years_later(document: Document) -> float:
        own = document.profile.period
        years = (own.closes - closes) / 12 if own and closes else -1
        return years if years in range(_YEARS_BACK) else _YEARS_BACK

    ordered = sorted(documents, key=years_later)
    return [each for at, each in enumerate(ordered) if at < _REPORTS or _corrects(each, ordered[:_REPORTS])]


def worth_reading(
    documents: Sequence[Document], periods: Sequence[Period], size: Callable[[Document], int]
) -> list[Document]:
    """Of the likeliest, those for other periods only if none before them is a full report."""
    kept: list[Document] = []
    for each in likeliest(documents, periods):
        is_beside = not kept or each.profile.period == kept[0].profile.period or _corrects(each, kept)
        kept += [each] if is_beside or max(map(size, kept)) < _FULL_REPORT else []
    return kept


def _corrects(document: Document, reports: Sequence[Document]) -> bool:
    return document.profile.kind is Kind.CORRECTION or any(document.supersedes == each.id for each in reports)


def latest(documents: Sequence[Document]) -> int:
    """When the period of the likeliest report closes; 0 if none has one."""
    return next((each.profile.period.closes for each in documents if each.profile.period), 0)


def labels_of(document: Document, shelf: Shelf, vocabulary: Vocabulary) -> Labels:
    key = document.id, document.edition, document.uploaded_at, document.profile.company
    with _lock:
        labels = _kept.get(key)
    if labels is None:
        labels = Labels(shelf.all_facts(document), vocabulary)
        with _lock:
            _kept[key] = labels
    return labels
