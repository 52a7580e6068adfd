"""A trained parser from words to a query. docs/parsing.md explains it."""

from dataclasses import dataclass

from tieout.agents.parser import features, lexer, network
from tieout.agents.parser.assembly import Context
from tieout.agents.parser.decoding import Reading, readings
from tieout.agents.parser.labels import Kind
from tieout.inference.encoder import Encoder

MOST_CHARACTERS, MOST_TOKENS = 600, 100
SURE = 0.85
"""The least confidence at which a reading is answered, and not asked back."""


@dataclass(frozen=True, slots=True)
class Parse:
    kind: Kind = Kind.NONE
    chance: float = 1.0
    """That it is a query of this kind."""
    readings: tuple[Reading, ...] = ()
    """The best first."""
    names_company: bool = False

    @property
    def confidence(self) -> float:
        return self.chance * self.readings[0].score if self.readings else 0.0

    @property
    def is_likely(self) -> bool:
        return self.confidence >= SURE


def parse(text: str, context: Context, encoder: Encoder | None, trained: network.Network | None = None) -> Parse:
    tokens = lexer.lex(text, context.directory) if len(text) <= MOST_CHARACTERS else []
    if not 0 < len(tokens) <= MOST_TOKENS:
        return Parse()
    chances = (trained or network.shipped()).chances(features.describe(text, tokens), encoder)
    kinds = dict(zip(Kind, chances.kinds.tolist(), strict=True))
    is_named = any(token.kind == "company" and token.is_exact for token in tokens)
    if not context.last:  # With nothing to edit, "top three by margin" is a question in itself.
        edit = kinds.pop(Kind.EDIT)
        kinds = {kind: chance / max(1 - edit, 0.1) for kind, chance in kinds.items()}
    elif not is_named:
        kinds[Kind.EDIT] += kinds.pop(Kind.LOOKUP)
    if is_named or not context.implied:  # They differ only in whom they are about if they name nobody.
        alike = [kind for kind in (Kind.LOOKUP, Kind.TABLE, Kind.SCREEN) if kind in kinds]
        likeliest = max(alike, key=kinds.__getitem__)
        kinds[likeliest] = sum(map(kinds.pop, alike))
    kind = max(kinds, key=kinds.__getitem__)
    found = readings(text, tokens, chances, kind, context) if kind is not Kind.NONE else ()
    return Parse(
        kind, kinds[kind], tuple(found), any(each.kind == "company" and not each.text.islower() for each in tokens)
    )
