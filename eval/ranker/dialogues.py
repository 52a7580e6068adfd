"""Training questions, each with its document as the product reads it. Test documents are never opened."""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from eval.accuracy.cases import read_lines
from eval.ranker.generate import TEMPLATES, Generator, Question, clean_rows, invent_table
from eval.splits import is_test
from tieout.domain.document import Document, State
from tieout.domain.plan import Evidence
from tieout.reading.interpreter import interpret
from tieout.reading.readers import markdown

PUBLIC_SETS = ("tatqa", "finqa", "convfinqa")
NOW = datetime(2026, 1, 1, tzinfo=UTC)
_PER_PUBLIC_TABLE, _INVENTED_TABLES, _PER_INVENTED_TABLE = 10, {"en": 15, "zh": 65}, 12


@dataclass(frozen=True)
class Dialogue:
    """One question, or the turns of a conversation."""

    source: str
    group: str
    """The company or document: all of a group falls in one fold."""
    evidence: Evidence
    turns: list[Question]


def read(text: str, name: str, company: str | None = None) -> Evidence:
    reading = interpret(markdown.parse(text), document_id="d", edition=1, filename=name, company=company)
    document = Document("d", name, State.EFFECTIVE, NOW, NOW, reading.profile)
    return Evidence((document,), reading.facts, reading.passages, complete=True)


def public(data: Path) -> Iterator[Dialogue]:
    for source in PUBLIC_SETS:
        turns: dict[str, dict[str, list[Question]]] = defaultdict(lambda: defaultdict(list))
        for question in read_lines(data / source / "questions.jsonl"):
            turns[question["documents"][0]][question.get("conversation", question["id"])].append(question)
        for document in read_lines(data / source / "documents.jsonl"):
            name, company = document["file"], document["company"]
            if not is_test(name, company):
                evidence = read((data / source / "docs" / name).read_text("utf-8"), name, company)
                yield from (Dialogue(source, company or name, evidence, each) for each in turns[name].values())


def generated(dialogues: list[Dialogue]) -> Iterator[Dialogue]:
    """From the tables of the public sets, and from invented ones."""
    chance = random.Random(0)
    tables = {(each.group, each.evidence.documents[0].filename): each.evidence for each in dialogues}
    labels = [fact.label for evidence in tables.values() for row in clean_rows(evidence.facts) for fact in row.values()]
    for (group, _), evidence in tables.items():
        yield from _asked_of(evidence, group, "en", _PER_PUBLIC_TABLE, labels, chance)
    for language, count in _INVENTED_TABLES.items():
        labels = [label for rows in TEMPLATES[language]["tables"].values() for label in rows]
        for number in range(count):
            evidence = read(invent_table(language, chance), "invented.md")
            yield from _asked_of(evidence, f"{language}{number}", language, _PER_INVENTED_TABLE, labels, chance)


def _asked_of(
    evidence: Evidence, group: str, language: str, count: int, labels: list[str], chance: random.Random
) -> Iterator[Dialogue]:
    generator = Generator(evidence.facts, "\n".join(each.text for each in evidence.passages), language, chance)
    for turns in generator.conversations(count, labels):
        yield Dialogue(f"generated {language}", group, evidence, turns)
