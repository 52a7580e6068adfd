"""Finds the one fact for a company, a name, a period and a basis."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from tieout.agents.binder import matching
from tieout.agents.binder.authority import Authority, Unsettled, has_wrong_sign, same_size, table_of
from tieout.agents.binder.labels import headings, is_cell, is_dated_row, is_total, mentions, printed, telling
from tieout.agents.binder.misfits import is_common
from tieout.domain.document import Document
from tieout.domain.fact import Aspect, Consolidation, Fact, Footing, Statement
from tieout.domain.period import Period
from tieout.domain.plan import Evidence, Note
from tieout.domain.quantity import PERCENT
from tieout.domain.query import Measure
from tieout.domain.question import Operation, Question
from tieout.finance.formulas import FORMULAS, stand_ins
from tieout.finance.metrics import METRICS, Metric, identify, label_words
from tieout.finance.periods import spellings
from tieout.finance.vocabulary import load

# A match must beat any that gives another figure by this much.
_MARGIN = 0.15
# A row this much worse than the best is another row, even if only it has the period.
_NEAR = 1.0
# Two figures that agree in this many digits do not do so by chance.
_UNLIKELY_DIGITS = 6


class Found(NamedTuple):
    fact: Fact
    notes: tuple[Note, ...] = ()


class Library:
    """One company's retrieved facts, as one question sees them."""

    def __init__(self, question: Question, entity: str | None, evidence: Evidence) -> None:
        self.question = question
        own = [each for each in evidence.documents if entity in (None, each.profile.company)]
        own = [each for each in own if each.id in question.document_ids or not question.document_ids]
        self.authority = Authority({document.id: document for document in own})
        scaled = {
            fact.source.document_id for fact in evidence.facts if fact.statement and fact.quantity.scale is not None
        }
        self._has_group = any(
            fact.basis.consolidation is Consolidation.CONSOLIDATED
            and fact.source.document_id in self.authority.documents
            for fact in evidence.facts
        )
        self.facts = [fact for fact in evidence.facts if self._is_eligible(fact) and not _lacks_scale(fact, scaled)]
        self.facts = [fact for fact in self.facts if not has_wrong_sign(fact, self.facts)]
        self._by_metric: dict[str | None, list[Fact]] = defaultdict(list)
        for fact in self.facts:
            self._by_metric[fact.metric].append(fact)
        self._matches: dict[tuple[Measure, Aspect], list[tuple[float, Fact]]] = {}
        self._prints: dict[str, list[Fact]] = {}

    def of_cells(self, question: Question) -> "Library":
        cells = tuple(fact for fact in self.facts if is_cell(fact))
        return Library(question, None, Evidence(tuple(self.authority.documents.values()), cells))

    def _is_eligible(self, fact: Fact) -> bool:
        asked, basis = self.question.basis, fact.basis
        is_all_there_is = basis.sole and asked.consolidation is None and not self._has_group
        return (
            fact.source.document_id in self.authority.documents
            and (
                is_all_there_is
                or (basis.consolidation is Consolidation.PARENT) == (asked.consolidation is Consolidation.PARENT)
            )
            and basis.guidance == asked.guidance
            and not (basis.restated and asked.restated is False)
            and fact.footing is not Footing.BROKEN
        )

    def reports(self, period: Period | None) -> list[Document]:
        return sorted(self.authority.documents.values(), key=lambda each: self.authority.rank(each, period))

    def periods(self, measure: Measure) -> set[Period]:
        """Those that the name has a figure for, a balance counting for the year to its date."""
        plain = self.prints(measure.metric) if measure.metric and not measure.qualifiers else []
        facts = plain or [fact for _, fact in self.matches(measure) if measure.text]
        found = {self._period_of(fact) for fact in facts if not self._is_future(fact)}
        return {to_date(period) for period in found if period}

    def _is_future(self, fact: Fact) -> bool:
        own = self.authority.of(fact).profile.period
        return bool(own and fact.period and fact.period.closes > own.closes and not fact.basis.guidance)

    def _period_of(self, fact: Fact) -> Period | None:
        """A figure with no date is of its report's period, unless its sentence speaks of some time."""
        is_in_doubt = not is_cell(fact) and spellings(fact.source.quote)
        return fact.period or (None if is_in_doubt else self.authority.of(fact).profile.period)

    def prints(self, key: str) -> list[Fact]:
        """Every print of the whole company's figure for a metric."""
        if key not in self._prints:
            facts = [fact for fact in self._by_metric.get(key, ()) if _is_whole(fact, METRICS[key])]
            self._prints[key] = self.authority.credible(facts)
        return self._prints[key]

    def metric(self, measure: Measure, period: Period | None, scope: str | None) -> Found | None:
        """A metric of the dictionary. `scope` is the id of the one document to look in, or None for all."""
        metric, is_formal = METRICS[measure.metric or ""], self.authority.is_formal
        if own := self._by_near_name(measure, period, scope):
            return own
        is_balance = metric.instant or metric.id == "closing_cash"  # A quarter's is printed under the year to date.
        prints = [fact for fact in self.prints(metric.id) if covers(fact.period, period, is_balance)]
        if not any(map(is_formal, prints)) and self._follows_from_statements(metric, period):
            return None
        if not prints:
            is_listed = any(map(is_formal, self.prints(metric.id))) or any(map(self.prints, stand_ins(metric.id)))
            return self.phrase(measure, period, scope) if measure.text and not is_listed else None
        if self.question.basis.restated:
            prints = self._revised(prints, measure, metric)
        prints = _preferring(_preferring(prints, is_formal), lambda fact: is_formal(fact) or is_cell(fact))
        pool = self.in_best_report(prints, period, scope)
        if not pool:
            return None
        first, *others = self._best_rows(pool, measure, metric)
        if rival := next((other for other in others if not same_size(other, first)), None):
            if not is_formal(first):  # Lesser tables that disagree were probably about different things.
                return None
            if table_of(rival) == table_of(first):
                raise Unsettled([first, rival])
        chosen = _finest(first, pool)
        return self._current(chosen, self._counterparts(chosen, prints, measure, metric))

    def _counterparts(self, row: Fact, prints: Sequence[Fact], measure: Measure, metric: Metric) -> list[Fact]:
        """The prints of the same line. Profit after preferred dividends does not restate the profit above it."""
        beside = [each for each in prints if _is_in_column(each, row) and not same_size(each, row)]
        found = []
        for own in _by_report(prints):
            best = self._best_rows(_preferring(own, self.authority.is_formal), measure, metric)[0]
            is_another = any(same_size(best, each) for each in beside)
            is_repeated = any(_is_in_column(each, best) and each.quantity.agrees_with(row.quantity) for each in own)
            if table_of(best)[0] == table_of(row)[0] or self.authority.corrects(best):
                found += own
            elif not (is_another or is_repeated):
                found += [best, *(each for each in own if not _is_in_column(each, best))]
        return found

    def _revised(self, prints: Sequence[Fact], measure: Measure, metric: Metric) -> list[Fact]:
        """As last restated."""
        olds = (self._best_rows(own, measure, metric)[0] for own in _by_report(prints))
        pairs = ((new, old) for old in olds for new in self._counterparts(old, prints, measure, metric))
        revised = list({new.id: new for new, old in pairs if self.authority.revises(new, old)}.values())
        formal = _preferring(revised, self.authority.is_formal)
        last = self.authority.latest(formal) if formal else None
        return [each for each in revised if last and (same_size(each, last) or self.authority.corrects(each))]

    def _follows_from_statements(self, metric: Metric, period: Period | None) -> bool:
        """They print it under another name, or in two halves. A note's "Total assets" may be anyone's."""
        ways = FORMULAS[metric.id].ways if metric.id in load("matching")["always_stated"] else ()

        def is_stated(key: str | None) -> bool:
            formal = filter(self.authority.is_formal, self.prints(key or ""))
            return any(covers(fact.period, period, metric.instant) for fact in formal)

        return any(way.op in (None, "add") and all(is_stated(leaf.metric) for leaf in way.leaves) for way in ways)

    def _by_near_name(self, measure: Measure, period: Period | None, scope: str | None) -> Found | None:
        """The row of that very name in the period's best report comes before the metric that it usually stands for."""
        name = next((name for name in load("matching")["near_names"] if name in measure.text), None)
        found = self.phrase(Measure(name, qualifiers=(name,)), period, scope) if name else None
        return found if found and label_words(found.fact.label) == label_words(name) else None

    def _best_rows(self, pool: list[Fact], measure: Measure, metric: Metric) -> list[Fact]:
        asked = set(label_words(measure.text))
        preferences: tuple[Callable[[Fact], bool], ...] = (
            lambda fact: fact.statement is (self.question.statement or metric.statement),
            lambda fact: fact.statement is metric.statement,
            lambda fact: fact.statement is Statement.HIGHLIGHTS,
            lambda fact: identify(fact.label) == metric.id,  # "Equipment, net" is surer than a bare "Equipment".
            lambda fact: set(label_words(fact.label)) == asked,
            is_total,
            lambda fact: not fact.parents,
        )
        for preference in preferences:
            pool = _preferring(pool, preference)
        # Of two rows called shareholders' equity, the second includes the minorities.
        return [min(pool, key=lambda fact: fact.source.row)] if metric.id.endswith("_parent") else pool

    def matches(self, measure: Measure, aspect: Aspect = Aspect.LEVEL) -> list[tuple[float, Fact]]:
        if (measure, aspect) not in self._matches:
            is_asked = self.question.operation is Operation.VALUE and measure in self.question.measures
            may_adjust = self.question.basis.adjusted or (
                measure.metric in METRICS and METRICS[measure.metric].non_gaap and not measure.qualifiers
            )
            facts = [fact for fact in self.facts if may_adjust or not fact.basis.adjusted]
            question = self.question.text if self.question.measures == (measure,) else ""
            ranked = matching.rank(measure, facts, self.question.unit if is_asked else None, aspect, question)
            whole = None if measure.qualifiers else METRICS.get(measure.metric or "")
            self._matches[measure, aspect] = [each for each in ranked if not (whole and _is_of_part(each[1], whole))]
        return self._matches[measure, aspect]

    def phrase(
        self, measure: Measure, period: Period | None, scope: str | None, aspect: Aspect = Aspect.LEVEL
    ) -> Found | None:
        """Anything else that a row or a sentence names."""
        matches = self.matches(measure, aspect)
        best = next((score for score, fact in matches if not _is_of_quarter(fact, period)), 0)
        near = _with_twins([(score, fact) for score, fact in matches if score > best - _NEAR], matches)
        scores = {fact.id: score for score, fact in near}
        dated = [fact for _, fact in near if covers(self._period_of(fact), period, None)]
        dated = [fact for fact in dated if not is_dated_row(fact) or _is_same_day(fact, period)]
        if not dated and period and _names_deal(measure):
            dated = [fact for _, fact in near if happened_in(fact, period)]
        if period and not period.is_instant and not mentions(printed(self.question.text), "running"):
            dated = _without_totals_to_date(dated, scores)
        # Where the period's own report leaves the name in doubt, a report that prints less does not settle it.
        chosen = _clear_best(self.in_best_report(dated, period, None), scores, self.question.statement, period)
        chosen = chosen and _clear_best(
            self.in_best_report(dated, period, scope), scores, self.question.statement, period
        )
        if chosen is None:
            return None
        rows = [fact for fact in dated if telling(fact.label) == telling(chosen.label)]
        return self._current(chosen, [fact for fact in rows if fact is chosen or self.authority.corrects(fact)])

    def in_best_report(self, facts: Sequence[Fact], period: Period | None, scope: str | None) -> list[Fact]:
        facts = [fact for fact in facts if scope in (None, fact.source.document_id)]
        report = min(map(self.authority.of, facts), key=lambda each: self.authority.rank(each, period), default=None)
        own = [fact for fact in facts if self.authority.of(fact) is report]
        own = _preferring(own, lambda fact: fact.basis.restated is not False)
        return _preferring(own, lambda fact: _is_same_day(fact, period))

    def _current(self, chosen: Fact, prints: Sequence[Fact]) -> Found:
        if self.question.basis.restated is False:
            return Found(chosen)
        # Tables differ in the sign that they give a cost, but a correction may be of the sign alone.
        turned = [fact for fact in prints if fact is not chosen and fact.quantity.amount == -chosen.quantity.amount]
        others = [fact for fact in prints if fact not in turned or self.authority.corrects(fact)]
        return Found(*self.authority.current(chosen, others))


def to_date(period: Period) -> Period:
    return Period(period.year, period.month, period.months or period.month)


def _by_report(prints: Sequence[Fact]) -> list[list[Fact]]:
    """A report's figures from before a restatement are apart from those after."""
    groups: dict[object, list[Fact]] = defaultdict(list)
    for fact in prints:
        groups[fact.source.document_id, fact.basis.restated].append(fact)
    return list(groups.values())


def _is_in_column(one: Fact, other: Fact) -> bool:
    return table_of(one) == table_of(other) and one.source.column == other.source.column


def _preferring(facts: list[Fact], is_preferred: Callable[[Fact], bool]) -> list[Fact]:
    return [fact for fact in facts if is_preferred(fact)] or facts


def _with_twins(near: matching.Ranked, matches: matching.Ranked) -> matching.Ranked:
    """A worse-named row that prints the very same figure is the same row, and may have the other periods."""
    figures = {(fact.period, fact.quantity.amount) for _, fact in near if _is_telling(fact)}
    rest = [(score, fact) for score, fact in matches[len(near) :] if is_cell(fact)]
    rows = {(table_of(fact), fact.source.row) for _, fact in rest if (fact.period, fact.quantity.amount) in figures}
    return near + [(score, fact) for score, fact in rest if (table_of(fact), fact.source.row) in rows]


def _without_totals_to_date(ranked: list[Fact], scores: Mapping[str, float]) -> list[Fact]:
    """Where such a column fits best, one that fits clearly worse is not the period's figure either."""
    own = [fact for fact in ranked if not mentions(printed(" ".join(fact.headers)), "cumulative")]
    return own if own and scores[own[0].id] > scores[ranked[0].id] - _MARGIN else []


def _names_deal(measure: Measure) -> bool:
    """With a party and a term, as in 某银行的授信. A line of the accounts is the whole period's."""
    return not measure.metric and len(measure.qualifiers) > 1 and not all(map(is_common, measure.qualifiers))


def happened_in(fact: Fact, period: Period) -> bool:
    """A sentence that tells of a day within the period, and not of how things stood on that day."""
    if is_cell(fact) or not (fact.period and fact.period.end and fact.period.is_instant) or period.is_instant:
        return False
    is_standing = any(mentions(printed(fact.source.quote), name) for name in ("running", "balances"))
    return period.opens < fact.period.closes <= period.closes and not is_standing


def _is_telling(fact: Fact) -> bool:
    return len(fact.quantity.amount.normalize().as_tuple().digits) >= _UNLIKELY_DIGITS


def _is_of_quarter(fact: Fact, asked: Period | None) -> bool:
    """Where a longer span is asked about, what a table of quarters calls it says nothing of the other tables."""
    return bool(fact.period and asked and fact.period.months == 3 and to_date(asked).months > 3)


def _is_same_day(fact: Fact, period: Period | None) -> bool:
    return period is None or period.end is None or (fact.period is not None and fact.period.end == period.end)


def _clear_best(
    ranked: Sequence[Fact], scores: Mapping[str, float], asked: Statement | None, period: Period | None
) -> Fact | None:
    leaders = [fact for fact in ranked if scores[fact.id] > scores[ranked[0].id] - _MARGIN]
    leaders = _preferring(leaders, lambda fact: asked is not None and fact.statement is asked)
    if period and period.is_instant:
        leaders = _preferring(leaders, lambda fact: bool(fact.period and fact.period.is_instant))
    is_agreed = leaders and all(same_size(fact, leaders[0]) for fact in leaders)
    return _finest(leaders[0], ranked) if is_agreed else None


def _finest(chosen: Fact, pool: Sequence[Fact]) -> Fact:
    alike = [fact for fact in pool if fact.quantity.agrees_with(chosen.quantity)]
    return min([chosen, *alike], key=lambda fact: fact.quantity.resolution)


def _lacks_scale(fact: Fact, scaled: set[str]) -> bool:
    """In a report whose statements say what they are in, a sum in a table that does not may be in anything."""
    quantity = fact.quantity
    is_unscaled = quantity.scale is None and quantity.is_money and not quantity.per
    return is_unscaled and fact.statement is None and fact.source.document_id in scaled


def _is_of_part(fact: Fact, metric: Metric) -> bool:
    """The depreciation within R&D expenses is not the company's, nor are the inventories of a business for sale."""
    titles = printed(" ".join(headings(fact)))
    is_disposed = metric.instant and fact.statement is None and mentions(titles, "parts_of_company")
    return is_disposed or (metric.statement is Statement.CASH_FLOW and mentions(titles, "functions"))


def _is_whole(fact: Fact, metric: Metric) -> bool:
    # Outside the statements, a negative "Inventories" is a cash flow.
    is_movement = metric.instant and fact.statement is None and fact.quantity.amount < 0
    is_movement = is_movement and not (metric.cost or metric.non_gaap)
    return (
        not _is_of_part(fact, metric)
        and fact.aspect is Aspect.LEVEL
        and fact.basis.segment is None
        and (metric.non_gaap or not fact.basis.adjusted)
        and (fact.quantity.unit == PERCENT) == (metric.unit == "percent")
        and not is_movement
    )


def covers(own: Period | None, asked: Period | None, instant: bool | None) -> bool:
    """`instant` says whether the figure is a balance or a flow; None where that is not known."""
    if own is None or asked is None:
        return own is asked
    if own.closes != asked.closes or not own.at_end().same_as(asked.at_end()):
        return False
    return bool(instant) or (instant is None and own.is_instant) or own.months == (asked.months or asked.month)
