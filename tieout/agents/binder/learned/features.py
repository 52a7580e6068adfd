"""A row of numbers for each fact of a shortlist: how its words, period, unit and basis fit the question."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from tieout.agents.binder import matching
from tieout.agents.binder.authority import table_of
from tieout.agents.binder.labels import clauses, headings, is_cell, is_total, mentions, opposites, printed
from tieout.agents.binder.learned.lexicon import Floats, Lexicon, unit
from tieout.agents.binder.learned.shortlist import Texts
from tieout.agents.binder.learned.sought import Sought, without_periods
from tieout.domain.document import Document, Kind
from tieout.domain.fact import Aspect, Fact, Footing, Statement
from tieout.domain.quantity import PERCENT
from tieout.domain.question import Operation
from tieout.finance.metrics import METRICS, bare, identify
from tieout.finance.synonyms import atoms
from tieout.finance.words import fold, stem

Columns = dict[str, Any]

FIELDS = ("row", "column", "above", "caption", "section", "chapter")
"""For a sentence: the words next to the figure, its clause, the clauses before, and those after."""
TRAITS: dict[str, Callable[[Fact], bool]] = {
    "money": lambda fact: fact.quantity.is_money and not fact.quantity.per,
    "percent": lambda fact: fact.quantity.unit == PERCENT,
    "price": lambda fact: fact.quantity.per is not None,
    "shares": lambda fact: fact.quantity.unit == "shares",
    "count": lambda fact: not fact.quantity.is_money and fact.quantity.unit not in (PERCENT, "shares"),
    "change": lambda fact: fact.aspect is Aspect.CHANGE,
    "share": lambda fact: fact.aspect is Aspect.SHARE,
    "balance": lambda fact: bool(fact.period and fact.period.is_instant),
    "cash_flow": lambda fact: fact.statement is Statement.CASH_FLOW,
    "total": is_total,
}
_KINDS = 5
_HELD_AGAINST_RIVALS = (
    *("nearness", "recall_all_2", "recall_all_1", "recall_own_2", "recall_placed_2", "pairs_all", "pairs_own"),
    *("unsaid_own", "precision_row_2", "cosine_own", "cosine_all", "kind", "rules"),
)
_UNITS = re.compile(r"(?i)\(?\bin (?:millions|thousands|billions)[^)]*\)?|[$£€]?['’]000|人民[币幣]|[百千]?[万萬]?元")


class Described(NamedTuple):
    names: list[str]
    table: Floats


def describe(
    sought: Sought, near: Sequence[tuple[float, Fact]], documents: Mapping[str, Document], lexicon: Lexicon
) -> Described:
    facts = [fact for _, fact in near]
    columns = {"nearness": [score for score, _ in near]} | _of_question(sought) | _by_words(sought, facts, lexicon)
    columns |= _by_traits(sought, facts, lexicon) | _by_rules(sought, facts) | _among_rivals(facts)
    each = [_of_fact(sought, fact, documents[fact.source.document_id]) for fact in facts]
    columns |= {name: [row[name] for row in each] for name in each[0]}
    is_other = np.array([[float(abs(fact.quantity.amount))] for fact in facts])
    is_other = is_other != is_other.T
    for name in _HELD_AGAINST_RIVALS:
        values = np.asarray(columns[name], np.float32) * (-1 if name.startswith("unsaid") else 1)
        columns[f"{name}_lead"] = values - np.where(is_other, values, values.min() - 1).max(1)
    table = np.empty((len(facts), len(columns)), np.float32)
    for at, column in enumerate(columns.values()):
        table[:, at] = column
    return Described(list(columns), table)


@lru_cache(maxsize=20_000)
def fields(fact: Fact) -> tuple[str, ...]:
    chapter, section = ("", "", *fact.source.section)[-2:]
    if is_cell(fact):
        own = bare(fact.label), " ".join(fact.headers), " ".join(fact.parents[-2:]), fact.caption
    else:
        *before, clause = clauses(fact)
        after = fact.source.quote.partition(clause)[2] if clause else ""
        own = fact.label, clause, " ".join(before), after
    return tuple(map(_plain, (*own, section, chapter)))


@lru_cache(maxsize=50_000)
def _plain(text: str) -> str:
    return fold(_UNITS.sub(" ", without_periods(text[:400])))


def _by_words(sought: Sought, facts: Sequence[Fact], lexicon: Lexicon) -> Columns:
    """At three levels: 0 by the same words, 1 also by words learned to stand for them, 2 also by their vectors."""
    texts, asked = Texts([fields(fact) for fact in facts], lexicon.vocabulary), sought.words
    places, of_facts = lexicon.vocabulary.places(asked), texts.of_facts
    vectors, weights, printed_weights = (
        lexicon.vocabulary.vectors[places],
        lexicon.when_asked[places],
        texts.weights(lexicon),
    )
    (linked, by_links), near = texts.linked(sought, lexicon), texts.near(vectors)
    by_vectors = np.maximum(by_links, texts.pooled(np.maximum, near))
    levels = (linked == 1, by_links == 1), (linked, by_links), (np.maximum(linked, near), by_vectors)
    by_metric = [_named_by_metric(sought, fact) for fact in facts]
    name, whole = fold(sought.name), weights.sum() + 1e-6
    held = np.array([[_share_in(word, text) for word in asked] for text in texts.texts], np.float32)
    said = np.array([_share_in(word, name) for word in texts.words], np.float32)
    columns: Columns = {"asked_weight": whole}
    for level, (alike, by_text) in enumerate(levels):
        cover = np.maximum(held, by_text)[of_facts]
        if level:
            cover[:, 0] = np.maximum(cover[:, 0], by_metric)
        for scope, count in (("own", 2), ("placed", 3), ("all", len(FIELDS))):
            columns[f"recall_{scope}_{level}"] = cover[:, :count].max(1) @ weights / whole
        missing = (1 - cover.max(1)) * weights
        columns[f"missing_most_{level}"], columns[f"missing_{level}"] = missing.max(1), missing.sum(1)
        columns[f"missing_but_printed_{level}"] = (missing - missing.min(0)).max(1)
        unsaid = printed_weights * (1 - np.maximum(said, alike.max(1)))
        left, most = (texts.pooled(how, unsaid)[of_facts] for how in (np.add, np.maximum))
        total = texts.pooled(np.add, printed_weights)[of_facts]
        for at, field in enumerate(FIELDS[: 2 if level < 2 else None]):
            columns[f"precision_{field}_{level}"] = 1 - (left[:, at] + 0.05) / (total[:, at] + 0.1)
            columns[f"unsaid_most_{field}_{level}"] = most[:, at]
    columns |= {f"recall_{field}": cover[:, at] @ weights / whole for at, field in enumerate(FIELDS)}
    columns |= {f"weight_{field}": total[:, at] for at, field in enumerate(FIELDS[:4])}
    columns |= {"unsaid_row": left[:, 0], "unsaid_column": left[:, 1], "unsaid_own": left[:, :2].sum(1)}
    columns["missing_anywhere"] = missing.min(0).max()
    columns["missing_rare"] = ((1 - cover.max(1)) * lexicon.vocabulary.rarity[places] * (weights > 0.3)).max(1)
    columns["missing_from_row"] = ((1 - cover[:, :3].max(1)) * weights).max(1)
    sums, meaning = texts.pooled(np.add, texts.vectors * printed_weights[:, None])[of_facts], unit(weights @ vectors)
    for scope, count in (("row", 1), ("own", 3), ("all", len(FIELDS))):
        columns[f"cosine_{scope}"] = unit(sums[:, :count].sum(1)) @ meaning
    return columns | _by_order(sought, facts)


def _share_in(word: str, text: str) -> float:
    """Words are not cut alike everywhere, and Chinese ones are shortened by leaving hanzi out."""
    if word.isascii():
        return word in _compounds(text)
    return 1 if word in text else 0.8 * (sum(hanzi in text for hanzi in word) / len(word)) ** 2


@lru_cache(maxsize=50_000)
def _compounds(text: str) -> frozenset[str]:
    """Each two words as one: "order book" as "orderbook"."""
    return frozenset(stem(one + other) for one, other in pairwise(re.findall("[a-z]+", text)))


def _named_by_metric(sought: Sought, fact: Fact) -> list[bool]:
    """The asker's words that the dictionary knows for the fact's own metric, or for that of its note."""
    named = [its_words for metric, its_words in sought.metric_words.items() if metric in _metrics_of(fact)]
    return list(map(any, zip(*named, strict=True))) or [False] * len(sought.words)


@lru_cache(maxsize=20_000)
def _metrics_of(fact: Fact) -> frozenset[str]:
    return frozenset(filter(None, (fact.metric, *map(identify, (fact.label, *fact.headers[-1:], *headings(fact))))))


@lru_cache(maxsize=50_000)
def _pairs(text: str) -> frozenset[tuple[str, str]]:
    return frozenset(pairwise(atoms(text)))


def _by_order(sought: Sought, facts: Sequence[Fact]) -> Columns:
    asked, name, rows = _pairs(sought.name), printed(sought.name), []
    against = [(one, other) for one, other in opposites() if one in name and other not in name]
    for fact in facts:
        row, column, *rest = fields(fact)
        in_row, own = asked & _pairs(row), f"{printed(row)}|{printed(column)}"
        in_own = in_row | asked & _pairs(column)
        in_all = in_own.union(*(asked & _pairs(text) for text in rest))
        is_spelled = len(atoms(row)) * (printed(row) in name)
        is_opposed = any(other in own and one not in own for one, other in against)
        shares = [len(each) / max(len(asked), 1) for each in (in_own, in_all)]
        rows.append((*shares, len(in_row) / max(len(_pairs(row)), 1), is_spelled, is_opposed))
    return dict(zip(("pairs_own", "pairs_all", "pairs_of_row", "spelled", "opposed"), np.array(rows).T, strict=True))


def _by_traits(sought: Sought, facts: Sequence[Fact], lexicon: Lexicon) -> Columns:
    has = np.array([[trait(fact) for trait in TRAITS.values()] for fact in facts], np.float32)
    expected = lexicon.expectations(sought.text)
    fit = has * expected + (1 - has) * (1 - expected)
    columns = {f"is_{name}": has[:, at] for at, name in enumerate(TRAITS)}
    columns |= {f"fits_{name}": fit[:, at] for at, name in enumerate(TRAITS) if at >= _KINDS}
    return columns | {"kind": has[:, :_KINDS] @ expected[:_KINDS]}


def _by_rules(sought: Sought, facts: Sequence[Fact]) -> Columns:
    is_one_name = len(sought.measures) == 1 and not sought.measures[0].op
    ranked = matching.rank(sought.measures[0], facts, sought.unit) if is_one_name else []
    scores = {fact.id: score for score, fact in ranked}
    return {"rules": [scores.get(fact.id, 0) for fact in facts]}


def _among_rivals(facts: Sequence[Fact]) -> Columns:
    amounts = Counter(abs(fact.quantity.amount) for fact in facts)
    labels = Counter((fact.label, fact.quantity.unit) for fact in facts)
    rows = Counter((table_of(fact), fact.source.row) for fact in facts)
    sizes = [abs(float(fact.quantity.amount)) * TRAITS["money"](fact) for fact in facts]
    alike = [(size, fact.label.lower()) for size, fact in zip(sizes, facts, strict=True)]
    return {
        "prints": [amounts[abs(fact.quantity.amount)] for fact in facts],
        "namesakes": [labels[fact.label, fact.quantity.unit] for fact in facts],
        "in_row": [rows[table_of(fact), fact.source.row] for fact in facts],
        "larger_namesakes": [sum(label == own and other > size for other, label in alike) for size, own in alike],
    }


def _of_question(sought: Sought) -> Columns:
    return {
        "is_english": sought.name.isascii(),
        "words": len(sought.words),
        "leaves": len(sought.leaves),
        "has_metric": any(leaf.metric for leaf in sought.leaves),
        "has_formula": any(leaf.metric and leaf.metric not in METRICS for leaf in sought.leaves),
        "has_qualifiers": any(leaf.qualifiers for leaf in sought.leaves),
        "has_arithmetic": any(each.op not in (None, "either") for each in sought.measures),
        "has_period": sought.period is not None,
        "asks_value": sought.operation is Operation.VALUE,
        "asks_movement": sought.operation in (Operation.CHANGE, Operation.GROWTH),
        "asks_sum": sought.operation is Operation.SUM,
        "asks_figure": sought.wants_figure,
        "asks_total": mentions(printed(sought.name), "totals"),
        "asks_adjusted": sought.basis.adjusted,
    }


def _of_fact(sought: Sought, fact: Fact, document: Document) -> dict[str, float]:
    asked, own, reported = sought.period or document.profile.period, fact.period, document.profile.period
    metrics, quantity = {leaf.metric for leaf in sought.leaves if leaf.metric}, fact.quantity
    kind = "percent" if quantity.unit == PERCENT else "money" if quantity.is_money else "count"
    is_dated = bool(asked and own and own.closes == asked.closes)
    return {
        "is_cell": is_cell(fact),
        "in_statement": fact.statement is not None,
        "in_equity": fact.statement is Statement.EQUITY,
        "is_metric": fact.metric is not None,
        "same_metric": fact.metric in metrics,
        "same_note": bool(metrics & _metrics_of(fact)),
        "is_segment": fact.basis.segment is not None,
        "is_adjusted": fact.basis.adjusted,
        "is_replaced": fact.basis.restated is False,
        "is_secondary": fact.basis.secondary,
        "is_parents": fact.basis.sole,
        "foots": fact.footing is Footing.FOOTS,
        "is_negative": quantity.amount < 0,
        "is_zero": not quantity.amount,
        "has_unit": quantity.unit is not None,
        "has_scale": quantity.scale is not None,
        "digits": len(quantity.amount.as_tuple().digits),
        "same_unit": 0 if sought.unit is None else 1 if kind == sought.unit else -1,
        "same_end": 0 if own is None else 1 if is_dated else -1,
        "same_length": 0
        if not (asked and own and own.months)
        else 1
        if own.months == (asked.months or asked.month)
        else -1,
        "asks_day": bool(sought.period and sought.period.is_instant),
        "report_after": reported.closes - asked.closes if reported and asked else -1,
        "in_report": document.profile.kind in (Kind.ANNUAL, Kind.INTERIM, Kind.QUARTERLY),
        "headers": len(fact.headers),
        "parents": len(fact.parents),
    }
