"""A question that asks for a fact in words, and for nothing else."""

import re

from tieout.agents.understanding.tokens import has, tokenize
from tieout.domain.fact import Attribute
from tieout.domain.plan import Evidence, Task
from tieout.domain.question import Question
from tieout.finance import attributes
from tieout.finance.spelling import aligned, any_of
from tieout.finance.vocabulary import load

_FRAMING = re.compile(any_of(load("questions")["about_attributes"]))


def plan(question: Question, evidence: Evidence) -> list[Task]:
    """Each company's, from the likeliest document that gives it."""
    documents = {document.id: document for document in evidence.documents}
    tasks: dict[str | None, Task] = {}
    for attribute in asked_for(question, evidence.attributes):
        profile = documents[attribute.source.document_id].profile
        if (
            not question.periods or (profile.period and profile.period.year == question.periods[-1].year)
        ) and not profile.research:
            tasks.setdefault(profile.company, task_of(attribute, question, profile.company))
    return list(tasks.values()) if len(tasks) == max(len(question.entities), 1) else []


def task_of(attribute: Attribute, question: Question, company: str | None) -> Task:
    subject = attributes.name(attribute.name, question.language) if attribute.name else attribute.label
    return Task(subject, company, spans=(attribute.text,), excerpts=(attribute.source,))


def asked_for(question: Question, found: tuple[Attribute, ...]) -> list[Attribute]:
    """Those with the longest name in the question, if no telling word is left: a subsidiary's address is another."""
    topic = aligned(question.topic)
    named = [(match, each) for each in found if (match := _names(each).search(topic))]
    longest = max((match for match, _ in named), key=lambda match: len(match[0]), default=None)
    if longest is None or question.wants_reason:
        return []
    rest = _FRAMING.sub(" ", f"{topic[: longest.start()]} {topic[longest.end() :]}")
    if has(tokenize(rest), "word", "metric", "number", "change", "guidance"):
        return []
    return [each for match, each in named if match[0] == longest[0]]


def _names(attribute: Attribute) -> re.Pattern[str]:
    return attributes.asked_as(attribute.name) if attribute.name else re.compile(re.escape(aligned(attribute.label)))
