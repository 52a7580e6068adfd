"""Questions with the figure that answers each: written, generated, and taken from the reports themselves."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from itertools import permutations
from pathlib import Path
from random import Random

from eval.accuracy.cases import SCALES, read_cases, read_lines
from eval.binder import wording
from eval.binder.corpus import SEEDS, Corpus
from tieout.agents.binder.authority import same_size
from tieout.agents.binder.labels import is_cell, telling
from tieout.agents.binder.learned.features import fields
from tieout.domain.document import Document
from tieout.domain.fact import Aspect, Fact, Footing
from tieout.domain.period import Period
from tieout.domain.quantity import Quantity
from tieout.finance.words import language_of

SETS = Path(__file__).parent.with_name("sets")
_TELLING_DIGITS = 4
_OF_SENTENCES = 0.12


@dataclass(frozen=True)
class Example:
    source: str
    """ "sets", "written" and "lines" are worded one by one; "generated" and "repeated" by code."""
    text: str
    document: Document
    gold: Quantity | None
    """None if no printed figure answers it."""
    hidden: frozenset[str] = frozenset()
    """Facts that its words were taken from, which would give it away."""
    name: str | None = None
    """Set if it is only a name and a period, as in a query."""
    period: Period | None = None
    among: tuple[Document, ...] = ()
    """The reports on file when it was written, if not all the company's."""
    is_worked_out: bool = False
    """Its figure is calculated, so that a cell which prints the same may do so by chance."""

    @property
    def is_natural(self) -> bool:
        return self.source in ("sets", "written", "lines")

    def is_gold(self, fact: Fact) -> bool:
        own, gold = fact.quantity, self.gold
        if gold is None or (gold.unit and own.unit != gold.unit):
            return False
        # A rounded print of the figure is the figure, unless so little is left that it could be any.
        slack = max(gold.resolution, own.resolution) / 2
        return abs(abs(own.amount) - abs(gold.amount)) <= min(slack, abs(gold.amount) / 100)


def of_sets(corpus: Corpus) -> Iterator[Example]:
    """A calculation or a question in words has no one figure, which teaches when to decline."""
    folders = sorted(each for each in (*SETS.glob("zh_*"), *SETS.glob("en_*")) if "blind" not in each.name)
    cases = [case for folder in folders for case in read_cases(folder)]
    on_file = {name for case in cases for name in case.documents}
    for case in cases:
        document = next((corpus.by_file[name] for name in case.documents if name in corpus.by_file), None)
        if document and not case.history:
            amount = Decimal(case.value).scaleb(SCALES[case.scale]) if case.kind == "number" else None
            gold = None if amount is None else Quantity(amount, "%" if case.scale == "percent" else None)
            among = tuple(each for each in corpus.of_company[document.profile.company] if each.filename in on_file)
            yield Example("sets", case.question, document, gold, among=among, is_worked_out=bool(case.derivation))


def written(corpus: Corpus, random: Random) -> Iterator[Example]:
    for name in ("english_questions.jsonl", "chinese_questions.jsonl"):
        for row in read_lines(SEEDS / name):
            if document := corpus.by_file.get(row["file"]):
                period, gold = (
                    row["period"] and Period(*row["period"]),
                    row["amount"] and Quantity(Decimal(row["amount"])),
                )
                for frame in row["questions"]:
                    yield Example("written", wording.fill(frame, document, period, random), document, gold)


def of_common_lines(corpus: Corpus, folds: Mapping[str, int], random: Random) -> Iterator[Example]:
    """A wording is put only to the companies of one fold, so that cross-validation meets it as new."""
    lines = tomllib.loads((SEEDS / "lines.toml").read_text("utf-8"))["lines"]
    for document in (each for each in corpus.documents if each.profile.period):
        closes, fold = document.profile.period.closes, folds[document.profile.company]
        cells = [fact for fact in corpus.facts[document.id] if is_cell(fact) and _may_be_asked(fact, document)]
        cells = [fact for fact in cells if fact.period.closes == closes and fact.basis.consolidation != "parent"]
        rows = defaultdict(list)
        for fact in (fact for fact in cells if fact.aspect is Aspect.LEVEL):
            rows[fields(fact)[0].strip(" :")].append(fact)
        for at, line in enumerate(lines):
            found = [fact for row in rows if re.fullmatch(line["row"], row) for fact in rows[row] if _fits(fact, line)]
            if found and all(same_size(fact, found[0]) for fact in found):
                text = wording.fill(line["ask"][(at + fold) % len(line["ask"])], document, found[0].period, random)
                yield Example("lines", text, document, found[0].quantity)


def _fits(fact: Fact, line: dict) -> bool:
    _, column, above, caption, section, chapter = fields(fact)
    is_column = re.search(line["column"], column.strip()) if "column" in line else not wording.says_something(column)
    return bool(is_column and re.search(line.get("near", ""), " ".join((above, chapter, section, caption)).strip()))


def generated(corpus: Corpus, count: int, random: Random) -> Iterator[Example]:
    """Half in each language. A company with many reports gets more, but not in proportion; so does a large table."""
    for documents in _by_language(corpus):
        reports = Counter(each.profile.company for each in documents)
        weights = [
            min(len(corpus.facts[each.id]), 5000) ** 0.7 / reports[each.profile.company] ** 0.5 for each in documents
        ]
        for document, weight in zip(documents, weights, strict=True):
            yield from _of_report(corpus, document, round(count / 2 * weight / sum(weights)), random)


def _by_language(corpus: Corpus) -> list[list[Document]]:
    found = defaultdict(list)
    for each in corpus.documents:
        if each.profile.period and (facts := corpus.facts[each.id]):
            found[language_of(facts[len(facts) // 2].source.quote + facts[0].source.quote)].append(each)
    return list(found.values())


def _may_be_asked(fact: Fact, document: Document) -> bool:
    is_plain = not (fact.doubt or fact.basis.guidance or fact.basis.secondary or fact.footing is Footing.BROKEN)
    closes = document.profile.period.closes
    is_dated = bool(fact.period) and fact.period.closes in (closes, closes - 12) and fact.period.month % 3 == 0
    return is_plain and is_dated and not fact.basis.sole and bool(fact.quantity.amount and fact.label)


def _of_report(corpus: Corpus, document: Document, count: int, random: Random) -> Iterator[Example]:
    facts = [fact for fact in corpus.facts[document.id] if _may_be_asked(fact, document)]
    namer, sizes = wording.Namer(facts), Counter(fact.source.block for fact in facts)
    weights = [
        (sizes[fact.source.block] ** -0.5 if is_cell(fact) else _OF_SENTENCES)
        * (1 if fact.period.closes == document.profile.period.closes else 0.15)
        for fact in facts
    ]
    named = (
        (fact, namer.name(fact, random)) for fact in (random.choices(facts, weights, k=3 * count) if facts else ())
    )
    for _, (fact, name) in zip(range(count), (each for each in named if each[1]), strict=False):
        yield _asked("generated", wording.reworded(name, random), fact, document, random)


def _asked(source: str, name: str, fact: Fact, document: Document, random: Random, *hidden: Fact) -> Example:
    ids = frozenset(each.id for each in hidden)
    if random.random() < 0.15 and fact.basis.consolidation != "parent":
        return Example(source, name, document, fact.quantity, ids, name, fact.period)
    text = wording.fill(wording.frame_for(fact, random), document, fact.period, random, name=name)
    return Example(source, text, document, fact.quantity, ids)


def repeats(corpus: Corpus) -> Iterator[tuple[Fact, Fact]]:
    """A figure that a company prints under two names, in a sentence or another table or report; then as a cell."""
    for documents in corpus.of_company.values():
        alike: dict[tuple, dict[str, Fact]] = defaultdict(dict)
        for fact in (fact for document in documents if document.profile.period for fact in corpus.facts[document.id]):
            amount, (words, places) = abs(fact.quantity.amount).normalize(), telling(fact.label)
            is_named = len(places) > (1 if fact.label.isascii() else 3) and len(places) < 20
            if fact.period and is_named and len(amount.as_tuple().digits) >= _TELLING_DIGITS:
                alike[amount, fact.period.closes, fact.quantity.unit].setdefault(" ".join(words), fact)
        pairs = {
            (fields(one)[0], fields(other)[0]): (one, other)
            for named in alike.values()
            for one, other in permutations(named.values(), 2)
            if len(named) < 5 and is_cell(other) and _stands_alone(one) and _stands_alone(other)
        }
        yield from pairs.values()


def _stands_alone(fact: Fact) -> bool:
    """Its label names it, with no help from a column."""
    return not is_cell(fact) or not telling(fields(fact)[1])[1]


def repeated(corpus: Corpus, pairs: list[tuple[Fact, Fact]], count: int, random: Random) -> Iterator[Example]:
    for one, other in random.sample(pairs, min(count, len(pairs))):
        document = corpus.by_id[other.source.document_id]
        if _may_be_asked(other, document):
            own = (fact for each in corpus.of_company[other.entity] for fact in corpus.facts[each.id])
            hidden = [fact for fact in own if fact.label == one.label]
            yield _asked("repeated", fields(one)[0].strip(), other, document, random, *hidden)
