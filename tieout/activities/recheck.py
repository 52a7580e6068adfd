"""The steps of a portfolio risk re-check."""

from dataclasses import replace
from datetime import UTC, datetime

from tieout.activities.case import Case
from tieout.activities.figures import report_check, report_draft
from tieout.activities.intake import blank_answer
from tieout.activities.step import Queue, Report, step
from tieout.agents import research
from tieout.agents.risk import assessment, check, data, report
from tieout.domain.answer import Answer
from tieout.domain.message import Sector
from tieout.domain.portfolio import Assessment, Book, Proposal, Screening
from tieout.domain.question import Question
from tieout.domain.reports import Checked
from tieout.domain.research import Research
from tieout.finance.portfolio.gauges import Market
from tieout.finance.vocabulary import load

_MOST_RESEARCHED = 5


def now_of(case: Case) -> datetime:
    return case.request.scope.as_of or case.request.accepted_at


def _read(case: Case) -> tuple[Book, Market]:
    return case.once(Market, lambda: data.read(case.input(Question), case.shelf, now_of(case).date()))


def portfolio_changed(case: Case) -> bool:
    """Whether a re-check would read other positions, prices, limits or restrictions now. False for any other draft."""
    if (book := case.maybe(Book)) is None:
        return False
    is_of_now = now_of(case) >= case.request.accepted_at
    now = max(datetime.now(UTC), now_of(case)) if is_of_now else now_of(case)
    shelf = case.workspace.shelf(replace(case.request.scope, as_of=now))
    return check.is_outdated(book, case.input(Screening), case.input(Question), shelf, now.date())


def _findings(case: Case) -> report.Findings:
    fundamentals = case.maybe(Research) or Research()
    reported = case.input(Assessment), case.input(Screening), case.input(Proposal)
    return report.Findings(case.input(Book), _read(case)[1], *reported, fundamentals.outcomes)


@step("data", Sector.DATA, Book, specialist=True)
def read_portfolio(case: Case) -> Report:
    book = _read(case)[0]
    sources = [
        *(s for h in book.holdings for s in h.sources),
        *(each.source for each in book.limits),
        *book.price_sources,
    ]
    return Report(
        book, ("found",) if book.holdings else (), evidence=tuple(dict.fromkeys(s.document_id for s in sources))
    )


@step("research", Sector.RESEARCH, Research, specialist=True)
def research_holdings(case: Case) -> Report:
    """The largest of those that the workspace has reports of."""
    shelf, asked = case.shelf, load("risk_wording")[case.input(Question).language]["fundamentals"]
    largest = sorted(case.input(Book).securities, key=lambda holding: -abs(float(holding.weight or 0)))
    held = [*dict.fromkeys(filter(None, (shelf.company_named(name) for each in largest for name in each.names)))]
    outcomes = [
        outcome
        for company in held[:_MOST_RESEARCHED]
        for outcome in research.look_up(company, asked, shelf, case.services.index, now_of(case))
    ]
    return Report(Research(tuple(outcomes)), evidence=research.evidence(outcomes))


@step("risk", Sector.RISK, Assessment, specialist=True)
def assess_risk(case: Case) -> Report:
    return Report(assessment.assess(case.input(Book), _read(case)[1]))


@step("compliance", Sector.COMPLIANCE, Screening)
def screen_holdings(case: Case) -> Report:
    return Report(assessment.screen(case.input(Book)))


@step("risk", Sector.RISK, Proposal, queue=Queue.MAIN, specialist=True)
def propose_rebalancing(case: Case) -> Report:
    return Report(assessment.propose(case.input(Book), _read(case)[1], case.input(Screening)))


@step("report", Sector.RISK, Answer, specialist=True)
def write_risk_report(case: Case) -> Report:
    question, book = case.input(Question), case.input(Book)
    if not book.holdings:
        return report_draft(report.not_found(blank_answer(case), book, question.language))
    return report_draft(report.write(blank_answer(case), question, _findings(case), case.shelf))


@step("checker", Sector.COMPLIANCE, Checked)
def check_risk_report(case: Case) -> Report:
    draft = case.input(Answer)
    if not case.input(Book).holdings:
        return report_check(case, draft, ())
    shelf, findings = case.workspace.shelf(case.request.scope), _findings(case)
    failed = check.failed_checks(draft, case.input(Question), findings, shelf, now_of(case).date())
    return report_check(case, draft, failed, hold="risk_veto" if findings.assessment.veto else "risk_recheck")
