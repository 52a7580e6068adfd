"""The functions of the language, and what each takes."""

from typing import NamedTuple


class Function(NamedTuple):
    forms: tuple[str, ...]
    """Its arguments as letters: m a measure, p a period, t a text, n a number; + for more of the one before."""
    usage: str


FUNCTIONS = {
    "growth": Function(("m", "mp", "mm"), "growth(revenue), or growth(revenue, FY2020)"),
    "difference": Function(("m", "mp"), "difference(revenue), or difference(revenue, FY2020)"),
    "qoq": Function(("m",), "qoq(revenue)"),
    "cagr": Function(("mn", "mp", "mmm"), "cagr(revenue, 3), or cagr(revenue, FY2020)"),
    "ttm": Function(("m",), "ttm(revenue)"),
    "prior": Function(("m",), "prior(revenue)"),
    "change": Function(("m",), "change(inventory)"),
    "average": Function(("m",), "average(total_assets); for several companies or periods, use mean"),
    **{
        name: Function(("m", "mp+", "mm+"), f"{name}(revenue), or {name}(revenue, FY2022..FY2024)")
        for name in ("sum", "mean", "median", "min", "max")
    },
    "count": Function(("", "m", "mm+"), "count()"),
    **{
        name: Function(("mm+",), f"{name}(0, net_profit, prior(net_profit))") for name in ("count_above", "count_below")
    },
    "rank": Function(("m",), "rank(revenue)"),
    "percent": Function(("mm",), "percent(capex, revenue)"),
    "abs": Function(("m",), "abs(net_profit)"),
    "either": Function(("mm+",), "either(eps_diluted, eps_basic)"),
    "optional": Function(("m",), "cash + optional(short_term_investments)"),
    **{
        name: Function(("m",), f"{name}(revenue)")
        for name in ("parent", "adjusted", "restated", "first_reported", "guidance", "draft")
    },
    "estimate": Function(("m", "mt"), 'estimate(revenue), or estimate(revenue, "publisher")'),
    "books": Function(("mt",), 'books(revenue, "IFRS"), or books(revenue, "USD")'),
    **{name: Function(("m",), f"{name}(guidance(revenue))") for name in ("lower", "upper")},
    "rows": Function(("t",), 'rows("income"), rows("balance"), rows("cash_flow"), or rows("the title of a note")'),
    "segments": Function(("m",), "segments(revenue)"),
    "cell": Function(("t",), 'cell("the id of a fact")'),
    **{name: Function(("m",), f'{name}("Date")') for name in ("year", "quarter", "month", "week")},
    **{name: Function(("m",), f'{name}("Market value")') for name in ("share", "weight")},
    "distinct": Function(("m",), 'distinct("Ticker")'),
}
