"""What a query may call a dataset."""

from tieout.agents.risk.sheets import Sheet, sheets_of, spreadsheets
from tieout.domain.errors import Fault, InvalidQuery
from tieout.finance.queries import names
from tieout.finance.words import fold
from tieout.store import Shelf

_MOST_NAMED = 8


def find(name: str, shelf: Shelf) -> Sheet:
    """By a document's id or file name, a table's name, or both with a slash between. Raises `InvalidQuery`."""
    replaced, own = shelf.successors(), shelf.documents.by_id.get(name.partition("/")[0])
    named = (each for each in shelf.documents if fold(name).startswith(fold(each.filename.rpartition(".")[0])))
    sheets = [
        sheet
        for each in ([own] if own else named)
        if each is own or each.id not in replaced
        for sheet in sheets_of(each, shelf)
    ]
    known = {sheet: _names(sheet, shelf) for sheet in (*sheets, *spreadsheets(shelf))}
    meant = [sheet for sheet, called in known.items() if fold(name).strip() in map(fold, called)]
    if len(meant) == 1:
        return meant[0]
    if meant:
        choices = tuple(dict.fromkeys(name_of(sheet, shelf) for sheet in meant[:_MOST_NAMED]))
        raise InvalidQuery(Fault("dataset", f"“{name}” may mean {len(meant)} tables. Name one of them.", choices))
    among = (
        each for sheet in known for each in (sheet.file.document.filename, sheet.dataset.tab or sheet.dataset.name)
    )
    remedy = "Name a CSV or Excel file that holds a table of records, one of its sheets, or its id."
    raise InvalidQuery(Fault("dataset", f"“{name}” is not a dataset. {remedy}", names.nearest(name, among)))


def _names(sheet: Sheet, shelf: Shelf) -> list[str]:
    document = sheet.file.document
    files, own = (document.filename, sheet.file.stem, document.id), [sheet.dataset.name, sheet.dataset.tab]
    both = (f"{file}/{table}" for file in files for table in (*own, number_of(sheet, shelf) + 1))
    return list(filter(None, (*files, *own, *both)))


def number_of(sheet: Sheet, shelf: Shelf) -> int:
    return [each.dataset for each in sheets_of(sheet.file.document, shelf)].index(sheet.dataset)


def name_of(sheet: Sheet, shelf: Shelf) -> str:
    """One that means no other."""
    document = sheet.file.document
    is_alone = sum(fold(each.filename) == fold(document.filename) for each in shelf.documents) == 1
    file = document.filename if is_alone else document.id
    return f"{file}/{number_of(sheet, shelf) + 1}" if sheets_of(document, shelf)[1:] else file
