"""The words of a message that its reading makes no use of, though they would change the figure.

Parsing is lenient: it passes over small words, remarks and instructions. This holds the result against the whole
message, so that a word passed over by mistake costs an answer and does not give a wrong one.
"""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import pairwise

from tieout.agents.understanding.loose import is_loose
from tieout.agents.understanding.message import Message, keys
from tieout.agents.understanding.remarks import is_chatter
from tieout.agents.understanding.tokens import Token, has, names_figure, only
from tieout.domain.fact import Statement
from tieout.domain.question import Operation, Question
from tieout.finance.formulas import FORMULAS, inputs, stand_ins
from tieout.finance.metrics import METRICS
from tieout.finance.vocabulary import load
from tieout.finance.words import stem

_SIGNS = ("plus", "minus", "over", "share", "take", "divide")
_OVER_TIME = ("growth", "change", "cagr", "year_ago", "previous")


def find(message: Message) -> tuple[str, ...]:
    if not message.measures or message.question.operation is Operation.EXPLAIN:
        return ()
    found = [token for test in _TESTS for token in test(message) if not message.is_qualified_by(token)]
    return tuple(dict.fromkeys(token.text for token in (*found, *_periods(message))))


def _operands(message: Message) -> Iterator[Token]:
    """A figure that an instruction or a definition names is among those used: "Add back depreciation."."""
    said = [*message.reading.asides, *(token for _, body in message.reading.definitions for token in body)]
    said += message.afterthoughts if any(each.metric not in (None, *METRICS) for each in message.measures) else ()
    named = [token for token in only(said, "metric") if not token.has("weak") and not _is("plain_words", token)]
    used = keys(message.measures) if named else set()
    for token in named:
        glosses = inputs(token.value) if token.value not in METRICS else ()  # "EBIT (operating income)"
        ways = FORMULAS[token.value].ways if token.value in FORMULAS else ()
        is_spelled_out = any(way.op and used.issuperset(leaf.metric for leaf in way.leaves) for way in ways)
        if used.isdisjoint((token.value, *stand_ins(token.value), *glosses)) and not is_spelled_out:
            yield token


def _signs(message: Message) -> Iterator[Token]:
    """A sign with something to work on asks for more than a printed figure."""
    ways = (way for each in message.measures if each.metric in FORMULAS for way in FORMULAS[each.metric].ways)
    if message.is_level and not any(way.op for way in ways):
        for at, token in enumerate(message.tokens):
            if (
                token.has(*_SIGNS)
                and not _is("signs_too", token)
                and has(message.tokens[at:], "metric", "word", "last")
            ):
                yield token
    if "add" in message.ops and any("used" in token.text.split() for token in only(message.tokens, "metric")):
        yield from only(message.tokens, "plus")  # "Cash used in operations" is printed with the other sign.
    if not message.question.definitions and "subtract" not in message.ops:
        yield from (token for token in only(message.tokens, "excluding") if not _is("signs_too", token))


def _scopes(message: Message) -> Iterator[Token]:
    """Arithmetic gives one figure: not one for each company, nor one among a list of names."""
    question, asking = message.question, message.asking
    for at, token in enumerate(asking if message.ops and not question.parts else ()):
        if token.has("plus", "minus", "over", "slash"):
            is_of_two = len(question.entities) > 1 and has(asking[:at], "company") and has(asking[at:], "company")
            if is_of_two or len({each.op in (None, "either") for each in question.measures}) > 1:
                yield token
        elif token.has("sum") and len(question.measures) > 1 and not has(asking, "each"):
            yield token


def _movements(message: Message) -> Iterator[Token]:
    """ "How much was it up?" and "by how much did it exceed…?" do not ask what it was."""
    if not message.is_level:
        return
    question, asking = message.question, message.asking
    if has(message.afterthoughts, "ask", "instruction"):
        yield from only(message.afterthoughts, *_OVER_TIME)
    for before, token in pairwise(asking):
        if _is("directions", token) and (before.has("metric", "period", "last") or _is("before_directions", before)):
            yield token
    if message.is_bare and not any("profit" in (each.metric or "") for each in message.measures):
        yield from _listed("moves", asking)
    if question.wants_figure and not question.extreme:
        yield from _listed("comparing", asking)
        if message.is_bare and max(len(question.entities), len(message.measures), len(question.periods)) < 2:
            yield from only(asking, "largest", "smallest")


def _rates(message: Message) -> Iterator[Token]:
    """One change is not the mean of several, and one growth rate is not the change in that rate."""
    question, asking = message.question, message.asking
    if question.operation not in (Operation.GROWTH, Operation.CHANGE) or question.extreme:
        return
    yield from only(asking, "average") if "average" not in message.ops else ()
    rates = _listed("rates", asking)
    if question.between and max(len(question.measures), len(question.entities)) == 2 and not has(asking, "compare"):
        yield from rates if has(asking, "figure") else ()  # The gap between two rates of growth
    if rates and len(question.periods) > 1 and len(question.measures) < 2 and len(question.entities) < 2:
        cues = (token for token in only(asking, "change", "growth", "smallest", "largest") if token not in rates)
        yield from (token for token in cues if token.start > rates[0].start or token.text.isascii())


def _parts(message: Message) -> Iterator[Token]:
    """ "How much of it…", "the rest", "not…" and "per…" ask for less than the whole."""
    asking = message.asking
    yield from _listed("negations", asking)
    if message.is_level:
        yield from (token for token, after in pairwise(asking) if after.has("metric") and _is("per", token))
        yield from _listed("outside", asking) if not has(asking, "excluding") else ()
    if message.is_bare:
        yield from _listed("narrowing", (*asking, *message.afterthoughts))
        yield from _listed("per_unit", message.tokens)
        if len(only(asking, "metric")) < 2:
            yield from (token for token, after in pairwise(asking) if token.has("figure") and after.text == "of")


def _afterthoughts(message: Message) -> Iterator[Token]:
    """What is added to a question is small talk or form, or else it is about the figure: "I want it after tax."."""
    for word in only(message.afterthoughts, "word") if message.is_bare else ():
        if word.text.isascii():
            is_telling = word.text.islower() and names_figure(word.text) and not _is("plain_words", word)
        else:
            is_telling = len(word.text) > 1 and not is_loose(word.text) and not is_chatter(message.afterthoughts)
        if is_telling:
            yield word


def _other_figures(message: Message) -> Iterator[Token]:
    """The tax paid is not the tax charged, net cash is not the cash, and the parent is not the group."""
    if not any(part.basis.consolidation for part in message.parts):
        yield from only(message.tokens, "parent")
    beside = load("questions")["unread"]["beside"]
    for word, name in pairwise(message.tokens):
        if name.has("metric") and word.text.lower() in beside.get(name.value, ()):
            yield word
    (first, *others), asking = message.measures, message.asking
    if others or not (metric := METRICS.get(first.metric or "")):
        return
    words = beside.get(metric.id, ())
    yield from (token for token in asking if token.text.lower() in words and token.value != metric.id)
    if metric.instant and metric.id != "cash" and message.question.statement is Statement.CASH_FLOW:
        yield from only(message.tokens, "cash_flow")  # Its change there is another figure.
    if message.is_bare and metric.statement in (Statement.INCOME, Statement.CASH_FLOW) and "profit" not in metric.id:
        yield from _listed("outstanding", asking)
    if message.is_bare and "dividend" not in metric.id and not message.question.basis.guidance:
        yield from _listed("intending", asking)


def _suppositions(message: Message) -> Iterator[Token]:
    """ "If revenue grew 10%…" asks for a figure that no report prints."""
    rates = {token.value for token, after in pairwise(message.tokens) if token.has("number") and after.has("percent")}
    if rates - {each.value for each in message.measures}:
        yield from _listed("supposing", message.tokens)


def _periods(message: Message) -> Iterator[Token]:
    """A time that is named, however vaguely or late, is the one answered for."""
    asked, dated = message.question.periods, only(message.asking, "period")
    if message.is_level and len(asked) == 1:
        yield from _listed("shorter", message.asking) if asked[0].months == 12 else ()
        if asked[0].year in {token.value.year for token in dated}:  # 2024年报里的上年数
            yield from (token for token in dated if token.value.back and not token.value.year and not token.value.edge)
    said = only(message.afterthoughts, "period")
    if len(said) == 1 and asked:  # Two are the way to work it out.
        clue = said[0].value
        is_shorter = clue.months and all(period.months not in (0, clue.months) for period in asked)
        looks_back = message.question.operation is not Operation.VALUE or message.ops & {"prior", "average"}
        if is_shorter or (clue.edge == "start" and not looks_back and not has(message.tokens, "average")):
            yield said[0]


def _of_which(message: Message) -> Iterator[Token]:
    """其中… asks within the figure just given, so not for another statement's line or the whole company's."""
    if not message.before or [each.op for each in message.before.measures] != [None]:
        return
    if not has(message.asking, "of_which") or has(message.asking, "company"):
        return
    (whole,) = message.before.measures
    words = {word for each in message.measures for word in each.qualifiers}
    lines = [METRICS.get(each.metric or "") for each in (whole, *message.question.measures[:1])]
    is_elsewhere = message.is_bare and len({line.statement for line in lines if line and line.statement}) > 1
    if is_elsewhere or not words.issuperset(whole.qualifiers):
        yield from (token for token in message.asking if not token.has("stop", "pause"))


def _repetition(message: Message) -> Iterator[Token]:
    """A follow-up that names nothing again, and asks for no other form, is not the last question over again."""
    if not message.before or _essence(message.before) != _essence(message.question) or message.question.wants_reason:
        return
    is_named = has(message.tokens, "metric", "period", "company", "scale", "decimals", "whole")
    if not is_named and not any(map(message.is_qualified_by, only(message.asking, "word"))):
        yield from (token for token in message.asking if not token.has("stop", "pause", "follow", "and"))


def _essence(question: Question) -> tuple[object, ...]:
    form = question.unit if question.unit != "money" else None
    return (
        question.measures,
        question.entities,
        question.periods,
        question.operation,
        question.basis,
        question.extreme,
        form,
    )


def _listed(name: str, tokens: Iterable[Token]) -> list[Token]:
    words = _words(name)
    return [token for token in tokens if _stem(token.text) in words]


def _is(name: str, token: Token) -> bool:
    return _stem(token.text) in _words(name)


@lru_cache(maxsize=10_000)
def _stem(text: str) -> str:
    return stem(text.lower())


@cache
def _words(name: str) -> frozenset[str]:
    return frozenset(map(_stem, load("questions")["unread"][name]))


_TESTS = (
    _operands,
    _signs,
    _scopes,
    _movements,
    _rates,
    _parts,
    _afterthoughts,
    _other_figures,
    _suppositions,
    _of_which,
    _repetition,
)
