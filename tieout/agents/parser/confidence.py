"""What stands against the best reading. The network alone is too sure of words that it has never seen."""

import json
from collections.abc import Sequence
from functools import cache
from math import exp, log
from pathlib import Path

from tieout.agents.parser.features import Seen
from tieout.agents.parser.labels import IDLE, UNSAID
from tieout.agents.parser.lexer import Token
from tieout.agents.parser.network import Network

CALIBRATION = Path(__file__).with_name("calibration.json")
_OPEN = (UNSAID, "line", "stranger", "text")
"""Roles that any word may have."""
_PAUSES = ",.;:?!，。；：？！"
_SUREST, _FOR_A_NEW_CUE = 0.999, 1.5


def odds(chance: float, seen: Sequence[Seen], roles: Sequence[str], network: Network) -> float:
    """The network's, as a logarithm, less for each word with a role that training never gave it."""
    chance, cues = min(max(chance, 1 - _SUREST), _SUREST), zip(seen, roles, strict=True)
    new = {each.word for each, role in cues if role not in (IDLE, *_OPEN) and not network.has_seen(each.word, role)}
    return log(chance / (1 - chance)) - _FOR_A_NEW_CUE * len(new)


def calibrated(odds: float) -> float:
    """By Platt scaling, which eval/parser fits."""
    return 1 / (1 + exp(-_weights()["slope"] * odds - _weights()["intercept"]))


def passed_over(tokens: Sequence[Token], seen: Sequence[Seen], roles: Sequence[str], network: Network) -> list[str]:
    """Words within the request that have no role, and that training never showed to be idle: "in Germany".

    Greetings and asides stand between pauses of their own, and do not count.
    """
    stretches: list[list[int]] = [[]]
    for at, token in enumerate(tokens):
        if token.text in _PAUSES:
            stretches.append([])
        else:
            stretches[-1].append(at)
    asking = [at for stretch in stretches if any(roles[at] != IDLE for at in stretch) for at in stretch]
    new = (at for at in asking if roles[at] == IDLE and not network.has_seen(seen[at].word, IDLE))
    return list(dict.fromkeys(tokens[at].text if seen[at].word.isascii() else seen[at].word for at in new))


@cache
def _weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(CALIBRATION.read_text("utf-8"))
    return weights
