"""The facts that a question may need: by metric where the dictionary knows it, else by the words of their rows."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest

from tieout.agents.retriever.passages import Key
from tieout.agents.retriever.scope import Scope
from tieout.agents.retriever.wanted import wanted_by
from tieout.domain.document import Document
from tieout.domain.fact import Consolidation, Fact, Passage, Statement
from tieout.domain.question import ITEMS, Question
from tieout.finance import formulas
from tieout.finance.bands import band_in
from tieout.finance.metrics import METRICS, name
from tieout.finance.sums import HALVED, SUMS, Section, plain, row_pattern
from tieout.finance.vocabulary import load
from tieout.finance.words import terms
from tieout.search.index import Index, day_term
from tieout.store.shelf import Shelf

_DOCUMENTS_A_COMPANY = 24
_ROWS = (24, 8)  # From the likeliest documents, and from the rest.
_MOST_NAMES = 6
_DAY = 3.0
_WHOLE_TABLES = 6
_MOST_STATEMENTS = 3
# The pattern of a row that holds more than the metric, then those of other notes that tell of it.
_NOTES_ON = {"total_debt": ("all_maturing", "lease_notes"), "payables": ("mixed_payables",)}


def by_metric(metrics: Iterable[str], scope: Scope, shelf: Shelf) -> list[Fact]:
    """Their prints and their inputs'. For a sum of a statement's rows, that whole statement too."""
    metrics = set(metrics)
    inputs = {each for metric in metrics for each in formulas.inputs(metric)}
    documents = scope.likeliest(_DOCUMENTS_A_COMPANY)
    found = shelf.facts_by_metric(documents, inputs) if inputs else []
    by_document: dict[str, list[Fact]] = defaultdict(list)
    for fact in found:
        by_document[fact.source.document_id].append(fact)
    for document in documents:
        found += _whole_statements(metrics, document, by_document[document.id], shelf)
        found += _unshared_profit(inputs, document, by_document[document.id], shelf)
        found += _notes_on_mixed_rows(inputs, document, by_document[document.id], shelf)
    return found


def _unshared_profit(inputs: set[str], document: Document, facts: Sequence[Fact], shelf: Shelf) -> list[Fact]:
    """Where there are minorities and no share of theirs, the income statement must show that none is taken off."""
    stated = {fact.metric for fact in facts if fact.statement}
    is_open = "net_profit_parent" in inputs and "minority_interest" in stated and "net_profit_parent" not in stated
    return shelf.facts_in_statements([document], [Statement.INCOME]) if is_open else []


def _notes_on_mixed_rows(inputs: set[str], document: Document, facts: Sequence[Fact], shelf: Shelf) -> list[Fact]:
    """They say how much of such a row is debt, or is owed to suppliers."""
    labels = {plain(fact.label) for fact in facts if fact.statement is Statement.BALANCE}
    wanted = (names for key, names in _NOTES_ON.items() if key in inputs)
    patterns = [
        row_pattern(name) for names in wanted if any(map(row_pattern(names[0]).search, labels)) for name in names
    ]
    tables = (
        each for each in (shelf.all_passages(document) if patterns else ()) if each.is_table and not each.statement
    )
    found = (each for each in tables if any(pattern.search(title) for title in _titles(each) for pattern in patterns))
    return shelf.facts_in_passages((document.id, each.number) for each in found)


def _titles(table: Passage) -> list[str]:
    return [plain(each) for each in (*table.section[-1:], *table.text.splitlines()) if " | " not in each]


def _whole_statements(metrics: set[str], document: Document, facts: Sequence[Fact], shelf: Shelf) -> list[Fact]:
    stated = [fact for fact in facts if fact.metric and fact.statement is METRICS[fact.metric].statement]
    rows = {(fact.metric or "", fact.source.block, fact.source.row): fact.label for fact in stated}
    twice = {key for (key, _), count in Counter(row[:2] for row in rows).items() if count > 1} & SUMS.keys()
    printed = frozenset(row[0] for row in rows) - twice - {"total_debt"}  # A bare "Debt" may be only one of its rows.
    partly = frozenset(key for (key, *_), label in rows.items() if key in SUMS and SUMS[key].may_be_part(label))
    keys = {each for metric in metrics for each in formulas.read_whole(metric, printed, partly)} | (metrics & HALVED)
    keys |= metrics.intersection(SUMS["total_debt"].metrics) - printed  # Such debt may go by another name.
    kinds = {SUMS[key].section.statement if key in SUMS else METRICS[key].statement for key in keys}
    found = shelf.facts_in_statements([document], sorted(kinds)) if kinds else []
    is_operating = any(SUMS[key].section is Section.OPERATING for key in keys & SUMS.keys())
    return found + (_reconciliations(facts, shelf) if is_operating else [])


def _reconciliations(facts: Iterable[Fact], shelf: Shelf) -> list[Fact]:
    """Under the direct method, it is a note that leads from profit to operating cash flow."""
    ends = (fact.source for fact in facts if fact.metric in Section.OPERATING.totals and not fact.statement)
    return shelf.facts_in_rows((end.document_id, end.block, row) for end in ends for row in range(end.row))


def by_words(question: Question, scope: Scope, shelf: Shelf, index: Index) -> list[Fact]:
    """The best rows, then the rest of their tables, where a share finds its total and a ranking its rivals."""
    rankings = [
        index.rows(weights, [each for each in documents if each.profile.company == company], limit, shelf.unfiltered)
        for weights in _searches(question)
        for documents, limit in zip(scope.of_few_companies().tiers(), _ROWS, strict=True)
        for company in dict.fromkeys(each.profile.company for each in documents)
    ]
    rows = list(dict.fromkeys(row for rank in zip_longest(*rankings) for row in rank if row))
    place = {row: at for at, row in enumerate(rows)}
    facts = sorted(shelf.facts_in_rows(rows), key=lambda f: place[f.source.document_id, f.source.block, f.source.row])
    tables = dict.fromkeys(_passage_of(fact) for fact in facts if fact.source.column is not None)
    most = len(tables) if question.among == ITEMS else _WHOLE_TABLES * max(len(question.entities), 1)
    return facts + shelf.facts_in_passages(dict.fromkeys([*list(tables)[:most], *_with_bands(question, facts)]))


def _with_bands(question: Question, facts: Sequence[Fact]) -> list[Key]:
    """The tables whose rows may add up to a band that the question names, such as 一年以上."""
    asked = [band for measure in question.measures for leaf in measure.leaves if (band := band_in(leaf.text))]
    rows = (fact for band in asked for fact in facts if (own := band_in(fact.label)) and band.holds(own))
    return list(dict.fromkeys(map(_passage_of, rows)))[: 2 * _WHOLE_TABLES]


def settle(question: Question, facts: Sequence[Fact]) -> bool:
    """Whether the dictionary accounts for every word, and has figures for every metric, company and period."""
    if (
        not question.metrics
        or question.unexplained
        or question.among
        or question.basis.guidance
        or question.wants_reason
    ):
        return False
    if any(name in question.text for name in load("matching")["near_names"]):  # A note may print that very row.
        return False
    for metric in question.metrics:
        inputs = formulas.inputs(metric)
        ends = {fact.period.closes for fact in facts if fact.period and fact.metric in inputs}
        if not ends or any(period.closes not in ends for period in question.periods):
            return False
    return {fact.entity for fact in facts} >= set(question.entities)


def statements(question: Question, metrics: Iterable[str], facts: Sequence[Fact], scope: Scope) -> list[Key]:
    """The passages that print the metrics, or else their inputs: each company's statements, where possible."""
    ends = {period.closes for period in question.periods}

    def merit(fact: Fact) -> tuple[bool, float, bool, bool, bool]:
        return (
            not ends or (fact.period is not None and fact.period.closes in ends),
            scope.fit[fact.source.document_id],
            (fact.basis.consolidation is Consolidation.PARENT)
            == (question.basis.consolidation is Consolidation.PARENT),
            fact.statement is (question.statement or METRICS[fact.metric or ""].statement),
            fact.statement is not None,
        )

    best: dict[tuple[str | None, str | None], Fact] = {}
    for fact in sorted((fact for fact in facts if fact.metric and not fact.basis.segment), key=merit, reverse=True):
        best.setdefault((fact.entity, fact.metric), fact)
    found = []
    for metric in metrics:
        printed = [fact for fact in best.values() if fact.metric == metric and fact.statement and merit(fact)[0]]
        found += printed or [fact for fact in best.values() if fact.metric in formulas.inputs(metric)]
    found.sort(key=merit, reverse=True)
    keys = dict.fromkeys(_passage_of(fact) for fact in found if merit(fact)[0])
    return list(keys)[: _MOST_STATEMENTS * max(len(question.entities), 1)]


def _searches(question: Question) -> list[dict[str, float]]:
    """The whole question, and each thing that it names and the dictionary does not know."""
    parts = question.parts or (question,)
    measures = [measure for part in parts for measure in (*part.measures, *part.definitions)]
    names = [leaf.text for measure in measures for leaf in measure.leaves if leaf.qualifiers]
    texts = list(dict.fromkeys([*(part.topic for part in parts), *names]))[:_MOST_NAMES]
    if question.among == ITEMS:  # The note on the line, whatever else the question says.
        return [dict.fromkeys(terms(name(metric, question.language)), 1.0) for metric in question.metrics]
    days = {day_term(period.end): _DAY for period in question.periods if period.end}
    return [wanted_by(replace(question, topic=text)).keywords(hinted=bool(question.among)) | days for text in texts]


def _passage_of(fact: Fact) -> Key:
    return fact.source.document_id, fact.source.passage
