"""Decides what kind of answer a question gets: by rules, else by its nearest examples, else by a classifier."""

import logging

from tieout.agents.router import learned, rules
from tieout.agents.router.cues import Cues, read
from tieout.domain.query import Query, Route, Routing
from tieout.inference.encoder import Encoder

_UNANSWERED = (Route.REFUSE, Route.CHAT)
# Turning a real question away costs more than searching for a stray one, so the classifier must be this sure:
# less so where a cue already points to a refusal.
_SURE, _SURE_IF_SUSPECT = 0.5, 0.25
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
    if (label := learned.nearest(vector, encoder)) and rules.may_guess(label, cues):
        return _routing(label, "examples")
    chances = learned.classifier().chances(vector, cues)
    for kind in _UNANSWERED:
        labels = [label for label in chances if label.startswith(kind) and rules.may_guess(label, cues)]
        is_suspect = kind is Route.REFUSE and "suspect" in cues
        if (chance := sum(chances[label] for label in labels)) >= (_SURE_IF_SUSPECT if is_suspect else _SURE):
            return _routing(max(labels, key=chances.__getitem__), "classifier", chance)
    best = max((label for label in chances if not label.startswith(_UNANSWERED)), key=chances.__getitem__)
    return _routing(best, "classifier", chances[best])


def _routing(label: str, layer: str, confidence: float = 1.0) -> Routing:
    name, _, reason = label.partition(".")
    return Routing(Route(name), layer, reason or None, confidence)
