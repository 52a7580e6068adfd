"""The steps of a dataset analysis."""

import logging
from dataclasses import replace
from datetime import date

import msgspec

from tieout.activities.case import Case
from tieout.activities.consulting import model_step
from tieout.activities.figures import report_check, report_draft
from tieout.activities.intake import blank_answer, conversation_of
from tieout.activities.step import Queue, Report, step
from tieout.agents import analyst
from tieout.agents.analyst import scripts
from tieout.domain.analysis import Analysis, Material, Omission, Script
from tieout.domain.answer import Answer, Status
from tieout.domain.errors import Unavailable
from tieout.domain.message import Sector
from tieout.domain.question import Question
from tieout.domain.reports import Checked
from tieout.inference.language import Model

logger = logging.getLogger(__name__)

OPEN, FAULT, NO_SANDBOX, WORKING = "open", "fault", "no_sandbox", "working"
_TURNS_SEARCHED = 8


def _today(case: Case) -> date:
    return (case.request.scope.as_of or case.request.accepted_at).date()


@step("analyst", Sector.DATA, Question)
def restate(case: Case) -> Report:
    """Its report is what the conversation remembers, so that a follow-up can itself be followed up."""
    question = case.input(Question)
    restated = analyst.restate(question, case.shelf, conversation_of(case), _today(case))
    return Report(restated, (WORKING,) if restated is not question and analyst.asks_for_working(question) else ())


@step("analyst", Sector.DATA, Analysis, specialist=True)
def analyse(case: Case) -> Report:
    analysis = analyst.analyse(case.input(Question), case.shelf, _today(case))
    return _report(analysis, *([OPEN] if analysis.material else ()))


@step("analyst", Sector.DATA, Analysis)
def recall_analysis(case: Case) -> Report:
    """The one that was given, though newer files may have come since."""
    request, ledger = case.request, case.workspace.ledger
    turns = ledger.entries(asker=request.caller.id, conversation=request.conversation_id, limit=_TURNS_SEARCHED)
    given = (turn.request.id for turn in turns if turn.answer.status in (Status.ANSWERED, Status.NOT_FOUND))
    kept = (message for turn in given for message in reversed(ledger.trace(turn)) if message.type == Analysis.__name__)
    analysis = next((msgspec.convert(message.payload, Analysis) for message in kept), None)
    if analysis is None or not all(case.shelf.holds(source.document_id) for source in analysis.sources):
        return _report(Analysis(declined=(Omission("gone", case.input(Question).text),)))
    return _report(replace(analysis, asks=(*analysis.asks, WORKING)))


def _report(analysis: Analysis, *signals: str, degraded: tuple[str, ...] = ()) -> Report:
    documents = tuple(dict.fromkeys(source.document_id for source in analysis.sources))
    return Report(analysis, signals, evidence=documents, degraded=degraded)


def _material(case: Case) -> Material:
    material = case.input(Analysis).material
    assert material
    return material


@model_step("analyst", Sector.DATA, Script)
def write_script(case: Case, model: Model) -> Report:
    script = scripts.compose(model, case.input(Question).text, _material(case), case.call.part, case.maybe(Script))
    return Report(script, (FAULT,) if script.fault else ())


@step("sandbox", Sector.DATA, Script, queue=Queue.SANDBOX)
def run_script(case: Case) -> Report:
    script, sandbox = case.input(Script), case.services.sandbox
    try:
        if sandbox:
            ran = scripts.execute(sandbox, script, _material(case))
            return Report(ran, (FAULT,) if ran.fault else ())
    except Unavailable as error:
        logger.warning("%s", error)
    note = "no sandbox is available, so generated code was not run"
    return Report(replace(script, fault=note), (NO_SANDBOX,), degraded=(note,))


@step("analyst", Sector.DATA, Analysis)
def settle_scripts(case: Case) -> Report:
    """The option says why there are not two results to compare, if there are not."""
    why = case.call.option
    ran = tuple(case.payload(message, Script) for message in case.messages(Script) if message.id in case.call.inputs)
    why = why or ("alike" if scripts.are_alike(*ran) else "" if scripts.agree(*ran) else "disagreed")
    if why:
        return _report(Analysis(declined=(Omission(why, case.input(Question).text),)))
    return _report(Analysis(material=_material(case), scripts=ran))


@step("writer", Sector.RESEARCH, Answer)
def write_analysis(case: Case) -> Report:
    return report_draft(_draft(case, case.input(Analysis)))


def _draft(case: Case, analysis: Analysis) -> Answer:
    documents = {source.document_id: case.shelf.document(source.document_id) for source in analysis.sources}
    return analyst.write(blank_answer(case), case.input(Question), analysis, documents)


@step("checker", Sector.COMPLIANCE, Checked)
def check_analysis(case: Case) -> Report:
    draft, analysis = case.input(Answer), case.input(Analysis)
    # Read afresh: a document withdrawn since the analysis must not be cited.
    shelf = case.workspace.shelf(case.request.scope)
    again = analyst.replay(analysis, case.shelf)
    passed = {
        "citations": all(shelf.holds(source.document_id) for source in analysis.sources),
        "calculation": _draft(case, again).claims == draft.claims and again.extract == analysis.extract,
        "agreement": not analysis.scripts or scripts.agree(*analysis.scripts),
    }
    return report_check(case, draft, tuple(name for name, holds in passed.items() if not holds))
