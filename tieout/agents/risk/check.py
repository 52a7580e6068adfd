"""The last check of a re-check: everything is read and calculated again, and the proposal is held to the limits."""

from dataclasses import replace
from datetime import date

from tieout.agents import research
from tieout.agents.risk import data, report
from tieout.agents.risk.assessment import assess
from tieout.domain.answer import Answer
from tieout.domain.query import Query
from tieout.store import Shelf


def failed_checks(draft: Answer, query: Query, reported: report.Findings, shelf: Shelf, today: date) -> tuple[str, ...]:
    book, market = data.read(query, shelf, today)
    if book != reported.book:
        return ("same_data",)
    again = replace(reported, market=market, assessment=assess(book, market))
    weights = reported.proposal.weights
    failed = research.failed_checks(draft, query, reported.fundamentals, shelf)
    holds = {
        "figures_recomputed": bool(failed) or report.write(draft, query, again, shelf) == draft,
        "proposal_meets_limits": not (weights and any(each.breached for each in assess(book, market, weights).levels)),
    }
    return failed + tuple(name for name, held in holds.items() if not held)
