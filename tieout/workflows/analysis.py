"""A dataset analysis: registered functions, or else two generated programs that must agree."""

from tieout.activities.analysis import (
    FAULT,
    NO_SANDBOX,
    OPEN,
    WORKING,
    analyse,
    check_analysis,
    recall_analysis,
    restate,
    run_script,
    settle_scripts,
    write_analysis,
    write_script,
)
from tieout.activities.consulting import DEGRADED
from tieout.activities.step import Receipt
from tieout.workflows.consulting import consult
from tieout.workflows.flow import Brief, Drafted
from tieout.workflows.supervision import side_by_side

_TRIES = 3
_SETBACKS = {DEGRADED: "no_model", NO_SANDBOX: "no_sandbox", FAULT: "failed"}


async def analysis(brief: Brief) -> Drafted:
    ask = brief.supervision.ask
    question = await ask(restate, brief.routing)
    analysed = await ask(recall_analysis if question.says(WORKING) else analyse, question)
    if analysed.says(OPEN):
        results = await side_by_side([_program(brief, analysed, part) for part in range(2)])
        why = next((why for signal, why in _SETBACKS.items() if any(each.says(signal) for each in results)), "")
        analysed = await ask(settle_scripts, *results, option=why)
    return Drafted(question, await ask(check_analysis, await ask(write_analysis, analysed)))


async def _program(brief: Brief, analysed: Receipt, part: int) -> Receipt:
    """Written and run; a fault goes back to the model."""
    latest = analysed
    for _ in range(_TRIES):
        latest = await consult(brief, write_script, latest, part=part)
        if not latest.says(DEGRADED, FAULT):
            latest = await brief.supervision.ask(run_script, latest, part=part)
        if not latest.says(FAULT) or not brief.supervision.may_return_to(write_script, part):
            break
    return latest
