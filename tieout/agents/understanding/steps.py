"""Arithmetic told in steps: "take A, add back B and C, then deduct D"."""

from dataclasses import replace

from tieout.agents.understanding.tokens import Token, Tokens, has

_SIGNS = ("plus", "minus")


def joined(tokens: Tokens) -> list[Token]:
    """Drops the commas between steps, and gives each item of a step's list the step's sign."""
    kept: list[Token] = []
    sign = None
    for at, token in enumerate(tokens):
        ahead = tokens[at + 1 : at + 3]
        if token.has("stop", "over", "slash", "close"):
            sign = None
        elif token.has("step"):
            sign = next(kind for kind in _SIGNS if token.has(kind))
        if token.text in "-–—" and has(ahead[:1], "ask", "figure"):  # A dash before a question is no minus.
            kept.append(replace(token, kinds=frozenset({"pause"}), text=":"))
            continue
        if token.text in ",，" and has(ahead[:1], *_SIGNS, "over") and _has_operands(kept, tokens[at:]):
            continue
        is_listed = sign and token.has("and") and has(kept[-2:], "metric", "word") and has(ahead, "metric")
        kept.append(token.made(sign) if sign and is_listed and not has(ahead, "define", "ask") else token)
    return kept


def _has_operands(before: Tokens, after: Tokens) -> bool:
    return has(before, "metric") and has(after, "metric")
