"""Runs a query over companies: first its rows are selected, then their cells filled."""

import threading

from tieout.agents.executor import filling, selecting
from tieout.agents.executor.cells import Cells
from tieout.agents.executor.columns import Columns
from tieout.agents.executor.resolving import resolve
from tieout.agents.executor.sources import ShelfSource
from tieout.domain.query import Query
from tieout.domain.selection import Executed, Selection
from tieout.search import Index
from tieout.store import Shelf
from tieout.store.figures import Figures


class Executor:
    def __init__(
        self,
        query: Query,
        shelf: Shelf,
        index: Index,
        kept: Figures,
        language: str = "en",
        cancelled: threading.Event | None = None,
    ) -> None:
        self._resolved, self._kept = resolve(query, shelf), kept
        self._cells = Cells(ShelfSource(shelf, index, query.define, language), cancelled or threading.Event())

    def select(self) -> Selection:
        return selecting.select(self._resolved, Columns(self._resolved.companies, self._cells, self._kept))

    def fill(self, selection: Selection) -> Executed:
        return filling.fill(self._resolved.query, selection, Columns(selection.passed, self._cells, self._kept))
