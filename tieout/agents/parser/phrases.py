"""Tokens with their roles, gathered into phrases and clauses."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tieout.agents.parser.labels import IDLE, OF_QUERY
from tieout.agents.parser.lexer import Token

_RUNS_ON = ("line", "text", "stranger", "other")


class Unsayable(Exception):
    """These roles make no query."""


class Phrase(NamedTuple):
    role: str
    tokens: tuple[Token, ...]
    text: str

    def token(self, kind: str) -> Token | None:
        return next((each for each in self.tokens if each.kind == kind), None)


class Phrases(tuple[Phrase, ...]):
    def of(self, *roles: str) -> "Phrases":
        return Phrases(each for each in self if each.role in roles)

    def role(self, roles: Iterable[str]) -> str | None:
        """The first of these that any phrase has."""
        present = {each.role for each in self}
        return next((role for role in roles if role in present), None)

    def cut(self, *roles: str) -> tuple["Phrases", "Phrases"]:
        """Before the first phrase of these roles, and from it on."""
        at = next((at for at, each in enumerate(self) if each.role in roles), len(self))
        return Phrases(self[:at]), Phrases(self[at:])


class Sentence(NamedTuple):
    whole: Phrases
    """Those that hold for the whole query."""
    clauses: tuple[Phrases, ...]


def gather(text: str, tokens: Sequence[Token], roles: Sequence[str], opens: Sequence[bool]) -> Sentence:
    runs: list[tuple[str, bool, list[Token]]] = []
    for at, (token, role, is_opening) in enumerate(zip(tokens, roles, opens, strict=True)):
        if role == IDLE:
            if _is_telling(token):
                raise Unsayable
        elif at and roles[at - 1] == role and not is_opening and _runs_on(tokens[at - 1], token, role):
            runs[-1][2].append(token)
        else:
            runs.append((role, is_opening, [token]))
    whole: list[Phrase] = []
    clauses: list[list[Phrase]] = []
    for role, is_opening, own in runs:
        if role not in OF_QUERY and (is_opening or not clauses):
            clauses.append([])
        (whole if role in OF_QUERY else clauses[-1]).append(Phrase(role, tuple(own), text[own[0].start : own[-1].end]))
    return Sentence(Phrases(whole), tuple(map(Phrases, clauses)))


def _runs_on(last: Token, token: Token, role: str) -> bool:
    """Two names or figures in a row are two."""
    return role in _RUNS_ON or last.kind != token.kind or token.kind == "word"


def _is_telling(token: Token) -> bool:
    """What no question mentions in passing."""
    if token.kind == "number":
        return not token.text.isalpha() and bool(token.value.unit or token.value.scale)
    if token.kind == "company":
        return token.is_exact and not token.text.islower()
    return token.kind == "period" and bool(token.value.year)
