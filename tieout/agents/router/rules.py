"""The first layer: rules over cues, from the `routing` vocabulary."""

from functools import cache
from typing import NamedTuple

from tieout.agents.router.cues import Cues
from tieout.domain.query import Route, Routing
from tieout.finance import vocabulary


class _Rule(NamedTuple):
    routing: Routing
    when: list[set[str]]
    unless: set[str]


def decide(cues: Cues) -> Routing | None:
    fitting = (rule for rule in _rules() if all(cues & needed for needed in rule.when) and not cues & rule.unless)
    return next((rule.routing for rule in fitting), None)


@cache
def _rules() -> list[_Rule]:
    rules = [
        _Rule(
            Routing(Route(rule["route"]), reason=rule.get("reason")),
            [set(needed.split("|")) for needed in rule["when"]],
            set(rule.get("unless", ())),
        )
        for rule in vocabulary.load("routing")["rules"]
    ]
    # An operator's rules are listed after ours, and a refusal among them must still come before any answer.
    return sorted(rules, key=lambda rule: rule.routing.route not in (Route.REFUSE, Route.CHAT))
