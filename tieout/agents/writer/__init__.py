"""Renders outcomes as an answer. Text comes from the vocabulary's wording, and every figure from a slot."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from tieout.agents.writer.claims import Claims
from tieout.agents.writer.offers import offered
from tieout.agents.writer.phrases import Phrases
from tieout.agents.writer.queries import query_of, table_of
from tieout.agents.writer.verdicts import Verdict, judge
from tieout.domain.answer import Answer, Claim, Status
from tieout.domain.document import Document
from tieout.domain.fact import Fact
from tieout.domain.plan import Outcome, Shape
from tieout.domain.question import Question, Route, Routing

_TITLES_LISTED, _CHOICES_LISTED = 6, 12
_WORKINGS_SHOWN = 4


def reply(blank: Answer, question: Question, routing: Routing) -> Answer:
    """To a question that needs no documents."""
    phrases = Phrases(question.language)
    if routing.route is Route.REFUSE:
        return replace(blank, status=Status.REFUSED, text=phrases.say(f"refuse.{routing.reason or 'compliance'}"))
    if routing.route is Route.CHAT:
        return replace(blank, status=Status.ANSWERED, text=phrases.say(f"chat.{routing.reason or 'about'}"))
    choices, left = question.choices[:_CHOICES_LISTED], len(question.choices) - _CHOICES_LISTED
    listed = phrases.listed([*choices, *([phrases.say("more_companies", count=left)] if left > 0 else [])], "and")
    text = phrases.say("clarify", choices=listed) if choices else phrases.say("unclear")
    return replace(blank, status=Status.CLARIFY, text=text, choices=choices)


def notice(blank: Answer, status: Status, language: str, key: str, **slots: object) -> Answer:
    """An answer that is only a sentence of the wording."""
    return replace(blank, status=status, text=Phrases(language).say(key, **slots))


def write(
    blank: Answer,
    question: Question,
    shape: Shape,
    outcomes: Sequence[Outcome],
    facts: Mapping[str, Fact],
    searched: Sequence[Document],
    successors: Mapping[str, Document],
) -> Answer:
    documents = {document.id: document for document in searched}
    writer = Claims(question, facts, documents)
    phrases = writer.phrases
    claims: list[Claim] = []
    lines: list[str] = []
    for outcome in outcomes:
        made, said = _state(outcome, writer)
        claims += made
        lines += said

    figures = [claim for claim in claims if claim.value]
    quantities = [outcome.quantity for outcome in outcomes if outcome.quantity]
    verdict = Verdict("")
    if shape is not Shape.PARTS and len(quantities) == len(outcomes) > 1:
        verdict = judge(shape, figures, quantities, phrases)
    lines.append(verdict.text)
    calculations = [claim.calculation for claim in figures if claim.calculation]
    lines += map(writer.working, calculations[:_WORKINGS_SHOWN])

    is_cited = bool(writer.references.citations)
    handles = outcomes[0].task.offers if len(outcomes) == 1 else ()
    offers, said = offered([facts[handle] for handle in handles], writer)
    lines += said
    lines.append("" if claims or offers else _periods_on_file(question, searched, writer))

    cited = dict.fromkeys(citation.document_id for citation in writer.references.citations)
    for earlier in filter(successors.__contains__, cited):
        titles = {"title": phrases.title(documents[earlier]), "successor": phrases.title(successors[earlier])}
        lines.append(phrases.say("replaced", **titles))
    if question.unknown_entities:
        lines.insert(
            0 if not claims else len(lines),
            phrases.say("unknown_company", names=phrases.listed(question.unknown_entities)),
        )
    lines.append(
        writer.references.line()
        if is_cited
        else ""
        if question.unknown_entities
        else _searched(searched, question, phrases)
    )

    table = table_of(outcomes, writer)
    only = claims[0] if len(outcomes) == 1 and claims and not question.parts else None
    spans = verdict.spans or tuple(span for outcome in outcomes for span in outcome.task.spans)
    return replace(
        blank,
        status=_status(outcomes),
        text="\n".join(dict.fromkeys(filter(None, lines))),
        value=only.value if only else None,
        spans=spans or None,
        citations=writer.references.citations,
        calculation=only.calculation if only else None,
        claims=tuple(claims),
        shape=shape,
        query=query_of(
            question, outcomes, facts, drafts=bool(cited) and all(documents[each].profile.draft for each in cited)
        ),
        table=table,
        offers=offers,
    )


def _state(outcome: Outcome, writer: Claims) -> tuple[list[Claim], list[str]]:
    task, say = outcome.task, writer.phrases.say
    if task.program and outcome.quantity:
        claim = writer.figure(task, task.program, outcome.quantity)
    elif outcome.doubted:
        return [], [writer.doubt(task, outcome.doubted)]
    elif task.spans:
        claim = writer.spans(task)
    elif task.excerpts:
        quoted = writer.excerpts(task)
        return quoted, [say("excerpts"), *(claim.text for claim in quoted)]
    elif task.support:
        return [], [writer.rivals(task)]
    elif task.declined:
        return [], [say("declined", **writer.slots(task), reason=task.declined)]
    else:
        return [], [say("uncalculable" if outcome.error else "missing", **writer.slots(task), reason=outcome.error)]
    return [claim], [say("space").join([claim.text, *map(writer.note, task.notes)])]


def _status(outcomes: Sequence[Outcome]) -> Status:
    if any(outcome.quantity or outcome.task.spans for outcome in outcomes):
        return Status.ANSWERED
    if any(outcome.task.excerpts or outcome.doubted for outcome in outcomes):
        return Status.EVIDENCE_ONLY
    unsettled = any(outcome.task.support and not outcome.task.program for outcome in outcomes)
    return Status.CLARIFY if unsettled else Status.NOT_FOUND


def _periods_on_file(question: Question, searched: Sequence[Document], writer: Claims) -> str:
    """Said if no report is of the period asked for, or of the year after, which prints it again."""
    if len(question.entities) != 1 or len(question.periods) != 1 or question.basis.guidance:
        return ""
    (company,), (asked,) = question.entities, question.periods
    reports = (each.profile for each in searched if each.profile.company == company and not each.profile.research)
    periods = {each.period.closes: each.period for each in reports if each.period}
    if not periods or not periods.keys().isdisjoint((asked.closes, asked.closes + 12)):
        return ""
    names = [writer.period(periods[closes], company, dated=False) or "" for closes in sorted(periods)[-_TITLES_LISTED:]]
    when = writer.period(asked, company, dated=False)
    return writer.phrases.say("no_such_period", period=when, periods=writer.phrases.listed(names, "and"))


def _searched(searched: Sequence[Document], question: Question, phrases: Phrases) -> str:
    documents = [each for each in searched if each.profile.company in question.entities] or list(searched)
    titles = [phrases.title(document) for document in documents[:_TITLES_LISTED]]
    if len(documents) > _TITLES_LISTED:
        titles.append(phrases.say("more", count=len(documents) - _TITLES_LISTED))
    return phrases.say("searched", titles=phrases.listed(titles, "and")) if titles else phrases.say("no_documents")
