import pytest

from tests.reading.pdf.printing import Sheet


@pytest.fixture
def sheet(tmp_path):
    return Sheet(tmp_path / "report")
