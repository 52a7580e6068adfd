"""What the model may write from: sentences to quote and figures that code has worked out, each under a handle."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from tieout.agents import retriever
from tieout.agents.planted import is_planted
from tieout.agents.retriever.prose import prose_of
from tieout.agents.writer.phrases import Phrases
from tieout.domain.answer import Answer, Claim
from tieout.domain.document import PERIODIC, Kind
from tieout.domain.fact import Fact, Passage, Source
from tieout.domain.plan import Evidence
from tieout.domain.query import Measure
from tieout.domain.question import Question
from tieout.finance import metrics, synonyms
from tieout.finance.vocabulary import load
from tieout.finance.words import terms

_PASSAGES, _SENTENCES, _BEST = 6, 12, 4
_RESULTS = ("revenue", "net_profit")
_REPORTS = (*PERIODIC, Kind.EARNINGS)
_LONGEST_SENTENCE, _FEWEST_TERMS = 500, 5


@dataclass(frozen=True)
class Slot:
    """Its text says what it is of, so that the words around it cannot pass it off as something else."""

    text: str
    company: str | None
    title: str = ""
    source: Source | None = None
    """A sentence's. A figure has its `citations` already."""
    citations: tuple[int, ...] = ()


def slots_for(question: Question, evidence: Evidence, plain: Answer) -> dict[str, Slot]:
    """`plain` is the answer as written without the model."""
    phrases, documents = Phrases(question.language), {document.id: document for document in evidence.documents}
    slots = {}
    sentences = _sentences(question, evidence)
    if not plain.claims and not _touches(question, sentences):
        return {}
    for n, source in enumerate(sentences, 1):
        document = documents[source.document_id]
        slots[f"S{n}"] = Slot(source.quote, document.profile.company, phrases.title(document), source)
    facts = {fact.id: fact for fact in evidence.facts}
    for n, claim in enumerate((claim for claim in plain.claims if claim.value), 1):
        company = plain.citations[claim.citations[0] - 1].company
        named = phrases.listed([part for part in (claim.company, claim.subject, claim.period) if part])
        slots[f"F{n}"] = Slot(f"{claim.figure}{phrases.say('aside', text=named)}", company, citations=claim.citations)
        if moved := _movement(claim, facts, question.language):
            slots[f"D{n}"] = Slot(moved, company, citations=claim.citations)
    return slots


def behind_results(question: Question) -> Question:
    """A request for an overview names nothing to search for. Its prose is about why revenue and profit moved."""
    measures = tuple(Measure(metrics.name(key, question.language), key) for key in _RESULTS)
    topic = " ".join(measure.text for measure in measures)
    return replace(question, topic=topic, measures=measures, metrics=_RESULTS, unexplained=(), wants_reason=True)


def _touches(question: Question, sentences: Sequence[Source]) -> bool:
    """Search always finds something, and prose about something else would pass for an answer."""
    named = {term for word in question.unexplained for each in (word, *synonyms.widen(word)) for term in terms(each)}
    return not named or any(named.intersection(terms(" ".join((*each.section, each.quote)))) for each in sentences)


def _movement(claim: Claim, facts: Mapping[str, Fact], language: str) -> str | None:
    used = [facts.get(each.fact_id or "") for each in (claim.calculation.inputs if claim.calculation else ())]
    dated = sorted(((fact.period, fact) for fact in used if fact and fact.period), key=lambda each: each[0].closes)
    if len(dated) != 2 or len(used) != 2:
        return None
    (then, old), (now, new) = dated
    if then.closes == now.closes or then.months != now.months or _subject(old) != _subject(new):
        return None
    if min(old.quantity.amount, new.quantity.amount) < 0:
        return None
    way = ("level", "rose", "fell")[int(new.quantity.amount.compare(old.quantity.amount))]
    period = Phrases(language).period
    return str(load("prose")[language][way]).format(name=new.label, then=period(then), now=period(now))


def _subject(fact: Fact) -> tuple[object, ...]:
    """Two figures show a movement only if they differ in nothing but their time."""
    return fact.entity, fact.label, fact.parents, fact.basis, fact.quantity.unit, fact.quantity.per


def _sentences(question: Question, evidence: Evidence) -> list[Source]:
    """The best ones, then from each of the best passages in turn, so that every document has its say."""
    passages = _about_what_was_asked(question, evidence)
    wanted = set(terms(question.topic or question.text))
    turns = zip_longest(*(_ranked(passage, wanted) for passage in passages[:_PASSAGES]))
    found = [*retriever.best_sentences(question, passages, _BEST), *(each for turn in turns for each in turn if each)]
    planted = [line for each in passages for line in each.text.splitlines() if is_planted(line)]
    usable = [s for s in found if len(s.quote) <= _LONGEST_SENTENCE and not any(s.quote in line for line in planted)]
    return list(dict.fromkeys(usable))[:_SENTENCES]


def _about_what_was_asked(question: Question, evidence: Evidence) -> list[Passage]:
    """Another period's report explains other figures in the very same words, so it is a last resort."""
    profiles = {document.id: document.profile for document in evidence.documents}
    companies, asked = (None, *question.entities), {period.closes for period in question.periods}
    own = [
        each for each in evidence.passages if not question.entities or profiles[each.document_id].company in companies
    ]
    reports = {key: each.period.closes for key, each in profiles.items() if each.period and each.kind in _REPORTS}
    if question.basis.guidance or not any(reports.get(passage.document_id) in asked for passage in own):
        return own
    return [each for each in own if each.document_id not in reports or reports[each.document_id] in asked]


def _ranked(passage: Passage, wanted: set[str]) -> Sequence[Source]:
    sources = [
        Source(passage.document_id, line.text, passage.page, passage.section, passage.box, passage.number, row=at)
        for at, line in enumerate(prose_of(passage).lines)
        if _says_something(line.text, passage, wanted)
    ]
    return sorted(sources, key=lambda source: -len(wanted & set(terms(source.quote))))


def _says_something(line: str, passage: Passage, wanted: set[str]) -> bool:
    """Headings do not, and of a table only the rows that the question names."""
    if passage.is_table:
        return any(not word.isdigit() for word in wanted & set(terms(line))) and " | " in line
    return line not in passage.section and len(terms(line)) >= _FEWEST_TERMS


def listing(slots: Mapping[str, Slot]) -> str:
    lines, title = [], ""
    for handle, slot in sorted(slots.items(), key=lambda item: item[1].title):
        lines += [f"# {slot.title}"] if slot.title != title else []
        lines.append(f"{handle}: {slot.text}")
        title = slot.title
    return "\n".join(lines)
