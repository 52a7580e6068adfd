"""An operator's own words and rules, as the commands check them."""

import pytest

from eval.server import Server

pytestmark = pytest.mark.slow
GOOD = '[goodwill_share]\nen = "goodwill share"\nis = ["goodwill / total_equity"]\nunit = "%"\n'


def run(tmp_path, files, *command):
    for name, text in files.items():
        (tmp_path / "words").mkdir(exist_ok=True)
        (tmp_path / "words" / name).write_text(text)
    return Server(tmp_path / "data", TIEOUT_VOCABULARY=str(tmp_path / "words")).run(*command)


def test_an_added_formula_is_listed_with_its_definition(tmp_path):
    listed = run(tmp_path, {"formulas.toml": GOOD}, "metrics", "GOODWILL").stdout
    assert ("goodwill / total_equity" in listed, "商誉" in listed, "revenue" in listed) == (True, True, False)


def test_a_backup_carries_the_vocabulary_and_a_restore_says_where_it_is(tmp_path):
    assert run(tmp_path, {"formulas.toml": GOOD}, "backup", str(tmp_path / "backup")).returncode == 0
    assert (tmp_path / "backup" / "vocabulary" / "formulas.toml").read_text() == GOOD
    assert "TIEOUT_VOCABULARY" in Server(tmp_path / "new").run("restore", str(tmp_path / "backup")).stderr


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "is no folder"),
        ({"formula.toml": GOOD}, "extends no file"),
        ({"formulas.toml": "[broken"}, "cannot be read"),
        ({"formulas.toml": GOOD.replace("total_equity", "total_equty")}, "The nearest: total_equity"),
    ],
)
def test_the_doctor_names_what_keeps_a_vocabulary_from_applying(tmp_path, files, cause):
    doctor = run(tmp_path, files, "doctor")
    assert (doctor.returncode, cause in doctor.stdout + doctor.stderr) == (1, True)
