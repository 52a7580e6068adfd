"""Carries out a study with the registered functions, and runs a stored one again."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import combinations

from tieout.agents.analyst.histories import History
from tieout.agents.analyst.querying import filled
from tieout.agents.analyst.study import Study
from tieout.agents.executor.datasets import rerun
from tieout.domain.analysis import Analysis, Blend, Finding, Omission, Operand, Result, Totals
from tieout.domain.series import Series, Window
from tieout.finance.series import FUNCTIONS, OF_LEVELS, Uncovered, align, cut, group_totals, portfolio, resample
from tieout.store import Shelf

MOST_FINDINGS = 60
_PLACES = 10


def evaluate(finding: Finding, operands: Sequence[Series]) -> Result:
    if finding.blend:
        operands = [portfolio(*operands, rebalanced=finding.blend is Blend.REBALANCED)]
    outcome = FUNCTIONS[finding.function](*operands, *([] if finding.risk_free is None else [finding.risk_free]))
    amount, *dates = outcome if isinstance(outcome, tuple) else (outcome,)
    if amount.adjusted() > 15:  # A few days' return, compounded to a year.
        raise Uncovered("short")
    is_long = int(amount.as_tuple().exponent) < -_PLACES
    return Result(round(amount, _PLACES) if is_long else amount, tuple(dates) if amount else ())


def replay(analysis: Analysis, shelf: Shelf) -> Analysis:
    """Worked out again from its inputs and its tables: equal to it, if it ties out. Generated code is not run."""
    findings = tuple(
        replace(finding, result=evaluate(finding, [analysis.operands[at].series for at in finding.operands]))
        for finding in analysis.findings
    )
    totals = analysis.totals and _worked_out(analysis.totals, shelf)
    further = tuple(_worked_out(each, shelf) for each in analysis.further)
    extract = analysis.extract and rerun(analysis.extract, shelf)
    return replace(analysis, findings=findings, totals=totals, further=further, extract=extract)


def _worked_out(totals: Totals, shelf: Shelf) -> Totals:
    if totals.extract:
        again = rerun(totals.extract, shelf)
        return filled(totals, again) if again else replace(totals, totals=())
    sums = group_totals(totals.rows)
    if totals.kind == "share":  # Stored with its rows, before shares were queries.
        whole = sum(sums.values())
        sums = {group: round(total / whole * 100, _PLACES) for group, total in sums.items()}
    return replace(totals, totals=tuple(sums.items()))


def look_up(study: Study) -> Analysis:
    """Levels as printed. A day that has none is declined, with the days on either side."""
    found, declined = [], [Omission("unknown", name) for name in study.strangers]
    for history in study.subjects:
        days = history.levels.dates
        for window in study.windows or [Window()]:
            at = bisect_right(days, window.end or days[-1])
            if window.start and days[at - 1] != window.start:
                declined.append(Omission("no_day", f"{history.name} {window.start}", days[at - 1 : at + 1]))
                continue
            level, track = history.level(days[at - 1]), history.origin(days[at - 1])[1]
            rows, cited = ((history.name, level.value),), ((history.name, level.source),)
            column = study.said["functions"][0] if history.role == "plain" else track.columns[history.role]
            found.append(
                Totals(column, "", track.unit, rows, rows, level.source, (level.day,) * 2, kind="cell", cited=cited)
            )
    return Analysis(totals=next(iter(found), None), further=tuple(found[1:]), declined=tuple(declined))


def calculate(study: Study) -> Analysis:
    declined = [Omission("unknown", name) for name in study.strangers]
    tasks = [(window, *task) for window in study.windows or [Window()] for task in _tasks(study)]
    if len(tasks) > MOST_FINDINGS:
        return Analysis(declined=(Omission("too_many", ", ".join(each.name for each in study.subjects[:5])),))
    if len(study.subjects) < 2 and (study.blend or "correlation" in study.functions) and not declined:
        declined.append(Omission("alone", study.subjects[0].name))
    operands: dict[Series, Operand] = {}
    findings = []
    for window, function, members in tasks:
        blend = None if function == "correlation" else study.blend
        finding = Finding(function, (), Result(Decimal(0)), blend, study.risk_free if function == "sharpe" else None)
        try:
            several = [_printed(window, members[0])] if function in OF_LEVELS else _within(window, members, study)
            result = evaluate(finding, several)
        except Uncovered as uncovered:
            declined += [
                Omission(uncovered.why, each.name, (each.levels.dates[0], each.levels.dates[-1])) for each in members
            ]
            continue
        if function not in OF_LEVELS and (jumps := list(_jumps(members, several))):
            declined += jumps
            continue
        for history, series in zip(members, several, strict=True):
            operands[series] = _operand(history, series, result, operands.get(series))
        findings.append(replace(finding, operands=tuple(map(list(operands).index, several)), result=result))
    return Analysis(
        tuple(operands.values()), tuple(findings), None, tuple(dict.fromkeys(declined)), asks=tuple(study.asks)
    )


def _jumps(members: Sequence[History], several: Sequence[Series]) -> Iterator[Omission]:
    for history, series in zip(members, several, strict=True):
        if day := next((day for day in history.jumps if series.dates[0] < day <= series.dates[-1]), None):
            yield Omission("jump", f"{history.name} {day}")


def _tasks(study: Study) -> Iterator[tuple[str, Sequence[History]]]:
    for function in study.functions:
        if function == "correlation":
            yield from ((function, pair) for pair in combinations(study.subjects, 2))
        elif not study.blend:
            yield from ((function, [subject]) for subject in study.subjects)
        elif len(study.subjects) > 1 and not study.strangers:
            yield function, study.subjects


def _within(window: Window, members: Sequence[History], study: Study) -> list[Series]:
    if len(members) == 1 and len(study.subjects) > 1:
        window = _common(window, study.subjects)
    several = [cut(series, window) for series in align(*(member.series for member in members))]
    return [resample(series, study.sampling) for series in several] if study.sampling else several


def _printed(window: Window, history: History) -> Series:
    series = cut(history.levels, window)
    # The base of a return belongs to the period before, unless the question names that very day.
    before = int(window != Window(end=window.end) and not (window.inclusive and series.dates[0] == window.start))
    return Series(series.name, series.dates[before:], series.values[before:])


def _common(window: Window, subjects: Sequence[History]) -> Window:
    """Series that are compared start and end on the same days, where they can."""
    try:
        shared = cut(align(*(subject.series for subject in subjects))[0], window)
    except Uncovered:
        return window
    return Window(shared.dates[0], shared.dates[-1])


def _operand(history: History, series: Series, result: Result, known: Operand | None) -> Operand:
    first, last = series.dates[0], series.dates[-1]
    last_of_each = {history.origin(day)[0].id: day for day in series.dates}
    days = {first, *last_of_each.values(), *result.dates, *(level.day for level in (known.cited if known else ()))}
    cited = tuple(map(history.level, sorted(days)))
    payouts = tuple(day for day in history.payouts if first < day <= last)
    return Operand(
        series, history.column, "printed" if history.asked else history.role, history.levels.dates[-1], cited, payouts
    )
