"""Decides what kind of answer a question gets: by rules, else by its nearest examples, else by a classifier."""

import logging

from tieout.agents.router import learned, rules
from tieout.agents.router.cues import Cues, read
from tieout.domain.query import Query, Route, Routing
from tieout.inference.encoder import Encoder

_UNANSWERED = (Route.REFUSE, Route.CHAT)
_log = logging.getLogger(__name__)


def route(query: Query, encoder: Encoder | None) -> Routing:
    cues, asked = read(query)
    routing = rules.decide(cues)
    if encoder and (routing is None or (routing.route not in _UNANSWERED and "doubt" in cues)):
        guess = _guess(asked, cues, encoder)
        if routing is None or (guess and guess.route in _UNANSWERED):
            routing = guess
    if routing is None:
        routing = Routing(Route.FACT if query.metrics or query.wants_figure else Route.PASSAGE)
    return Routing(Route.CLARIFY) if query.choices and routing.route not in _UNANSWERED else routing


def _guess(text: str, cues: Cues, encoder: Encoder) -> Routing | None:
    try:
        vector = encoder.encode([text])[0]
    except Exception:
        _log.exception("The encoder failed, so the rules alone route this question.")
        return None
    if (label := learned.nearest(vector, encoder)) and rules.least_chance(label, cues) <= 1:
        return _routing(label, "examples")
    chances = learned.classifier().chances(vector, cues)
    for kind in _UNANSWERED:
        reasons = sorted((label for label in chances if label.startswith(kind)), key=lambda label: -chances[label])
        # Its reasons overlap, so they count together.
        chance = sum(chances[label] for label in reasons if rules.least_chance(label, cues) <= 1)
        if label := next((label for label in reasons if chance >= rules.least_chance(label, cues)), None):
            return _routing(label, "classifier", chance)
    best = max((label for label in chances if not label.startswith(_UNANSWERED)), key=chances.__getitem__)
    return _routing(best, "classifier", chances[best])


def _routing(label: str, layer: str, confidence: float = 1.0) -> Routing:
    name, _, reason = label.partition(".")
    return Routing(Route(name), layer, reason or None, confidence)
