"""The learned planner: it lists the programs that a question could mean, and picks one if it is sure."""

from tieout.agents.planner.ranker.features.rivals import agrees
from tieout.agents.planner.ranker.guards import objection
from tieout.agents.planner.ranker.model import Choice, load_model
from tieout.agents.planner.ranker.scene import Scene
from tieout.agents.planner.ranker.tasks import tasks_for
from tieout.domain.plan import Conversation, Evidence, Plan, Program, Shape
from tieout.domain.question import Operation, Question

SURE = 0.72
SURE_IN_A_REPORT = 0.9
_BEYOND_IT = ("formula", "cagr", "unit")


def plan(
    question: Question,
    evidence: Evidence,
    conversation: Conversation | None,
    by_rules: Plan | None = None,
    *,
    abstain: bool = True,
) -> Plan | None:
    """None if it is not sure. With `abstain` off it gives its best guess, which is for measuring only.

    `by_rules` is a plan that it `can_check`. That plan comes back as it is if the ranker arrives at the same figures.
    """
    scene = Scene(question, evidence, conversation, by_rules)
    if not (chosen := load_model().choose(scene)):
        return None
    choice, confidence = chosen
    if abstain and not may_answer(choice, confidence, scene):
        return None
    if by_rules and all(task.program for task in by_rules.tasks) and agrees(choice.candidate, scene.by_rules):
        return by_rules
    return Plan(tasks_for(choice.candidate, scene, confidence), planner="ranker")


def may_answer(choice: Choice, confidence: float, scene: Scene) -> bool:
    return confidence >= (SURE if scene.is_short else SURE_IN_A_REPORT) and not objection(choice, scene)


def can_check(by_rules: Plan, question: Question, evidence: Evidence) -> bool:
    """Rules are made for whole reports. On one short document the ranker knows better, if it could say the same."""
    is_short = evidence.complete and len(evidence.documents) == 1
    is_plain = by_rules.shape is Shape.PARTS and question.operation is not Operation.EXPLAIN
    return (
        is_short
        and is_plain
        and not any(task.notes or task.spans or _is_beyond(task.program) for task in by_rules.tasks)
    )


def _is_beyond(program: Program | None) -> bool:
    return program is not None and (program.op in _BEYOND_IT or any(map(_is_beyond, program.args)))
