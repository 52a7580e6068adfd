"""The report agent. It makes no claim of its own: every figure is another agent's, in a slot."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from tieout.agents import research
from tieout.agents.risk.assessment import assess, weights_of
from tieout.agents.writer.claims import Claims
from tieout.agents.writer.references import marks
from tieout.domain.answer import Answer, Calculation, Claim, Status
from tieout.domain.fact import Source
from tieout.domain.plan import Outcome
from tieout.domain.portfolio import Assessment, Book, Finding, Holding, Level, Proposal, Screening
from tieout.domain.quantity import PERCENT, Quantity
from tieout.domain.question import Question
from tieout.domain.value import Value
from tieout.finance.portfolio.gauges import OF_WEIGHTS, Market
from tieout.finance.vocabulary import load
from tieout.store import Shelf

_DATES_LISTED = 4
_NO_TRADE = Decimal("1e-7")


@dataclass(frozen=True)
class Findings:
    """What the other agents reported."""

    book: Book
    market: Market
    assessment: Assessment
    screening: Screening
    proposal: Proposal
    fundamentals: Sequence[Outcome] = ()


def not_found(blank: Answer, book: Book, language: str) -> Answer:
    words = load("risk_wording")[language]
    others = [words["others"].format(names=", ".join(book.others))] if book.others else []
    return replace(
        blank, status=Status.NOT_FOUND, text="\n".join([words["no_positions"].format(name=book.name), *others])
    )


def write(blank: Answer, question: Question, findings: Findings, shelf: Shelf) -> Answer:
    writer = research.writer_for(question, findings.fundamentals, shelf)
    page = _Page(findings, writer, load("risk_wording")[question.language])
    sections = {
        "findings": page.faults(),
        "positions": page.positions(),
        "risk": page.risk(),
        "proposal": page.proposal(),
    }
    cited = [research.state(outcome, writer) for outcome in findings.fundamentals]
    sections |= {"research": [f"- {line}" for _, line in cited], "method": list(page.methods)}
    body = [f"\n{page.words['headings'][name]}\n" + "\n".join(lines) for name, lines in sections.items() if lines]
    title = page.words["title"].format(name=findings.book.name)
    text = "\n".join([title, page.verdict(), *body, "", page.words["never_trades"], writer.references.line()])
    claims = (*page.claims, *(claim for claim, _ in cited))
    return replace(blank, status=Status.ANSWERED, text=text, claims=claims, citations=writer.references.citations)


class _Page:
    def __init__(self, findings: Findings, writer: Claims, words: dict[str, Any]) -> None:
        self.words = words
        self.claims: list[Claim] = []
        self.methods: dict[str, None] = {}
        self._found, self._book, self._writer = findings, findings.book, writer
        # The positions as a whole, which every figure of the portfolio rests on, are cited as one.
        rows = [holding.sources[0] for holding in self._book.holdings]
        passages = {row.passage: row for row in rows}
        self._positions = [
            replace(first, quote="\n".join(row.quote for row in rows if row.passage == number))
            for number, first in passages.items()
        ]

    def verdict(self) -> str:
        assessment = self._found.assessment
        breached = any(level.breached for level in assessment.levels)
        return str(self.words["veto" if breached else "unjudged" if assessment.veto else "passed"])

    def faults(self) -> list[str]:
        return [self._fault(finding) for finding in self._book.findings or (Finding("none"),)]

    def positions(self) -> list[str]:
        book = self._book
        if not book.is_valued:
            return [f"- {h.sources[0].quote} {marks(self._cite(h.sources[:1]))}" for h in book.holdings]
        total = [Quantity(book.total, book.currency)] if book.total else []
        lines = [self._line(self.words["total"], each, "", self._positions, "total") for each in total]
        return lines + [self._position(holding) for holding in book.holdings]

    def risk(self) -> list[str]:
        found, say = self._found, self.words
        lines = [self._level(level) for level in found.assessment.levels]
        for source in dict.fromkeys(limit.source for limit in found.assessment.unchecked):
            lines.append(say["unchecked"].format(quote=source.quote, marks=marks(self._cite([source]))))
        if found.screening.restricted:
            lines.append(say["restricted"].format(names=self._writer.phrases.listed(found.screening.restricted)))
        return lines

    def proposal(self) -> list[str]:
        book, proposal = self._book, self._found.proposal
        lines = [self.words["remedies"][proposal.remedy]]
        if not proposal.weights:
            return lines
        moves = zip(book.securities, weights_of(book), proposal.weights, strict=True)
        trades = [(holding, before, after) for holding, before, after in moves if abs(after - before) > _NO_TRADE]
        lines += [self._trade(*trade) for trade in trades]
        traded = sum((abs(after - before) for _, before, after in trades), Decimal(0))
        lines.append(
            self._line(self.words["traded"], Quantity(traded, PERCENT), self._worth(traded), self._positions, "trade")
        )
        afterwards = assess(book, self._found.market, proposal.weights).levels
        return lines + [self._level(level, self.words["after"]) for level in afterwards if level.limit]

    def _fault(self, finding: Finding) -> str:
        days = finding.dates
        dates = self._writer.phrases.listed([str(day) for day in days])
        if len(days) > _DATES_LISTED:
            dates = self.words["dates"].format(first=days[0], count=len(days) - 1, last=days[-1])
        text = self.words["findings"][finding.kind].format(subject=finding.subject, dates=dates)
        return f"- {text} {marks(self._cite([finding.source] if finding.source else []))}".rstrip()

    def _position(self, holding: Holding) -> str:
        detail = "" if holding.value is None else self.words["valued"].format(value=self._money(holding.value))
        if holding.price and holding.value is not None:
            slots = {"quantity": f"{holding.quantity:,f}", "price": f"{holding.price:,f}"}
            detail = self.words["priced"].format(**slots, value=self._money(holding.value))
        weight = Quantity(holding.weight or Decimal(0), PERCENT)
        return self._line(self.words["weight"].format(name=holding.name), weight, detail, holding.sources, "weight")

    def _level(self, level: Level, template: str = "{subject}") -> str:
        gauge, limit, say = level.gauge, level.limit, self.words
        sources, detail = list(self._positions), ""
        if gauge.exposure not in OF_WEIGHTS:
            sources += self._book.price_sources
            self._method("history")
        if limit:
            sources.append(limit.source)
            detail = say["floor" if limit.is_floor else "ceiling"].format(bound=self._percent(limit.bound))
            detail += say["breached" if level.breached else "met"]
        name = say["gauges"][gauge.exposure].format(subject=gauge.subject, days=gauge.days, confidence=gauge.confidence)
        return self._line(
            template.format(subject=name), Quantity(level.amount, PERCENT), detail, sources, gauge.exposure
        )

    def _trade(self, holding: Holding, before: Decimal, after: Decimal) -> str:
        size, say = abs(after - before), self.words
        detail = say["trade"].format(money=self._worth(size), before=self._percent(before), after=self._percent(after))
        subject = say["buy" if after > before else "sell"].format(name=holding.name)
        return self._line(subject, Quantity(size, PERCENT), detail, holding.sources, "trade")

    def _line(self, subject: str, quantity: Quantity, detail: str, sources: Iterable[Source], method: str) -> str:
        cited, figure = self._cite(sources), self._writer.phrases.figure(quantity, decimals=2)
        line: str = self.words["line"].format(subject=subject, figure=figure, detail=detail, marks=marks(cited))
        worked = Calculation(self._method(method))
        self.claims.append(Claim(line[2:], cited, subject, value=Value.of(quantity), figure=figure, calculation=worked))
        return line

    def _method(self, name: str) -> str:
        history = self._found.market.history
        slots = (
            {"count": len(history.returns), "first": history.first, "last": history.last, "per_year": history.per_year}
            if history
            else {}
        )
        text: str = self.words["methods"][name].format(**slots)
        self.methods[f"- {text}"] = None
        return text

    def _cite(self, sources: Iterable[Source]) -> tuple[int, ...]:
        return tuple(dict.fromkeys(map(self._writer.references.cite, sources)))

    def _percent(self, points: Decimal) -> str:
        return self._writer.phrases.figure(Quantity(points, PERCENT), decimals=2)

    def _money(self, amount: Decimal) -> str:
        return self._writer.phrases.figure(Quantity(amount, self._book.currency), decimals=2)

    def _worth(self, points: Decimal) -> str:
        total = self._book.total
        return str(self.words["valued"].format(value=self._money(total * points / 100))) if total else ""
