"""Takes out what an asker says around the question: "for the board deck:", 听说亏了."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from tieout.agents.understanding.clauses import STATEMENTS, cut, is_formula
from tieout.agents.understanding.tokens import Token, Tokens, has, only, spell
from tieout.finance.synonyms import atoms
from tieout.finance.vocabulary import load

_SUBJECT = ("metric", "word")
_MOST_HINTS = 3


class Sorted(NamedTuple):
    tokens: list[Token]
    hints: tuple[str, ...] = ()
    """Words of the remarks. One may name the product meant, so a row of that name is tried first."""


def set_apart(tokens: Tokens) -> Sorted:
    clauses = list(cut(tokens, "pause", "stop"))
    core = max(clauses, key=_weight, default=[])
    if len(clauses) < 2 or has(tokens, "reason") or not _weight(core)[0]:
        return Sorted(list(tokens))
    kept: list[Token] = []
    hints: list[str] = []
    for at, clause in enumerate(clauses):
        if clause is core or not _is_remark(clause, core, is_opening=not has(kept, *_SUBJECT, "company", "period")):
            kept += clause[:-1] if _runs_on(clause, clauses[at + 1 : at + 2]) else clause
            continue
        needed = _needed(clause, core, tokens)
        kept += needed
        if clause[-1].has("stop") and clause[0].start > core[0].start:
            kept.append(clause[-1])
        hints += [word.text for word in only(clause, "word") if word not in needed and _may_be_name(word)]
    return Sorted(kept, tuple(hints[:_MOST_HINTS]))


def _weight(clause: Tokens) -> tuple[bool, bool, bool, bool]:
    """The question proper names a figure, and asks for it."""
    names = has(clause, "metric") or (has(clause, "word") and has(clause, "figure", "period", "which"))
    restates = has(clause[:1], "restating") and has(clause, "metric")
    return names, restates, has(clause, "figure", "which"), has(clause, "metric")


def _is_remark(clause: Tokens, core: Tokens, *, is_opening: bool) -> bool:
    if has(core[:1], "restating"):
        return not has(clause, "metric") and has(clause, "figure")
    if has(clause, "figure", "which", "excluding", "scale", "decimals", "document", *STATEMENTS) or is_formula(clause):
        return False
    is_chinese = not spell(only(core, *_SUBJECT, "figure")).isascii()
    if has(clause, "ask", "yes_or_no") or (has(clause, "period") and has(clause, *_SUBJECT) and not is_chinese):
        return False
    if is_chinese and (_says(clause, "statements") or any(token.text.endswith("了") for token in clause)):
        return has(core, "figure", "which") or not has(clause, "metric")
    if has(clause, "metric") or not has(clause, "word"):
        return False
    is_preamble = is_opening and not has(clause, "company", "stranger", "period", "category")
    is_long = not is_chinese and len([word for word in only(clause, "word") if word.text.islower()]) > 2
    return _says(clause, "small_talk") or (is_preamble and (clause[-1].text in ":：" or is_long))


def _needed(remark: Tokens, core: Tokens, everything: Tokens) -> list[Token]:
    """Who, when, and of what part, where only the remark says."""
    rest = [token for token in everything if token not in remark]
    kinds = [kind for kind in ("company", "period") if not has(rest, kind)]
    kinds += ["stranger"] if not has(everything, "company") else []
    kinds += ["metric"] if has(core, "of_which") and not has(core, "metric") else []
    parts = [word for word, after in pairwise(remark) if word.has("word") and after.has("category")]
    return [token for token in remark if token.has(*kinds, "parent") or token in parts]


def _runs_on(clause: Tokens, following: Sequence[Tokens]) -> bool:
    """The comma of "销售费用里，差旅费…" or "A, plus B" parts nothing."""
    if not following or clause[-1].text not in ",，":
        return False
    is_container = has(clause[-2:], "inside") and has(clause, *_SUBJECT)
    is_operation = has(following[0][:1], "plus", "minus", "over") and has(following[0], "metric")
    return is_container or (is_operation and has(clause, "metric"))


def _may_be_name(word: Token) -> bool:
    return len(word.text) > 1 and not _says([word], "small_talk")


def _says(tokens: Tokens, name: str) -> bool:
    text = _spaced(spell(token for token in tokens if not token.has("company", "metric")))
    return any(phrase in text for phrase in _phrases(name))


@cache
def _phrases(name: str) -> tuple[str, ...]:
    return tuple(map(_spaced, load("questions")[name]))


def _spaced(text: str) -> str:
    return f" {' '.join(atoms(text))} "
