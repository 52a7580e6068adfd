import pypdfium2
import pytest

from eval.samples import books, layout
from eval.samples.__main__ import HERE, templates

SHIPPED = HERE.parents[1] / "tieout" / "samples"


def text_of(path):
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)]


def test_the_correction_moves_cash_between_activities_and_changes_no_balance():
    periods = books.load(HERE / "figures" / "chengchuan_medical.csv")
    wrong, right = periods["2024"], periods["2024 corrected"]
    assert wrong.cn_operating_cash - right.cn_operating_cash == right.investing_cash - wrong.investing_cash > 0
    assert (wrong.cash, wrong.assets, wrong.net_profit) == (right.cash, right.assets, right.net_profit)


@pytest.mark.parametrize("name", ["norvale_energy_2024_10k", "norvale_foods_2025_10k"])
def test_a_shipped_report_is_what_the_generator_writes(name, tmp_path):
    layout.typeset(templates().get_template(f"reports/{name}.j2").render(), tmp_path / "made.pdf")
    assert text_of(tmp_path / "made.pdf") == text_of(SHIPPED / f"{name}.pdf")
