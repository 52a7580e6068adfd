"""The reports that the binder learns from."""

from collections import defaultdict
from functools import cached_property
from pathlib import Path

from tieout.domain.access import Scope
from tieout.domain.document import Document
from tieout.domain.fact import Fact
from tieout.store import Workspace

SEEDS = Path(__file__).with_name("seeds")


def seed_lines(name: str) -> list[str]:
    return [line for line in (SEEDS / name).read_text("utf-8").splitlines() if line and not line.startswith("#")]


class Corpus:
    """Companies' own reports: no research, and none of a company that is kept for blind tests."""

    def __init__(self, workspace: Workspace) -> None:
        self.shelf, held_out = workspace.shelf(Scope()), seed_lines("held_out.txt")
        self.documents = [
            each
            for each in sorted(self.shelf.documents, key=lambda each: each.filename)
            if each.profile.company
            and not each.profile.research
            and not any(name in each.profile.company for name in held_out)
        ]
        self.by_file = {each.filename: each for each in self.documents}
        self.by_id = {each.id: each for each in self.documents}
        self.of_company: dict[str, list[Document]] = defaultdict(list)
        for each in self.documents:
            self.of_company[each.profile.company].append(each)

    @cached_property
    def facts(self) -> dict[str, list[Fact]]:
        return {each.id: self.shelf.all_facts(each) for each in self.documents}
