"""A trained parser from words to a query. docs/parsing.md explains it."""

from dataclasses import dataclass, replace

from tieout.agents.parser import features, lexer, network
from tieout.agents.parser.assembly import Context
from tieout.agents.parser.confidence import calibrated, odds, passed_over
from tieout.agents.parser.decoding import Reading, readings
from tieout.agents.parser.labels import Kind
from tieout.inference.encoder import Encoder

MOST_CHARACTERS, MOST_TOKENS = 600, 100
_PLAINLY, _LIKELY = 0.9, 0.7
SURE = 0.8
"""The least confidence at which a reading is answered, and not asked back."""


@dataclass(frozen=True, slots=True)
class Parse:
    kind: Kind = Kind.NONE
    chance: float = 1.0
    """That it is a query of this kind."""
    readings: tuple[Reading, ...] = ()
    """The best first."""
    names_company: bool = False
    odds: float = 0.0

    @property
    def confidence(self) -> float:
        """That the best reading is the one meant."""
        return calibrated(self.odds) if self.readings else 0.0

    @property
    def is_likely(self) -> bool:
        return self.confidence >= SURE


def parse(text: str, context: Context, encoder: Encoder | None, trained: network.Network | None = None) -> Parse:
    """A look-up of a named company gets no readings: the rules answer it, and it must stay quick."""
    tokens = lexer.lex(text, context.directory) if len(text) <= MOST_CHARACTERS else []
    if not 0 < len(tokens) <= MOST_TOKENS:
        return Parse()
    trained, seen = trained or network.shipped(), features.describe(text, tokens)
    names_company = any(each.kind == "company" and not each.text.islower() for each in tokens)
    others = (Kind.NONE, Kind.LOOKUP) if names_company else (Kind.NONE,)
    chances = trained.chances(seen, None)
    is_other = sum(chance for kind, chance in zip(Kind, chances.kinds, strict=True) if kind in others) > _PLAINLY
    if encoder and not is_other and trained.has_new_words(seen):  # Each takes the encoder a millisecond or two.
        chances = trained.chances(seen, encoder)
    kind, chance = _kind(chances, context, names_company)
    if kind in others or not (found := readings(text, tokens, chances, kind, context)):
        return Parse(kind, chance)
    best = replace(found[0], unread=found[0].unread or tuple(passed_over(tokens, seen, found[0].roles, trained)))
    if kind is Kind.EDIT and not {"them", "sort"}.isdisjoint(best.roles):
        chance = 1.0  # "Sort them by revenue" could open a conversation, but after a table it is about that table.
    return Parse(kind, chance, (best, *found[1:]), names_company, odds(chance * best.score, seen, best.roles, trained))


def _kind(chances: network.Chances, context: Context, names_company: bool) -> tuple[Kind, float]:
    """Kinds that would come to the same query here pool their chances."""
    kinds = dict(zip(Kind, chances.kinds.tolist(), strict=True))
    if not context.last:  # With nothing to edit, "top three by margin" is a question in itself.
        edit = kinds.pop(Kind.EDIT)
        kinds = {kind: chance / max(1 - edit, 0.1) for kind, chance in kinds.items()}
    elif not names_company:
        kinds[Kind.EDIT] += kinds.pop(Kind.LOOKUP)
        if kinds[Kind.EDIT] > _LIKELY:  # Training shows many follow-ups with no word on which of the two they are.
            kinds[Kind.EDIT] += kinds.pop(Kind.NONE)
    if names_company or not context.implied:
        alike = [kind for kind in (Kind.LOOKUP, Kind.TABLE, Kind.SCREEN) if kind in kinds]
        likeliest = max(alike, key=kinds.__getitem__)
        kinds[likeliest] = sum(map(kinds.pop, alike))
    return max(kinds.items(), key=lambda each: each[1])
