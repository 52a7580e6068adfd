"""Figures that have a metric's name, and yet are not the company's figure for it."""

from tieout.agents.binder.authority import same_size
from tieout.agents.binder.labels import headings, is_total
from tieout.agents.binder.lookup import Library, covers
from tieout.domain.fact import Fact
from tieout.finance.formulas import PER_SHARE, stand_ins
from tieout.finance.metrics import METRICS, label_words
from tieout.finance.numbers import find_numbers
from tieout.finance.sums import plain, row_pattern

# A count of shares may differ by this factor from the year's average: after a listing, or with several classes.
_MOST_SHARES_APART = 50


def is_namesake(fact: Fact, library: Library) -> bool:
    if fact.metric == "total_debt":  # A bare "Debt" or "Borrowings" may be the current or the non-current row.
        return fact.label.isascii() and not is_total(fact)
    if fact.metric in METRICS and METRICS[fact.metric].non_gaap and fact.basis.adjusted:
        return _says("adjusted", fact.label, fact.caption, *fact.parents, *fact.headers)
    if fact.statement or fact.metric not in METRICS:
        return False
    if is_misdated(fact, library):
        return True
    if METRICS[fact.metric].unit == "shares":
        return _is_far_from_eps(fact, library)
    if METRICS[fact.metric].unit == "people":  # So many are paid between two amounts.
        return any(mention.quantity.is_money for mention in find_numbers(fact.label))
    return fact.metric == "interest_expense" and _says("own_interest", *headings(fact), *fact.parents)


def _says(name: str, *texts: str) -> bool:
    return any(row_pattern(name).search(plain(text)) for text in texts)


def is_misdated(fact: Fact, library: Library) -> bool:
    """A third quarter's report may head its nine months' figures "this period". Its statement tells."""
    if fact.statement or not (fact.period and fact.period.months and fact.quantity.amount):
        return False
    stated = (each for each in library.facts if each.statement and each.source.document_id == fact.source.document_id)
    same = (each for each in stated if same_size(each, fact) and _are_one_line(each, fact))
    lengths = {each.period.months for each in same if each.period}
    return bool(lengths) and fact.period.months not in lengths


def _are_one_line(one: Fact, other: Fact) -> bool:
    is_named = bool(one.metric and one.metric == other.metric) or label_words(one.label) == label_words(other.label)
    return is_named and one.basis.segment == other.basis.segment


def _is_far_from_eps(count: Fact, library: Library) -> bool:
    """Share capital in money, or a count in an unread scale, passes for the number of shares."""
    for key in (PER_SHARE[0], *stand_ins(PER_SHARE[0])):
        profit, each = (_stated(name, count, library) for name in (key, PER_SHARE[1]))
        if profit and each and profit.period == each.period and profit.quantity.unit == each.quantity.unit:
            ratio = abs(count.quantity.amount * each.quantity.amount / profit.quantity.amount)
            return not 1 / _MOST_SHARES_APART < ratio < _MOST_SHARES_APART
    return False


def _stated(key: str, beside: Fact, library: Library) -> Fact | None:
    prints = (fact for fact in library.prints(key) if fact.statement and fact.quantity.amount)
    return next((fact for fact in prints if covers(fact.period, beside.period, instant=True)), None)
