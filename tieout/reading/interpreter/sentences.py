"""Figures in sentences: "rose 12% to $4.1 billion", "2024 and 2023 … respectively", 同比增长."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, dropwhile, pairwise, takewhile

from tieout.domain.blocks import Text
from tieout.domain.document import Profile
from tieout.domain.fact import Aspect, Basis, Consolidation
from tieout.domain.period import Period
from tieout.domain.quantity import PERCENT, Quantity
from tieout.finance import metrics, numbers, periods
from tieout.finance.spelling import aligned
from tieout.reading.interpreter.clauses import WORD, Slot, Token, cues_of, name, slots
from tieout.reading.interpreter.cues import BASIS, MEASURE
from tieout.reading.interpreter.figure import Figure
from tieout.reading.interpreter.outline import Setting
from tieout.reading.interpreter.passages import box_of, is_question
from tieout.reading.interpreter.quantities import unit_fits

_DIGIT = re.compile(r"\d")
_LIST_MARK = re.compile(r"\(?\d{1,2}[)、]")
_MOVES = frozenset({"rise", "fall"})


@dataclass(slots=True)
class _Item:
    slot: Slot
    quantity: Quantity
    label: str = ""
    is_subject: bool = False
    """Whether the label is all that the sentence says the figure is of."""
    aspect: Aspect = Aspect.LEVEL
    is_baseline: bool = False
    period: Period | None = None


def read_sentences(
    block: Text, number: int, spans: Sequence[tuple[int, int]], setting: Setting, profile: Profile
) -> Iterator[Figure]:
    whose = Consolidation.PARENT if setting.of_parent else None
    # What an investor's question supposes is no fact.
    asked = len(block.text.partition("\n")[0]) if is_question(block.text) else 0
    carried = _announced(setting, profile)
    for index, (start, end) in enumerate(spans):
        sentence = block.text[start:end].strip()
        if start < asked or not _DIGIT.search(sentence) or not (read := _read(sentence, profile, carried)):
            continue
        items, is_guidance = read
        # A Chinese paragraph names its period once.
        carried = items[0].period or carried if profile.language == "zh" else carried
        box = box_of(block, start, end)
        for item in items:
            quantity, period = _quantity(item, profile), item.period
            metric = _metric(item, quantity)
            if metric and period and metrics.METRICS[metric].instant:
                period = period.at_end()
            basis = Basis(whose, setting.restated, "adjusted" in BASIS(item.label), is_guidance)
            yield Figure(
                item.label, quantity, period, metric, item.aspect, basis, sentence, block.page, box, number, index
            )


def _announced(setting: Setting, profile: Profile) -> Period | None:
    """The period of the line that opens a list: "results for the quarter ended June 30, 2023:"."""
    found = periods.find_periods(setting.lead[0][-300:], profile.calendar) if setting.lead else []
    return found[0].period if len(found) == 1 else None


def _read(sentence: str, profile: Profile, carried: Period | None) -> tuple[list[_Item], bool] | None:
    found = numbers.find_numbers(sentence)
    if not found:
        return None
    folded = aligned(sentence)
    cues = {cue for phrase in WORD.pattern.findall(folded) for cue in WORD.names(phrase)}
    if "guidance" in cues:
        found = numbers.find_numbers(sentence, ranges=not cues & _MOVES or all(each.quantity.unit == PERCENT for each in found))  # fmt: skip
    if not (found := [mention for mention in found if not _is_mark(mention, folded)]):
        return None
    if mark := _LIST_MARK.match(folded):
        folded = " " * mark.end() + folded[mark.end() :]
    dates = _dates(sentence, profile, carried)
    items: list[_Item] = []
    for slot in slots(folded, found, dates):
        item = _Item(slot, slot.figure.quantity)
        _set_aspect(item, items[-1] if items else None, folded)
        _set_label(item, items, sentence)
        items.append(item)
    _set_periods(items, dates, folded, carried, "respectively" in cues)
    return items, "guidance" in cues


def _is_mark(mention: numbers.Mention, text: str) -> bool:
    """A list's number, or a footnote's or page's."""
    if mention.quantity.unit or mention.quantity.scale or mention.end - mention.start > 4:
        return False
    return mention.start == 0 or text[mention.end : mention.end + 1] in ("", ")", "、", "]")


def _dates(sentence: str, profile: Profile, carried: Period | None) -> list[periods.Mention]:
    """A year earlier is counted from the period that the sentence itself names, if it names one."""
    named = periods.find_periods(sentence, profile.calendar)
    return periods.find_periods(sentence, profile.calendar, named[0].period if named else carried or profile.period)


def _set_aspect(item: _Item, previous: _Item | None, text: str) -> None:
    figure, lead, tail = item.slot
    near = [token.cues for token in lead[-1] if not token.cues & {"hedges", "date"}]
    verb = next((cues for cues in reversed(near) if cues & (_MOVES | {"reaching"})), frozenset[str]())
    if tail and tail[0].cues & _MOVES:
        verb = tail[0].cues
    is_rate = item.quantity.unit == PERCENT
    words = text[lead[-1][0].start : figure.start] if lead[-1] else ""
    if verb & _MOVES:
        item.aspect, falls = Aspect.CHANGE, "fall" in verb
    elif is_rate and ("占" in words or text.startswith((" of ", "% of"), figure.end)):
        item.aspect, falls = Aspect.SHARE, False
    elif previous and all(token.cues & {"breaks", "hedges"} and "comparing" not in token.cues for each in lead for token in each):  # fmt: skip
        item.aspect, falls = previous.aspect, previous.aspect is Aspect.CHANGE and previous.quantity.amount < 0
    else:
        falls = bool(re.search(r"(?:loss (?:of|was)|亏损为?)\D{0,16}$", words))
    if falls and item.quantity.amount > 0:
        low, high = item.quantity.amount, item.quantity.upper
        item.quantity = replace(item.quantity, amount=-(high or low), upper=high and -low)
    compares = any("comparing" in cues for cues in near[-3:]) and not (near and near[-1] == {"reaching", "links"} and len(near) > 2)  # fmt: skip
    item.is_baseline = item.aspect is Aspect.LEVEL and compares


def _set_label(item: _Item, earlier: list[_Item], sentence: str) -> None:
    """The words that lead up to it, if they are linked to it or nothing names it afterwards; else the last name."""
    _, lead, tail = item.slot
    clause = _naming_clause(lead, sentence, is_first=not earlier)
    before, after = name(clause, sentence), name(takewhile(lambda token: not token.date, tail), sentence)
    closing = [token for token in lead[-1] if "hedges" not in token.cues][-1:]
    is_linked = not after or bool(cues_of(closing) & (_MOVES | {"links", "mark"}))
    if before.startswith("占") and earlier:
        item.label = earlier[-1].label + before
    elif before and is_linked:
        others = [token for each in (earlier[0].slot.lead if earlier else lead) for token in each if not token.cues]
        alone = earlier[0].is_subject if earlier else name(others, sentence) == before
        item.label, item.is_subject = before, alone and not (after and tail[0].cues & {"during"})
    elif after and not (earlier and (item.is_baseline or (item.aspect is Aspect.CHANGE and tail[0].cues - {"links", "during"} and not cues_of(closing) & {"links"}))):  # fmt: skip
        item.label = after
    elif earlier:
        item.label, item.is_subject = earlier[-1].label, earlier[-1].is_subject


def _naming_clause(lead: list[list[Token]], sentence: str, is_first: bool) -> list[Token]:
    """The nearest clause with a name in it, and with it those that "and" ties on: "research and development"."""
    at = next((at for at in reversed(range(len(lead))) if not all(token.cues for token in lead[at])), None)
    if at is None or (not is_first and at < len(lead) - 1):
        return []
    tokens = lead[at]
    while at and sentence[tokens[0].start : tokens[0].end] == "and" and lead[at - 1] and not lead[at - 1][-1].cues:
        at -= 1
        tokens = lead[at] + tokens
    # "Revenue for the year 2023 rose" is named by what precedes the date.
    return _until_date(tokens) if sentence.isascii() else tokens


def _until_date(tokens: list[Token]) -> list[Token]:
    opening = list(dropwhile(lambda token: bool(token.cues), tokens))
    return opening[: next((at for at, token in enumerate(opening) if token.date and opening[at - 1].cues), None)]


def _set_periods(
    items: list[_Item], dates: Sequence[periods.Mention], text: str, carried: Period | None, respectively: bool
) -> None:
    if listed := _longest_list(dates, text):
        by_unit: dict[tuple[str | None, Aspect], list[_Item]] = defaultdict(list)
        for item in items:
            by_unit[item.quantity.unit, item.aspect].append(item)
        for alike in by_unit.values():
            if len(alike) % len(listed) == 0 and (respectively or len(alike) == len(listed)):
                for item, date in zip(alike, cycle(listed)):
                    item.period = date.period
    open_items = [item for item in items if item.period is None]
    for item in open_items:
        own = _own_date(item, item is items[0])
        item.period = own.period if own and own not in listed else None
    main = next((item.period for item in items if item.period and not item.is_baseline), None)
    if main is None and not listed:
        loose = [token.date for item in items for clause in item.slot.lead for token in _free(clause) if token.date]
        main = loose[0].period if loose else carried
    for item in open_items:
        if item.period is None and not item.is_baseline and not listed:
            item.period = main


def _longest_list(dates: Sequence[periods.Mention], text: str) -> list[periods.Mention]:
    runs = [list(dates[:1])]
    for last, this in pairwise(dates):
        if text[last.end : this.start].replace("fiscal", "").strip(" ,、") not in ("", "and", "和", "及"):
            runs.append([])
        runs[-1].append(this)
    longest = max(runs, key=len)
    return longest if len(longest) > 1 else []


def _own_date(item: _Item, is_first: bool) -> periods.Mention | None:
    """The period that trails a figure ("$5 million in 2023"), or else one that leads up to it."""
    _, lead, tail = item.slot
    words = [token for token in (tail if item.is_baseline else _free(tail)) if "hedges" not in token.cues]
    for before, token in pairwise([Token(0, 0, frozenset({"during"})), *words[:12]]):
        if token.date and "during" in before.cues:
            return token.date
    clauses = lead if is_first else lead[-2:] if len(lead[-1]) == 1 else lead[-1:]
    found = [token.date for clause in clauses for token in (clause if item.is_baseline else _free(clause))]
    return next(filter(None, reversed(found)), None)


def _free(tokens: list[Token]) -> list[Token]:
    """Up to the first word of comparison, after which a period is the baseline's."""
    return tokens[: next((at for at, token in enumerate(tokens) if "comparing" in token.cues), len(tokens))]


def _quantity(item: _Item, profile: Profile) -> Quantity:
    quantity = item.quantity
    if quantity.unit == "USD" and profile.currency and profile.currency.endswith("D"):
        quantity = replace(quantity, unit=profile.currency)
    if quantity.is_money and not quantity.per and (quantity.scale or 0) <= 0 and "per_share" in MEASURE(item.label):
        return replace(quantity, per="share", scale=quantity.scale or 0)
    return quantity


def _metric(item: _Item, quantity: Quantity) -> str | None:
    metric = metrics.identify(item.label) if item.is_subject and item.aspect is not Aspect.SHARE else None
    if metric is None or (item.aspect is Aspect.LEVEL and not (quantity.unit and unit_fits(quantity, metric))):
        return None
    # "Cash used in investing activities was $75 million" leaves the sign to the reader.
    return None if "used" in item.label else metric
