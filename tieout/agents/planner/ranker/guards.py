"""What blocks a figure, however sure the models are. A near miss is a believable wrong answer."""

from tieout.agents.planner.ranker.candidates import SELECTIONS, Candidate
from tieout.agents.planner.ranker.model import Choice
from tieout.agents.planner.ranker.scene import Scene
from tieout.agents.planner.ranker.tasks import spans_of
from tieout.domain.fact import Consolidation


def objection(choice: Choice, scene: Scene) -> str | None:
    """Why the choice may not be given, if there is a reason."""
    candidate = choice.candidate
    if candidate.op in SELECTIONS and not spans_of(candidate):
        return "nothing is picked"
    if _other_year(candidate, scene):
        return "another year"
    if any(words & ~candidate.words & ~_around(candidate, scene) for words in scene.wording.qualifiers):
        return "a qualifier is unaccounted for"
    if scene.query.entities and {m.fact.entity for m in candidate.matches} - {None, *scene.query.entities}:
        return "another company"
    return None if scene.evidence.complete else _objection_in_a_report(choice, scene)


def _other_year(candidate: Candidate, scene: Scene) -> bool:
    years = scene.wording.range
    return bool(years) and all(match.years and not match.years & years for match in candidate.matches)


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
    closes = {fact.period.closes if fact.period else None for fact in facts}
    if not query.periods or closes != {period.closes for period in query.periods}:
        return "another period"
    if any(
        (fact.basis.consolidation is Consolidation.PARENT) != (query.basis.consolidation is Consolidation.PARENT)
        for fact in facts
    ):
        return "another basis"
    return None
