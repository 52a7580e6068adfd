"""Plain questions about one invented report, answered in process."""

from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from tieout.agents import planner
from tieout.agents.retriever.books import on_books_asked
from tieout.agents.understanding import understand
from tieout.domain.document import Document, Given, State
from tieout.domain.plan import Evidence
from tieout.domain.question import Route
from tieout.finance.programs import evaluate
from tieout.reading.interpreter import interpret
from tieout.reading.readers import read_blocks

NOW = datetime(2025, 9, 15, tzinfo=UTC)


@cache
def read_report(name):
    path = Path(__file__).parent / "reports" / name
    return interpret(read_blocks(path, name), document_id="d", edition=1, filename=name, given=Given("Harlowe"))


def ask(name, worded):
    """The figure in the scale that the report prints it in, or None."""
    reading = read_report(name)
    documents = (Document("d", name, State.EFFECTIVE, NOW, NOW, reading.profile),)
    question = understand(worded, documents, {}, NOW, None)
    evidence = Evidence(documents, tuple(on_books_asked(question, reading.facts)))
    tasks = planner.plan(question, Route.FACT, evidence, None).tasks
    figures = [evaluate(task.program, {fact.id: fact for fact in reading.facts}) for task in tasks if task.program]
    return float(round(figures[0].printed, 3)) if len(figures) == 1 else None
