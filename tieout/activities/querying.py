"""The steps of a query over companies: select its rows, fill them, write, check."""

from dataclasses import replace

from tieout.activities.case import Case
from tieout.activities.figures import report_check, report_draft
from tieout.activities.intake import blank_answer
from tieout.activities.step import Report, step
from tieout.agents.checks import Draft, failed_checks
from tieout.agents.executor.running import Executor
from tieout.agents.writer.results import outcomes_of, write_result
from tieout.domain.answer import Answer
from tieout.domain.message import Sector
from tieout.domain.query import QuerySpec
from tieout.domain.question import Question
from tieout.domain.reports import Checked
from tieout.domain.selection import SCREENED_ALL, Executed, Selection
from tieout.finance.queries.validation import read

_DOCUMENTS_NAMED = 300


def _executor(case: Case) -> Executor:
    question, index = case.input(Question), case.services.index
    query = read(question.query or QuerySpec())
    return Executor(query, case.shelf, index, case.workspace.figures, question.language, case.cancelled)


@step("retriever", Sector.DATA, Selection, specialist=True)
def retrieve_rows(case: Case) -> Report:
    """It names the documents that decide which rows there are, so that an erasure finds the answer."""
    executor = _executor(case)
    deciding = executor.deciding_documents()
    if len(deciding) > _DOCUMENTS_NAMED:
        return Report(executor.select(), (SCREENED_ALL,))
    return Report(executor.select(), evidence=tuple(each.id for each in deciding))


@step("calculator", Sector.DATA, Executed, specialist=True)
def fill_table(case: Case) -> Report:
    selection = case.input(Selection)
    executed = _executor(case).fill(selection)
    handles = (handle for outcome in outcomes_of(selection, executed) for handle in outcome.task.handles)
    return Report(executed, evidence=tuple(dict.fromkeys(handles)))


@step("writer", Sector.RESEARCH, Answer)
def write_table(case: Case) -> Report:
    question, selection, executed = case.input(Question), case.input(Selection), case.input(Executed)
    return report_draft(write_result(blank_answer(case), question, selection, executed, case.shelf))


@step("checker", Sector.COMPLIANCE, Checked)
def check_table(case: Case) -> Report:
    question, draft = case.input(Question), case.input(Answer)
    outcomes = outcomes_of(case.input(Selection), case.input(Executed))
    shelf = case.workspace.shelf(case.request.scope)  # Afresh: a document withdrawn meanwhile must not be cited.
    named = replace(question, entities=(), unknown_entities=(), parts=())
    return report_check(case, draft, failed_checks(Draft(draft, named, outcomes, shelf)))
