"""The manual's examples, run on the samples."""

import re
from pathlib import Path

import pytest

from tieout.runtime.settings import Settings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
KINDS = (ROOT / "docs" / "asking.md").read_text().partition("## The answer")[0]


@pytest.mark.parametrize(
    ("route", "question", "expected"), re.findall(r"^\| `(\w+)` \| (.+) \| (.+) \|$", KINDS, re.MULTILINE)
)
def test_each_kind_of_question_is_answered_as_documented(samples, route, question, expected):
    answer = samples.client.ask(question)
    assert (answer.route, expected in answer.text) == (route, True), answer.text


def test_the_python_example_runs(samples):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "interfaces.md").read_text(), re.DOTALL)
    names = {"url": samples.stack.address.url, "key": samples.key("asker")}
    exec(code, names)
    assert names["answer"].citations


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_setting_is_documented():
    manual = (ROOT / "docs" / "configuration.md").read_text()
    assert [name for name in Settings.model_fields if f"`TIEOUT_{name.upper()}`" not in manual] == []
