"""The measures that a clause names, before any movement or comparison."""

from difflib import get_close_matches
from functools import cache, lru_cache

from tieout.agents.parser.labels import IMPLIED, NAMES, OPERATORS, STATES
from tieout.agents.parser.phrases import Phrase, Phrases, Unsayable
from tieout.domain.query import Measure
from tieout.finance.formulas import FORMULAS
from tieout.finance.metrics import METRICS
from tieout.finance.queries.parsing import line
from tieout.finance.queries.validation import is_percentage
from tieout.finance.words import fold

_OPERATIONS = {"over": "percent", "per": "divide", "minus": "subtract", "plus": "add"}
_ALIKE = 0.9


def of(op: str, *args: Measure) -> Measure:
    return Measure(op=op, args=args)


def read(phrases: Phrases) -> list[Measure]:
    """In their order, those that an operator joins as one."""
    found: list[Measure] = []
    operator = None
    for phrase in phrases:
        if phrase.role in OPERATORS:
            operator = phrase.role
        elif leaf := _leaf(phrase, phrases):
            found = _joined(found, operator, leaf, is_shared=bool(phrases.of("both")))
            operator = (
                operator if operator == "over" and not found[1:] and phrases.of("sum") and not found[0].op else None
            )
    if operator and (operator != "over" or not found):
        raise Unsayable
    return [_as_share(each, phrases) for each in found] if operator else list(dict.fromkeys(found))


def may_be_negative(measure: Measure) -> bool:
    words = ("profit", "flow", "eps", "ebit", "margin", "roe", "roa", "roic", "net_", "equity", "retained", "working")
    return any(not leaf.metric or any(word in leaf.metric for word in words) for leaf in measure.leaves)


def _joined(found: list[Measure], operator: str | None, leaf: Measure, is_shared: bool) -> list[Measure]:
    """`is_shared`: in "cash and debt each as a share of assets", it is the whole of both."""
    if not (operator and found):
        return [*found, leaf]
    if (
        any(each.op in ("percent", "divide") for each in found[-1:])
        or leaf == found[-1]
        or (operator == "over" and is_percentage(found[-1]))
    ):
        raise Unsayable
    first = 0 if is_shared and operator == "over" else len(found) - 1
    return [*found[:first], *(of(_OPERATIONS[operator], each, leaf) for each in found[first:])]


def is_better_lower(measure: Measure) -> bool:
    if measure.op:
        return measure.op in ("percent", "divide", "growth", "qoq", "mean") and is_better_lower(measure.args[0])
    key = measure.metric or ""
    if key in METRICS:
        return METRICS[key].cost or key in ("total_debt", "total_liabilities", "npl_ratio", "cost_income_ratio")
    formula = FORMULAS.get(key)
    return bool(formula and key != "days_payable" and (formula.unit == "days" or "debt" in key or "expense" in key))


def _leaf(phrase: Phrase, clause: Phrases) -> Measure | None:
    """A name can do two jobs: "net loss" also says negative, and "total revenue" may say sum."""
    token, role = phrase.token("metric"), phrase.role
    is_plain = (
        role in IMPLIED and token and len(phrase.tokens) == 1 and not clause.of(*STATES)
    )  # Cash, if none is burnt
    if role in ("metric", "line") or (is_plain and role == "operating_cash_flow"):
        key = token.value if token and len(phrase.tokens) == 1 else _misspelled(fold(phrase.text))
        leaf = Measure(metric=key) if key else line(phrase.text)
    elif role in IMPLIED:
        leaf = Measure(metric=role)
    elif role == "attribute":
        if not (named := phrase.token("attribute")):
            raise Unsayable
        return Measure(named.value, op="attribute")
    elif token and role in (*STATES, "sum") and (token.value != "net_profit" or not clause.of(*NAMES)):
        leaf = Measure(metric=token.value)
    elif token and role in STATES and not clause.of("most", "least", "sort") and clause.of("metric"):
        raise Unsayable  # "Operating profit but a net loss" is two clauses.
    else:
        return None
    for basis in dict.fromkeys(each.role for each in clause.of("parent", "adjusted", "ttm")):
        leaf = of(basis, leaf)
    return leaf


def _as_share(part: Measure, clause: Phrases) -> Measure:
    """With no whole named: of all the companies' total if it says so, else of assets or of revenue."""
    if clause.of("sum"):
        return of("percent", part, of("sum", part))
    if part.metric not in METRICS or METRICS[part.metric].unit != "money":
        if part.metric or part.op:
            raise Unsayable
        return line(f"{part.text}{'' if not part.text.isascii() else ' '}{clause.of('over')[0].text}")
    return of("percent", part, Measure(metric="total_assets" if METRICS[part.metric].instant else "revenue"))


@lru_cache(maxsize=1024)
def _misspelled(words: str) -> str | None:
    """A slip of one letter in an English name. One hanzi more or less is as likely another line."""
    names = _names()
    near = get_close_matches(words, names, 1, _ALIKE) if words.isascii() else []
    is_slip = near and abs(len(near[0]) - len(words)) < 2 and near[0].count(" ") == words.count(" ")
    return names[near[0]] if is_slip and near[0][0] == words[0] else None


@cache
def _names() -> dict[str, str]:
    names = {name: key for key, each in METRICS.items() for name in (each.names["en"], *each.asked)}
    names |= {name: key for key, each in FORMULAS.items() for name in each.names}
    return {name.lower(): key for name, key in names.items() if name.isascii()}
