"""Analysis of datasets: by registered functions where they fit, and else by generated code."""

from dataclasses import replace
from datetime import UTC, date, datetime

from tieout.agents.analyst import names, querying, study, tables
from tieout.agents.analyst.calculation import calculate, look_up, replay
from tieout.agents.analyst.histories import holders
from tieout.agents.analyst.material import of_series, of_table
from tieout.agents.analyst.study import Study
from tieout.agents.analyst.tally import Tally
from tieout.agents.analyst.text import cue
from tieout.agents.analyst.writing import write
from tieout.agents.executor import dataset_names, datasets
from tieout.domain.analysis import Analysis, Omission
from tieout.domain.errors import InvalidQuery
from tieout.domain.plan import Conversation
from tieout.domain.query import QuerySpec
from tieout.domain.question import Operation, Question
from tieout.finance.series import Uncovered
from tieout.store import Shelf

__all__ = ["analyse", "asks_for_working", "concerns_datasets", "replay", "restate", "write"]

_MOST_CHOICES = 12


def concerns_datasets(
    question: Question, shelf: Shelf, conversation: Conversation | None, *, wholly: bool = False
) -> bool:
    """`wholly`: a registered function accounts for its every word, so that it asks for no advice."""
    today = datetime.now(UTC).date()
    found = _read(restate(question, shelf, conversation, today), shelf, today)
    return found is not None and not (
        wholly and (found[-1].kind == "code" if isinstance(found, list) else found.leftover)
    )


def asks_for_working(question: Question) -> bool:
    return question.operation is Operation.EXPLAIN or cue("working").search(names.canonical(question.text)) is not None


def restate(question: Question, shelf: Shelf, conversation: Conversation | None, today: date) -> Question:
    """A follow-up to an analysis, as a question that stands alone. Any other question as it is."""
    before = _read(conversation.question, shelf, today) if conversation and not question.query else None
    if conversation is None or before is None:
        return question
    if asks_for_working(question):
        return replace(conversation.question, language=question.language)
    if isinstance(before, list):
        merged = None if _read(question, shelf, today) else tables.follow_up(before[0], question, shelf, today)
        return merged if merged and _read(merged, shelf, today) else question
    now = study.read(question.text, question, shelf, today, assume=False)
    is_clear = any(now.said.values()) and not (now.leftover or now.strangers or now.choices)
    if not is_clear or (now.functions and now.subjects):
        return question
    if before.leftover and not now.functions:
        return question
    inherited = {
        slot: said for slot, said in before.said.items() if slot not in ("asks", "sampling") or not now.functions
    }
    said = inherited | {slot: said for slot, said in now.said.items() if said}
    return Question(
        " ; ".join(phrase for phrases in said.values() for phrase in phrases), question.language, question.entities
    )


def _read(question: Question, shelf: Shelf, today: date) -> Study | list[Tally] | None:
    if question.query:
        return None
    canonical = names.canonical(question.text)
    if study.may_be_study(canonical) and holders(shelf):
        found = study.read(question.text, question, shelf, today)
        if study.is_study(found, question):
            plain = (
                [each for each in tables.read(question, shelf, today) if each.kind != "code"] if found.leftover else []
            )
            return plain or found
    return tables.read(question, shelf, today) or None


def analyse(question: Question, shelf: Shelf, today: date) -> Analysis:
    """With `material` and nothing else, it is for generated code to finish."""
    if question.query:
        return _queried(question.query, shelf)
    found = _read(question, shelf, today)
    if found is None:
        return Analysis(declined=(Omission("gone", question.text),))
    if isinstance(found, list):
        return Analysis(material=of_table(found[-1])) if found[-1].kind == "code" else querying.answer(found, shelf)
    if found.choices:
        return Analysis(choices=tuple(found.choices[:_MOST_CHOICES]))
    if not found.leftover:
        return look_up(found) if found.functions == [study.LEVEL] else calculate(found)
    unknown = tuple(Omission("unknown", name) for name in found.strangers)
    return Analysis(declined=unknown) if unknown else Analysis(material=of_series(found, shelf))


def _queried(spec: QuerySpec, shelf: Shelf) -> Analysis:
    name = spec.dataset or ""
    try:
        return Analysis(extract=datasets.run(spec, dataset_names.find(name, shelf), shelf))
    except Uncovered as uncovered:
        return Analysis(declined=(Omission(uncovered.why, name),))
    except InvalidQuery:  # It was valid when it was accepted.
        return Analysis(declined=(Omission("gone", name),))
