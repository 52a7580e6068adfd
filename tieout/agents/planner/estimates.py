"""Third parties' estimates, ratings and targets: each publisher's latest, under its name and date."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tieout.agents.planner import attributes, rules, subjects
from tieout.domain.document import Document
from tieout.domain.holdings import recency
from tieout.domain.period import Period
from tieout.domain.plan import Evidence, Plan, Task
from tieout.domain.query import Measure
from tieout.domain.question import Question
from tieout.finance import attributes as dictionary
from tieout.finance import programs
from tieout.finance.queries import built_in

_MOST_PUBLISHERS = 12


def plan(question: Question, evidence: Evidence) -> Plan | None:
    """None if it asks for reasons, or for something that only the notes' sentences can tell."""
    views = question.views
    if question.wants_reason or (question.unexplained and not (question.metrics or views)):
        return None
    if not (question.metrics or views):  # "What does it think of the company?"
        views, keys = dictionary.VIEWS, built_in.metrics("outlook")
        question = replace(question, measures=tuple(Measure(metric=key) for key in keys), metrics=keys)
    notes: dict[tuple[str | None, str], list[Document]] = defaultdict(list)
    for note in sorted(evidence.documents, key=recency, reverse=True):
        if note.profile.research:
            notes[note.profile.company, note.profile.research.publisher or note.filename].append(note)
    tasks: list[Task] = []
    for (_, publisher), own in list(notes.items())[: _MOST_PUBLISHERS * max(len(question.entities), 1)]:
        for note in own:
            if found := [*_views(views, question, evidence, note), *_figures(question, evidence, note)]:
                tasks += (_attributed(task, key, publisher, note, question) for key, task in found)
                break
    if not tasks and views:
        subject = dictionary.name(views[0], question.language)
        tasks = [Task(subject, company) for company in question.entities or (None,)]
    return Plan(tuple(tasks), planner="research") if tasks else None


def _attributed(task: Task, key: str, publisher: str, note: Document, question: Question) -> Task:
    dated = subjects.worded("dated", question.language, publisher, str(note.issued)) if note.issued else publisher
    return replace(task, subject=subjects.worded(key, question.language, task.subject, dated))


def _views(names: Sequence[str], question: Question, evidence: Evidence, note: Document) -> Iterator[tuple[str, Task]]:
    years = {period.year for period in question.periods if not question.metrics}
    if question.unexplained or question.unread or (years and not (note.issued and note.issued.year in years)):
        return  # It asks for another's, or an earlier one.
    for view in (each for each in evidence.attributes if each.source.document_id == note.id and each.name in names):
        task = attributes.task_of(view, question, note.profile.company)
        priced = next((fact for fact in evidence.facts if fact.id == view.fact), None)
        yield "view", Task(task.subject, task.entity, program=programs.fact(priced)) if priced else task


def _figures(question: Question, evidence: Evidence, note: Document) -> list[tuple[str, Task]]:
    """Its estimates, of every year ahead if none is named; else its copy of a result."""
    facts = tuple(fact for fact in evidence.facts if fact.source.document_id == note.id)
    ahead = {fact.period.year for fact in facts if fact.basis.guidance and fact.metric and fact.period}
    periods = question.periods or tuple(map(Period, sorted(ahead)))
    if question.metrics == ("eps_basic",) and not any(
        fact.metric == "eps_basic" for fact in facts
    ):  # Most forecast one EPS.
        question = replace(question, metrics=("eps_diluted",), measures=(Measure(metric="eps_diluted"),))
    for guidance, key in ((True, "estimate"), (False, "copy")) if question.metrics else ():
        asked = replace(question, periods=periods, own_periods=(), basis=replace(question.basis, guidance=guidance))
        found = rules.plan(asked, Evidence((note,), facts), None)
        if tasks := [(key, task) for task in found.tasks if task.program]:
            return tasks
    return []
