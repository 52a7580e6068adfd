"""A note to the accounts in each report, found by its title."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from tieout.agents.executor.spreads import rows
from tieout.agents.executor.spreads.labels import says, table_title, words
from tieout.agents.executor.spreads.reports import Reports
from tieout.agents.executor.spreads.rows import Printing, Row
from tieout.domain.document import Document
from tieout.domain.fact import Fact, Passage
from tieout.finance.metrics import bare, identify
from tieout.finance.queries.names import nearest
from tieout.finance.words import terms
from tieout.search import Index

Path = tuple[str, ...]
_NUMBER = re.compile(r"^\W*(?:(?:note|附注)\s*)?\d{1,2}(?:\.\d{1,2})*[a-z]?(?!\d)[\s.:、—–-]+", re.IGNORECASE)
_NEAREST, _HITS = 3, 20
_SAME, _SAME_LINE, _WITHIN = range(3)


def printings(title: str, reports: Reports) -> Iterator[Printing]:
    """Where some report has a note of that very title, one that merely mentions it is another note."""
    found = {each.id: _candidates(title, reports.shelf.all_passages(each)) for each in reports.documents}
    is_exact = any(likeness < _WITHIN for each in found.values() for likeness, _ in each)
    for document in reports.documents:
        candidates = {key: each for key, each in found[document.id].items() if key[0] < _WITHIN or not is_exact}
        if best := _best(candidates, document, reports):
            yield Printing(document, _rows(*best))


def nearest_titles(title: str, reports: Reports, index: Index) -> list[str]:
    """Those spelled most like it, then those of the tables that use its words."""
    shelf, documents = reports.shelf, reports.documents
    tables = {(p.document_id, p.number): p for each in documents for p in shelf.all_passages(each) if p.is_table}
    hits = index.passages(dict.fromkeys(terms(title), 1.0), documents, _HITS, shelf.unfiltered) if tables else []
    using = [_title(table.section[-1]) for hit in hits if (table := tables.get(hit[:2])) and table.section]
    titles = {_title(each) for table in tables.values() for each in table.section}
    return [each for each in dict.fromkeys([*nearest(title, sorted(titles)), *using]) if each != title][:_NEAREST]


def _title(heading: str) -> str:
    return " ".join(bare(_NUMBER.sub("", heading)).split())


def _candidates(title: str, passages: Iterable[Passage]) -> dict[tuple[int, Path], list[int]]:
    """The numbers of the tables under each heading that may be the one."""
    found = defaultdict(list)
    for passage in (each for each in passages if each.is_table):
        for depth, heading in enumerate(passage.section, 1):
            if (likeness := _likeness(_title(title), _title(heading))) is not None:
                found[likeness, passage.section[:depth]].append(passage.number)
    return found


def _likeness(asked: str, heading: str) -> int | None:
    wanted, own = words(asked), words(heading)
    if not wanted:
        return None
    if wanted == own:
        return _SAME
    if (metric := identify(asked.replace("_", " "))) and metric == identify(heading):
        return _SAME_LINE
    # In Chinese a longer title is mostly another line: 其他应收款 holds 应收款.
    return _WITHIN if asked.isascii() and f" {' '.join(wanted)} " in f" {' '.join(own)} " else None


def _best(
    candidates: dict[tuple[int, Path], list[int]], document: Document, reports: Reports
) -> tuple[Path, list[Fact]] | None:
    """The notes come before the commentary, which may have a heading of the same name."""
    merits = []
    for (likeness, path), numbers in candidates.items():
        if facts := reports.cells(reports.shelf.facts_in_passages((document.id, number) for number in numbers)):
            is_note = any(says(heading, "notes") for heading in path) or bool(facts[0].statement)
            merits.append(((is_note, -likeness, -len(path), len(facts)), path, facts))
    return max(merits, key=lambda each: each[0])[1:] if merits else None


def _rows(path: Path, facts: Sequence[Fact]) -> list[Row]:
    tables = rows.by_table(facts)
    return rows.stacked(row for table in tables for row in rows.of_grid(table, _table_title(table[0], path)))


def _table_title(fact: Fact, path: Path) -> str:
    return table_title(_title(fact.caption or (fact.source.section[len(path) :] or path)[-1]))
