"""A query in plain words, so that a misreading can be seen."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from tieout.agents.writer.phrases import Phrases, capitalised
from tieout.domain.period import Period
from tieout.domain.plan import Gap, Reason
from tieout.domain.quantity import Quantity
from tieout.domain.query import AGGREGATES, Comparison, Condition, Measure, Periods, Query
from tieout.finance import attributes, metrics
from tieout.finance.queries.periods import spell_one
from tieout.finance.vocabulary import load

_COMPANIES_NAMED, _MEASURES_NAMED, _PERIODS_NAMED = 10, 8, 3
_LOOSE = {"add": 1, "subtract": 1, "multiply": 2, "divide": 2, "percent": 2}


class Descriptions:
    def __init__(self, language: str) -> None:
        self.phrases = Phrases(language)
        self._words: dict[str, Any] = load("query_wording")[language]

    def say(self, key: str, *names: object, **slots: object) -> str:
        table, _, name = key.partition(".")
        return str(self._words[table][name] if name else self._words[table]).format(*names, **slots)

    def query(self, query: Query, periods: Sequence[Period | None]) -> str:
        listed, dated = self.phrases.listed, list(filter(None, periods))
        named, rest = len(query.companies), len(query.measures) - _MEASURES_NAMED
        more = [self.say("more", count=rest)] if rest > 0 else []
        whose = (
            self.say("of_many", named)
            if named > _COMPANIES_NAMED
            else self.say("of_companies", listed(query.companies))
        )
        ordered = [
            self.say("descending" if by.descending else "ascending", self.measure(by.measure)) for by in query.order_by
        ]
        last = self.period(max(dated, key=lambda period: (period.closes, period.months))) if dated[1:] else ""
        where = self.say("where_in" if last else "where", self.condition(query.where), last) if query.where else ""
        text = self.say(
            "asked",
            measures=listed([*map(self.measure, query.measures[:_MEASURES_NAMED]), *more]),
            companies=whose if named else "",
            periods=self.say("for_periods", self._run(dated)) if dated else "",
            where=where,
            order=self.say("order", listed(ordered)) if ordered else "",
            limit=self.say("limit", query.limit) if query.limit else "",
        )
        own = (self.say("defined", self.measure(each), self.measure(each.args[0])) for each in query.define)
        return capitalised(text) + "".join(own)

    def period(self, period: Period) -> str:
        return spell_one(period) if period.is_instant and period.end else self.phrases.period(period)

    def measure(self, measure: Measure) -> str:
        op, text, language = measure.op, measure.text, self.phrases.language
        if op in (None, "words"):
            name = metrics.name(measure.metric, language) if measure.metric else ""
            return self.say("measures.narrowed", text, name).strip() if measure.qualifiers else name or text
        if op == "constant" and measure.value is not None:
            is_large = abs(measure.value) >= 10**6 and measure.value % 10**4 == 0
            amount = Quantity(
                measure.value.normalize() if is_large else measure.value, measure.unit, -1 if is_large else 0
            )
            return self.phrases.figure(amount)
        if op in ("label", "text", "attribute"):
            return attributes.name(text, language) if op == "attribute" else f"“{text}”" if op == "text" else text
        names = [self._operand(arg, _LOOSE.get(op or "", 3) + bool(at)) for at, arg in enumerate(measure.args)]
        when = self._periods(measure.periods)
        if op in ("either", "optional"):
            return names[0]
        if op in AGGREGATES:
            name = self.say(f"measures.{'count_with' if op == 'count' and names else op}", self.phrases.listed(names))
            return self.say("measures.over", name, when) if when else name
        if op in ("growth", "difference", "cagr") and (when or names[1:]):
            return self.say(f"measures.{op}_{'since' if when else 'of'}", *names, when)
        return self.say(f"measures.{op}", *names, when or text or measure.value)

    def condition(self, condition: Condition) -> str:
        if isinstance(condition, Comparison):
            return self.say(f"conditions.{condition.sign}", self.measure(condition.left), self.measure(condition.right))
        parts = [
            self.condition(part) if isinstance(part, Comparison) else self.say("measures.bracket", self.condition(part))
            for part in condition.parts
        ]
        if condition.op in ("and", "or"):
            return self.say(f"conditions.{condition.op}").join(parts)
        return self.say(f"conditions.{condition.op}", parts[0], self._periods(condition.periods))

    def gap(self, gap: Gap) -> str:
        key, details = str(gap.reason), [gap.detail]
        if gap.reason in (Reason.UNCALCULABLE, Reason.DECLINED):
            details = [gap.detail.rstrip(".。")]
        elif gap.reason is Reason.NO_INPUT:
            details = [metrics.name(gap.detail, self.phrases.language)]
        elif gap.reason is Reason.OTHER_UNIT:
            details = gap.detail.split()
            key = key if details[1:] else "unlike_unit"
        elif gap.reason is Reason.UNKNOWN_COMPANY and gap.detail:
            key = "unknown_but_near"
        return self.say(f"reasons.{key}", *details)

    def _operand(self, measure: Measure, least: int) -> str:
        name = self.measure(measure)
        return self.say("measures.bracket", name) if _LOOSE.get(measure.op or "", 4) < least else name

    def _run(self, periods: Sequence[Period]) -> str:
        steps = {later.closes - earlier.closes for earlier, later in pairwise(periods)}
        if len(periods) > _PERIODS_NAMED and len(steps) == 1:
            return self.say("from_to", self.period(periods[0]), self.period(periods[-1]))
        return self.phrases.listed([self.period(each) for each in periods])

    def _periods(self, runs: Sequence[Periods]) -> str:
        def one(run: Periods) -> str:
            if run.first and run.last:
                ends = [self.period(each) for each in dict.fromkeys((run.first, run.last))]
                return self.say("from_to", *ends) if ends[1:] else ends[0]
            return self.say("all" if run.count is None else "last" if run.count > 1 else "latest", run.count)

        return self.phrases.listed([one(run) for run in runs])
