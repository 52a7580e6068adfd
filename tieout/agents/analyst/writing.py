"""Renders an analysis as an answer, with its conventions, its window and its last date."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from typing import Any

from tieout.agents.analyst import listing
from tieout.agents.analyst.extracts import tabulate, write_extract
from tieout.agents.analyst.text import WORDS
from tieout.agents.writer.phrases import Phrases
from tieout.agents.writer.references import References, marks
from tieout.domain.analysis import Analysis, Finding, Material, Omission, Operand, Totals
from tieout.domain.answer import Answer, Calculation, Claim, Curve, Status
from tieout.domain.document import Document
from tieout.domain.quantity import PERCENT, Quantity
from tieout.domain.question import Question
from tieout.domain.table import ResultTable
from tieout.domain.value import Input, Value
from tieout.finance.queries.printing import in_a_line
from tieout.finance.series import OF_LEVELS, periods_per_year

_RATIOS = ("sharpe", "correlation")
_SAMPLED = ("volatility", "step_volatility", "sharpe")
_MOST_LISTINGS = 4
_MOST_CURVES = 8
_MOST_POINTS = 400


def write(blank: Answer, question: Question, analysis: Analysis, documents: Mapping[str, Document]) -> Answer:
    if analysis.extract:
        return write_extract(blank, analysis.extract, documents, question.language)
    writer = _Writer(question, analysis, documents)
    if analysis.choices:
        text = writer.phrases.say("clarify", choices=writer.phrases.listed(analysis.choices, "and"))
        return replace(blank, status=Status.CLARIFY, text=text, choices=analysis.choices)
    claims = writer.claims()
    table = writer.table() if sum(claim.value is not None for claim in claims) > 1 else None
    verdict, winners = writer.verdict(claims)
    troughs = [str(each.result.dates[-1]) for each in analysis.findings if each.result.dates]
    asks_when = {"day", "week"} & set(analysis.asks)
    spans = winners or (troughs if asks_when else [claim.figure or "" for claim in claims if not claim.value])
    lines = [
        *(claim.text for claim in claims),
        verdict,
        *map(writer.declined, analysis.declined),
        *writer.method(),
        *(writer.working(claims) if "working" in analysis.asks else ()),
        writer.references.line(),
    ]
    only = claims[0] if len(claims) == 1 and not analysis.declined else None
    return replace(
        blank,
        status=Status.ANSWERED if claims else Status.NOT_FOUND,
        text="\n".join(dict.fromkeys(filter(None, lines))),
        value=only.value if only else None,
        spans=tuple(dict.fromkeys(spans)) or None,
        citations=writer.references.citations,
        calculation=_together([claim.calculation for claim in claims if claim.calculation]),
        claims=tuple(claims),
        curves=tuple(_curves(analysis))[:_MOST_CURVES],
        query=next((totals.extract.query for totals in analysis.tallies if totals.extract), question.query),
        table=table,
    )


def _curves(analysis: Analysis) -> Iterator[Curve]:
    """Thinned for drawing, though never of the days that a result names."""
    for at, operand in enumerate(analysis.operands):
        series, own = operand.series, (each for each in analysis.findings if each.operands == (at,))
        marked = sorted({day for finding in own for day in finding.result.dates})
        kept = {*series.dates[:: len(series.dates) // _MOST_POINTS + 1], series.dates[-1], *marked}
        points = zip(series.dates, series.values, strict=True)
        yield Curve(series.name, tuple((day, round(level, 6)) for day, level in points if day in kept), tuple(marked))


def _together(calculations: list[Calculation]) -> Calculation | None:
    if not calculations:
        return None
    expression = "; ".join(dict.fromkeys(each.expression for each in calculations))
    inputs = tuple(dict.fromkeys(given for each in calculations for given in each.inputs))
    return Calculation(expression, inputs, code="\n\n\n".join(dict.fromkeys(each.code or "" for each in calculations)))


class _Writer:
    def __init__(self, question: Question, analysis: Analysis, documents: Mapping[str, Document]) -> None:
        self.question, self.analysis = question, analysis
        self.phrases = Phrases(question.language)
        self.references = References(documents, self.phrases)
        self.words: dict[str, Any] = WORDS[question.language]

    def say(self, key: str, **slots: object) -> str:
        return str(self.words[key].format(**slots))

    def claims(self) -> list[Claim]:
        material = self.analysis.material
        return [
            *map(self._finding, self.analysis.findings),
            *(claim for totals in self.analysis.tallies for claim in self._totals(totals)),
            *(self._scripted(material) if material and self.analysis.scripts else ()),
        ]

    def table(self) -> ResultTable | None:
        """None unless queries of one shape gave the figures."""
        tallies = self.analysis.tallies
        extracts = [(each.table if tallies[1:] else None, each.extract) for each in tallies if each.extract]
        if len({tuple(column.measure for column in extract.columns) for _, extract in extracts}) != 1:
            return None
        return tabulate(extracts, self.references, self.phrases)

    def _figure(self, quantity: Quantity, decimals: int | None) -> str:
        wanted = self.question.decimals
        return self.phrases.figure(quantity, self.question.scale, decimals if wanted is None else wanted)

    def _finding(self, finding: Finding) -> Claim:
        operands = [self.analysis.operands[at] for at in finding.operands]
        called = [operand.series.name for operand in operands]
        subject = called[0]
        if finding.blend:
            subject = self.say("portfolio", members=self.say("list").join(called))
        elif len(called) > 1:
            subject = self.say("pair", first=called[0], second=called[1])
        dates = operands[0].series.dates
        inputs = tuple(
            Input(
                f"{operand.series.name} {level.day}",
                Value(f"{level.value:f}"),
                self.references.cite(level.source, level.fact_id),
                level.fact_id,
            )
            for operand in operands
            for level in operand.cited
            if finding.function != "period_return" or finding.blend or level.day in (dates[0], dates[-1])
        )
        is_ratio = finding.function in (*_RATIOS, *OF_LEVELS)
        quantity = Quantity(finding.result.amount, None if is_ratio else PERCENT)
        is_printed = finding.function in OF_LEVELS and finding.result.dates
        figure = self._figure(quantity, None if is_printed else 4 if is_ratio else 2)
        measure = self.words["measures"][finding.function].format(column=operands[0].column)
        cited = tuple(dict.fromkeys(given.citation for given in inputs))
        slots = {"start": dates[0], "end": dates[-1], "detail": self._fall(finding), "marks": marks(sorted(cited))}
        expression = f"{finding.function}({', '.join(called)}, {dates[0]}..{dates[-1]})"
        code = listing.of_finding(finding, [operand.series for operand in operands])
        return Claim(
            self.say("claim", subject=subject, measure=measure, figure=figure, **slots),
            cited,
            measure,
            subject,
            f"{dates[0]} – {dates[-1]}",
            Value.of(quantity),
            figure,
            Calculation(expression, inputs, code=code),
        )

    def _fall(self, finding: Finding) -> str:
        if not finding.result.dates:
            return ""
        if finding.function in OF_LEVELS:
            return self.say("on", day=finding.result.dates[0])
        peak, trough = finding.result.dates
        monday = trough - timedelta(days=trough.weekday())
        wording = "fall_week" if "week" in self.analysis.asks else "fall"
        return self.say(
            wording, peak=peak, trough=trough, monday=monday, friday=max(monday + timedelta(days=4), trough)
        )

    def _totals(self, totals: Totals) -> Iterator[Claim]:
        query = totals.extract and totals.extract.query
        calculation = Calculation(in_a_line(query), code=listing.of_query(query)) if query else None
        fact_id = totals.extract.rows[0].fact_id if totals.extract else None
        measure = self.words["kinds"][totals.kind].format(column=totals.column or self.say("rows"), by=totals.by)
        day = str(totals.dates[0]) if len(set(totals.dates)) == 1 else None
        listed = list(totals.totals)
        rows = {group: [source for own, source in totals.cited if own == group] for group, _ in listed}
        if "together" in self.analysis.asks:
            rows[self.say("together")] = [source for _, source in totals.cited]
            listed.append((self.say("together"), sum((amount for _, amount in listed), Decimal(0))))
        for group, amount in listed:
            cited = tuple(dict.fromkeys(self.references.cite(each, fact_id) for each in rows[group] or [totals.source]))
            quantity, is_words = Quantity(amount, totals.unit), totals.kind == "values"
            figure = group if is_words else self._figure(quantity, 2 if totals.kind == "share" else None)
            whose = self.say("within").join(filter(None, (totals.table, "" if is_words else group)))
            slots = {"column": measure, "day": self.say("on", day=day) if day else "", "marks": marks(cited)}
            text = self.say("group", whose=self.say("whose", whose=whose) if whose else "", figure=figure, **slots)
            yield Claim(
                text,
                cited,
                f"{group} {totals.column}".strip(),
                group if group and not self.analysis.further else whose,
                day,
                None if is_words else Value.of(quantity),
                figure,
                None if totals.kind in ("cell", "values") and not totals.top else calculation,
            )

    def _tallied(self, totals: Totals) -> Iterator[str]:
        dates = self.say("dated", first=totals.dates[0], last=totals.dates[-1]) if len(set(totals.dates)) > 1 else ""
        extract, methods = totals.extract, self.words["methods"]
        records, groups = (extract.records, extract.matched) if extract else (len(totals.rows), len(totals.totals))
        if extract and extract.query.group_by and totals.kind != "share":
            records -= sum(row.count for row in extract.rows if row.cells[0].missing)
        slots = {"column": totals.column, "by": totals.by, "count": records}
        if totals.kind in methods and totals.column:
            yield methods[totals.kind].format(dates=dates, **slots)
        if totals.top:
            end = "smallest" if "smallest" in self.analysis.asks else "largest"
            yield methods[end].format(column=totals.column, count=groups, dates=dates)
        yield self.say("table", count=records, dates=dates) if not totals.column and dates else ""
        yield self.say("without_cash") if totals.without_cash else ""
        yield self.say("blanks", count=totals.blanks) if totals.blanks else ""
        yield self.say("undated", count=totals.undated) if totals.undated else ""
        if extract and totals.top:
            yield self.say("tied", count=extract.tied) if extract.tied else ""
        elif extract and groups > len(extract.rows):
            yield self.say("more", count=groups - len(extract.rows))

    def _scripted(self, material: Material) -> Iterator[Claim]:
        script, cited = self.analysis.scripts[0], tuple(map(self.references.cite, material.sources))
        tables = ", ".join(table.name for table in material.tables)
        calculation = Calculation(f"generated({tables})", code=script.code)
        for label, figure in script.result:
            value = None
            if script.unit != "text":
                quantity = Quantity(Decimal(figure), PERCENT if script.unit == "percent" else None)
                places = min(-int(quantity.amount.as_tuple().exponent), max(4, 3 - quantity.amount.adjusted()))
                value, figure = Value.of(quantity), self._figure(quantity, max(places, 0))
            lead = self.say("label", label=label) if label else self.say("result")
            text = self.say("scripted", label=lead, figure=figure, marks=marks(cited))
            yield Claim(text, cited, label, value=value, figure=figure, calculation=calculation)

    def verdict(self, claims: list[Claim]) -> tuple[str, list[str]]:
        """Among like figures over the same days. The winner is a span only if the question asks which."""
        findings = self.analysis.findings
        asked = next((end for end in ("largest", "smallest") if end in self.analysis.asks), None)
        if self.analysis.totals and self.analysis.totals.top:
            return "", [group for totals in self.analysis.tallies for group, _ in totals.totals]
        rivals = claims if self.analysis.totals else [claim for claim in claims if claim.subject == claims[0].subject]
        is_fair = len({claim.period for claim in rivals}) == 1 and not self.analysis.declined
        if len(rivals) < 2 or not is_fair or not (findings or asked):
            return "", []
        amounts = {claim.company or "": Decimal(claim.value.amount) for claim in rivals if claim.value}
        best = (min if asked == "smallest" else max)(amounts.values())
        winners = [name for name, amount in amounts.items() if amount == best]
        said = self.phrases.say(
            "tie" if len(winners) == len(amounts) else asked or "largest", winner=self.phrases.listed(winners)
        )
        measure = self.analysis.totals.column if self.analysis.totals else claims[0].subject
        return self.say(
            "verdict", measure=measure[0].upper() + measure[1:], verdict=said[0].lower() + said[1:]
        ), winners if asked else []

    def declined(self, declined: Omission) -> str:
        wording = "around" if declined.why == "no_day" else "covered"
        covered = self.say(wording, first=declined.covered[0], last=declined.covered[-1]) if declined.covered else ""
        subject = declined.subject.rstrip("?？。.")
        return self.say("declining", subject=subject, why=self.words["declined"][declined.why], covered=covered)

    def method(self) -> Iterator[str]:
        if findings := self.analysis.findings:
            conventions = self.words["conventions"]
            stated = [
                *map(self._convention, findings),
                *(conventions[f.blend] for f in findings if f.blend),
                conventions["gaps"],
            ]
            yield self.say("method", conventions=self.phrases.listed(list(dict.fromkeys(stated)), "and"))
        for operand in self.analysis.operands:
            yield from self._data(operand)
        for totals in self.analysis.tallies:
            yield from self._tallied(totals)
        if self.analysis.scripts and self.analysis.material:
            yield self.say("generated")
            table = self.analysis.material.tables[0]
            days = [
                day for at, c in enumerate(table.columns) if c.type == "date" for row in table.rows if (day := row[at])
            ]
            dates = self.say("dated", first=min(days), last=max(days)) if days else ""
            yield self.say("table", count=len(table.rows), dates=dates)

    def _convention(self, finding: Finding) -> str:
        series = self.analysis.operands[finding.operands[0]].series
        per_year = periods_per_year(series) if finding.function in _SAMPLED else 0
        frequency = self.words["frequencies"].get(str(per_year))
        slots = {"count": len(series.dates) - 1, "per_year": per_year, "risk_free": finding.risk_free or 0}
        return str(self.words["conventions"][finding.function].format(frequency=frequency, **slots))

    def _data(self, operand: Operand) -> Iterator[str]:
        series = operand.series
        payouts = operand.role if operand.role in self.words else "reinvested" if operand.payouts else "no_payouts"
        slots = {"column": operand.column, "payouts": self.say(payouts, **self._payouts(operand))}
        yield self.say("data", name=series.name, count=len(series.dates), last=operand.last, **slots)

    def _payouts(self, operand: Operand) -> dict[str, str]:
        """What turns the printed levels into those calculated on."""
        values, days = operand.series.values, [str(day) for day in operand.payouts]
        factor = values[-1] / values[0] * operand.cited[0].value / operand.cited[-1].value
        shown = days if len(days) <= _MOST_LISTINGS else [days[0], "…", days[-1]]
        return {"days": self.say("list").join(shown), "factor": f"{factor:.6f}"}

    def working(self, claims: list[Claim]) -> Iterator[str]:
        calculations = list(dict.fromkeys(claim.calculation for claim in claims if claim.calculation))
        inputs = {given: None for calculation in calculations for given in calculation.inputs}
        listed = [f"{given.name} = {given.value.amount} {marks([given.citation])}" for given in inputs]
        yield self.say("inputs", inputs=self.phrases.listed(listed, "and")) if listed else ""
        codes = [script.code for script in self.analysis.scripts] or [each.code or "" for each in calculations]
        yield self.say("code") if codes else ""
        yield from (f"```python\n{code}\n```" for code in codes[:_MOST_LISTINGS])
