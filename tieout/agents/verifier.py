"""An independent review of what the model wrote. It has no tools and edits nothing: it scores, and lists problems."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from tieout.finance.vocabulary import load
from tieout.inference.language import Model, Tier, one_of, record, several, words

CRITERIA = ("completeness", "faithfulness", "consistency", "compliance")
_PASS_MARK = 4


@dataclass(frozen=True, slots=True)
class Verification:
    scores: dict[str, int]
    """From 1 to 5."""
    problems: tuple[str, ...] = ()
    reliable: bool = True
    """Whether it told a statement that the sources make from ones that they do not."""

    @property
    def passes(self) -> bool:
        return self.reliable and min(self.scores.values()) >= _PASS_MARK

    @property
    def refuses(self) -> bool:
        return self.reliable and self.scores["compliance"] == 1


def verify(model: Model, question: str, answer: str, sources: Sequence[str]) -> Verification:
    """A model that would pass anything is caught by the controls, of which only one is in the sources."""
    prompts = load("prompts")
    statements = sorted([sources[0], *prompts["controls"]], key=lambda each: zlib.crc32(f"{question}{each}".encode()))
    controls = {f"C{n}": statement for n, statement in enumerate(statements, 1)}
    material = prompts["review"].format(
        sources="\n".join(sources),
        controls="\n".join(f"{handle}: {statement}" for handle, statement in controls.items()),
        question=question,
        answer=answer,
    )
    schema = record(
        supported=several(one_of(*controls), len(controls)),
        problems=several(words(160), 3),
        **{criterion: {"type": "integer", "enum": [1, 2, 3, 4, 5]} for criterion in CRITERIA},
    )
    reply = model.ask("verify", prompts["verifier"], material, schema, tier=Tier.STRONG)
    reliable = {controls[handle] for handle in reply["supported"]} == {sources[0]}
    return Verification({name: int(reply[name]) for name in CRITERIA}, tuple(reply["problems"]), reliable)
