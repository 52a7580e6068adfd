"""The first layer: rules over cues, from the `routing` vocabulary."""

import math
from functools import cache
from typing import Any

from tieout.agents.router.cues import Cues
from tieout.domain.question import Route, Routing
from tieout.finance import vocabulary


def decide(cues: Cues) -> tuple[Routing | None, bool]:
    """The route of the first rule that fits, and whether it stands without a second opinion."""
    rule = next((rule for rule in _rules() if _fits(rule, cues)), None)
    if rule is None:
        return None, False
    is_open = rule.get("tentative") or (rule["route"] not in (Route.REFUSE, Route.CHAT) and "doubt" in cues)
    return Routing(Route(rule["route"]), reason=rule.get("reason")), not is_open


def least_chance(label: str, cues: Cues) -> float:
    """How sure a guess must be. A question that cites a filing, say, is refused only on a very sure one."""
    guesses = [each for each in vocabulary.load("routing")["guesses"] if label.startswith(each["label"])]
    least = min((float(each.get("least", 0.5)) for each in guesses if _fits(each, cues)), default=math.inf)
    return least if guesses else 0


def _fits(rule: dict[str, Any], cues: Cues) -> bool:
    has_all = all(not cues.isdisjoint(needed.split("|")) for needed in rule.get("when", ()))
    return has_all and cues.isdisjoint(rule.get("unless", ()))


@cache
def _rules() -> list[dict[str, Any]]:
    # An operator's rules are listed after ours, and a refusal among them must still come before any answer.
    return sorted(vocabulary.load("routing")["rules"], key=lambda rule: rule["route"] != Route.REFUSE)
