"""A sentence as words around figures: what leads up to each figure, and what trails it."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tieout.finance import numbers, periods
from tieout.reading.interpreter.cues import Cues

WORD = Cues("sentences", "words")
_TOKEN = re.compile(rf"(?P<cue>{WORD.pattern.pattern})|(?P<mark>[,;:()•])|[a-z][a-z'&-]*|[^\s\"“”.。-]")
_CONTENT: frozenset[str] = frozenset()
_BREAK = frozenset({"breaks", "mark"})
_FARTHEST = 240


class Token(NamedTuple):
    start: int
    end: int
    cues: frozenset[str]
    """Empty for a word that may be part of a name."""
    date: periods.Mention | None = None


class Slot(NamedTuple):
    figure: numbers.Mention
    lead: list[list[Token]]
    """The clauses since the last figure's tail, each opening with what set it off. The last leads up to this figure."""
    tail: list[Token]


def slots(folded: str, figures: Sequence[numbers.Mention], dates: Sequence[periods.Mention]) -> list[Slot]:
    edges = [max(figures[0].start - _FARTHEST, 0), *(at for figure in figures for at in figure[:2]), len(folded)]
    gaps = [_clauses(_tokens(folded, start, end, dates)) for start, end in zip(edges[::2], edges[1::2], strict=True)]
    found = []
    for at, figure in enumerate(figures):
        lead = gaps[at][1:] if at and len(gaps[at]) > 1 else gaps[at]
        # Chinese puts nothing of a figure after it.
        tail = gaps[at + 1][0] if folded.isascii() or folded[figure.end : figure.end + 3].isascii() else []
        found.append(Slot(figure, lead, tail))
    return found


def name(tokens: Iterable[Token], sentence: str) -> str:
    """The words, less those at either end that only link them to the rest."""
    content = [token for token in tokens if not token.cues]
    return sentence[content[0].start : content[-1].end] if content else ""


def cues_of(tokens: Sequence[Token]) -> frozenset[str]:
    return _CONTENT.union(*(token.cues for token in tokens))


def _tokens(folded: str, start: int, end: int, dates: Sequence[periods.Mention]) -> list[Token]:
    end = min(end, start + 2 * _FARTHEST)
    tokens: list[Token] = []
    for date in dates:
        if start <= date.start and date.end <= end:
            tokens += _words(folded, start, date.start)
            tokens.append(Token(date.start, date.end, frozenset({"date"}), date))
            start = date.end
    return tokens + _words(folded, start, end)


def _words(folded: str, start: int, end: int) -> list[Token]:
    return [
        Token(*match.span(), WORD.names(match[0]) if match["cue"] else _BREAK if match["mark"] else _CONTENT)
        for match in _TOKEN.finditer(folded, start, end)
    ]


def _clauses(tokens: list[Token]) -> list[list[Token]]:
    clauses: list[list[Token]] = [[]]
    for token in tokens:
        if "breaks" in token.cues:
            clauses.append([])
        clauses[-1].append(token)
    return clauses
