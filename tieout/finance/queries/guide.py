"""The language in few words, for the JSON schema and for models that write queries."""

from typing import Any

FIELDS = {
    "measures": (
        "The columns, each an expression. Ids: revenue, gross_margin, operating_profit, net_profit, eps_diluted, "
        "operating_cash_flow, capex, free_cash_flow, total_assets, total_debt, roe, auditor and more. "
        'A printed line in your own words: "Salaries and wages"; of one segment: revenue("Cloud"). '
        "+ - * /, percent(a, b), abs(a), either(a, b), a + optional(b). "
        "Over time: growth(x) and difference(x) year on year, qoq(x), cagr(x, 3), ttm(x), prior(x), average(x) of a "
        "balance, x[FY2023], sum(x, FY2022..FY2024). "
        'Over companies: sum, mean, median, min or max(x), count(), rank(x), x["Acme"]. '
        "Other bases: parent(x), adjusted(x), restated(x), first_reported(x), guidance(x), estimate(x) by brokers. "
        'Every line: rows("income"), rows("balance"), rows("cash_flow"), rows("a note\'s title"), segments(revenue). '
        'A label: capex / revenue as "Reinvestment".'
    ),
    "companies": "Names or tickers. By default all.",
    "company_list": "The name of a saved list of companies.",
    "periods": (
        "FY2024, 2025H1, 2025-9M, 2025Q3 (that quarter alone), 2025Q3-TTM, 2024-12-31, FY2022..FY2024, latest year, "
        "last 8 quarters, all years. Years are each company's fiscal years. By default the latest reported."
    ),
    "where": (
        "Keeps the companies for which it holds in the last period: gross_margin > 20% and not revenue < USD 500m; "
        'roe > median(roe); every(growth(revenue) > 10%, FY2022..FY2024); any(…); contains(auditor, "KPMG"). '
        "A percentage needs its % sign."
    ),
    "order_by": "Measures, with - for the largest first: -revenue, net_profit.",
    "limit": "How many rows.",
    "define": "Your own formulas: roa = net_profit / total_assets.",
    "dataset": 'An uploaded table, whose rows replace the companies. Quote its columns: sum("Amount").',
    "group_by": 'For a dataset: "Region", or month("Date").',
    "stored": (
        "A stored query to start from, such as comps, overview, earnings_review, profit_bridge, spread or liquidity. "
        "The other fields override its own."
    ),
    "language": "Of the answer. By default Chinese if the query has any.",
}
EXAMPLES: list[Any] = [
    {"companies": ["Acme"], "periods": ["FY2022..FY2024"], "measures": ["revenue", "growth(revenue)"]},
    {"measures": ["revenue"], "where": "gross_margin > 20% and net_profit > 0", "order_by": "-revenue", "limit": 3},
    {"measures": ["count()", "median(net_margin)"], "periods": ["2025H1"], "where": "operating_cash_flow < 0"},
    {"stored": "comps", "companies": ["Acme", "Borealis"]},
]
