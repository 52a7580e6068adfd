"""Figures in sentences: "rose 12% to $4.1 billion", "2024 and 2023 … respectively", 同比增长."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from tieout.domain.blocks import Text
from tieout.domain.document import Profile
from tieout.domain.fact import Aspect, Basis, Consolidation
from tieout.domain.period import Period
from tieout.domain.quantity import PERCENT, Quantity
from tieout.finance import metrics, numbers, periods
from tieout.finance.spelling import aligned, any_of
from tieout.finance.vocabulary import load
from tieout.reading.interpreter.cues import BASIS, MEASURE, Cues
from tieout.reading.interpreter.figure import Figure
from tieout.reading.interpreter.outline import Setting
from tieout.reading.interpreter.passages import box_of, is_question
from tieout.reading.interpreter.quantities import unit_fits

_VOCABULARY = load("sentences")
_WORD = Cues("sentences", "words")
_VERBS = _VOCABULARY["words"]["rise"] + _VOCABULARY["words"]["fall"]
_GLUE = any_of(_VOCABULARY["glue"] + _VERBS)
_LEADING = re.compile(rf"(?:[\s,:;()•\"“”\x00-]|{any_of(_VOCABULARY['glue'])}){{0,40}}")
_PIECE = re.compile(rf"(?P<glue>[\s,:;()•\"“”\x00-]+|{_GLUE})|[a-z]+|.")
_CLAUSE = re.compile(r"[,;:](?!\d)")
_OBJECT = re.compile(r"\s(?:(?:of|in|for|related to)\s)?([a-z][a-z'& -]{2,80})")
_OBJECT_ENDS = re.compile(
    r"\b(?:and|or|was|were|in|for|at|as|to|from|during|compared|which|that|respectively|with|on)\b"
)
_DIGIT = re.compile(r"\d")


@dataclass(slots=True)
class _Item:
    """One figure of a sentence."""

    start: int
    end: int
    quantity: Quantity
    gap: str
    """The folded words since the figure before, with periods blanked out."""
    label: str = ""
    is_named: bool = False
    """Whether the label is its own, and not taken over from the figure before."""
    aspect: Aspect = Aspect.LEVEL
    period: Period | None = None


_Placed = TypeVar("_Placed", _Item, periods.Mention)


def read_sentences(
    block: Text, number: int, spans: Sequence[tuple[int, int]], setting: Setting, profile: Profile
) -> Iterator[Figure]:
    carried: Period | None = None
    # What an investor's question supposes is no fact.
    asked = len(block.text.partition("\n")[0]) if is_question(block.text) else 0
    for index, (start, end) in enumerate(spans):
        sentence = block.text[start:end].strip()
        if not _DIGIT.search(sentence) or start < asked:
            continue
        folded = aligned(sentence)
        cues = {name for phrase in _WORD.pattern.findall(folded) for name in _WORD.names(phrase)}
        found = numbers.find_numbers(sentence, ranges="guidance" in cues and not cues & {"rise", "fall"})
        found = [mention for mention in found if not _is_list_mark(mention, folded)]
        if not found:
            continue
        dates = _dates(sentence, profile)
        items = _items(sentence, folded, found, dates)
        _date_items(items, dates, folded, "respectively" in cues, carried)
        carried = dates[0].period if dates and profile.language == "zh" else carried
        box = box_of(block, start, end)
        for item in items:
            quantity, metric = _quantity(item, profile), _metric(item, items, folded)
            if metric and item.aspect is Aspect.LEVEL and not (quantity.unit and unit_fits(quantity, metric)):
                metric = None
            period = item.period.at_end() if item.period and metric and metrics.METRICS[metric].instant else item.period
            whose = Consolidation.PARENT if setting.of_parent else None
            basis = Basis(whose, None, "adjusted" in BASIS(item.label), "guidance" in cues)
            yield Figure(
                item.label, quantity, period, metric, item.aspect, basis, sentence, block.page, box, number, index
            )


def _is_list_mark(mention: numbers.Mention, text: str) -> bool:
    if mention.quantity.unit or mention.quantity.scale or mention.end - mention.start > 4:
        return False
    return mention.start == 0 or text[mention.end : mention.end + 1] in (")", "、", "]") or mention.end == len(text)


def _dates(sentence: str, profile: Profile) -> list[periods.Mention]:
    """ "A year earlier" counts from the period that the sentence itself names, if it names one."""
    named = periods.find_periods(sentence, profile.calendar)
    return periods.find_periods(sentence, profile.calendar, named[0].period if named else profile.period)


def _items(
    sentence: str, folded: str, found: Sequence[numbers.Mention], dates: Sequence[periods.Mention]
) -> list[_Item]:
    for start, end, _ in dates:
        folded = folded[:start] + "\0" * (end - start) + folded[end:]
    items: list[_Item] = []
    for at, (start, end, quantity) in enumerate(found):
        since = max(items[-1].end if items else 0, start - 240)
        item = _Item(start, end, quantity, folded[since:start])
        until = found[at + 1].start if at + 1 < len(found) else len(folded)
        before, after = _name_before(sentence, folded, since, start), _name_after(sentence, folded, end, until)
        previous = items[-1] if items else None
        _set_aspect(item, previous, folded[end:until])
        if item.aspect is Aspect.SHARE and previous and not before.isascii():
            before = f"{previous.label}{before}" if before.startswith("占") else before
        follows_on = (
            previous is not None and not before and not (after and previous.gap and _named_after(previous, folded))
        )
        item.label = previous.label if previous and follows_on else before or after
        item.is_named = not follows_on
        items.append(item)
    return items


def _named_after(item: _Item, folded: str) -> bool:
    return bool(item.label) and item.label.lower() not in item.gap and item.is_named


def _name_before(sentence: str, folded: str, since: int, start: int) -> str:
    """The nearest clause that is more than glue, trimmed of it."""
    ends = [since, *(mark.end() for mark in _CLAUSE.finditer(folded, since, start)), start]
    for first, last in zip(reversed(ends[:-1]), reversed(ends[1:]), strict=True):
        lead = _LEADING.match(folded, first, last)
        first = lead.end() if lead else first
        worded = [piece.end() for piece in _PIECE.finditer(folded, first, last) if not piece["glue"]]
        if worded:
            return sentence[first : worded[-1]].strip()
    return ""


def _name_after(sentence: str, folded: str, end: int, until: int) -> str:
    if not (words := _OBJECT.match(folded, end, until)):
        return ""
    stop = _OBJECT_ENDS.search(folded, *words.span(1))
    return sentence[words.start(1) : stop.start() if stop else words.end()].strip()


def _set_aspect(item: _Item, previous: _Item | None, after: str) -> None:
    clause = _CLAUSE.split(item.gap)[-1] if item.gap.strip(" ,") != "or" else ""
    words = [names for phrase in _WORD.pattern.findall(clause) if (names := _WORD.names(phrase)) - {"none", "company"}]
    last = words[-1] if words else set()
    if not last & {"rise", "fall"} and (next_word := _WORD.pattern.match(after, 1)):
        last = _WORD.names(next_word[0]) & {"rise", "fall"} or last
    listed = previous is not None and item.gap.strip(" ,(") in ("or", "and", "", "和", "、")
    if item.quantity.unit == PERCENT and (any("share" in names for names in words) or after.startswith(" of ")):
        item.aspect = Aspect.SHARE
    elif last & {"rise", "fall"}:
        item.aspect = Aspect.CHANGE
    elif listed and previous:
        item.aspect = previous.aspect
        last = {"fall"} if previous.aspect is Aspect.CHANGE and previous.quantity.amount < 0 else last
    if ("fall" in last and item.aspect is Aspect.CHANGE) or ("loss" in last and item.aspect is Aspect.LEVEL):
        item.quantity = _negative(item.quantity)


def _negative(quantity: Quantity) -> Quantity:
    if quantity.amount <= 0:
        return quantity
    if quantity.upper is None:
        return replace(quantity, amount=-quantity.amount)
    return replace(quantity, amount=-quantity.upper, upper=-quantity.amount)


def _date_items(
    items: list[_Item], dates: Sequence[periods.Mention], text: str, respectively: bool, carried: Period | None
) -> None:
    lists = [run for run in _runs(dates, text) if len(run) > 1]
    dated: set[int] = set()
    for run in _runs(items, text):
        fitting = [each for each in lists if len(each) == len(run) and len({item.quantity.unit for item in run}) == 1]
        if fitting:
            nearest = min(fitting, key=lambda each: abs(each[0].start - run[0].start))
            for item, mention in zip(run, nearest, strict=True):
                item.period = mention.period
                dated.add(item.start)
    if lists and respectively:
        return
    for at, item in enumerate(items):
        if item.start not in dated:
            item.period = _own_period(items, at, dates, text, carried)


def _runs(things: Sequence[_Placed], text: str) -> list[list[_Placed]]:
    """Those that are listed together: "A, B and C"."""
    runs: list[list[_Placed]] = []
    for thing in things:
        if runs and text[runs[-1][-1].end : thing.start].strip(" ,、") in ("", "and", "和", "及"):
            runs[-1].append(thing)
        else:
            runs.append([thing])
    return runs


def _own_period(
    items: list[_Item], at: int, dates: Sequence[periods.Mention], text: str, carried: Period | None
) -> Period | None:
    item = items[at]
    since = items[at - 1].end if at else 0
    until = items[at + 1].start if at + 1 < len(items) else len(text)
    is_baseline = item.aspect is Aspect.LEVEL and at > 0 and not item.is_named and _compares(item.gap)
    free = [date for date in dates if not _compares(text[max(date.start - 20, 0) : date.start].rpartition(",")[2])]
    after = [date for date in free if item.end <= date.start < until and _attaches(text[item.end : date.start])]
    if after:
        return after[0].period
    if item.aspect is Aspect.CHANGE:
        before = [date for date in free if date.end <= item.start and not _is_baseline_date(items, date)]
        levels = [each.period for each in items[:at] if each.is_named and each.period]
        later = [date.period for date in free if date.start > item.end]
        return levels[-1] if levels else before[-1].period if before else later[0] if later else carried
    own = [date for date in (dates if is_baseline else free) if since <= date.start < item.start]
    if own and (at == 0 or _CLAUSE.search(text, since, own[-1].start) or is_baseline):
        return own[-1].period
    if is_baseline:
        return None
    opening = [date for date in free if date.end <= items[0].start]
    later = [date.period for date in free if date.start > item.end]
    if opening:
        return opening[-1].period
    return later[0] if len(free) == 1 and later and text.isascii() and not any(_compares(i.gap) for i in items[at + 1 :]) else (None if free else carried)  # fmt: skip


def _is_baseline_date(items: list[_Item], date: periods.Mention) -> bool:
    return any(_compares(item.gap) and 0 <= date.start - item.end < 24 for item in items[1:])


def _compares(words: str) -> bool:
    found = [
        names for phrase in _WORD.pattern.findall(words) if (names := _WORD.names(phrase)) & {"comparing", "reaching"}
    ]
    return any("comparing" in names for names in found[-2:])


def _attaches(between: str) -> bool:
    """Whether a period after a figure is that figure's: "$5 million in 2023"."""
    return between.isascii() and len(between) < 60 and not _CLAUSE.search(between) and " and " not in between


def _quantity(item: _Item, profile: Profile) -> Quantity:
    quantity = item.quantity
    if quantity.unit == "USD" and profile.currency and profile.currency.endswith("D") and "us" not in item.gap[-4:]:
        quantity = replace(quantity, unit=profile.currency)
    if quantity.is_money and not quantity.per and (quantity.scale or 0) <= 0 and "per_share" in MEASURE(item.label):
        return replace(quantity, per="share", scale=quantity.scale or 0)
    return quantity


def _metric(item: _Item, items: Sequence[_Item], text: str) -> str | None:
    """Only where the label is the whole of the sentence's subject."""
    if item.aspect is Aspect.SHARE or not (metric := metrics.identify(item.label)):
        return None
    opening = items[0].gap.replace(aligned(items[0].label), " ", 1)
    if any(not piece["glue"] for piece in _PIECE.finditer(opening)):
        return None
    return metric
