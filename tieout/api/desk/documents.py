import asyncio
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from tieout.activities.ingest import Job
from tieout.agents.embargo import Embargo
from tieout.api.desk.counter import Counter
from tieout.api.desk.library import cited_facts
from tieout.domain.access import Role, Scope
from tieout.domain.answer import CitedFact
from tieout.domain.dataset import NUMBERS_A_TABLE
from tieout.domain.document import Document, DocumentView, FootingCheck, Kind, State
from tieout.domain.errors import InvalidInput, NotFound
from tieout.domain.fact import Passage
from tieout.domain.request import Upload
from tieout.reading import readers
from tieout.reading.corrections import correction
from tieout.reading.pictures import render_page
from tieout.store.documents import revision_of
from tieout.store.waiting import line_of

_EMBARGO = (
    "It is private, so keys pinned to the company get neither the figures that it corrects nor its own. "
    "Make it public once it is published."
)


@dataclass(frozen=True)
class Contents:
    facts: list[CitedFact]
    passages: list[Passage]
    passage_count: int
    sums_checked: int
    unfooted: list[FootingCheck]
    """These two are of the whole document."""


@dataclass(frozen=True)
class DocumentList:
    documents: list[DocumentView]
    total: int
    """On all pages together."""


class Documents(Counter):
    async def upload(self, file: Path, filename: str, upload: Upload, wait: float = 0) -> DocumentView:
        self.require(Role.ADMIN)
        async with self.desk.turns.upload(self.workspace.name):
            self.desk.admission.check_documents(line_of(self.workspace.documents.catalog()).new)
            self.desk.admission.check_space(file.stat().st_size)
            await asyncio.to_thread(self.desk.inspector.run, readers.check_file, file, filename, seconds=20)
            document = await asyncio.to_thread(lambda: self.workspace.create().documents.stage(file, filename, upload))
            await self._read(document)
        return await self.get(document.id, wait)

    async def amend(
        self, document_id: str, changes: Upload, reread: bool = False, wait: float = 0, seen: Collection[str] = ()
    ) -> DocumentView:
        self.require(Role.ADMIN)
        document = await asyncio.to_thread(self.workspace.documents.amend, document_id, changes, reread, seen)
        await self._read(document, background=reread)
        return await self.get(document.id, wait)

    async def reread_all(self) -> DocumentList:
        self.require(Role.ADMIN)
        effective = [document for document in self.shelf().listed() if document.state is State.EFFECTIVE]
        return DocumentList([await self.amend(each.id, Upload(), reread=True) for each in effective], len(effective))

    async def _read(self, document: Document, background: bool = False) -> None:
        if document.is_being_read:
            job = Job(self.workspace.name, document.id, document.pending)
            await self.desk.workflows.start_ingest(job, background=background)

    async def get(self, document_id: str, wait: float = 0, indexed: bool = False) -> DocumentView:
        def ready(document: Document) -> bool:
            embedding = indexed and document.state is State.EFFECTIVE and not document.indexed
            return not (document.is_being_read or embedding)

        return self._view(
            await self.desk.watch.until(document_id, wait, lambda: self.shelf().document(document_id), ready)
        )

    def listed(self, company: str | None, offset: int, limit: int | None) -> DocumentList:
        found = self.shelf(Scope(company=company)).listed()
        return DocumentList([self._view(document) for document in found[offset:][:limit]], len(found))

    def original(self, document_id: str) -> tuple[Document, Path]:
        document = self.shelf().document(document_id)
        return document, self.workspace.documents.original(document.id)

    async def page_image(self, document_id: str, page: int) -> bytes:
        document, path = self.original(document_id)
        if not 1 <= page <= (document.pages or 0):
            raise NotFound("The document has no such page. Only PDF files have pages.")
        return await asyncio.to_thread(self.desk.inspector.run, render_page, path, page, seconds=20)

    def contents(self, document_id: str, page: int | None, passage: int | None) -> Contents:
        """What was read from one page, or from one passage of a file with no pages."""
        document = self.shelf().document(document_id)
        shelf = self.workspace.shelf(Scope(self.caller.pin, document_ids=(document.id,), withdrawn_too=True))
        passages = shelf.all_passages(document)
        shown = [each for each in passages if (each.number == (passage or 0) if page is None else each.page == page)]
        if page is None and passage and NUMBERS_A_TABLE <= passage < 100 * NUMBERS_A_TABLE:
            shown = shelf.passages([(document.id, passage)])
        facts = shelf.facts_in_passages((document.id, each.number) for each in shown)
        checks, embargo = shelf.checks(document), Embargo(self.shelf())
        unfooted = [] if embargo.is_in_force else [check for check in checks if not check.foots]
        facts = [fact for fact in facts if not embargo.on_fact(fact)]
        shown = [each for each in shown if not embargo.on_passage(each)]
        return Contents(
            cited_facts(facts, shelf, document.profile.language), shown, len(passages), len(checks), unfooted
        )

    async def correct(self, document_id: str, fact_id: str, printed: str, wait: float) -> DocumentView:
        """As a new edition. `printed` is what the page prints; the scale and unit stay unless it states them."""
        self.require(Role.ADMIN)
        facts = self.shelf(Scope(document_ids=(document_id,))).facts([fact_id])
        if not facts:
            raise NotFound("There is no such fact in that document. Use an id from its contents.")
        if facts[0].source.passage >= NUMBERS_A_TABLE:
            raise InvalidInput("A long table is read exactly as it was saved. Correct the file and upload it again.")
        return await self.amend(
            document_id, Upload(corrections=(correction(facts[0], printed, self.caller),)), wait=wait
        )

    async def withdraw(self, document_id: str) -> DocumentView:
        self.require(Role.ADMIN)
        return self._view(await asyncio.to_thread(self.workspace.documents.withdraw, document_id))

    async def erase(self, document_id: str) -> DocumentView:
        self.require(Role.ADMIN)
        await asyncio.to_thread(self.workspace.documents.withdraw, document_id, to_erase=True)
        were_open = {entry.request.id for entry in self.workspace.ledger.unfinished()}
        await self.desk.workflows.erase(
            Job(self.workspace.name, document_id, self.workspace.documents.get(document_id).pending)
        )
        for ended in were_open - {entry.request.id for entry in self.workspace.ledger.unfinished()}:
            await self.desk.workflows.cancel(ended)  # One that awaited a reviewer would wait on.
        return await self.get(document_id)

    def _view(self, document: Document) -> DocumentView:
        progress = self.workspace.documents.progress(document.id) if document.is_being_read else (document.pages,) * 2
        warning = _EMBARGO if self._causes_embargo(document) else None
        view = replace(DocumentView.of(document, *progress), revision=revision_of(document), warning=warning)
        if not view.waiting or self.caller.pin:  # Those ahead may be private.
            return view
        return replace(view, ahead=line_of(self.workspace.documents.catalog()).ahead_of(document))

    def _causes_embargo(self, document: Document) -> bool:
        if document.public or not (document.supersedes or document.profile.kind is Kind.CORRECTION):
            return False
        catalog = self.workspace.documents.catalog()
        earlier = catalog.documents.get(document.supersedes or "", document)
        return document.id in catalog.private_corrections(document.profile.company or earlier.profile.company)
