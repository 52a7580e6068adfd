"""Lines of a table, each cited to a page that prints it."""

from collections.abc import Iterable, Mapping, Sequence

from tieout.agents.retriever.passages import Key
from tieout.agents.retriever.prose import prose_of
from tieout.domain.fact import Passage, Source
from tieout.store.shelf import Shelf


def earlier_parts(passages: Iterable[Passage], shelf: Shelf) -> list[Passage]:
    """Those of tables that run over pages. A later part repeats a caption and header that its page may not print."""
    found: list[Passage] = []
    while tables := {(p.document_id, p.number - 1): p for p in passages if p.is_table and p.page and p.number}:
        passages = [p for p in shelf.passages(tables) if _continues(tables[p.document_id, p.number], p)]
        found += passages
    return found


def by_key(passages: Sequence[Passage]) -> dict[Key, Passage]:
    return {(passage.document_id, passage.number): passage for passage in passages}


def quoted(passage: Passage, at: int, known: Mapping[Key, Passage]) -> Source:
    """A line that a table's earlier parts open with too is cited to the first of them."""
    texts, origin = _opening(passage, at), passage
    while (before := known.get((origin.document_id, origin.number - 1))) and _continues(origin, before):
        if _opening(before, at) != texts:
            break
        origin = before
    origin = passage if origin.page == passage.page else origin
    quote = _without_heading(texts[0], passage) if passage.is_table and at == 0 else texts[-1]
    return Source(origin.document_id, quote, origin.page, origin.section, origin.box, origin.number, row=at)


def _without_heading(caption: str, table: Passage) -> str:
    """A caption may open with the section's heading, which can be pages away. That can leave nothing to quote."""
    return caption if " | " in caption or not table.section else caption.removeprefix(table.section[-1]).strip()


def _opening(passage: Passage, at: int) -> list[str]:
    return [line.text for line in prose_of(passage).lines[: at + 1]]


def _continues(part: Passage, before: Passage) -> bool:
    is_alike = part.section == before.section and part.text.partition("\n")[0] == before.text.partition("\n")[0]
    return part.is_table and before.is_table and is_alike
