"""How often the parser's query is the one meant."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from eval.parser.examples import NOW, Example, companies
from eval.parser.meaning import is_same
from tieout.agents.parser import Parse, parse
from tieout.agents.parser.assembly import Context
from tieout.agents.parser.decoding import readings
from tieout.agents.parser.labels import ROLES, Kind
from tieout.agents.parser.network import Chances, Network
from tieout.domain.query import QuerySpec
from tieout.finance.queries import validation
from tieout.inference.encoder import Encoder

WRITTEN = Path(__file__).with_name("written")
RIGHT, WRONG, ASKED, LOOKED_UP, MISSED = "right", "wrong", "asked back", "left to the rules", "not read"


class Judged(NamedTuple):
    text: str
    parsed: Parse
    meant: QuerySpec | None
    is_first: bool
    """Whether the best reading is the one meant, however unsure."""

    @property
    def could_run(self) -> bool:
        """Were it sure enough. What it takes for a look-up is left to the rules, and so is never wrong for no query."""
        best = self.parsed.readings[:1]
        return bool(best and not best[0].unread and (self.meant or self.parsed.kind is not Kind.LOOKUP))

    def verdict(self, is_sure: bool) -> str:
        if self.could_run and is_sure:
            return RIGHT if self.is_first else WRONG
        return ASKED if self.parsed.readings else LOOKED_UP if self.parsed.kind is Kind.LOOKUP else MISSED


def cases(name: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (WRITTEN / f"{name}.jsonl").read_text("utf-8").splitlines()]


def written(questions: Iterable[dict[str, Any]], network: Network, encoder: Encoder | None) -> Iterator[Judged]:
    """Questions written one by one, each with its query. Where there is none, any answer is wrong."""
    for case in questions:
        context = Context(companies(), NOW)
        for text in (*case.get("history", ()), case["question"]):
            parsed = parse(text, context, encoder, network)
            context.last = validation.read(parsed.readings[0].query) if parsed.readings else None
        yield _judged(text, parsed, msgspec.convert(case["query"], QuerySpec) if case["query"] else None)


def worded(examples: Iterable[Example], network: Network, encoder: Encoder | None) -> Iterator[Judged]:
    """Against the query that the true roles make. Seeds can combine to nonsense that makes none; that is skipped."""
    for example in examples:
        if (kind := example.kinds[0]) in (Kind.EDIT, Kind.LOOKUP):
            continue
        context, meant = Context(companies(), NOW), None
        if example.roles:
            roles = np.eye(len(ROLES), dtype=np.float32)[[ROLES.index(role) for role in example.roles]]
            true = Chances(roles[0], roles, np.array(example.opens, np.float32))
            if not (found := readings(example.text, example.tokens, true, kind, context)):
                continue
            meant = None if found[0].unread else found[0].query
        yield _judged(example.text, parse(example.text, context, encoder, network), meant)


def _judged(text: str, parsed: Parse, meant: QuerySpec | None) -> Judged:
    best = parsed.readings[0] if parsed.readings else None
    return Judged(text, parsed, meant, bool(meant and best and not best.unread and is_same(best.query, meant)))
