"""The last check of a re-check: everything is read and calculated again, and the proposal is held to the limits."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from decimal import Decimal

from tieout.agents import research
from tieout.agents.risk import data, report
from tieout.agents.risk.assessment import assess, propose, screen
from tieout.domain.answer import Answer, Claim
from tieout.domain.document import State
from tieout.domain.portfolio import Book, Screening
from tieout.domain.question import Question
from tieout.store import Shelf


def failed_checks(
    draft: Answer, question: Question, reported: report.Findings, shelf: Shelf, today: date
) -> tuple[str, ...]:
    book, market = data.read(question, shelf, today)
    if book != reported.book:
        return ("same_data",)
    again = replace(reported, market=market, assessment=assess(book, market))
    weights = reported.proposal.weights
    failed = research.failed_checks(draft, question, reported.fundamentals, shelf)
    holds = {
        "figures_recomputed": bool(failed) or report.write(draft, question, again, shelf) == draft,
        "proposal_meets_limits": not (weights and any(each.breached for each in assess(book, market, weights).levels)),
    }
    return failed + tuple(name for name, held in holds.items() if not held)


def is_outdated(book: Book, screening: Screening, question: Question, shelf: Shelf, today: date) -> bool:
    """The same prices growing older is no change."""

    def timeless(read: Book) -> Book:
        return replace(read, findings=tuple(finding for finding in read.findings if finding.kind != "old"))

    return timeless(data.read(question, shelf, today)[0]) != timeless(book) or screen(book) != screening


def differences(answer: Answer, question: Question, shelf: Shelf, today: date) -> Iterator[str]:
    """For an audit of an old re-check. `shelf` holds withdrawn documents too; those it did not cite are passed over."""
    cited = {citation.document_id for citation in answer.citations}
    withdrawn = {each.id for each in shelf.documents if each.state is State.WITHDRAWN}
    book, market = data.read(question, shelf, today, withdrawn - cited)
    screening = screen(book)
    found = report.Findings(book, market, assess(book, market), screening, propose(book, market, screening))
    then, now = _figures(answer.claims), _figures(report.write(answer, question, found, shelf).claims)
    for subject in then | now:
        if then.get(subject) != now.get(subject):
            yield f"{subject} is now {now.get(subject, 'absent')}, not {then.get(subject, 'absent')}."


def _figures(claims: tuple[Claim, ...]) -> dict[str, Decimal]:
    return {each.subject: round(Decimal(each.value.amount), 6) for each in claims if each.value and not each.program}
