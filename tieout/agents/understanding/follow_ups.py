"""Fills a follow-up's gaps from the question before it."""

from dataclasses import replace
from decimal import Decimal

from tieout.agents.understanding.companies import Directory
from tieout.agents.understanding.measures import LAST
from tieout.agents.understanding.tokens import Tokens, has, only, tokenize
from tieout.domain.fact import Basis
from tieout.domain.query import Measure, Operation, Query
from tieout.finance.words import fold

_ORDINALS = (
    ("1", "first", "former", "第一", "前者", "前面"),
    ("2", "second", "latter", "第二", "后者", "后面"),
    ("3", "third", "第三"),
)


def choice(text: str, before: Query, scope: Directory) -> str | None:
    """The company that a reply to "which one?" picks, if the reply is no new question."""
    tokens = tokenize(text, scope.find) if before.choices else []
    if (
        not tokens
        or any(token.value.year for token in only(tokens, "period"))
        or has(tokens, "metric", "figure", "reason")
    ):
        return None
    fitting = set(before.choices)
    for token in only(tokens, "company"):
        fitting &= token.value
    if has(tokens, "company") and len(fitting) == 1:
        return fitting.pop()
    said = [fold(token.text) for token in only(tokens, "word", "number", "category") if token.text != "one"]
    for company, ordinals in zip(before.choices, _ORDINALS, strict=False):
        if len(said) <= 2 and any(word in said or (not word.isascii() and word in text) for word in ordinals):
            return company
    named = [company for company in fitting if said and all(word in fold(company) for word in said)]
    return named[0] if len(named) == 1 else None


def may_follow(tokens: Tokens, before: Query) -> bool:
    """A question that names its company and its subject stands alone, unless it is worded as a follow-up."""
    stands_alone = has(tokens, "company", "stranger") and has(tokens, "metric", "word")
    return not stands_alone or _is_elliptical(tokens)


def _is_elliptical(tokens: Tokens) -> bool:
    return has(tokens, "follow") or has(tokens[:1], "and") or not has(tokens, "ask", "figure", "reason")


def complete(query: Query, tokens: Tokens, before: Query) -> Query:
    measures = tuple(_completed(measure, before, _is_elliptical(tokens)) for measure in query.measures)
    if query.operation is Operation.EXPLAIN:
        return replace(query, measures=before.measures)
    if (
        not measures
        and has(tokens, "gap")
        and not has(tokens, "period", "company")
        and len(before.periods) < 2
        and len(before.entities) < 2
    ):
        difference = Measure(op="subtract", args=(replace(LAST, value=Decimal(1)), LAST))
        return replace(query, operation=Operation.VALUE, measures=(difference,), periods=(), wants_figure=True)
    borrows = not measures or measures != query.measures
    if borrows:
        topic = " ".join(measure.text for measure in measures or before.measures)
        query = replace(query, topic=f"{topic} {query.topic}", definitions=query.definitions or before.definitions)
        query = replace(query, basis=before.basis if query.basis == Basis() else query.basis)
    repeats = query.operation is Operation.VALUE and not query.wants_reason and not query.baseline and not query.extreme
    if (
        repeats
        and _is_elliptical(tokens)
        and not any(measure.op for measure in query.measures)
        and before.operation is not Operation.EXPLAIN
    ):
        operation = Operation.VALUE if before.operation in (Operation.RATIO, Operation.COMPARE) else before.operation
        query = replace(
            query,
            operation=Operation.VALUE if operation is Operation.TREND and len(query.periods) < 2 else operation,
            baseline=before.baseline,
            extreme=before.extreme if len(query.entities) == len(before.entities) else None,
            among=before.among,
            unit=query.unit or (before.unit if borrows else None),
            scale=query.scale or before.scale,
            decimals=query.decimals or before.decimals,
            wants_figure=before.wants_figure or query.wants_figure,
            wants_reason=before.wants_reason,
        )
    elif query.operation in (Operation.CHANGE, Operation.GROWTH) and has(tokens, "against") and len(query.periods) == 1:
        periods = sorted({*query.periods, *before.periods[-1:]}, key=lambda period: period.closes)
        query = replace(query, periods=tuple(periods))
    return replace(query, measures=measures or before.measures)


def _completed(measure: Measure, before: Query, is_elliptical: bool) -> Measure:
    earlier = before.measures[0] if len(before.measures) == 1 else None
    if measure == LAST:
        return earlier if earlier and before.operation in (Operation.VALUE, Operation.RATIO) else measure
    if measure.op:
        args = tuple(_completed(arg, before, False) for arg in measure.args)
        return replace(measure, args=args)
    if earlier and measure.qualifiers and not measure.metric and is_elliptical:
        return Measure(measure.text, op="either", args=(_requalified(earlier, measure), measure))
    return measure


def _requalified(earlier: Measure, new: Measure) -> Measure:
    """那国内的呢: the same metric, with these qualifiers in place of the last ones."""
    if earlier.op:
        first = _requalified(earlier.args[0], new) if earlier.args else earlier
        return first if earlier.op == "either" else replace(earlier, text=new.text, args=(first, *earlier.args[1:]))
    kept = earlier.qualifiers[1:] if not earlier.metric else ()
    return Measure(" ".join((new.text, *kept)), earlier.metric, new.qualifiers + kept)
