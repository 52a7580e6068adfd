import pytest

from tieout.domain.blocks import Table
from tieout.reading.readers import read_blocks


@pytest.fixture
def read(tmp_path):
    """Reads text or bytes as an upload of this name."""

    def read(content, filename):
        path = tmp_path / "upload"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_blocks(path, filename)

    return read


@pytest.fixture
def look(read):
    """The same, with a paragraph as its text and a table as rows of texts."""

    def grid(table):
        rows = [[""] * (max(cell.column for cell in table.cells) + 1) for _ in range(table.cells[-1].row + 1)]
        for cell in table.cells:
            rows[cell.row][cell.column] = cell.text
        return rows

    return lambda *file: [grid(block) if isinstance(block, Table) else block.text for block in read(*file)]
