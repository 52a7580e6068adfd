"""How a statement shares its profit between owners and minorities. Its own sums tell, whatever its signs and labels."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import takewhile

from tieout.agents.binder.authority import table_of
from tieout.agents.binder.lookup import Found, Library, covers, to_date
from tieout.agents.binder.sections import column_of
from tieout.domain.fact import Aspect, Fact, Statement
from tieout.domain.period import Period
from tieout.domain.query import Measure
from tieout.finance.formulas import PROFITS
from tieout.finance.reasons import declined

_PER_SHARE = ("eps_basic", "eps_diluted")


def is_deduction(minority: Fact, library: Library) -> bool:
    """Whether the minorities' share is printed with its sign turned. Raises `Declined` if it may be."""
    cells = [each for each in library.facts if table_of(each) == table_of(minority) and each.aspect is Aspect.LEVEL]
    row = [each for each in cells if each.source.row == minority.source.row and each.quantity.amount]
    for judged in ([minority], row):  # Another year tells where this one's share is lost in rounding.
        if len(signs := {sign for cell in judged for sign, _ in _splits(cell, library)}) == 1:
            return signs == {-1}
    profits = _beside(minority, library)
    above = [each.quantity.amount for each in profits if each.source.row < minority.source.row]
    below = [each.quantity.amount for each in profits if each.source.row > minority.source.row]
    if above and below and (above[-1] - below[0]) * minority.quantity.amount < 0:
        raise declined("unsigned", library.question.language, "minority_profit", row=minority.label)
    return False


def under_plain_name(key: str, library: Library, period: Period | None, scope: str | None) -> Found | None:
    """The row called only "net income", where it is shown to be everyone's profit, or all the owners'."""
    if key not in ("net_profit_with_minority", "net_profit_parent"):
        return None
    found = library.metric(Measure(metric="net_profit"), period, scope)
    if found is None or found.fact.statement is None:
        return None
    if key == "net_profit_parent":
        has_minorities = library.prints("minority_profit") or library.prints("minority_interest")
        return found if has_minorities and _is_all_owners(found.fact, library) else None
    shares = (each for each in library.prints("minority_profit") if table_of(each) == table_of(found.fact))
    return found if any(whole is found.fact for each in shares for _, whole in _splits(each, library)) else None


def _beside(cell: Fact, library: Library, keys: tuple[str, ...] = PROFITS) -> list[Fact]:
    place = table_of(cell), cell.source.column, cell.period
    prints = (each for key in keys for each in library.prints(key))
    column = (each for each in prints if (table_of(each), each.source.column, each.period) == place)
    return sorted(column, key=lambda each: each.source.row)


def _splits(minority: Fact, library: Library) -> Iterator[tuple[int, Fact]]:
    """Each profit that is another plus the minorities' share, with the sign that the share takes in that sum."""
    classes = sum((each.quantity.amount for each in _beside(minority, library, ("minority_profit",))), Decimal(0))
    profits = _beside(minority, library)
    for whole in (each for each in profits if each.metric != "net_profit_parent"):
        for owners in (each for each in profits if each.metric not in (whole.metric, "net_profit_with_minority")):
            gap = whole.quantity.amount - owners.quantity.amount
            for share in (minority.quantity.amount, classes):
                if gap * share and abs(abs(gap) - abs(share)) <= whole.quantity.resolution:
                    yield (1 if gap * share > 0 else -1), whole


def _is_all_owners(profit: Fact, library: Library) -> bool:
    def amounts(key: str, period: Period | None, instant: bool = False) -> set[Decimal]:
        return {each.quantity.amount for each in library.prints(key) if covers(each.period, period, instant)}

    if shares := amounts("minority_profit", profit.period):
        return not any(shares)
    if owners := amounts("net_profit_parent", profit.period):
        return owners == {profit.quantity.amount}
    ends = (profit.period, profit.period and to_date(profit.period).at_start())
    return all(amounts("minority_interest", end, instant=True) == {0} for end in ends) or _is_last(profit, library)


def _is_last(profit: Fact, library: Library) -> bool:
    """The income statement goes straight on to what is earned per share, so nothing comes off it first."""
    if profit.statement is not Statement.INCOME or not _beside(profit, library, _PER_SHARE):
        return False
    end = _beside(profit, library, _PER_SHARE)[0].source.row
    column = (each for each in column_of(profit, library.facts) if table_of(each) == table_of(profit))
    rows = list(takewhile(lambda each: each.source.row < end, column))
    is_whole = any(each.metric == "income_tax" for each in rows)
    return is_whole and rows[-1] is profit and all(each.metric != "minority_profit" for each in rows)
