"""What blocks a figure, however sure the models are. A near miss is a believable wrong answer."""

from tieout.agents.planner.ranker.candidates import SELECTIONS, Candidate
from tieout.agents.planner.ranker.matching import Match
from tieout.agents.planner.ranker.model import Choice
from tieout.agents.planner.ranker.scene import Scene
from tieout.agents.planner.ranker.tasks import spans_of
from tieout.agents.planner.ranker.wording import Wording, union
from tieout.domain.fact import Consolidation

_OVER_TIME = ("difference", "growth", "decline", "sum", "average")


def objection(choice: Choice, scene: Scene) -> str | None:
    """Why the choice may not be given, if there is a reason."""
    candidate = choice.candidate
    if candidate.op in SELECTIONS and not spans_of(candidate):
        return "nothing is picked"
    if _other_period(candidate, scene.wording):
        return "another period"
    if _refers_to_nothing(candidate, scene):
        return "it builds on a question that went unanswered"
    if any(words & ~candidate.words & ~_around(candidate, scene) for words in scene.wording.qualifiers):
        return "a qualifier is unaccounted for"
    if scene.query.entities and {m.fact.entity for m in candidate.matches} - {None, *scene.query.entities}:
        return "another company"
    return None if scene.evidence.complete else _objection_in_a_report(choice, scene)


def _other_period(candidate: Candidate, wording: Wording) -> bool:
    matches = candidate.matches
    if not wording.years or not all(match.years for match in matches) or any(part.age for part in candidate.parts):
        return False
    when = union(match.when for match in matches)
    unmet = [period for period, words in wording.periods if words & ~when]
    if any(0 < period.months < 12 for period in unmet) and all(_is_yearly(match) for match in matches):
        return True
    missing = {period.year for period, words in wording.periods if not words & when} - {
        year for match in matches for year in match.years
    }
    over_time = len(matches) > 1 and len({match.item for match in matches}) == 1 and candidate.op in _OVER_TIME
    return missing == wording.years or (over_time and bool(missing))


def _is_yearly(match: Match) -> bool:
    return match.fact.period is not None and match.fact.period.months == 12 and not match.headers.terms.naming


def _refers_to_nothing(candidate: Candidate, scene: Scene) -> bool:
    leans_back = scene.wording.has("reference") or not scene.wording.content
    unanswered = scene.conversation is not None and not scene.conversation.answered
    unnamed = [match for match in candidate.matches if not scene.wording.weight(match.own)]
    return leans_back and unanswered and bool(unnamed) and scene.last_left(unnamed) > 0.5


def _around(candidate: Candidate, scene: Scene) -> int:
    """In a short document, words that no row claims describe all of it."""
    return scene.mentioned & ~scene.named if scene.evidence.complete else 0


def _objection_in_a_report(choice: Choice, scene: Scene) -> str | None:
    """Among thousands of facts something always looks alike, so every word and period must be accounted for."""
    features, query = choice.features, scene.query
    facts = [match.fact for match in choice.candidate.matches]
    if features["left"] or features["cues_unmet"] or features["figures_left"]:
        return "words are unaccounted for"
    if features["least_precision"] < 1:
        return "the label says more than the question"
    if any(_ties(match, other) for match in choice.candidate.matches for other in scene.matches):
        return "another row fits as well"
    closes = {fact.period.closes if fact.period else None for fact in facts}
    if not query.periods or closes != {period.closes for period in query.periods}:
        return "another period"
    if any(
        (fact.basis.consolidation is Consolidation.PARENT) != (query.basis.consolidation is Consolidation.PARENT)
        for fact in facts
    ):
        return "another basis"
    return None


def _ties(match: Match, other: Match) -> bool:
    fits_as_well = not match.words & ~other.words and other.label.precision == 1 and other.closes == match.closes
    is_alike = (other.is_percent, other.fact.aspect) == (match.is_percent, match.fact.aspect)
    return fits_as_well and is_alike and not other.fact.quantity.agrees_with(match.fact.quantity)
