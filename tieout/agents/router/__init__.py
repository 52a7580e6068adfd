"""Decides what kind of answer a question gets: by rules, else by its nearest examples, else by a classifier."""

import logging

from tieout.agents.router import learned, rules
from tieout.agents.router.cues import Cues, read
from tieout.domain.question import Question, Route, Routing
from tieout.inference.encoder import Encoder

_UNANSWERED = (Route.REFUSE, Route.CHAT)
_IN_WORDS = (Route.PASSAGE, Route.REPORT)
_CLOSE_EXAMPLE = 0.6  # The chance that a close example counts as.
_TO_PARDON = 0.12  # A tentative refusal is dropped below this chance.
_TO_OVERRULE = 0.55
_TO_LOSE_FIGURE = 0.8  # A figure that is searched for as a passage is not found, so this takes more.
_log = logging.getLogger(__name__)


def route(question: Question, encoder: Encoder | None) -> Routing:
    cues, asked = read(question)
    routing, is_final = rules.decide(cues)
    # What others have published is on record, and a draft in scope is the asker's to see.
    if (question.wants_research or question.wants_draft) and cues.isdisjoint(("should", "advice", "secret")):
        routing, is_final = Routing(Route.PASSAGE if question.wants_reason else Route.FACT), True
    if encoder and not is_final:
        routing = _weigh(asked, cues, routing, encoder)
    if routing is None:
        routing = Routing(Route.FACT if question.metrics or question.wants_figure else Route.PASSAGE)
    return Routing(Route.CLARIFY) if question.choices and routing.route not in _UNANSWERED else routing


def _weigh(text: str, cues: Cues, ruled: Routing | None, encoder: Encoder) -> Routing | None:
    try:
        vector = encoder.encode([text])[0]
    except Exception:
        _log.exception("The encoder failed, so the rules alone route this question.")
        return ruled
    label = learned.nearest(vector, encoder)
    if label and (not ruled or label.startswith(_UNANSWERED)) and rules.least_chance(label, cues) <= _CLOSE_EXAMPLE:
        return _routing(label, "examples")
    chances = learned.classifier().chances(vector, learned.signs(text, cues, ruled))
    if ruled and ruled.route is Route.REFUSE:
        if sum(chance for label, chance in chances.items() if label.startswith(Route.REFUSE)) >= _TO_PARDON:
            return ruled
        ruled = None
    if "figure" in cues:  # A summary is no answer to "how many?".
        chances.pop(Route.REPORT, None)
    return _turned_away(chances, cues) or _answered(chances, ruled)


def _turned_away(chances: dict[str, float], cues: Cues) -> Routing | None:
    for kind in _UNANSWERED:
        reasons = sorted((label for label in chances if label.startswith(kind)), key=lambda label: -chances[label])
        chance = sum(chances[label] for label in reasons)  # Its reasons overlap, so they count together.
        if chance >= rules.least_chance(reasons[0], cues):
            return _routing(reasons[0], "classifier", chance)
    return None


def _answered(chances: dict[str, float], ruled: Routing | None) -> Routing:
    answers = {label: chance for label, chance in chances.items() if not label.startswith(_UNANSWERED)}
    total = sum(answers.values())
    figures = {label: chance for label, chance in answers.items() if label not in _IN_WORDS}
    likely = figures if sum(figures.values()) > total / 2 else answers
    best = max(likely, key=likely.__getitem__)
    guess = _routing(best, "classifier", answers[best] / total)
    if not ruled:
        return guess
    least = _TO_LOSE_FIGURE if best in _IN_WORDS and ruled.route not in _IN_WORDS else _TO_OVERRULE
    return guess if guess.route is not ruled.route and guess.confidence >= least else ruled


def _routing(label: str, layer: str, confidence: float = 1.0) -> Routing:
    name, _, reason = label.partition(".")
    return Routing(Route(name), layer, reason or None, confidence)
