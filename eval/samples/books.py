"""Rolls a company's inputs forward into three statements that foot and tie.

A CSV has one row a line and one column a period; its `opening` row names the column that the period starts from.
The first column has no opening: it gives the balances that the books begin with.
"""

import csv
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path
from types import SimpleNamespace

SEGMENTS = (1, 2, 3)
CONSTANT_BALANCES = ("goodwill", "subsidiaries", "share_capital", "surplus")


class Book(SimpleNamespace):
    """One period's figures. A line that the company does not have is zero."""

    def __getattr__(self, line: str) -> Decimal:
        if line.startswith("_"):
            raise AttributeError(line)
        return Decimal(0)

    def total(self, *lines: str) -> Decimal:
        return sum((getattr(self, line) for line in lines), Decimal(0))


def divide(top: Decimal | int, bottom: Decimal | int, places: int = 2) -> Decimal:
    return (Decimal(top) / bottom).quantize(Decimal(10) ** -places, ROUND_HALF_UP)


def percent(part: Decimal | int, whole: Decimal | int, places: int = 2) -> Decimal:
    return divide(100 * part, whole, places)


def growth(now: Decimal, before: Decimal, places: int = 2) -> Decimal:
    return percent(now - before, abs(before), places)


def load(path: Path) -> dict[str, Book]:
    with path.open(encoding="utf-8", newline="") as file:
        lines, *columns = zip(*csv.reader(file), strict=True)
    periods: dict[str, Book] = {}
    for column in columns:
        cells = dict(zip(lines, column, strict=True))
        period, opening = cells.pop("line"), cells.pop("opening")
        book = periods[period] = Book(**{line: Decimal(cell) for line, cell in cells.items() if cell})
        if opening:
            _close(book, periods[opening])
        else:
            _add_balance_totals(book)
            book.retained = book.assets - book.liabilities_and_equity
            _add_balance_totals(book)
    return periods


def between(earlier: Book, later: Book) -> Book:
    """The flows between two year-to-date periods, such as a single quarter."""
    book = Book(**{line: amount - getattr(earlier, line) for line, amount in vars(later).items()})
    book.shares, book.diluted_shares = later.shares, later.diluted_shares
    _add_ratios(book, earlier.owners_equity, later.owners_equity)
    return book


def _close(book: Book, opening: Book) -> None:
    _add_income(book)
    _add_cash_flows(book, opening)
    _add_direct_cash_flows(book)
    _roll_balances(book, opening)
    _add_balance_totals(book)
    _add_ratios(book, opening.owners_equity, book.owners_equity)
    if book.assets != book.liabilities_and_equity:
        raise ValueError(f"Assets of {book.assets} do not balance. Give rolled balances in the first column only.")


def _add_income(b: Book) -> None:
    b.revenue = b.total(*(f"revenue_{n}" for n in SEGMENTS))
    b.cost = b.total(*(f"cost_{n}" for n in SEGMENTS))
    b.domestic_revenue, b.domestic_cost = b.revenue - b.overseas_revenue, b.cost - b.overseas_cost
    b.gross_profit = b.revenue - b.cost
    b.research_spend = b.research + b.capitalised
    b.finance = b.interest - b.interest_income
    b.expenses = b.total("surcharges", "selling", "admin", "research", "restructuring")
    b.operating_income = b.gross_profit - b.expenses
    # Chinese standards count finance costs, grants and investment income within operating profit.
    b.total_costs = b.cost + b.expenses + b.finance
    b.operating_profit = b.revenue - b.total_costs + b.grants + b.investment_income - b.credit_loss
    b.other_net = b.other_gains - b.other_losses
    b.pretax = b.operating_profit + b.other_net
    b.net_profit = b.pretax - b.tax
    b.owners_profit = b.net_profit - b.minority_profit
    b.one_off_tax = ((b.grants + b.other_net) * Decimal("0.15")).quantize(b.revenue)
    b.one_off = b.grants + b.other_net - b.one_off_tax
    b.recurring_profit = b.owners_profit - b.one_off


def _add_cash_flows(b: Book, opening: Book) -> None:
    b.receivables_flow = opening.receivables - b.receivables
    b.inventory_flow = opening.inventory - b.inventory
    b.payables_flow = b.payables - opening.payables
    b.accrued_flow = b.accrued - opening.accrued
    b.advances_flow = b.advances - opening.advances
    b.short_debt_flow = b.short_debt - opening.short_debt
    b.depreciation_and_amortisation = b.depreciation + b.amortisation
    b.dividends = (b.dividend_per_share * b.shares).quantize(b.revenue)
    working_capital = b.total("receivables_flow", "inventory_flow", "payables_flow", "accrued_flow", "advances_flow")
    earned = b.net_profit + b.depreciation_and_amortisation + b.stock_pay - b.investment_income
    # `misfiled` is a payment to suppliers reported as investing, which the correction notice puts right.
    b.operating_cash = earned + working_capital + b.misfiled
    b.capex_paid = b.capex + b.capitalised + b.misfiled
    b.investing_cash = b.investment_income - b.capex_paid
    b.financing_cash = b.borrowed - b.repaid + b.short_debt_flow - b.dividends - b.buybacks
    b.opening_cash = opening.cash
    b.net_cash = b.operating_cash + b.investing_cash + b.financing_cash
    b.loans_raised, b.loans_repaid = b.borrowed + b.short_debt, b.repaid + opening.short_debt


def _add_direct_cash_flows(b: Book) -> None:
    """Receipts and payments as Chinese statements show them, with interest paid under financing."""
    b.cn_operating_cash, b.cn_financing_cash = b.operating_cash + b.interest, b.financing_cash - b.interest
    b.from_customers = b.revenue + b.receivables_flow + b.advances_flow - b.credit_loss
    b.other_receipts = b.grants + b.interest_income + b.other_gains
    b.receipts = b.from_customers + b.other_receipts
    b.payments = b.receipts - b.cn_operating_cash
    factory_wages = (b.wages / 3).quantize(b.revenue)
    b.to_suppliers = b.cost - factory_wages - b.depreciation - b.inventory_flow - b.payables_flow - b.misfiled
    b.taxes_paid = b.tax + b.surcharges
    b.other_payments = b.payments - b.to_suppliers - b.wages - b.taxes_paid
    b.distributions = b.dividends + b.interest
    b.financing_paid = b.loans_repaid + b.distributions


def _roll_balances(b: Book, opening: Book) -> None:
    for line in CONSTANT_BALANCES:
        setattr(b, line, getattr(opening, line))
    b.cash = opening.cash + b.net_cash
    b.fixed_assets = opening.fixed_assets + b.capex - b.depreciation
    b.intangibles = opening.intangibles + b.capitalised - b.amortisation
    b.long_debt = opening.long_debt + b.borrowed - b.repaid
    b.premium = opening.premium + b.stock_pay
    b.treasury = opening.treasury + b.buybacks
    b.retained = opening.retained + b.owners_profit - b.dividends
    b.minority = opening.minority + b.minority_profit


def _add_balance_totals(b: Book) -> None:
    b.current_assets = b.total("cash", "receivables", "inventory")
    b.noncurrent_assets = b.total("subsidiaries", "fixed_assets", "intangibles", "goodwill")
    b.assets = b.current_assets + b.noncurrent_assets
    b.current_liabilities = b.total("short_debt", "payables", "advances", "accrued")
    b.liabilities = b.current_liabilities + b.long_debt
    b.owners_equity = b.total("share_capital", "premium", "surplus", "retained") - b.treasury
    b.equity = b.owners_equity + b.minority
    b.liabilities_and_equity = b.liabilities + b.equity


def _add_ratios(b: Book, opening_equity: Decimal, closing_equity: Decimal) -> None:
    b.eps = divide(b.owners_profit, b.shares)
    b.diluted_eps = divide(b.owners_profit, b.diluted_shares or b.shares)
    b.recurring_eps = divide(b.recurring_profit, b.shares)
    b.roe = percent(b.owners_profit, (opening_equity + closing_equity) / 2)
