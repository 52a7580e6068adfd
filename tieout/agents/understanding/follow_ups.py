"""Fills a follow-up's gaps from the question before it."""

from dataclasses import replace
from decimal import Decimal

from tieout.agents.understanding.companies import Directory
from tieout.agents.understanding.measures import LAST, share_of_whole
from tieout.agents.understanding.timing import in_order
from tieout.agents.understanding.tokens import Tokens, has, only, spell, tokenize
from tieout.domain.fact import Basis
from tieout.domain.plan import Conversation
from tieout.domain.query import Measure
from tieout.domain.question import Operation, Question
from tieout.finance.metrics import METRICS
from tieout.finance.vocabulary import load
from tieout.finance.words import fold

_GAP_OF_LAST_TWO = Measure(op="subtract", args=(replace(LAST, value=Decimal(1)), LAST))


def choice(text: str, before: Question, directory: Directory) -> str | None:
    """The company that a reply to "which one?" picks, if the reply is no new question."""
    tokens = tokenize(text, directory.find) if before.choices else []
    if has(tokens, "metric", "figure", "reason") or any(token.value.year for token in only(tokens, "period")):
        return None
    offered = [company for company in before.choices if company in directory.companies]
    fitting = [company for company in offered if all(company in token.value for token in only(tokens, "company"))]
    if has(tokens, "company") and len(fitting) == 1:
        return fitting[0]
    said = [fold(token.text) for token in only(tokens, "word", "number") if token.text != "one"]
    for company, ordinals in zip(before.choices, load("questions")["ordinals"], strict=False):
        if company in offered and any(word in said or (not word.isascii() and word in text) for word in ordinals):
            return company
    named = [company for company in fitting if said and all(word in fold(company) for word in said)]
    return named[0] if len(named) == 1 else None


def comparison(question: Question, tokens: Tokens, conversation: Conversation) -> Question | None:
    """ "Which is bigger?" and "by how much?" are about the two figures just given."""
    asking = [token for token in tokens if not token.has("and", "stop", "follow")]
    ends = only(asking, "largest", "smallest")
    rest = {token.text for token in asking if not token.has("which", "define", "filler", "largest", "smallest")}
    asks_which = ends and has(asking[:1], "which", "define") and rest <= {"one", "two"}
    cues = [token for token in asking if not token.has("filler", "ask", "figure", "percent") or token.has("growth")]
    asks_gap = fold(spell(asking)) in load("cues")["by_how_much"]
    asks_growth = bool(cues) and all(token.has("growth") for token in cues)
    if not (asks_which or asks_gap or asks_growth) or not (pair := _last_two(conversation)):
        return None
    if asks_growth:  # After this year's figure and last year's, it is between the two, and not last year's own.
        falling = all(token.has("falling") for token in cues)
        grown = replace(pair, text=question.text, operation=Operation.GROWTH, falling=falling, wants_figure=True)
        return grown if len(pair.periods) == 2 and len(pair.entities) < 2 and not has(tokens, "money") else None
    pair = replace(pair, text=question.text, language=question.language, wants_figure=True)
    if asks_which:
        return replace(pair, operation=Operation.COMPARE, extreme="largest" if ends[0].has("largest") else "smallest")
    is_over_time = len(pair.entities) < 2 and len(pair.measures) < 2
    return replace(pair, operation=Operation.CHANGE, between=not is_over_time, extreme=None)


def _last_two(conversation: Conversation) -> Question | None:
    """One question for both: of two companies, two measures or two periods."""
    last, earlier = conversation.question, conversation.earlier
    if not conversation.answered or last.parts or last.operation not in (Operation.VALUE, Operation.COMPARE):
        return None
    if (size := _size(last)) > 1:
        return last if size == 2 else None
    if (
        not earlier
        or earlier.parts
        or _size(earlier) > 1
        or (earlier.operation, earlier.basis) != (last.operation, last.basis)
    ):
        return None
    if earlier.entities != last.entities:
        own_periods = earlier.periods, last.periods
        both = replace(last, entities=earlier.entities + last.entities, own_periods=own_periods)
        is_same = earlier.measures == last.measures and len(both.entities) == 2
        return replace(both, periods=in_order((*earlier.periods, *last.periods))) if is_same else None
    measures = tuple(dict.fromkeys(earlier.measures + last.measures))
    both = replace(last, measures=measures, periods=in_order((*earlier.periods, *last.periods)), literal=None)
    return both if _size(both) == 2 else None


def _size(question: Question) -> int:
    """How many figures it asks for."""
    periods = max(map(len, question.own_periods or (question.periods,)))
    return max(len(question.entities), 1) * max(len(question.measures), 1) * max(periods, 1)


def stands_alone(tokens: Tokens) -> bool:
    return has(tokens, "company", "stranger") and has(tokens, "metric", "word") and not _is_elliptical(tokens)


def _is_elliptical(tokens: Tokens) -> bool:
    """ "And…?", "what about…?", 那…呢, with no question of its own."""
    is_cued = has(tokens, "follow") or has(tokens[:1], "and")
    return is_cued and not any(not token.has("follow") for token in only(tokens, "ask", "figure", "reason"))


def complete(question: Question, tokens: Tokens, before: Question) -> Question:
    if question.operation is Operation.EXPLAIN:
        return replace(question, measures=before.measures)
    is_single = len(before.periods) < 2 and len(before.entities) < 2
    if is_single and has(tokens, "gap") and not question.measures and not has(tokens, "period", "company"):
        return replace(question, operation=Operation.VALUE, measures=(_GAP_OF_LAST_TWO,), periods=(), wants_figure=True)

    is_fragment = _is_elliptical(tokens) or not has(tokens, "metric", "ask", "figure", "reason", "auxiliary")
    is_fragment |= has(tokens[:1], "follow") and not has(tokens, "company", "period", "reason")
    measures = tuple(_in_context(measure, tokens, before, is_fragment) for measure in question.measures)
    measures = measures or before.measures
    is_basis_unsaid = question.basis == Basis()
    if is_fragment and is_basis_unsaid:  # After the parent company's revenue, 净利润呢 is its profit.
        question = replace(question, basis=replace(question.basis, consolidation=before.basis.consolidation))
    if measures != question.measures:
        question = replace(
            question,
            topic=" ".join((*(measure.text for measure in measures), question.topic)),
            definitions=question.definitions or before.definitions,
            basis=before.basis if is_basis_unsaid else question.basis,
            currency=question.currency or before.currency,
        )
    asks_nothing_new = not (
        question.wants_reason or question.baseline or question.extreme or any(m.op for m in question.measures)
    )
    is_new = has(tokens, "metric") and (question.periods != before.periods or has(tokens, "figure"))
    if question.operation is Operation.VALUE and asks_nothing_new and is_fragment and not is_new:
        question = _repeated(question, before)
    elif (
        question.operation in (Operation.CHANGE, Operation.GROWTH)
        and has(tokens, "against")
        and len(question.periods) == 1
    ):
        question = replace(question, periods=in_order((*question.periods, *before.periods[-1:])))
    return replace(question, measures=measures)


def _in_context(measure: Measure, tokens: Tokens, before: Question, is_fragment: bool) -> Measure:
    if has(tokens, "of_which"):
        return _part_of(measure, before)
    words, earlier = load("questions"), before.measures[0] if len(before.measures) == 1 else Measure()
    if earlier.metric and earlier.qualifiers and measure.metric and not measure.qualifiers:
        if any(token.text.lower().startswith(tuple(words["whole_company"])) for token in tokens):
            return measure
        are_of_parts = measure.metric != earlier.metric and {measure.metric, earlier.metric} <= set(words["of_parts"])
        if are_of_parts and (is_fragment or not has(tokens, "company", "period")):  # The company's margin will not do.
            return Measure(" ".join((*earlier.qualifiers, measure.text)), measure.metric, earlier.qualifiers)
    return _completed(measure, before, is_fragment)


def _repeated(question: Question, before: Question) -> Question:
    """The same question, of another company, period or measure."""
    is_over_time = before.operation not in (Operation.RATIO, Operation.COMPARE, Operation.EXPLAIN, Operation.TREND)
    return replace(
        question,
        operation=before.operation if is_over_time else Operation.VALUE,
        baseline=before.baseline,
        between=before.between,
        extreme=before.extreme if len(question.entities) == len(before.entities) else None,
        among=before.among,
        unit=question.unit or (None if question.measures and before.operation is not Operation.GROWTH else before.unit),
        scale=question.scale or before.scale,
        decimals=question.decimals or before.decimals,
        wants_figure=before.wants_figure or question.wants_figure,
        wants_reason=before.wants_reason,
    )


def _completed(measure: Measure, before: Question, is_fragment: bool) -> Measure:
    earlier = before.measures[0] if len(before.measures) == 1 else None
    if measure == LAST:
        return earlier if earlier and before.operation in (Operation.VALUE, Operation.RATIO) else measure
    if measure.op:
        args = tuple(_completed(arg, before, False) for arg in measure.args)
        lacks_whole = measure.args == (LAST, Measure())
        return share_of_whole(args[0], f"{args[0].text} {measure.text}") if lacks_whole else replace(measure, args=args)
    if not earlier or not is_fragment:
        return measure
    if not earlier.metric and len(earlier.qualifiers) > 1:  # After 某产品的产量, either half may be the new one.
        subject = earlier.qualifiers[0]
        words = measure.qualifiers or tuple(token.text for token in only(tokenize(measure.text), "metric", "verb"))
        ways = [Measure(f"{subject} {measure.text}", qualifiers=(subject, *words))]
        if measure.metric:
            ways.append(Measure(ways[0].text, measure.metric, (subject, *measure.qualifiers)))
        else:
            ways.insert(0, _requalified(earlier, measure))
        return Measure(measure.text, op="either", args=(*ways, measure))
    if not measure.metric:
        return Measure(measure.text, op="either", args=(_requalified(earlier, measure), measure))
    if earlier.op in ("percent", "divide") and _is_like_numerator(measure, earlier):
        return replace(earlier, text=measure.text, args=(measure, earlier.args[1]))
    if earlier.metric not in (None, measure.metric) and earlier.qualifiers and not measure.qualifiers:
        # After a segment's revenue, "and capex?" is that segment's, if the report gives it.
        of_part = Measure(" ".join((*earlier.qualifiers, measure.text)), measure.metric, earlier.qualifiers)
        return Measure(measure.text, op="either", args=(of_part, measure))
    return measure


def _is_like_numerator(measure: Measure, ratio: Measure) -> bool:
    """After R&D as a share of revenue, "and SG&A?" is a share too, but "and total assets?" is not."""
    new, old = METRICS.get(measure.metric or ""), METRICS.get(ratio.args[0].metric or "")
    return bool(new and old and new.statement is old.statement and new.id != ratio.args[1].metric)


def _part_of(measure: Measure, before: Question) -> Measure:
    """其中职工薪酬 is within the figure just given, and nowhere else."""
    earlier = before.measures[0] if len(before.measures) == 1 else None
    if earlier and not earlier.op and measure.op == "percent" and measure.args[1] == Measure():  # 其中工资占多少
        return replace(measure, args=(_part_of(measure.args[0], before), earlier))
    if earlier is None or earlier.op or measure.op or measure.metric:
        return _completed(measure, before, False)
    return Measure(f"{earlier.text} {measure.text}", earlier.metric, earlier.qualifiers + measure.qualifiers)


def _requalified(earlier: Measure, new: Measure) -> Measure:
    """那国内的呢: the same metric, with these qualifiers in place of the last ones."""
    if earlier.op:
        first = _requalified(earlier.args[0], new) if earlier.args else earlier
        return first if earlier.op == "either" else replace(earlier, text=new.text, args=(first, *earlier.args[1:]))
    kept = () if earlier.metric else earlier.qualifiers[1:]
    return Measure(" ".join((new.text, *kept)), earlier.metric, new.qualifiers + kept)
