import pypdfium2
import pytest
from reportlab.lib.pdfencrypt import StandardEncryption

from tests.reading.pdf.printing import HEIGHT, WIDTH, Sheet, only_table, tables, texts
from tieout.domain import limits
from tieout.domain.errors import TooLarge, Unreadable
from tieout.reading.readers import pdf

ROWS = [["", "2024", "2023"], ["Revenue", "4,210", "3,980"], ["Profit", "1,110", "1,030"]]


def test_a_file_that_only_restricts_copying_opens(tmp_path):
    sheet = Sheet(tmp_path / "report", encrypt=StandardEncryption("", ownerPassword="owner", canCopy=0))
    sheet.text(60, 100, "Open to all")
    assert texts(sheet.read()) == ["Open to all"]


def test_a_password_is_named_as_the_cause(tmp_path):
    sheet = Sheet(tmp_path / "report", encrypt="secret")
    sheet.text(60, 100, "Locked")
    with pytest.raises(Unreadable, match="password"):
        pdf.count_pages(sheet.save())


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [(lambda _: b"", "empty"), (lambda data: data[: len(data) // 2], "cut off"), (lambda _: b"<html>", "not a PDF")],
)
def test_a_spoilt_file_is_refused_with_its_cause(sheet, spoil, cause):
    sheet.rows(100, ROWS)
    path = sheet.save()
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(Unreadable, match=cause):
        pdf.read(path)


def test_too_many_pages_are_refused(sheet, monkeypatch):
    monkeypatch.setattr(limits, "PAGES", 2)
    for _ in range(3):
        sheet.turn()
    with pytest.raises(TooLarge, match="3 pages"):
        pdf.count_pages(sheet.save())


def test_a_blank_page_gives_nothing(sheet):
    sheet.turn()
    assert sheet.read() == []


@pytest.mark.parametrize("drawn", [0, 90, 180, 270])
@pytest.mark.parametrize("shown", [0, 90, 270])
def test_a_turned_page_reads_the_same_and_its_boxes_lie_on_the_ink(sheet, tmp_path, drawn, shown):
    sheet.canvas.translate(WIDTH / 2, HEIGHT / 2)
    sheet.canvas.rotate(drawn)
    sheet.canvas.translate(-WIDTH / 2, -HEIGHT / 2)
    sheet.rows(200, ROWS)
    document = pypdfium2.PdfDocument(sheet.save())
    document[0].set_rotation(shown)
    document.save(tmp_path / "turned")
    blocks = pdf.read(tmp_path / "turned")
    assert only_table(blocks) == ROWS
    picture = document[0].render().to_pil().convert("L")
    for cell in tables(blocks)[0].cells:
        assert (
            picture.crop([side * size for side, size in zip(cell.box, picture.size * 2, strict=True)]).getextrema()[0]
            < 128
        )


def test_a_page_placed_within_another_is_read(sheet):
    sheet.canvas.beginForm("page")
    sheet.grid(100, [["Item", "2024", "2023"], ["Cash and\nDeposits", "12", "9"]])
    sheet.canvas.endForm()
    sheet.canvas.translate(40, 60)
    sheet.canvas.scale(0.8, 0.8)
    sheet.canvas.doForm("page")
    assert only_table(sheet.read()) == [["Item", "2024", "2023"], ["Cash and Deposits", "12", "9"]]
