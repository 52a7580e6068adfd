"""Runs a query over companies: first its rows are selected, then their cells filled."""

import threading
from collections.abc import Sequence

from tieout.agents.executor import filling, selecting
from tieout.agents.executor.cells import Cells
from tieout.agents.executor.columns import Columns
from tieout.agents.executor.resolving import resolve
from tieout.agents.executor.sources import ShelfSource
from tieout.domain.document import Document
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

    def deciding_documents(self) -> Sequence[Document]:
        """Those that the answer may rest on without citing them."""
        query, documents = self._resolved.query, self._cells.source.shelf.documents
        nodes = [node for each in query.all_measures for node in each.nodes]
        if not query.companies:
            return documents if any(self._resolved.companies) else ()
        if query.where or query.order_by or any(node.is_aggregate or node.op == "rank" for node in nodes):
            return documents.about(*self._resolved.companies, *(node.text for node in nodes if node.op == "of"))
        return ()

    def select(self) -> Selection:
        return selecting.select(self._resolved, Columns(self._resolved.companies, self._cells, self._kept))

    def fill(self, selection: Selection) -> Executed:
        return filling.fill(self._resolved.query, selection, Columns(selection.passed, self._cells, self._kept))
