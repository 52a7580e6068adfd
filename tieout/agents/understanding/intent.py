"""What a question wants done, on what basis, and in what form."""

from dataclasses import replace

from tieout.agents.understanding.clauses import STATEMENTS
from tieout.agents.understanding.tokens import Token, Tokens, has, only
from tieout.domain.fact import Basis, Consolidation, Statement
from tieout.domain.query import Measure, Operation, Query
from tieout.finance.formulas import FORMULAS
from tieout.finance.metrics import METRICS
from tieout.finance.synonyms import widen

_MOST_QUALIFIERS = 2


def read(query: Query, tokens: Tokens, asides: Tokens) -> Query:
    """What the cues say before the periods and measures are known."""
    everything = [*tokens, *asides]
    scales, decimals = only(everything, "scale"), only(everything, "decimals")
    statements = {kind for kind in STATEMENTS if has(everything, kind)}
    query = replace(
        query,
        basis=_basis(everything, tokens),
        unit=_unit(tokens, asides),
        scale=scales[-1].value if scales else None,
        decimals=decimals[-1].value if decimals else 0 if has(everything, "whole") else None,
        statement=Statement(statements.pop()) if len(statements) == 1 else None,
        wants_reason=has(tokens, "reason") and not has(tokens, "explain"),
        wants_figure=has(tokens, "figure") or bool(scales or decimals),
        between=(
            has(tokens, "between", "divide")
            or any(not t.has("filler") for t in only(tokens, "against"))
            or has(tokens, "gap")
        )
        and not has(tokens, "year_ago", "previous", "which"),
        falling=has(tokens, "falling") and all(token.has("falling") for token in only(tokens, "change", "growth")),
    )
    comparatives = [token for token in only(tokens, "largest", "smallest") if len(token.text) > 1]
    if (has(tokens, "which", "compare") and has(tokens, "largest", "smallest")) or (comparatives and has(tokens, "or")):
        smallest = only(tokens, "largest", "smallest")[-1].has("smallest")
        after_which = tokens[next((at for at, token in enumerate(tokens) if token.has("which")), len(tokens)) :]
        among = next((token.text for token in only(after_which, "category")), None)
        query = replace(query, extreme="smallest" if smallest != query.falling else "largest", among=among)
    operation = _operation(query, tokens)
    asks_how = (
        has(tokens, "manner") and operation is Operation.VALUE and not has(tokens, "figure", "compare", "against")
    )
    return replace(query, operation=operation, wants_reason=query.wants_reason or asks_how)


def _basis(everything: Tokens, tokens: Tokens) -> Basis:
    parent, consolidated = has(everything, "parent"), has(everything, "consolidated")
    return Basis(
        consolidation=Consolidation.PARENT if parent else Consolidation.CONSOLIDATED if consolidated else None,
        restated=True if has(tokens, "restated") else False if has(tokens, "original") else None,
        adjusted=any("adjusted" in (token.text.lower(), *widen(token.text)) for token in only(tokens, "known")),
        guidance=has(tokens, "guidance"),
    )


def _unit(tokens: Tokens, asides: Tokens) -> str | None:
    everything = [*tokens, *asides]
    if has(everything, "ratio"):
        return "ratio"
    if has(everything, "percent", "share_first") or has(tokens, "share"):
        return "percent"
    return "money" if has(everything, "money") else "count" if has(tokens, "count") else None


def _operation(query: Query, tokens: Tokens) -> Operation:
    if has(tokens, "explain"):
        return Operation.EXPLAIN
    if has(tokens, "guidance") and has(tokens, "actual", "compare"):
        return Operation.GUIDANCE
    if has(tokens, "cagr"):
        return Operation.CAGR
    if has(tokens, "trend") and not has(tokens, "growth", "average", "sum"):
        return Operation.TREND
    moves = [
        token for token in only(tokens, "growth", "change", "year_ago", "previous") if not _in_divisor(token, tokens)
    ]
    if moves:
        in_money = query.unit in ("money", "count") or query.scale is not None
        as_rate = (
            query.unit == "percent"
            or has(moves, "growth")
            or (not any(not t.text.isascii() for t in only(moves, "change")) and has(moves, "year_ago", "previous"))
        )
        return Operation.GROWTH if as_rate and not in_money else Operation.CHANGE
    if any(not _in_divisor(token, tokens) for token in only(tokens, "average")):
        return Operation.AVERAGE
    return Operation.SUM if has(tokens, "sum") else Operation.VALUE


def _in_divisor(token: Token, tokens: Tokens) -> bool:
    """ "Revenue over average assets" asks for no average."""
    before = [each for each in tokens if each.start < token.start]
    operators = [at for at, each in enumerate(before) if each.has("slash", "over", "plus", "times")]
    return (
        bool(operators)
        and has(before[: operators[-1]], "metric")
        and not has(before[operators[-1] :], "metric")
        and has(tokens[len(before) :], "metric")
    )


def with_cues_as_words(query: Query, tokens: Tokens) -> list[Token]:
    return [_as_word(query, tokens, at) for at in range(len(tokens))]


def _as_word(query: Query, tokens: Tokens, at: int) -> Token:
    """A cue that asks for nothing here is part of a name: "largest customer", "current tax"."""
    token = tokens[at]
    if token.has("verb") and _needs_verb(query, tokens, token):
        return token.made("word" if query.unit == "count" and token.value != "employees" else "metric")
    if query.extreme and token.has("category") and token.text == query.among:
        return token.made("filler")
    is_superlative = token.has("largest", "smallest") and not query.extreme and len(token.text) > 1
    if (is_superlative and not token.has("minus")) or token.has("adjective"):
        return token.made("word") if has(tokens[at + 1 : at + 2], "word", "metric", "category") else token
    return token


def _needs_verb(query: Query, tokens: Tokens, verb: Token) -> bool:
    """Any named thing can be sold, but only a company as a whole earns or employs."""
    others = [token for token in only(tokens, "metric", "word") if not token.has("weak")]
    return not has(others, "metric") and (verb.value == "revenue" or not others) and not query.wants_reason


def settle(query: Query, tokens: Tokens) -> Query:
    """The operation, now that it is known how many companies, measures and periods there are."""
    measures = query.measures
    several = max(len(query.entities) + len(query.unknown_entities), len(measures)) > 1
    if query.operation is Operation.AVERAGE and len(query.periods) < 2 and not several:
        query = replace(query, operation=Operation.VALUE, measures=tuple(_averaged(each, tokens) for each in measures))
    if len(measures) == 1 and measures[0].op == "divide" and len({leaf.metric for leaf in measures[0].leaves}) == 1:
        if not any(leaf.qualifiers for leaf in measures[0].leaves):  # A's revenue over B's, or 2024's over 2023's.
            query = replace(query, unit="ratio", between=True, measures=measures[0].args[:1])
    query = replace(query, operation=_settled_operation(query, tokens, several))
    if query.operation is Operation.TREND and len(query.periods) == 1:
        query = replace(query, periods=(query.periods[0].shifted(-12), *query.periods))
    return replace(query, wants_figure=_wants_figure(query, tokens), unit=query.unit or _literal_unit(query))


def _settled_operation(query: Query, tokens: Tokens, several: bool) -> Operation:
    operation, count = query.operation, len(query.periods)
    if operation is Operation.CHANGE and count > 2 and not has(tokens, "figure"):
        return Operation.TREND
    adds = count > 1 or len(query.entities) > 1 or any(measure.op == "add" for measure in query.measures)
    if operation is not Operation.VALUE and (operation is not Operation.SUM or adds):
        return operation
    contrasts = has(tokens, "compare") or any(not token.has("filler") for token in only(tokens, "against"))
    if query.unit == "ratio" and query.between and (count == 2 or len(query.entities) == 2):
        return Operation.RATIO
    if query.extreme or (contrasts and several):
        return Operation.COMPARE
    if has(tokens, "whether") or (not several and (count > 2 or (count == 2 and contrasts))):
        return Operation.TREND
    if query.baseline:
        return Operation.GROWTH
    return Operation.RATIO if any(each.op in ("divide", "percent") for each in query.measures) else Operation.VALUE


def _wants_figure(query: Query, tokens: Tokens) -> bool:
    if query.wants_reason:
        return False
    names_one = has(tokens, "metric") or any(leaf.metric for measure in query.measures for leaf in measure.leaves)
    most_words = 0 if has(tokens[:1], "auxiliary") else _MOST_QUALIFIERS
    return query.wants_figure or bool(query.definitions) or (names_one and len(only(tokens, "word")) <= most_words)


def _averaged(measure: Measure, tokens: Tokens) -> Measure:
    """Of one period, "average" is part of the name, or else the mean of a balance at its start and end."""
    if measure.op:
        return measure
    word = only(tokens, "average")[0].text
    named = replace(measure, text=f"{word} {measure.text}", qualifiers=(word, *measure.qualifiers))
    if measure.metric not in METRICS or not METRICS[measure.metric].instant:
        return named
    return Measure(named.text, op="either", args=(named, Measure(named.text, op="average", args=(measure,))))


def _literal_unit(query: Query) -> str | None:
    """An analyst who spells out "A / B" and its decimals, and asks for no percentage, wants just that quotient."""
    for measure in query.measures[:1]:
        is_spelled = any(definition.metric == measure.metric for definition in query.definitions)
        is_rate = any(word in measure.text.lower() for word in ("margin", "rate"))
        if is_spelled and query.language == "en" and query.decimals and measure.metric in FORMULAS and not is_rate:
            return "ratio"
    return None
