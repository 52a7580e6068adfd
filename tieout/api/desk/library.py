"""Reading the documents directly, without asking a question."""

from datetime import UTC, datetime

from tieout.agents import retriever, understanding
from tieout.agents.writer.phrases import Phrases
from tieout.agents.writer.references import References
from tieout.api.desk.counter import Counter
from tieout.api.desk.questions import checked_question
from tieout.domain.access import Scope
from tieout.domain.answer import Citation
from tieout.domain.query import Query
from tieout.store import Shelf


class Library(Counter):
    def search(self, text: str, scope: Scope, limit: int) -> tuple[Citation, ...]:
        shelf = self.shelf(scope)
        query = self.understand(text, shelf)
        passages = retriever.search(query, shelf, self.desk.index, limit)
        documents = {passage.document_id: shelf.document(passage.document_id) for passage in passages}
        references = References(documents, Phrases(query.language))
        for passage in passages:
            references.cite_passage(passage)
        return references.citations

    def understand(self, text: str, shelf: Shelf) -> Query:
        now = shelf.scope.as_of or datetime.now(UTC)
        return understanding.understand(checked_question(text), shelf.documents, shelf.aliases, now, None)
