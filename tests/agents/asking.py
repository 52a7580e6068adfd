"""Questions answered in process, from Markdown files in a real store and index."""

from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from textwrap import dedent

import msgspec

from tieout.agents import calculator, compliance, planner, retriever, router, understanding, writer
from tieout.agents.checks import Draft, failed_checks
from tieout.agents.executor.running import Executor
from tieout.agents.writer.results import outcomes_of, write_result
from tieout.domain.access import Scope
from tieout.domain.answer import Answer, Status
from tieout.domain.query import QuerySpec
from tieout.domain.question import Question, Route
from tieout.domain.request import Upload
from tieout.finance.queries.validation import read
from tieout.reading.interpreter import interpret
from tieout.reading.readers import read_blocks
from tieout.search import Index
from tieout.store import Store


class Folder:
    def __init__(self, path):
        self.path, self.index, self.numbers = path, Index(path / "index", None), count()
        self.workspace = Store(f"sqlite:///{path / 'db'}", path / "originals").workspace("ours").create()

    def add(self, text, filename=None, **fields):
        (file := self.path / (filename or f"{next(self.numbers)}.md")).write_text(dedent(text), "utf-8")
        documents, upload = self.workspace.documents, Upload(**fields)
        key = documents.stage(file, file.name, upload).id
        names = {"document_id": key, "edition": 1, "filename": file.name, "given": upload.given}
        reading = interpret(read_blocks(file, file.name), **names)
        self.index.add(documents.keep_reading(key, 1, reading), reading)
        return documents.make_effective(key, 1)

    def ask(self, text):
        """An answer that fails a check or is vetoed fails the test."""
        shelf, blank = self.workspace.shelf(Scope()), Answer("q", Status.RUNNING)
        question = understanding.understand(text, shelf.documents, shelf.aliases, datetime.now(UTC))
        routing = router.route(question, None)
        if routing.route in (Route.REFUSE, Route.CHAT, Route.CLARIFY):
            return writer.reply(blank, question, routing)
        evidence = retriever.retrieve(question, routing.route, shelf, self.index)
        plan, facts = planner.plan(question, routing.route, evidence, None), {fact.id: fact for fact in evidence.facts}
        outcomes = calculator.calculate(plan, facts)
        answer = writer.write(blank, question, plan.shape, outcomes, facts, evidence.documents, shelf.successors())
        assert failed_checks(Draft(answer, question, outcomes, shelf)) == ()
        assert compliance.comply(answer, question.language).clearance != "veto"
        return replace(answer, route=routing.route)

    def query(self, language="en", scope=Scope(), **fields):
        shelf, spec = self.workspace.shelf(scope), msgspec.convert(fields, QuerySpec)
        executor = Executor(read(spec), shelf, self.index, self.workspace.figures, language)
        question, selection = Question("", language, query=spec), executor.select()
        executed = executor.fill(selection)
        answer = write_result(Answer("q", Status.RUNNING), question, selection, executed, shelf)
        assert failed_checks(Draft(answer, question, outcomes_of(selection, executed), shelf)) == ()
        return answer

    def amount(self, text):
        value = self.ask(text).value
        return value and value.amount
