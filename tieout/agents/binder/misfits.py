"""Why a fact that has the asker's words is still another figure: its unit, its column, or a word of its own."""

import re

from tieout.agents.binder.labels import (
    fields,
    headings,
    is_cell,
    is_dated_row,
    listed,
    mentions,
    opposites,
    printed,
    spaced,
    subsidiary_of,
    telling,
)
from tieout.agents.binder.wording import Wording, holds, names_of
from tieout.domain.fact import Aspect, Fact
from tieout.domain.quantity import PERCENT
from tieout.domain.query import Measure
from tieout.finance import synonyms
from tieout.finance.bands import band_in
from tieout.finance.formulas import FORMULAS
from tieout.finance.metrics import METRICS, identify
from tieout.finance.spelling import any_of
from tieout.finance.vocabulary import load

_A_PART = re.compile(any_of(load("matching")["unnamed_parts"]), re.IGNORECASE)


class Misfits:
    def __init__(self, measure: Measure, said: Wording, unit: str | None, aspect: Aspect) -> None:
        self._said, self._unit, self._aspect = said, unit, aspect
        self._terms = [synonyms.atoms(word) for word in measure.qualifiers if not word.isascii() and is_common(word)]
        self._band = band_in(measure.text)
        self._asks_rate = mentions(said.text, "rates")
        self._opposites = [
            (one, other)
            for one, other in opposites()
            if one in said.named and other not in said.named and (one in said.text or not said.has_said(other))
        ]
        # A party's name may be printed only in a table of the largest or the related; a common word has its own.
        self.is_common = all(map(is_common, measure.qualifiers))
        metric = METRICS.get(measure.metric or "")
        self._is_money = bool(metric and metric.unit == "money")
        self._is_flow = bool(metric and not metric.instant)
        names_balance = metric and metric.instant and " 的 " in said.text and said.text.endswith(tuple(said.names))
        asks_balance = names_balance or mentions(said.text, "balances")  # As does 因诉讼确认的预计负债.
        self._asks_balance = said.text.rstrip("是有为 ").endswith(tuple(each.rstrip() for each in listed("balances")))
        self._asks_balance |= bool(asks_balance) and not any(
            mentions(said.text, name) for name in ("flows", "movements")
        )
        self._flows = [] if asks_balance else [verb for verb in listed("flows") if verb in said.text]

    def has_other_unit(self, fact: Fact) -> bool:
        quantity = fact.quantity
        if (fact.aspect is Aspect.CHANGE) != (self._aspect is Aspect.CHANGE) and not self.names_movement(fact):
            return True
        if quantity.unit is None and not is_cell(fact) and self._unit != "count" and not self._asks_rate:
            return True
        is_volume = self._is_flow and quantity.unit not in (None, PERCENT)  # 库存 may be a count of goods; 营收 not.
        is_no_sum = not quantity.is_money and (not is_cell(fact) or is_volume)
        if self._is_money and is_no_sum and not self._unit and not self._asks_rate:
            return True
        if quantity.unit == PERCENT:
            is_own_row = is_cell(fact) and fact.aspect is Aspect.LEVEL and not self._said.names
            return self._unit != "percent" and bool(self._unit or not (is_own_row or self._asks_rate))
        match self._unit:
            case "percent":
                return True
            case "money":
                return not quantity.is_money and quantity.unit is not None
            case "per_share":
                return quantity.per is None
            case "people" | "shares":
                return quantity.unit != self._unit and not (quantity.unit is None and is_cell(fact))
        return self._unit == "count" and quantity.is_money

    def names_movement(self, fact: Fact) -> bool:
        """A change that the asker calls by its column: 计提 under 本期变动金额, or a day's 涨跌幅."""
        if fact.aspect is not Aspect.CHANGE or not fact.headers or not telling(fact.headers[-1])[1]:
            return False
        is_nested = len(fact.headers) > 1 and fact.quantity.unit != PERCENT
        return (is_nested or is_dated_row(fact)) and self._said.share_of(fact.headers[-1]) == 1

    def says_otherwise(self, fact: Fact) -> bool:
        subsidiary = subsidiary_of(fact)
        return bool(
            self._said.leaves_unsaid(fields(fact).own, "decisive")
            or self._said.leaves_unsaid(spaced(telling(fact.label)[0]), "subsets")
            or (self.is_common and self._said.leaves_unsaid(spaced(telling(fact.caption)[0]), "subsets"))
            or self._said.leaves_unsaid(fields(fact).placed, "apart")
            or (subsidiary and not self._said.share_of(subsidiary))
            or self._is_opposite(fact)
            or self._is_other_column(fact)
            or self._is_of_unnamed_part(fact)
            or self._is_other_line(fact)
            or self._is_balance_for_flow(fact)
            or (self._asks_balance and _is_movement(fact))
            or self._names_deduction(fact)
            or self._is_other_band(fact)
            or self._is_other_term(fact)
        )

    def _is_opposite(self, fact: Fact) -> bool:
        """The nearest words that have either of the two decide."""
        own, placed, everything = fields(fact)
        outwards = (
            (printed(" ".join(fact.headers)), own, placed, *map(printed, headings(fact)), everything)
            if self._opposites
            else ()
        )
        return any(
            said not in next((text for text in outwards if said in text or other in text), said)
            for said, other in self._opposites
        )

    def _is_other_column(self, fact: Fact) -> bool:
        """A segment's cost is not its revenue."""
        if not (self._said.metrics and fact.metric and fact.basis.segment) or fact.metric in self._said.metrics:
            return False
        if fact.metric == "main_revenue" and "revenue" in self._said.metrics:
            return False  # A product's line under 主营业务收入 is its revenue.
        return not any(name in self._said.text for name in names_of(fact.metric))

    def _is_of_unnamed_part(self, fact: Fact) -> bool:
        """ "The backlog of the division" is of a part, which the asker must have named by more than those words."""
        quote = fact.source.quote
        if is_cell(fact) or not _A_PART.search(quote, 0, quote.find(fact.label) + len(fact.label)):
            return False
        return all(holds(printed(fact.label), qualifier) for qualifier in self._said.needed)

    def _is_other_line(self, fact: Fact) -> bool:
        """A line of the dictionary is not any row that has its words: 流动资产总值 is not 资产总值."""
        said = self._said
        if said.needed or not is_cell(fact) or fact.metric in said.metrics or said.share_of(fact.label) == 1:
            return False
        label = spaced(telling(fact.label)[0])
        is_narrowed = not fact.label.isascii() and label.endswith(tuple(said.names))
        return bool(fact.metric or is_narrowed or said.leaves_unsaid(label, "figures"))

    def _is_other_term(self, fact: Fact) -> bool:
        """Two terms of the trade that are spelled nearly alike are still two: 土地使用权 and 土地使用税."""
        label = telling(fact.label)[0]
        is_alike = any(len(term) == len(label) > 2 and term[:-1] == label[:-1] for term in self._terms)
        return is_alike and is_common(fact.label) and not self._said.has_said(spaced(label))

    def _is_other_band(self, fact: Fact) -> bool:
        """The row 30-40岁 is not 40岁以下, nor is 硕士 all of 硕士以上."""
        if not (asked := self._band) or asked.scale == "rank":
            return False
        bands = [band for text in (fact.label, *fact.headers) if (band := band_in(text)) and band.scale == asked.scale]
        return bool(bands) and not any(band.holds(asked) and asked.holds(band) for band in bands)

    def _names_deduction(self, fact: Fact) -> bool:
        """The row "Receivables, net of allowance" is not the allowance."""
        for word in listed("deductions"):
            name, found, taken = printed(fact.label).partition(word)
            if found and f" {word.split()[0]} " not in self._said.text:
                return any(holds(f" {taken}", each) and not holds(f"{name} ", each) for each in self._said.needed)
        return False

    def _is_balance_for_flow(self, fact: Fact) -> bool:
        is_flow = any(f"{verb}了 " in self._said.text or verb not in fields(fact).everything for verb in self._flows)
        return is_flow and is_cell(fact) and any(mentions(printed(header), "balances") for header in fact.headers)


def is_common(word: str) -> bool:
    """Whether it is a word of the trade, and not a party's name such as 客户5 or 青岚酒店股份."""
    words = synonyms.atoms(word)
    known = {at for start, end, _ in synonyms.find(words) for at in range(start, end)}
    band = band_in(word)
    return bool(identify(word)) or (2 * len(known) >= len(words) and not (band and band.scale == "rank" and band.low))


def _is_movement(fact: Fact) -> bool:
    own = printed(" ".join((fact.label, *fact.headers)))
    return mentions(own, "movements") and not mentions(own, "balances")


def unit_of(measure: Measure, asked: str | None) -> str | None:
    """By how the name ends (…费, …股), else by its metric, else by what the question says."""
    text, metric, formula = printed(measure.text), METRICS.get(measure.metric or ""), FORMULAS.get(measure.metric or "")
    if (metric and metric.unit == "percent") or (formula and formula.unit == PERCENT):
        return "percent"
    if metric and not measure.qualifiers:
        return metric.unit
    last = printed(measure.qualifiers[-1]) if measure.qualifiers else ""
    by_ending = [unit for unit in ("money", "shares") if any(last.endswith(ending) for ending in listed(unit))]
    if by_ending and asked in (None, "money") and not mentions(text, "rates"):
        return asked or by_ending[0]
    is_counted = metric and metric.unit != "money" and not mentions(text, "rates") and asked != "percent"
    return metric.unit if metric and is_counted else asked
