"""The learned planner: it lists the programs that a question could mean, and picks one if it is sure."""

from tieout.agents.planner.ranker.guards import objection
from tieout.agents.planner.ranker.model import load_model
from tieout.agents.planner.ranker.scene import Scene
from tieout.agents.planner.ranker.tasks import tasks_for
from tieout.domain.plan import Conversation, Evidence, Plan
from tieout.domain.query import Query

SURE = 0.7
SURE_IN_A_REPORT = 0.9


def plan(query: Query, evidence: Evidence, conversation: Conversation | None, *, abstain: bool = True) -> Plan | None:
    """None if it is not sure. With `abstain` off it gives its best guess, which is for measuring only."""
    scene = Scene(query, evidence, conversation)
    if not (chosen := load_model().choose(scene)):
        return None
    choice, confidence = chosen
    if abstain and (confidence < (SURE if evidence.complete else SURE_IN_A_REPORT) or objection(choice, scene)):
        return None
    return Plan(tasks_for(choice.candidate, scene, confidence), planner="ranker")
