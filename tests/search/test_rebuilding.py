"""Whatever becomes of the index or the vectors, searches say so, and then it is built again from the store."""

import os
import shutil

import pytest
from platformdirs import user_cache_path
from sqlalchemy import delete, update

from tests.harness import eventually, report
from tieout.activities.repair import Repairs
from tieout.agents import retriever, understanding
from tieout.domain.access import Scope
from tieout.domain.errors import Unavailable
from tieout.domain.request import Upload
from tieout.inference.encoder import Encoder
from tieout.reading.interpreter import interpret
from tieout.reading.readers import read_blocks
from tieout.search import Index
from tieout.search.elastic import ElasticKeywords
from tieout.search.embedded import TantivyKeywords
from tieout.search.keywords import Entry
from tieout.store import Store, schema

ENCODER = Encoder(user_cache_path("tieout") / "models")


class Library:
    def __init__(self, folder, encoder=None, **options):
        self.folder = folder
        self.store = Store(f"sqlite:///{folder / 'tieout.db'}", folder / "originals")
        self.workspace = self.store.workspace("desk").create()
        self.index = Index(folder / "index", encoder, **options)
        self.repairs = Repairs(self.store, self.index)

    def add(self, text):
        (path := self.folder / "report.md").write_text(text)
        return self.read(self.workspace.documents.stage(path, path.name, Upload()), path)

    def read(self, staged, path):
        documents, edition = self.workspace.documents, staged.pending
        reading = interpret(read_blocks(path, path.name), document_id=staged.id, edition=edition, filename=path.name)
        self.index.add(documents.keep_reading(staged.id, edition, reading), reading)
        documents.keep_vectors(documents.make_effective(staged.id, edition), self.index.embed(reading.passages))
        return staged.id

    def search(self, text="cold-chain routes"):
        shelf = self.workspace.shelf(Scope())
        question = understanding.understand(text, shelf.documents, shelf.aliases, shelf.documents[0].uploaded_at, None)
        searching = retriever.Search(shelf, self.index)
        return len(retriever.best_passages(question, searching, 1)), searching.degraded


def flip(file):
    with file.open("r+b") as content:
        first = content.read(1)
        content.seek(0)
        content.write(bytes([first[0] ^ 255]))


def every(pattern, harm):
    return lambda index: [harm(file) for file in index.glob(pattern)]


HARMS = {
    "deleted": shutil.rmtree,
    "rows deleted": lambda index: shutil.rmtree(index / "rows"),
    "a file deleted": every("passages/*.term", os.unlink),
    "all emptied": every("*/*", lambda file: os.truncate(file, 0)),
    "cut short": every("*/*.idx", lambda file: os.truncate(file, file.stat().st_size // 2)),
    "a byte flipped": every("passages/*.idx", flip),
    "manifest garbled": every("*/meta.json", lambda file: file.write_text('{"segments": [1]}')),
}


@pytest.mark.parametrize("restarted", [False, True])
@pytest.mark.parametrize("harm", HARMS)
def test_a_harmed_index_is_owned_up_to_and_built_again(tmp_path, harm, restarted):
    library = Library(tmp_path)
    library.add(report())
    assert library.search() == (1, [])
    HARMS[harm](tmp_path / "index")
    library = Library(tmp_path) if restarted else library
    assert (library.search()[1], library.repairs.degraded()) == (["keyword search"], ("keyword search",))
    library.repairs.mend()
    assert (library.search(), library.repairs.degraded()) == ((1, []), ())


def test_an_upload_does_not_hide_that_the_rest_was_lost_and_a_search_sets_off_the_repair(tmp_path):
    library = Library(tmp_path)
    library.add(report(more="Tariffs were unchanged."))
    shutil.rmtree(tmp_path / "index")
    library.add(report(year=2023))
    assert library.search() == (1, ["keyword search"])
    with library.repairs.running():
        eventually(lambda: library.search("tariffs") == (1, []))
        shutil.rmtree(tmp_path / "index")
        eventually(lambda: library.search("tariffs") == (1, []))


def test_a_write_under_which_the_index_vanishes_is_an_outage_and_no_fault_of_the_document(tmp_path):
    def entries():
        shutil.rmtree(tmp_path / "index")
        yield Entry(0, ["tariff"])

    engine = TantivyKeywords(tmp_path / "index")
    with pytest.raises(OSError, match="could not be written"):
        engine.replace("a", entries())
    engine.replace("a", [Entry(0, ["tariff"])])
    assert engine.holding(["tariff"], ["a"]) == {"a"}


def test_what_a_search_missed_is_built_first(tmp_path, monkeypatch):
    library, built = Library(tmp_path), []
    added = [library.add(report(year=year)) for year in range(2018, 2025)]
    shutil.rmtree(tmp_path / "index")
    with pytest.raises(Unavailable):
        library.index.check([library.workspace.documents.get(added[3])])
    monkeypatch.setattr(library.index, "add", lambda document, _: built.append(document.id))
    library.repairs.mend()
    assert (built[0], sorted(built)) == (added[3], sorted(added))


def test_an_old_copy_of_the_index_gets_later_editions_and_loses_erased_documents(tmp_path):
    library = Library(tmp_path)
    secret, kept = library.add(report(year=2023, more="Zyxwvutsrq.")), library.add(report())
    shutil.copytree(tmp_path / "index", tmp_path / "old")
    library.read(library.workspace.documents.amend(kept, Upload(), reread=True), tmp_path / "report.md")
    library.workspace.erase(secret)
    shutil.rmtree(tmp_path / "index")
    (tmp_path / "old").rename(tmp_path / "index")
    assert library.search()[1] == ["keyword search"]
    library.repairs.mend()
    assert library.search() == (1, [])
    assert not any(b"zyxwvutsrq" in file.read_bytes() for file in (tmp_path / "index").glob("*/*"))


@pytest.mark.parametrize("harm", [delete(schema.vectors), update(schema.vectors).values(data=b"cut short")])
def test_lost_vectors_are_owned_up_to_and_made_again(tmp_path, harm):
    library = Library(tmp_path, ENCODER)
    library.add(report())
    with library.store.engine.begin() as connection:
        connection.execute(harm)
    assert (library.search(), library.repairs.degraded()) == ((1, ["vector search"]), ("vector search",))
    library.repairs.mend()
    assert (library.search(), library.repairs.degraded()) == ((1, []), ())


def test_a_document_read_with_vectors_off_gets_them_once_they_are_on(tmp_path):
    Library(tmp_path).add(report())
    library = Library(tmp_path, ENCODER)
    library.repairs.mend()
    shelf = library.workspace.shelf(Scope())
    assert shelf.vectors(shelf.documents[0])


@pytest.mark.slow
@pytest.mark.parametrize("made_up", [False, True])
def test_an_index_deleted_on_the_search_server_is_built_again(tmp_path, opensearch, made_up):
    from opensearchpy import OpenSearch

    client, prefix = OpenSearch(opensearch, timeout=60), f"repair-{made_up:d}"
    library = Library(tmp_path, engine=lambda folder: ElasticKeywords(client, f"{prefix}-{folder.name}"))
    library.add(report())
    client.indices.delete(index=f"{prefix}-passages")
    if made_up:
        client.index(index=f"{prefix}-passages", body={"document": "d_1", "terms": "late"}, refresh=True)
    assert library.search()[1] == ["keyword search"]
    library.repairs.mend()
    assert library.search() == (1, [])
