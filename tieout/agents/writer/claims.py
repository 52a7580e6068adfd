"""One task's outcome as a sentence, its citations and its calculation."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from tieout.agents.writer.phrases import Phrases, capitalised
from tieout.agents.writer.references import References, marks
from tieout.domain.answer import Calculation, Claim
from tieout.domain.document import Document
from tieout.domain.fact import Fact, Standing
from tieout.domain.period import FiscalCalendar, Period
from tieout.domain.plan import Note, Program, Task
from tieout.domain.quantity import PERCENT, Quantity
from tieout.domain.question import Question
from tieout.domain.value import Input, Value
from tieout.finance.programs import spell

_LONGEST_NAME = 60
_RATIOS = ("divide", "percent", "growth")
_NUMBERING = re.compile(
    r"^(?:[一二三四五六七八九十]+、|[（(][一二三四五六七八九十\d]+[）)]|\d+[.、](?!\d)|(?:其中|加|减)[：:])\s*"
)


class Claims:
    def __init__(self, question: Question, facts: Mapping[str, Fact], documents: Mapping[str, Document]) -> None:
        self.phrases = Phrases(question.language)
        self.references = References(documents, self.phrases)
        self._question = question
        self._facts = facts
        self._documents = documents
        self._of_company = {document.profile.company: document for document in documents.values()}

    def figure(self, task: Task, program: Program, quantity: Quantity) -> Claim:
        say = self.phrases.say
        used = [self._facts[handle] for handle in program.handles]
        cited = self._cite(used)
        shown = self.shown(program, quantity)
        rounded = None if self._question.scale else self.phrases.rounded(quantity)
        basis = self.basis(used, quantity)
        text = say(
            "claim",
            **self.slots(task),
            figure=say("about", figure=shown, rounded=rounded) if rounded else shown,
            basis=say("aside", text=self.phrases.listed(basis)) if basis else "",
            marks=marks(cited),
        )
        calculation = self._calculation(program, used) if _outermost(program) != "fact" else None
        return replace(
            self._claim(task, text, cited),
            value=Value.of(quantity),
            figure=shown,
            calculation=calculation,
            program=program,
        )

    def shown(self, program: Program | None, quantity: Quantity) -> str:
        op, decimals = _outermost(program) if program else "", self._question.decimals
        if decimals is None and not quantity.is_money and op in _RATIOS and abs(quantity.amount) >= 0.1:
            decimals = 2
        unit = "points" if quantity.unit == PERCENT and op == "subtract" else None
        return self.phrases.figure(quantity, self._question.scale, decimals, unit)

    def as_printed(self, task: Task) -> Task:
        """A figure that was asked for by its id goes by its own row, company and period."""
        fact = self._facts[task.handles[0]]
        return replace(task, subject=_name_of(fact), entity=fact.entity, period=fact.period)

    def inputs(self, handles: Sequence[str]) -> list[Input]:
        facts = [self._facts[handle] for handle in dict.fromkeys(handles)]
        named = ((fact, self.period(fact.period, fact.entity, dated=False)) for fact in facts)
        return [
            Input(" ".join(filter(None, (fact.entity, when, _name_of(fact)))), Value.of(fact.quantity), n, fact.id)
            for (fact, when), n in zip(named, self._cite(facts), strict=True)
        ]

    def remarks(self, task: Task, quantity: Quantity) -> list[str]:
        """What sets a cell apart from the company's own consolidated figures."""
        used = [self._facts[handle] for handle in task.program.handles] if task.program else []
        usual = [self.phrases.say(f"basis.{word}") for word in ("consolidated", "no_basis")]
        notes = (self._documents[fact.source.document_id] for fact in used)
        publishers = dict.fromkeys(self.phrases.title(each) for each in notes if each.profile.research)
        return [*(each for each in self.basis(used, quantity) if used and each not in usual), *publishers]

    def last_day(self, task: Task) -> str | None:
        used = (self._facts[handle] for handle in task.handles)
        fact = next(
            (each for each in used if each.period and task.period and each.period.closes == task.period.closes), None
        )
        if fact is None or fact.period is None:
            return None
        return self._documents[fact.source.document_id].profile.calendar.end_of(fact.period).isoformat()

    def spans(self, task: Task) -> Claim:
        cited = self._cite([self._facts[handle] for handle in task.support])
        cited += tuple(map(self.references.cite, task.excerpts))
        named = self.phrases.listed(task.spans)
        return self._claim(
            task, self.phrases.say("claim", **self.slots(task), figure=named, basis="", marks=marks(cited)), cited
        )

    def excerpts(self, task: Task) -> list[Claim]:
        cited = {self.references.cite(source): source.quote for source in task.excerpts}
        return [
            self._claim(task, self.phrases.say("excerpt", quote=q, marks=marks([n])), (n,)) for n, q in cited.items()
        ]

    def rivals(self, task: Task) -> str:
        return self.phrases.say("rivals", subject=task.subject, figures=self._figures(task.support))

    def doubt(self, task: Task, handle: str) -> str:
        """Points to the print, and repeats no figure."""
        fact = self._facts[handle]
        return self.phrases.say(f"doubt_of_{fact.doubt}", **self.slots(task), marks=marks(self._cite([fact])))

    def note(self, note: Note) -> str:
        name = _name_of(self._facts[note.facts[0]]) if note.facts else ""
        return self.phrases.say(note.kind, name=name, figures=self._figures(note.facts))

    def working(self, calculation: Calculation) -> str:
        """The formula, in words and then in figures."""
        if calculation.program is None:
            return ""
        figures = self._spell(calculation.program, lambda handle: self._operand(self._facts[handle].quantity))
        return self.phrases.say("formula", expression=calculation.expression, figures=figures)

    def slots(self, task: Task) -> dict[str, str]:
        company, period = self._company(task), self.period(task.period, task.entity)
        return {
            "who": self.phrases.say("who", company=company) if company else "",
            "when": self.phrases.say("when", period=period) if period else "",
            "subject": task.subject if company or self.phrases.language != "en" else capitalised(task.subject),
        }

    def _claim(self, task: Task, text: str, cited: tuple[int, ...]) -> Claim:
        company, period = self._company(task), self.period(task.period, task.entity)
        return Claim(text, cited, task.subject, company, period, confidence=task.confidence)

    def _company(self, task: Task) -> str | None:
        document = self._of_company.get(task.entity)
        return self.phrases.company(document) if document and task.entity else task.entity

    def period(self, period: Period | None, entity: str | None, dated: bool = True) -> str | None:
        document = self._of_company.get(entity) if dated else None
        calendar = document.profile.calendar if document else FiscalCalendar()
        return self.phrases.period(period, calendar) if period else None

    def _cite(self, facts: Sequence[Fact]) -> tuple[int, ...]:
        return tuple(self.references.cite(fact.source, fact.id) for fact in facts)

    def _figures(self, handles: Sequence[str]) -> str:
        facts = [self._facts[handle] for handle in handles]
        shown = [f"{self.phrases.figure(fact.quantity)} {marks(self._cite([fact]))}" for fact in facts]
        return self.phrases.listed(shown, "and")

    def _spell(self, program: Program, name: Callable[[str], str]) -> str:
        """Growth is over the size of its base, which needs saying only where the base is negative."""
        base = self._facts.get(program.args[1].ref or "") if program.op == "growth" else None
        is_plain = base is not None and base.quantity.amount > 0 and program.args[0].op == "fact"
        return spell(program, name).replace("|", "") if is_plain else spell(program, name)

    def _operand(self, quantity: Quantity) -> str:
        shown = self.phrases.figure(quantity)
        return f"({shown})" if quantity.amount < 0 else shown

    def basis(self, used: Sequence[Fact], quantity: Quantity) -> list[str]:
        bases = [fact.basis for fact in used]
        standings = [self._documents[fact.source.document_id].standing_of(fact) for fact in used]
        restated = {basis.restated for basis in bases}
        holds = {
            **{str(basis.consolidation): True for basis in bases if basis.consolidation},
            "restated": True in restated,
            "first_reported": False in restated and True not in restated,
            "adjusted": any(basis.adjusted for basis in bases),
            **{str(each): each is not Standing.REPORTED for each in standings},
            "no_basis": Standing.ESTIMATED not in standings
            and all(fact.statement and not fact.basis.consolidation for fact in used),
            "no_company": not any(fact.entity for fact in used),
            "no_period": not any(fact.period for fact in used),
            "no_scale": quantity.scale is None,
        }
        standards = dict.fromkeys(basis.standard for basis in bases if basis.standard and basis.secondary)
        return [*standards, *(self.phrases.say(f"basis.{word}") for word, applies in holds.items() if applies)]

    def _calculation(self, program: Program, used: Sequence[Fact]) -> Calculation:
        several_periods = len({fact.period and fact.period.closes for fact in used}) > 1
        several_companies = len({fact.entity for fact in used}) > 1
        names = {}
        for fact in used:
            details = [
                self.phrases.company(self._documents[fact.source.document_id]) if several_companies else None,
                fact.basis.segment if fact.basis.segment and fact.basis.segment not in fact.label else None,
                self.period(fact.period, fact.entity, dated=False) if several_periods else None,
            ]
            known = [detail.strip() for detail in details if detail]
            label = _name_of(fact)
            names[fact.id] = label + (self.phrases.say("aside", text=self.phrases.listed(known)) if known else "")
        inputs = tuple(Input(names[f.id], Value.of(f.quantity), self._cite([f])[0], f.id) for f in used)
        return Calculation(self._spell(program, names.__getitem__), inputs, program)


def _outermost(program: Program) -> str:
    """A sign convention or a formula's name is not a calculation."""
    return _outermost(program.args[0]) if program.op in ("formula", "abs") else program.op


def _name_of(fact: Fact) -> str:
    return (_NUMBERING.sub("", fact.label) or " ".join(fact.headers))[:_LONGEST_NAME]
