"""The periods that companies have reported, and so which are "the latest"."""

from collections.abc import Sequence

from tieout.domain import limits
from tieout.domain.document import PERIODIC, Document, Kind
from tieout.domain.period import FiscalCalendar, Period
from tieout.domain.query import Periods
from tieout.finance.queries.periods import listed
from tieout.store import Shelf


def own_documents(company: str | None, shelf: Shelf) -> list[Document]:
    return [each for each in shelf.documents.about(company) if not (each.profile.research or each.profile.draft)]


def calendar_of(company: str | None, shelf: Shelf) -> FiscalCalendar:
    """That of its last report."""
    reports = [each.profile for each in own_documents(company, shelf) if each.profile.period]
    last = max(reports, key=lambda each: (each.kind in PERIODIC, each.period and each.period.closes), default=None)
    return last.calendar if last else FiscalCalendar()


def reached(company: str | None, shelf: Shelf) -> int:
    """When the last period that it has reported closes; 0 if it has reported none."""
    documents = own_documents(company, shelf)
    reports = (each.profile.period for each in documents if each.profile.kind in (*PERIODIC, Kind.EARNINGS))
    ends = [period.closes for period in reports if period]
    return max(ends or [period.closes for period in _printed(documents, shelf)], default=0)


def resolve(periods: Periods, companies: tuple[str | None, ...], shelf: Shelf) -> list[Period]:
    """The earliest first. None, if they are counted from the latest and nothing has been reported."""
    if periods.first:
        return listed(periods)
    ends = shelf.documents.derived((reached, companies), lambda: _ends(companies, shelf))
    if not ends:
        return []
    months = periods.months or 1
    closes = ends[(len(ends) - 1) // 2] // months * months
    if periods.months is None:
        year_end = closes // 12 * 12
        if any(year_end <= end < closes for end in ends):  # The year before leaves fewer companies out.
            closes = year_end
        return [Period.closing(closes, closes % 12 or 12)]
    count = periods.count or (closes - _first(companies, shelf, months, closes)) // months + 1
    return [Period.closing(closes - back * months, months) for back in range(min(count, limits.PERIODS_PER_QUERY))][
        ::-1
    ]


def _ends(companies: Sequence[str | None], shelf: Shelf) -> list[int]:
    return sorted(filter(None, (reached(company, shelf) for company in companies)), reverse=True)


def _first(companies: Sequence[str | None], shelf: Shelf, months: int, latest: int) -> int:
    printed = _printed([each for company in companies for each in own_documents(company, shelf)], shelf)
    fitting = (each for each in printed if each.months and (each.months == 12) == (months == 12))
    return min((each.closes for each in fitting if each.closes % months == 0 and each.closes < latest), default=latest)


def _printed(documents: Sequence[Document], shelf: Shelf) -> list[Period]:
    """A sheet may also hold forecasts, but knows no period that was not over when it came."""
    return [
        period
        for document in documents
        for period in shelf.periods(document)
        if document.profile.calendar.end_of(period) <= document.uploaded_at.date()
    ]
