"""Runs a plan's programs."""

from collections.abc import Mapping

from tieout.domain.errors import CalculationError
from tieout.domain.fact import Fact
from tieout.domain.plan import Outcome, Plan, Task
from tieout.finance.doubts import decisive_doubt
from tieout.finance.programs import evaluate


def calculate(plan: Plan, facts: Mapping[str, Fact]) -> tuple[Outcome, ...]:
    return tuple(run(task, facts) for task in plan.tasks)


def run(task: Task, facts: Mapping[str, Fact]) -> Outcome:
    if task.program is None:
        return Outcome(task)
    try:
        quantity = evaluate(task.program, facts)
    except CalculationError as error:
        return Outcome(task, error=str(error))
    doubted = decisive_doubt(task.program, facts)
    return Outcome(task, doubted=doubted.id) if doubted else Outcome(task, quantity)
