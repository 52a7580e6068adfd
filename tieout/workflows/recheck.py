"""A portfolio risk re-check: data first, then risk, compliance and research side by side, then the report."""

from functools import partial

from tieout.activities.recheck import (
    assess_risk,
    check_risk_report,
    propose_rebalancing,
    read_portfolio,
    research_holdings,
    screen_holdings,
    write_risk_report,
)
from tieout.workflows.flow import Brief, Drafted


async def recheck(brief: Brief) -> Drafted:
    supervision, ask = brief.supervision, brief.supervision.ask
    supervision.ordinary = False
    book = await ask(read_portfolio, brief.routing)
    reports = [book]
    if book.says("found"):
        # Once a draft has been discarded, the report falls back to the table of figures.
        agents = (assess_risk, screen_holdings) if brief.setbacks else (assess_risk, screen_holdings, research_holdings)
        works = [partial(ask, agent, book) for agent in agents]
        assessed, screened, *researched = await supervision.sub_tasks(works, again=bool(brief.setbacks))
        reports = [await ask(propose_rebalancing, assessed, screened), *researched]
    return Drafted(book, await ask(check_risk_report, await ask(write_risk_report, *reports)))
