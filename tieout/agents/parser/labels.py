"""What the network can say of a question and of each of its tokens. docs/parsing.md has examples."""

from enum import StrEnum


class Kind(StrEnum):
    NONE = "none"
    """No query says it: a reason, a judgement, advice, a ranking of products, small talk."""
    LOOKUP = "lookup"
    """A figure or two of one company."""
    TABLE = "table"
    """Several periods or lines of one company, or several companies by name."""
    SCREEN = "screen"
    """About the companies at large."""
    EDIT = "edit"
    """A change to the last query."""


IDLE = "-"
UNSAID = "other"
"""A telling word that no query can say: an industry, a place, a condition of another kind."""
STATEMENTS = ("income", "balance", "cash_flow")
OF_QUERY = (
    *("company", "without", "stranger", "limit", "several", "count", "place", "comps", "statements", *STATEMENTS),
    *("them", "add", "drop", "reverse", "everyone", UNSAID),
)
"""Roles that hold for the whole query. All others belong to a clause: one column, condition or order."""
IMPLIED = (
    *("revenue", "net_profit", "net_profit_recurring", "net_margin", "debt_ratio", "operating_cash_flow", "cash"),
    *("employees", "total_assets", "current_ratio", "dividends_paid", "buybacks", "rd_investment", "net_debt"),
    *("total_debt", "gross_margin", "operating_margin", "operating_profit", "total_equity", "total_liabilities"),
    *("investing_cash_flow", "financing_cash_flow", "debt_raised", "debt_repaid", "goodwill_impairment", "capex"),
    *("interest_expense", "dividends_per_share", "net_profit_parent", "net_change_in_cash", "minority_interest"),
    *("payout_ratio", "acquisitions", "short_term_debt", "long_term_debt", "npl_ratio", "tier1_ratio", "ebitda_margin"),
)
"""Metrics that a word can stand for without naming them, as "leveraged" does. Each id is a role."""
NAMES = ("metric", "line", "attribute", *IMPLIED)
OPERATORS = ("over", "per", "minus", "plus")
MOVEMENTS = ("growth", "rise", "fall", "qoq", "cagr", "amount", "double", "triple", "halve", "improved", "worsened")
PACES = {"accelerated": ">", "slowed": "<"}
SIGNS = {"gt": ">", "ge": ">=", "lt": "<", "le": "<=", "better": ">", "worse": "<"}
STATES = ("positive", "negative", "to_positive", "to_negative")
AGGREGATES = ("mean", "median", "sum")
ORDERS = ("most", "least", "best", "worst", "desc", "asc", "sort")
DATES = ("period", "from", "until", "base")
LENGTHS = {"years": 12, "halves": 6, "quarters": 3}
TIMES = (*DATES, *LENGTHS, "span", "history", "latest", "earlier", "every", "streak", "any")
ROLES = (
    *(IDLE, *OF_QUERY, *NAMES, *OPERATORS, *MOVEMENTS, *SIGNS, *STATES, *AGGREGATES, *ORDERS, *TIMES),
    *("value", "digits", "between", "than", "not", "or", "peer", "text", "outgrew", "both", "single_digit", *PACES),
    *("parent", "adjusted", "ttm", "period_mean", "period_sum", "segments", "breakdown"),
)
