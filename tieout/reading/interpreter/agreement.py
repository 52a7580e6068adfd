"""Figures printed more than once. The primary statements settle which are the whole company's, and in what scale."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from tieout.domain.document import FootingCheck
from tieout.domain.fact import Aspect, Consolidation, Footing, Statement
from tieout.domain.quantity import Quantity
from tieout.finance import metrics
from tieout.reading.interpreter.cues import COLUMN, ROW, SCOPE, TITLE, residue
from tieout.reading.interpreter.figure import Figure
from tieout.reading.interpreter.outline import SHORT, Setting
from tieout.reading.interpreter.statements import PRIMARY

Key = tuple[str, int, int, bool]
_NO_KEY = ("", 0, 0, False)
_NEARBY = 6
"""How many blocks away a sentence may be, and still be about a table."""


def reconcile(figures: Sequence[Figure], settings: Sequence[Setting]) -> list[FootingCheck]:
    named = [figure for figure in figures if figure.metric and figure.basis.segment is None]
    _tell_apart(figure for figure in named if figure.column is not None)
    stated: dict[Key, list[Figure]] = defaultdict(list)
    groups: dict[tuple[int, tuple[str, ...]], list[Figure]] = defaultdict(list)
    for figure in named:
        if figure.statement not in PRIMARY:
            groups[figure.block, figure.parents[:1]].append(figure)
        elif key := _key(figure):
            stated[key].append(figure)
    _adopt_scales(figures, stated)
    checks = []
    for (block, _), group in groups.items():
        verdicts = {figure: _twins(figure, stated[key]) for figure in group if (key := _key(figure)) in stated and key}
        for figure, twins in verdicts.items():
            for each in (figure, *twins) if twins else ():
                each.footing = Footing.FOOTS
            if figure.statement is Statement.HIGHLIGHTS:
                checks.append(FootingCheck(figure.label, figure.page, bool(twins), Statement.HIGHLIGHTS))
        if group[0].statement is None:
            _keep_parts_from_the_whole(group, verdicts, settings[block], bool(stated))
    _name_revenue_parts(figures)
    return checks


def set_aside_other_companies(figures: Sequence[Figure], settings: Sequence[Setting]) -> list[int]:
    """Statements that contradict earlier ones are an investee's or a guarantor's. Gives the numbers of their blocks."""
    stated: dict[Key, list[Figure]] = defaultdict(list)
    others = []
    for block, table in groupby((each for each in figures if each.statement in PRIMARY), lambda each: each.block):
        keyed = [(figure, _key(figure)) for figure in table]
        verdicts = [bool(_twins(figure, stated[key])) for figure, key in keyed if key and stated[key]]
        first = keyed[0][0]
        if len(verdicts) < 2 or 4 * sum(verdicts) > len(verdicts) or first.basis.restated:
            for figure, key in keyed:
                if key:
                    stated[key].append(figure)
            continue
        others.append(block)
        names = (text for text in settings[block].lead if residue(text) and not TITLE(text) and len(text) < SHORT)
        name = next(names, first.caption)
        for figure, _ in keyed:
            figure.statement, figure.basis = None, replace(figure.basis, segment=name, consolidation=None)
    return others


def _key(figure: Figure) -> Key | None:
    basis, period = figure.basis, figure.period
    if not figure.metric or not period or figure.aspect is not Aspect.LEVEL:
        return None
    if basis.segment or basis.adjusted or basis.guidance or basis.restated is False:
        return None
    return figure.metric, period.closes, period.months, basis.consolidation is Consolidation.PARENT


def _twins(figure: Figure, stated: Sequence[Figure]) -> list[Figure]:
    """Costs are printed with either sign."""
    return [each for each in stated if _unsigned(each.quantity).agrees_with(_unsigned(figure.quantity))]


def _unsigned(quantity: Quantity) -> Quantity:
    return replace(quantity, amount=quantity.amount.copy_abs()) if quantity.amount < 0 else quantity


def _tell_apart(figures: Iterable[Figure]) -> None:
    """Where a column prints one metric under several headings, each heading names a part."""
    rivals: dict[object, list[Figure]] = defaultdict(list)
    for figure in figures:
        rivals[figure.block, figure.column, figure.metric, figure.period, figure.aspect, figure.basis].append(figure)
    for group in rivals.values():
        if len({figure.quantity.amount for figure in group}) == 1:
            continue
        whole = max(reversed(group), key=_wholeness)
        for figure in group:
            if figure.parents != whole.parents and (part := _part_named(figure)):
                figure.basis = replace(figure.basis, segment=part)
            elif _wholeness(figure) < _wholeness(whole) or (figure is not whole and not figure.label):
                figure.metric = None
        if (part := _part_named(whole)) and any(figure.basis.segment for figure in group):
            whole.basis = replace(whole.basis, segment=part)


def _wholeness(figure: Figure) -> tuple[bool, bool]:
    return _part_named(figure) is None, "total" in ROW(figure.label) or not figure.label


def _part_named(figure: Figure) -> str | None:
    """The nearest heading over a row that is not just the name of a measure."""
    if figure.statement in PRIMARY and ("total" in ROW(figure.label) or not figure.label.isascii()):
        return None
    parts = (text for text in reversed(figure.parents) if residue(text) and not metrics.identify(text))
    return next((text.rstrip(":：") for text in parts if not ROW(text) & {"total", "cost", "difference"}), None)


def _adopt_scales(figures: Sequence[Figure], stated: dict[Key, list[Figure]]) -> None:
    """A table that states no scale has the one in which a statement, or a sentence beside it, repeats its figures."""
    told: dict[int, list[Quantity]] = defaultdict(list)
    for figure in figures:
        if figure.column is None and figure.quantity.is_money and (figure.quantity.scale or 0) > 0:
            told[figure.block].append(figure.quantity)
    unscaled = (figure for figure in figures if figure.quantity.scale is None and figure.column is not None)
    for block, group in groupby(unscaled, lambda figure: figure.block):
        cells = list(group)
        nearby = [quantity for at in range(block - _NEARBY, block + _NEARBY) for quantity in told.get(at, ())][:30]
        votes = {
            (power, known.unit)
            for cell in cells[:200]
            for known in (*nearby, *(each.quantity for each in stated.get(_key(cell) or _NO_KEY, ())))
            for power in _repeating_scales(cell.quantity, known)
        }
        if len(votes) == 1:
            ((power, unit),) = votes
            for cell in cells:
                if cell.quantity.unit == unit or (cell.quantity.unit is None and not any(map(residue, cell.headers))):
                    cell.quantity = Quantity(cell.quantity.amount.scaleb(power), unit, power)


def _repeating_scales(printed: Quantity, known: Quantity) -> list[int]:
    """Those at which the printed digits are the known figure. Fewer than three digits match too easily."""
    if known.scale is None or min(len(each.amount.as_tuple().digits) for each in (printed, known)) < 3:
        return []
    power = known.amount.adjusted() - printed.amount.adjusted()
    same = _unsigned(replace(printed, amount=printed.amount.scaleb(power))).agrees_with(_unsigned(known))
    return [power] if same and power in (0, 3, 4, 6, 8, 9) else []


def _keep_parts_from_the_whole(
    group: Sequence[Figure], verdicts: dict[Figure, list[Figure]], setting: Setting, has_statements: bool
) -> None:
    """Outside the statements, "Revenue" is the company's only if nothing suggests otherwise."""
    first = group[0]
    titles = [text for text in (first.caption, *reversed(setting.section)) if text]
    cued = next((text for text in (*first.parents[:1], *titles) if "part" in SCOPE(text)), None)
    topic = metrics.identify(titles[0]) if titles and first.column is not None else None
    confirmed = {(figure.row, figure.metric) for figure, twins in verdicts.items() if twins}
    refuted = {(figure.row, figure.metric) for figure, twins in verdicts.items() if not twins}
    for figure in group:
        line = figure.row, figure.metric
        if not figure.metric or figure.basis.segment or verdicts.get(figure):
            continue
        metric = metrics.METRICS[figure.metric]
        if figure in verdicts and confirmed:
            figure.metric = None
        elif line in confirmed:
            continue
        elif topic not in (None, metric.id) and metric.unit == "money":  # Like the depreciation within one expense.
            figure.metric = None
        elif confirmed:
            figure.metric = None if line in refuted or (refuted and figure.column is None) else metric.id
        elif (refuted or cued) and figure.column is not None and metric.statement is not Statement.CASH_FLOW:
            name = _part_named(figure) or next((text for text in titles if len(text) < 60), cued or figure.label)
            figure.basis = replace(figure.basis, segment=name[:SHORT])
        elif refuted or cued or (has_statements and metric.statement in PRIMARY and _needs_confirming(figure)):
            figure.metric = None


def _needs_confirming(figure: Figure) -> bool:
    """A sentence or a growth rate does not show whose it is, as a table's rows and headers do."""
    return not figure.basis.guidance and (figure.column is None or figure.aspect is not Aspect.LEVEL)


def _name_revenue_parts(figures: Sequence[Figure]) -> None:
    """In a table that only breaks revenue down, each row is the revenue of what it names."""
    for _, table in groupby((figure for figure in figures if figure.column is not None), lambda figure: figure.block):
        cells = list(table)
        named = {figure.metric for figure in cells if figure.metric}
        whole = next((figure for figure in cells if figure.metric), None)
        if named != {"revenue"} or not whole or whole.statement or "total" not in ROW(whole.label):
            continue
        columns = {figure.headers for figure in cells if figure.metric}
        for figure in cells:
            is_amount = figure.quantity.unit == whole.quantity.unit or figure.headers != whole.headers
            if not figure.metric and figure.headers in columns and residue(figure.label) and is_amount:
                fits = figure.aspect is Aspect.CHANGE or figure.quantity.unit == whole.quantity.unit
                if fits and figure.aspect is not Aspect.SHARE and not COLUMN(figure.label):
                    figure.metric, figure.basis = "revenue", replace(figure.basis, segment=figure.label)
