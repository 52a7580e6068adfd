"""What a question wants done, on what basis, and in what form."""

from dataclasses import replace
from itertools import pairwise

from tieout.agents.understanding.clauses import STATEMENTS
from tieout.agents.understanding.tokens import Token, Tokens, has, metric_named, only, spell
from tieout.domain.fact import Basis, Consolidation, Statement
from tieout.domain.query import Measure
from tieout.domain.question import ITEMS, Operation, Question
from tieout.finance.formulas import FORMULAS
from tieout.finance.metrics import METRICS
from tieout.finance.numbers import CURRENCIES
from tieout.finance.spelling import key
from tieout.finance.standards import standards_in
from tieout.finance.synonyms import widen
from tieout.finance.vocabulary import load
from tieout.finance.words import fold

_MOST_QUALIFIERS = 2
_SHORTEST_QUESTION = 4


def read(question: Question, tokens: Tokens, asides: Tokens) -> Question:
    """What the cues say before the periods and measures are known."""
    everything = [*tokens, *asides]
    scales, decimals = only(everything, "scale"), only(everything, "decimals")
    statements = [Statement(kind) for kind in STATEMENTS if has(everything, kind)]
    sets_apart = has(tokens, "between", "divide", "gap") or _contrasts(tokens)
    question = replace(
        question,
        basis=_basis(everything, tokens),
        currency=_currency(everything),
        unit=_unit(tokens, asides),
        scale=scales[-1].value if scales else None,
        decimals=decimals[-1].value if decimals else 0 if has(everything, "whole") else None,
        statement=statements[0] if len(statements) == 1 else None,
        wants_figure=has(tokens, "figure") or bool(scales or decimals),
        between=sets_apart and not has(tokens, "year_ago", "previous", "which"),
        falling=has(tokens, "falling") and all(token.has("falling") for token in only(tokens, "change", "growth")),
    )
    operation = _operation(question, tokens)
    if operation is Operation.GUIDANCE:
        question = replace(question, between=_asks_by_how_much(tokens))
    asks_how = (
        has(tokens, "manner") and operation is Operation.VALUE and not has(tokens, "figure", "compare", "against")
    )
    wants_reason = (has(tokens, "reason") or asks_how or _asks_for_what(tokens)) and operation is not Operation.EXPLAIN
    return _with_extreme(replace(question, operation=operation, wants_reason=wants_reason), tokens)


def _asks_for_what(tokens: Tokens) -> bool:
    """ "Where did the cash go?", "what did it spend that on?" and "what does it sell?" ask for no amount."""
    words = [token.text.lower() for token in tokens]
    if has(tokens, "figure", "scale", "money", "percent") or len(words) < _SHORTEST_QUESTION:
        return False
    is_stranded = any(one in ("on", "from", "go") and other in ("in", "?", "during") for one, other in pairwise(words))
    return words[0] in ("where", "what") and (is_stranded or (words[1] == "does" and has(tokens, "verb")))


def _asks_by_how_much(tokens: Tokens) -> bool:
    is_by = any(one.text.lower() == "by" and other.has("figure") for one, other in pairwise(tokens))
    return is_by or (has(tokens, "figure") and has(tokens, "gap", "change"))


def _contrasts(tokens: Tokens) -> bool:
    """ "From" sets two things apart only where something else says so."""
    return any(not token.has("filler") for token in only(tokens, "against"))


def _with_extreme(question: Question, tokens: Tokens) -> Question:
    ends = only(tokens, "largest", "smallest")
    ends = ends[:1] if len(ends) > 1 and ends[0].text.isascii() else ends  # "The most (or lost the least)"
    offers_choice = has(tokens, "or") and any(len(token.text) > 1 and not token.has("minus") for token in ends)
    if not ends or not (has(tokens, "which", "compare") or offers_choice or _asks_for_item(tokens, ends[-1])):
        return question
    after_which = tokens[next((at for at, token in enumerate(tokens) if token.has("which")), 0) :]
    kinds = [] if has(tokens, "every_year", "every_quarter") else only([*after_which, *reversed(tokens)], "category")
    extreme = "smallest" if ends[-1].has("smallest") != (question.falling or has(tokens, "losing")) else "largest"
    is_listed = any(not token.has("pause") for token in only(tokens, "or", "and"))
    is_of_items = not kinds and has(tokens, "inside") and has(tokens, "metric") and not is_listed
    is_of_items = is_of_items and len(only(tokens, "company")) < 2 and not has(tokens, "every_year", "every_quarter")
    return replace(question, extreme=extreme, among=kinds[0].text if kinds else ITEMS if is_of_items else None)


def _asks_for_item(tokens: Tokens, superlative: Token) -> bool:
    """研发费用里最多的是什么, where the superlative has no name after it."""
    after = [token for token in tokens if token.start >= superlative.end]
    is_bare = not [token for token in only(after, "word", "metric") if token.text not in load("questions")["items"]]
    return superlative.text.startswith("最") and is_bare and has(tokens, "inside")


def _basis(everything: Tokens, tokens: Tokens) -> Basis:
    parent, consolidated = has(everything, "parent"), has(everything, "consolidated")
    standards = {name for token in only(everything, "standard") for name in standards_in(token.text)}
    return Basis(
        consolidation=Consolidation.PARENT if parent else Consolidation.CONSOLIDATED if consolidated else None,
        restated=True if has(tokens, "restated") else False if has(tokens, "original") else None,
        adjusted=any("adjusted" in (token.text.lower(), *widen(token.text)) for token in only(tokens, "known")),
        guidance=has(tokens, "guidance"),
        standard=min(standards) if len(standards) == 1 else None,
    )


def _currency(tokens: Tokens) -> str | None:
    """Many countries count in "dollars"."""
    said = (key(fold(token.text)) for token in only(tokens, "money"))
    named = {CURRENCIES.get(word) for word in said if word not in load("questions")["any_currency"]} - {None}
    return named.pop() if len(named) == 1 else None


def _unit(tokens: Tokens, asides: Tokens) -> str | None:
    everything = [*tokens, *asides]
    if has(everything, "ratio"):
        return "ratio"
    if has(everything, "percent", "share_first") or has(tokens, "share"):
        return "percent"
    return "money" if has(everything, "money") else "count" if has(tokens, "count") else None


def _operation(question: Question, tokens: Tokens) -> Operation:
    if has(tokens, "explain"):
        return Operation.EXPLAIN
    if has(tokens, "guidance") and has(tokens, "actual", "compare"):
        return Operation.GUIDANCE
    if has(tokens, "cagr"):
        return Operation.CAGR
    is_course = (
        has(tokens[-2:], "course") and has(tokens, "through") and not has(tokens, "figure", "against", "percent")
    )
    if is_course or (has(tokens, "trend") and not has(tokens, "growth", "average", "sum")):
        return Operation.TREND
    cues = [token for at, token in enumerate(tokens) if not _in_operand(tokens, at)]
    if _contrasts(tokens) and has(tokens, "figure") and not has(tokens, "which", "ratio", "or"):  # 比去年多卖了多少
        cues += [
            token.made("change", "amount") for token in only(tokens, "largest", "smallest") if len(token.text) == 1
        ]
    if has(tokens, "whether") and has(tokens, "figure"):  # "By how much did it improve?"
        cues += [token.made("change") for token in only(tokens, "whether")]
    if has(tokens, "each"):
        cues = [token for token in cues if not token.has("in_all")]
    if not has(cues, "growth", "change", "year_ago", "previous"):
        return Operation.AVERAGE if has(cues, "average") else Operation.SUM if has(cues, "sum") else Operation.VALUE
    is_amount = question.unit in ("money", "count") or question.scale is not None
    is_rate = (
        question.unit == "percent"
        or has(cues, "growth")
        or (has(cues, "year_ago", "previous") and not has(cues, "amount"))
    )
    return Operation.GROWTH if is_rate and not is_amount else Operation.CHANGE


def _in_operand(tokens: Tokens, at: int) -> bool:
    """ "Revenue over average assets" asks for no average."""
    if not tokens[at].has("average", "change"):
        return False
    before = only(tokens[:at], "metric", "slash", "over", "plus", "times")
    return len(before) > 1 and not before[-1].has("metric") and has(tokens[at:], "metric")


def with_cues_as_words(question: Question, tokens: Tokens) -> list[Token]:
    return [_as_word(question, tokens, at) for at in range(len(tokens))]


def _as_word(question: Question, tokens: Tokens, at: int) -> Token:
    """A cue that asks for nothing here is part of a name: "largest customer", "current tax"."""
    token = tokens[at]
    moved = [each for each in tokens[max(at - 2, 0) : at] if each.text != "的"][-1:]
    if (
        token.has("share")
        and has(moved, "change", "growth")
        and len(only(tokens, "share")) == 1
        and not token.text.isascii()
    ):
        return token.made("percent")  # 增加的比例 is a rate of growth, and no share of a whole.
    if token.has("verb") and _needs_verb(question, tokens, token):
        return token.made("word" if question.unit == "count" and token.value != "employees" else "metric")
    is_of_part = not token.text.isascii() and question.wants_figure and not has(tokens, "metric")
    if token.has("verb") and token.value == "net_profit" and is_of_part:  # What a deposit earned is not the deposit.
        return token.made("word")
    is_item = question.among == ITEMS and token.text in load("questions")["items"]
    if is_item or (question.extreme and token.has("category") and token.text == question.among):
        return token.made("filler")
    if token.text.lower() == "eps" and question.language == "zh":  # Chinese reports lead with basic, US ones diluted.
        return replace(token, value="eps_basic")
    counts_people = any(verb.value == "employees" for verb in only(tokens, "verb"))
    if token.has("metric") and counts_people and (staff := metric_named(f"{token.text}人员")):  # 搞研发的有多少人
        return replace(token, value=staff)
    if token.has("metric") and token.value == "gross_margin" and question.unit == "money":
        return replace(token, value="gross_profit")
    if token.has("consolidated") and has(tokens, "parent"):  # One question has one basis, so this must find nothing.
        return token.made("word")
    if token.has("years") and has(tokens[at + 1 : at + 2], "word"):  # "A five-year credit facility"
        return token.made("word")
    is_superlative = token.has("largest", "smallest") and not question.extreme and len(token.text) > 1
    if (is_superlative and not token.has("minus")) or token.has("adjective"):
        return token.made("word") if has(tokens[at + 1 : at + 2], "word", "metric", "category") else token
    return _as_division(question, tokens, at) if question.unit in ("percent", "ratio") else token


def _as_division(question: Question, tokens: Tokens, at: int) -> Token:
    """Where a quotient is wanted, "A relative to B" and "how much of B was A" are one."""
    token, text = tokens[at], tokens[at].text.lower()
    if text == "how much" and spell(tokens[at + 1 : at + 2]) == "of":
        return token.made("figure", "share_first")
    is_relative = text == "relative to" and has(tokens[:at], "metric") and has(tokens[at:], "metric")
    if is_relative or (token.has("share") and text.isascii() and question.unit == "ratio"):
        return token.made("share" if question.unit == "percent" else "over")
    return token


def _needs_verb(question: Question, tokens: Tokens, verb: Token) -> bool:
    """Any named thing can be sold, but only a company as a whole earns or employs."""
    others = [token for token in only(tokens, "metric", "word") if not token.has("weak") and token is not verb]
    asks_for_words = question.wants_reason or (
        has(tokens, "which") and not question.extreme and not question.wants_figure
    )
    return not has(others, "metric") and (verb.value == "revenue" or not others) and not asks_for_words


def settle(question: Question, tokens: Tokens) -> Question:
    """The operation, now that it is known how many companies, measures and periods there are."""
    several = max(len(question.entities) + len(question.unknown_entities), len(question.measures)) > 1
    if question.operation is Operation.AVERAGE and len(question.periods) < 2 and not several:
        averaged = tuple(_averaged(measure, tokens) for measure in question.measures)
        question = replace(question, operation=Operation.VALUE, measures=averaged)
    if (
        question.among and question.operation is Operation.GROWTH and not question.measures
    ):  # "Which segment grew fastest?"
        question = replace(question, measures=(Measure(metric="revenue"),))
    question = _against_itself(question) if question.operation is Operation.VALUE else question
    if question.operation is Operation.VALUE and any(
        arg.op == "prior" for each in question.measures for arg in each.args
    ):
        question = replace(question, periods=question.periods[-1:])  # The earlier one is an operand's.
    question = replace(question, operation=_settled_operation(question, tokens, several))
    if question.operation is Operation.TREND and len(question.periods) == 1:
        question = replace(question, periods=(question.periods[0].shifted(-12), *question.periods))
    return replace(
        question, wants_figure=_wants_figure(question, tokens), unit=question.unit or _literal_unit(question)
    )


def _against_itself(question: Question) -> Question:
    """One company's revenue over another's, or a quarter's as a share of the year's."""
    if len(question.measures) != 1 or 2 not in (len(question.periods), len(question.entities)):
        return question
    (measure,) = question.measures
    is_quotient = (
        measure.op in ("divide", "percent") and len({(leaf.metric, leaf.qualifiers) for leaf in measure.leaves}) == 1
    )
    is_part = question.unit == "percent" and len({period.months for period in question.periods}) == 2
    if is_quotient or (is_part and measure.metric in METRICS and METRICS[measure.metric].unit == "money"):
        inner = measure.args[0] if is_quotient else measure
        return replace(
            question, operation=Operation.RATIO, unit=question.unit or "ratio", between=True, measures=(inner,)
        )
    return question


def _settled_operation(question: Question, tokens: Tokens, several: bool) -> Operation:
    operation, count = question.operation, len(question.periods)
    if operation is Operation.CHANGE and count > 2 and not has(tokens, "figure"):
        return Operation.TREND
    adds = count > 1 or len(question.entities) > 1 or any(measure.op == "add" for measure in question.measures)
    if operation is not Operation.VALUE and (operation is not Operation.SUM or adds):
        return operation
    if count > 1 and _totals_years(question, tokens):
        return Operation.SUM
    contrasts = has(tokens, "compare") or _contrasts(tokens)
    if question.unit == "ratio" and question.between and (count == 2 or len(question.entities) == 2):
        return Operation.RATIO
    if question.extreme or (contrasts and several):
        return Operation.COMPARE
    if has(tokens, "whether") or (not several and (count > 2 or (count == 2 and contrasts))):
        return Operation.TREND
    if question.baseline:
        return Operation.GROWTH
    return Operation.RATIO if any(each.op in ("divide", "percent") for each in question.measures) else Operation.VALUE


def _totals_years(question: Question, tokens: Tokens) -> bool:
    """ "Total capex across 2021-2023" is one figure, but "total revenue" in those years is three."""
    metrics = [METRICS.get(each.metric or "") for each in question.measures]
    if not all(metric and metric.unit == "money" and not metric.instant for metric in metrics):
        return False
    totals = [token for token in tokens if token.text.lower().startswith(tuple(load("questions")["totals"]))]
    is_spanned = any(one.text in ("across", "over") and two.has("period", "filler") for one, two in pairwise(tokens))
    is_spent = has(tokens, "figure") and has(tokens, "flow")
    is_apart = has(totals, "filler") or any(token.text.lower().startswith("total of") for token in totals)
    is_total = is_apart or (is_spanned and (is_spent or bool(totals)))
    return is_total and len(metrics) == 1 and not has(tokens, "every_year", "each", "compare", "manner", "against")


def _wants_figure(question: Question, tokens: Tokens) -> bool:
    """It says so, or it is little more than the name of a figure."""
    if question.wants_reason:
        return False
    content = only(tokens, "word", "metric", "quantity")
    is_named = any(leaf.metric for measure in question.measures for leaf in measure.leaves)
    is_fragment = has(tokens, "period") and not has(tokens, "ask", "which", "auxiliary", "yes_or_no")
    is_named |= is_fragment and has(content[-1:], "known")
    if has(tokens, "money") or (is_fragment and any(period.is_instant for period in question.periods)):
        return True
    is_brief = len(only(content, "word")) <= (
        0 if has(tokens[:1], "auxiliary") or has(tokens, "yes_or_no") else _MOST_QUALIFIERS
    )
    return (
        question.wants_figure or bool(question.definitions) or has(tokens[-2:], "quantity") or (is_named and is_brief)
    )


def _averaged(measure: Measure, tokens: Tokens) -> Measure:
    """Of one period, "average" is part of the name, or else the mean of a balance at its start and end."""
    way = FORMULAS[measure.metric].ways[0] if measure.metric in FORMULAS else measure
    if measure.op or not has(tokens, "average") or any(arg.op == "average" for arg in way.args):
        return measure
    word = only(tokens, "average")[0].text
    named = replace(measure, text=f"{word} {measure.text}", qualifiers=(word, *measure.qualifiers))
    if measure.metric not in METRICS or not METRICS[measure.metric].instant:
        return named
    return Measure(named.text, op="either", args=(named, Measure(named.text, op="average", args=(measure,))))


def _literal_unit(question: Question) -> str | None:
    """An analyst who spells out "A / B" and its decimals, and asks for no percentage, wants just that quotient."""
    for measure in question.measures[:1]:
        is_spelled = any(definition.metric == measure.metric for definition in question.definitions)
        is_rate = any(word in measure.text.lower() for word in ("margin", "rate"))
        if (
            is_spelled
            and question.language == "en"
            and question.decimals
            and measure.metric in FORMULAS
            and not is_rate
        ):
            return "ratio"
    return None
