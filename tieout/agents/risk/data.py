"""The data agent: one portfolio's positions, prices and limits, and what is wrong with them."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date

from tieout.agents.risk import limits, names, positions, prices
from tieout.agents.risk.sheets import data_files
from tieout.domain.portfolio import Book, Finding, Holding, Instrument
from tieout.domain.question import Question
from tieout.finance.portfolio.gauges import Market
from tieout.finance.vocabulary import load
from tieout.store import Shelf

_FRESH_DAYS = 7
_PER_HUNDRED = (20, 500)
"""A bond's price outside this may be a yield, a fraction of par, or for 1,000 of face value."""


def read(question: Question, shelf: Shelf, today: date, ignored: Collection[str] = ()) -> tuple[Book, Market]:
    files = [file for file in data_files(shelf) if file.document.id not in ignored]
    known = positions.portfolios(sheet for file in files for sheet in file.sheets)
    key = positions.asked_for(question.text, known)
    if key is None:
        apart = (each for name, each in known.items() if name == positions.aliases(name, known)[0])
        others = tuple(_called(each.owner or each.sheet.file.stem, question.language) for each in apart)
        return Book(_called(question.text, question.language, named=False), others=others), Market((), ())

    found = known[key]
    listed = positions.holdings_of(found)
    securities = [holding for holding in listed if not holding.is_cash]
    histories, calendar = prices.gather(files, securities, today)
    priced = [*map(_priced, securities, histories), *(holding for holding in listed if holding.is_cash)]
    holdings, total, unweighed = positions.weigh(priced, found)
    history = prices.history_of(histories, calendar)
    latest = {quote.sheet.file: quote for each in histories for quote in each.usable.values()}
    book = Book(
        _called(found.owner, question.language) if key else _called(question.text, question.language, named=False),
        tuple(holdings),
        total=total,
        currency=next((code for code in found.currencies if code.isascii() and code.isupper()), None),
        price_sources=tuple(quote.source for quote in latest.values()),
    )
    bounds, unread = limits.read(files, book, positions.aliases(key, known), known)
    findings = [
        *([] if key else [Finding("unnamed", found.sheet.file.document.filename)]),
        *(finding for each in histories for finding in each.findings),
        *(Finding("old", dates=(last,)) for last in calendar[-1:] if (today - last).days > _FRESH_DAYS),
        *([] if history else [Finding("short")]),
        *(Finding("at_price", h.name) for h in holdings if h.instrument is Instrument.BOND and h.price and h.value),
        *unweighed,
        *unread,
    ]
    market = Market(tuple(h.name for h in securities), tuple(h.sector for h in securities), history)
    return replace(book, limits=tuple(bounds), findings=tuple(findings)), market


def _priced(holding: Holding, history: prices.Prices) -> Holding:
    """A stated market value stands. A quantity is valued at the last usable price, or else at the one in its row."""
    if holding.value is not None or holding.quantity is None:
        return replace(holding, price=None)
    quotes = [history.usable[day] for day in sorted(history.usable)[-1:]]
    price = quotes[0].close if quotes else holding.price
    is_usable = (
        price and price > 0 and (holding.instrument is not Instrument.BOND or _PER_HUNDRED[0] < price < _PER_HUNDRED[1])
    )
    value = holding.quantity * price if price and is_usable else None
    return replace(holding, price=price, value=value, sources=(*holding.sources, *(each.source for each in quotes)))


def _called(text: str, language: str, named: bool = True) -> str:
    wording, key = load("risk_wording")[language], names.owner_key(text)
    if names.tag_in(text) or (named and len(key) == 1):
        return str(wording["portfolio"].format(tag=key.upper()))
    return (names.owner_name(text) or text) if named else str(wording["the_portfolio"])
