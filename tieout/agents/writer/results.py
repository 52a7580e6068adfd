"""The answer to a query: its table, and a text that says what was asked, found and left out."""

from calendar import month_name
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from tieout.agents.writer.claims import Claims
from tieout.agents.writer.descriptions import Descriptions
from tieout.agents.writer.phrases import capitalised
from tieout.agents.writer.tables import Tabulator, marks_of
from tieout.domain import limits
from tieout.domain.answer import Answer, Claim, Status
from tieout.domain.plan import Outcome
from tieout.domain.query import Query
from tieout.domain.question import Question
from tieout.domain.selection import Aggregate, Executed, Heading, Selection, Unjudged
from tieout.domain.table import LeftOut, ResultCell, ResultTable, Total
from tieout.finance.queries.validation import read
from tieout.store import Shelf

_CELLS_IN_TEXT, _NAMES_IN_TEXT, _MARKS_IN_TEXT, _SOURCES_IN_TEXT = 60, 20, 10, 12


def write_result(blank: Answer, question: Question, selection: Selection, executed: Executed, shelf: Shelf) -> Answer:
    blank, words = replace(blank, query=question.query), Descriptions(question.language)
    if executed.too_many or not question.query:
        text = words.say("too_many", count=executed.too_many, most=limits.CELLS_PER_TABLE)
        return replace(blank, status=Status.REFUSED, text=text)
    outcomes = outcomes_of(selection, executed)
    facts = {fact.id: fact for fact in shelf.facts(handle for each in outcomes for handle in each.task.handles)}
    cited = {fact.source.document_id for fact in facts.values()}
    cited |= {source.document_id for each in outcomes for source in each.task.excerpts}
    claims = Claims(question, facts, {each: shelf.document(each) for each in sorted(cited)})
    return _Result(read(question.query), selection, executed, claims, shelf).answer(blank)


def outcomes_of(selection: Selection, executed: Executed) -> list[Outcome]:
    totals = (each.outcome for each in (*executed.aggregates, *selection.aggregates))
    return [*(outcome for row in executed.rows for outcome in row), *totals]


class _Result:
    def __init__(self, query: Query, selection: Selection, executed: Executed, claims: Claims, shelf: Shelf) -> None:
        self._query, self._selection, self._executed, self._claims, self._shelf = (
            query,
            selection,
            executed,
            claims,
            shelf,
        )
        self._words, self._phrases = Descriptions(claims.phrases.language), claims.phrases
        self._aggregates = tuple(dict.fromkeys((*executed.aggregates, *selection.aggregates)))
        self._tabulator = Tabulator(claims)

    def answer(self, blank: Answer) -> Answer:
        table, only = self._table(), self._only_figure()
        rows = [] if only and table.columns else list(self._rows(table))
        is_screen = bool(self._query.where or (self._query.order_by and self._query.limit))
        cells = [*(cell for row in table.rows for cell in row.cells), *(total.cell for total in table.totals)]
        is_judged = self._selection.asked > sum(
            len(each.companies) for each in self._selection.left_out if each.heading
        )
        is_answered = is_judged and (is_screen or any(not cell.missing for cell in cells))
        names = tuple(row.company for row in table.rows if row.company) if is_screen else ()
        caption = "\n".join((self._words.query(self._query, self._selection.periods), *self._counts()))
        lines = [
            caption,
            only.text if only and table.columns else "",
            *(claim.text for claim in rows),
            *self._totals(table),
            *table.notes,
            self._grouped("left_out", self._selection.left_out),
            self._claims.working(only.calculation) if only and only.calculation and table.columns else "",
            self._claims.references.line(_SOURCES_IN_TEXT)
            if self._shelf.documents
            else self._phrases.say("no_documents"),
        ]
        return replace(
            blank,
            status=Status.ANSWERED if is_answered else Status.NOT_FOUND,
            text="\n".join(filter(None, lines)),
            value=only.value if only and is_answered else None,
            spans=(names or self._only_words()) if is_answered else None,
            citations=self._claims.references.citations,
            calculation=only.calculation if only else None,
            claims=((only,) if only and is_answered else ()) + tuple(rows),
            table=replace(table, caption=caption) if is_answered and not only else table,
        )

    def _table(self) -> ResultTable:
        selection, executed = self._selection, self._executed
        table = self._tabulator.table(executed.headings, selection.companies, executed.rows)
        cells = [(each, self._tabulator.cell(each.outcome)) for each in self._aggregates]
        totals = tuple(
            Total(self._tabulator.column(each.heading, [cell]), cell, each.companies) for each, cell in cells
        )
        unjudged = (*selection.left_out, *(() if table.columns else self._without()))
        reasons = {
            company: reason for each in unjudged[::-1] for reason in [self._why(each)] for company in each.companies
        }
        return replace(
            table,
            rows=tuple(row for row in table.rows if row.company not in reasons),
            left_out=tuple(LeftOut(company, reasons[company]) for company in sorted(reasons)),
            matched=selection.matched,
            totals=totals,
            notes=tuple(filter(None, self._notes(table))),
            inputs=self._tabulator.inputs,
        )

    def _without(self) -> list[Unjudged]:
        return [each for total in self._executed.aggregates for each in total.without]

    def _only_figure(self) -> Claim | None:
        """The one figure that was asked for, if it is one."""
        executed = self._executed
        asked = [
            (heading, outcome) for row in executed.rows for heading, outcome in zip(executed.headings, row, strict=True)
        ]
        if not executed.headings and len(self._query.measures) == len(self._selection.periods) == 1:
            asked = [(each.heading, each.outcome) for each in executed.aggregates[:1]]
        if len(asked) != 1 or (quantity := asked[0][1].quantity) is None:
            return None
        heading, outcome = asked[0]
        task = replace(outcome.task, subject=heading.label or self._words.measure(heading.measure))
        if (program := task.program) and program.handles:
            task = self._claims.as_printed(task) if heading.measure.op == "cell" else task
            claim = self._claims.figure(task, program, quantity)
            return replace(
                claim, text=self._phrases.say("space").join([claim.text, *map(self._claims.note, task.notes)])
            )
        cell = self._tabulator.cell(outcome)
        text = self._words.say(
            "count", name=capitalised(task.subject), figure=f"{cell.figure} {marks_of(cell)}".strip()
        )
        return Claim(text, tuple(each.n for each in cell.citations), task.subject, value=cell.value, figure=cell.figure)

    def _only_words(self) -> tuple[str, ...] | None:
        spans = [outcome.task.spans for row in self._executed.rows for outcome in row]
        return spans[0] or None if len(spans) == 1 else None

    def _counts(self) -> Iterator[str]:
        selection = self._selection
        if self._query.where and not (self._query.order_by and self._query.limit):
            yield self._words.say("matched", matched=selection.matched, asked=selection.asked)
        if len(selection.companies) < selection.matched:
            yield self._words.say("shown", shown=len(selection.companies), matched=selection.matched)

    def _rows(self, table: ResultTable) -> Iterator[Claim]:
        """A line of text for each company; for a single company, for each measure."""
        if not table.columns:
            names = [row.company for row in table.rows if row.company]
            yield from [Claim(self._names(names) + self._phrases.say("stop"))] if self._query.where and names else []
            return
        headings, several = self._executed.headings, len(set(self._selection.periods)) > 1
        labels = [column.label for column in table.columns]
        periods = [self._words.period(each.period) if each.period and several else "" for each in headings]
        if len(table.rows) == 1:
            runs = (list(run) for _, run in groupby(range(len(labels)), labels.__getitem__))
            lines = [
                (capitalised(labels[run[0]]), [(periods[at], table.rows[0].cells[at]) for at in run]) for run in runs
            ]
            lines[:0] = [] if self._query.companies or not table.rows[0].company else [(table.rows[0].company, [])]
        else:
            names = [f"{label} {period}".strip() for label, period in zip(labels, periods, strict=True)]
            lines = [(row.company or "", list(zip(names, row.cells, strict=True))) for row in table.rows]
        room = max(1, _CELLS_IN_TEXT // max((len(cells) for _, cells in lines), default=1))
        for label, cells in lines[:room]:
            said = self._phrases.listed([self._cell(name, cell) for name, cell in cells[:_CELLS_IN_TEXT]], "and")
            cited = tuple(dict.fromkeys(each.n for _, cell in cells[:_CELLS_IN_TEXT] for each in cell.citations))
            yield Claim(self._words.say("line", label=label, cells=said) if cells else label, cited, label)
        if lines[room:]:
            yield Claim(self._words.say("more_rows", count=len(lines) - room))

    def _cell(self, name: str, cell: ResultCell) -> str:
        if cell.missing:
            return self._words.say("blank", name=name, reason=cell.missing).strip()
        said = self._words.say("cell", name=name, figure=cell.figure or cell.text, marks=marks_of(cell)).strip()
        notes = [note.rstrip(".。") for note in cell.notes]
        return said + (self._phrases.say("aside", text=self._phrases.listed(notes, "and")) if notes else "")

    def _totals(self, table: ResultTable) -> Iterator[str]:
        for aggregate, total in zip(self._aggregates, table.totals, strict=True):
            cell, name = total.cell, capitalised(self._name(aggregate.heading))
            key = "no_total" if cell.missing else "total" if cell.citations else "count"
            cited = marks_of(replace(cell, citations=cell.citations[:_MARKS_IN_TEXT]))
            yield self._words.say(
                key, name=name, figure=cell.figure, marks=cited, count=total.companies, reason=cell.missing
            )

    def _notes(self, table: ResultTable) -> Iterator[str]:
        selection, say = self._selection, self._words.say
        yield from (self._left_out_of(each) for each in self._executed.aggregates if each.without)
        yield self._grouped("unranked", selection.unranked)
        yield say("tied", companies=self._names(selection.tied)) if selection.tied else ""
        units = sorted({cell.value.unit or "" for row in table.rows for cell in row.cells if cell.value})
        currencies = [unit for unit in units if len(unit) == 3 and unit.isupper()]
        yield say("currencies", units=self._phrases.listed(currencies)) if currencies[1:] else ""
        if selection.year_ends:
            ends = [
                say("year_end", month=month, name=month_name[month], companies=self._names(own))
                for month, own in selection.year_ends
            ]
            yield say("year_ends", companies=self._phrases.listed(ends, "and"))
        successors, title = self._shelf.successors(), self._phrases.title
        for earlier in dict.fromkeys(each.document_id for each in self._claims.references.citations):
            if later := successors.get(earlier):
                yield self._phrases.say("replaced", title=title(self._shelf.document(earlier)), successor=title(later))
        nameless = self._shelf.documents.about(None) if not self._query.companies and any(selection.companies) else ()
        yield say("nameless", count=len(nameless)) if nameless else ""

    def _left_out_of(self, aggregate: Aggregate) -> str:
        return self._grouped("without", aggregate.without, name=capitalised(self._name(aggregate.heading)))

    def _grouped(self, key: str, groups: Sequence[Unjudged], **slots: str) -> str:
        said = [
            self._words.say("because", companies=self._names(each.companies), reason=self._why(each)) for each in groups
        ]
        if said[_NAMES_IN_TEXT:]:
            rest = sum(len(each.companies) for each in groups[_NAMES_IN_TEXT:])
            said[_NAMES_IN_TEXT:] = [self._words.say("more", count=rest)]
        return self._words.say(key, companies=self._phrases.listed(said, "and"), **slots) if groups else ""

    def _why(self, unjudged: Unjudged) -> str:
        reason = self._words.gap(unjudged.gap)
        return (
            self._words.say("about", name=self._name(unjudged.heading), reason=reason) if unjudged.heading else reason
        )

    def _name(self, heading: Heading) -> str:
        name = self._words.measure(heading.measure)
        return self._words.say("measures.at", name, self._words.period(heading.period)) if heading.period else name

    def _names(self, companies: Sequence[str]) -> str:
        more = [self._words.say("more", count=len(companies) - _NAMES_IN_TEXT)] if companies[_NAMES_IN_TEXT:] else []
        return self._phrases.listed(
            [*companies[:_NAMES_IN_TEXT], *more], "and" if any("," in c for c in companies) else "comma"
        )
