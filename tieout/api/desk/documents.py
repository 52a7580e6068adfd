import asyncio
from pathlib import Path

from tieout.activities.ingest import Job
from tieout.api.desk.counter import Counter
from tieout.domain.access import Role
from tieout.domain.document import Document, DocumentView, State
from tieout.domain.request import Upload
from tieout.reading import readers


class Documents(Counter):
    async def upload(self, file: Path, filename: str, upload: Upload, wait: float = 0) -> DocumentView:
        self.require(Role.ADMIN)
        known = self.workspace.documents.catalog().documents.values()
        self.desk.admission.check_documents(sum(document.is_being_read for document in known))
        await asyncio.to_thread(self.desk.inspector.run, readers.check_file, file, filename, seconds=20)
        document = await asyncio.to_thread(lambda: self.workspace.create().documents.stage(file, filename, upload))
        return await self._read(document, wait)

    async def amend(self, document_id: str, changes: Upload, reread: bool = False, wait: float = 0) -> DocumentView:
        self.require(Role.ADMIN)
        document = await asyncio.to_thread(self.workspace.documents.amend, document_id, changes, reread)
        return await self._read(document, wait)

    async def reread_all(self) -> list[DocumentView]:
        self.require(Role.ADMIN)
        effective = [document for document in self.shelf().listed() if document.state is State.EFFECTIVE]
        return [await self.amend(document.id, Upload(), reread=True) for document in effective]

    async def _read(self, document: Document, wait: float) -> DocumentView:
        if document.is_being_read:
            await self.desk.workflows.start_ingest(Job(self.workspace.name, document.id, document.pending))
        return await self.get(document.id, wait)

    async def get(self, document_id: str, wait: float = 0, indexed: bool = False) -> DocumentView:
        def ready(document: Document) -> bool:
            embedding = indexed and document.state is State.EFFECTIVE and not document.indexed
            return not (document.is_being_read or embedding)

        return self._view(
            await self.desk.watch.until(document_id, wait, lambda: self.shelf().document(document_id), ready)
        )

    def listed(self) -> list[DocumentView]:
        return [self._view(document) for document in self.shelf().listed()]

    def original(self, document_id: str) -> tuple[Document, Path]:
        document = self.shelf().document(document_id)
        return document, self.workspace.documents.original(document.id)

    async def withdraw(self, document_id: str) -> DocumentView:
        self.require(Role.ADMIN)
        return self._view(await asyncio.to_thread(self.workspace.documents.withdraw, document_id))

    async def erase(self, document_id: str) -> DocumentView:
        await self.withdraw(document_id)
        await self.desk.workflows.erase(
            Job(self.workspace.name, document_id, self.workspace.documents.get(document_id).pending)
        )
        return await self.get(document_id)

    def _view(self, document: Document) -> DocumentView:
        progress = self.workspace.documents.progress(document.id) if document.is_being_read else (document.pages,) * 2
        return DocumentView.of(document, *progress)
