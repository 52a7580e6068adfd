"""Runs a query over the records of a dataset: filter, group, calculate, order and limit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Context, Decimal
from functools import cached_property
from typing import Any

import polars as pl

from tieout.agents.executor.dataset_expressions import CURRENCY, OF_ROW, REDUCING, ColumnTerm, Compiler, unit_of
from tieout.agents.executor.dataset_names import find, number_of
from tieout.agents.risk.sheets import Sheet, sheets_of
from tieout.domain import limits
from tieout.domain.analysis import Extract, ExtractRow
from tieout.domain.errors import Fault, InvalidQuery
from tieout.domain.quantity import Quantity
from tieout.domain.query import Condition, Logic, Measure, Query, QuerySpec, comparisons
from tieout.domain.table import ResultCell, ResultColumn
from tieout.domain.value import Value
from tieout.finance.frames import ROW
from tieout.finance.queries import validation
from tieout.finance.queries.printing import spell
from tieout.finance.series import Uncovered
from tieout.store import Shelf
from tieout.store.shelf import reading_of

MOST_GROUPS = 40
"""In a longer result, a group cites the table and not its rows."""
_MOST_CITED = 12
_LEAST = Decimal("1e-10")
_WIDE = Context(prec=60)
_MIXED = " / "


def check(spec: QuerySpec, shelf: Shelf) -> None:
    """Raises `InvalidQuery` with all that is wrong."""
    _Evaluation(validation.read(spec), find(spec.dataset or "", shelf))


def run(spec: QuerySpec, sheet: Sheet, shelf: Shelf) -> Extract:
    """Raises `InvalidQuery`, or `Uncovered` where the table allows no sound result."""
    try:
        return _Evaluation(validation.read(spec), sheet).select(spec, number_of(sheet, shelf))
    except (pl.exceptions.ComputeError, pl.exceptions.InvalidOperationError) as error:
        if "decimal" not in str(error).lower():
            raise
        raise Uncovered("overflow") from None


def rerun(extract: Extract, shelf: Shelf) -> Extract | None:
    """None if its table is no longer there."""
    document = shelf.documents.by_id.get(extract.source.document_id)
    sheets = sheets_of(document, shelf)[extract.number :] if document else []
    try:
        return run(extract.query, sheets[0], shelf) if sheets else None
    except (InvalidQuery, Uncovered):
        return None


def _reduces(measure: Measure) -> bool:
    return any(node.op in REDUCING for node in measure.nodes)


def _loose(measure: Measure, keys: Sequence[Measure] = ()) -> bool:
    """Whether it needs a value of each record, outside any aggregate and any of the groups' keys."""
    if measure.op in REDUCING or measure in keys:
        return False
    return any(_loose(arg, keys) for arg in measure.args) or measure.op in (None, "attribute", "days")


def _bare(measure: Measure) -> Measure:
    return measure.args[0] if measure.op == "label" else measure


def _conjuncts(condition: Condition | None) -> Iterator[Condition]:
    if isinstance(condition, Logic) and condition.op == "and":
        yield from (each for part in condition.parts for each in _conjuncts(part))
    elif condition:
        yield condition


def _sides(condition: Condition | None) -> list[Measure]:
    return [side for each in comparisons(condition) for side in (each.left, each.right)]


class _Evaluation:
    def __init__(self, query: Query, sheet: Sheet) -> None:
        self.query, self.sheet, self.compiler = query, sheet, Compiler(sheet)
        self.keys = [_bare(key) for key in query.group_by]
        self.shown = [*query.group_by, *(each for each in query.measures if _bare(each) not in self.keys)]
        figures = [each for each in query.measures if _reduces(each)]
        self.is_grouped = bool(self.keys) or any(not _loose(each) for each in figures)
        fields = [f"group_by[{at}]" for at in range(len(self.keys))]
        fields += [f"measures[{at}]" for at, each in enumerate(query.measures) if _bare(each) not in self.keys]
        self.terms = [self._term(each, field) for each, field in zip(self.shown, fields, strict=True)]
        labelled = {each.text: _bare(each) for each in self.shown if each.op == "label"}
        self.orders = [
            labelled.get(o.measure.text, o.measure) if not o.measure.op else o.measure for o in query.order_by
        ]
        self.order_terms = [self._term(each, "order_by") for each in self.orders]
        self.of_groups: list[pl.Expr] = []
        self.of_records: list[tuple[Condition, pl.Expr]] = []
        self.compiler.field = "where"
        for part in _conjuncts(query.where):
            pairs = [(each.left, each.right) for each in comparisons(part)]
            of_groups = {any(map(_reduces, pair)) and not any(map(_loose, pair)) for pair in pairs if self.keys}
            if len(of_groups) > 1:
                self.compiler.faults.append(Fault("where", "Join a test of groups to a test of rows only with and."))
            elif True in of_groups:
                self.of_groups.append(self.compiler.test(part))
            else:
                self.of_records.append((part, self.compiler.test(part)))
        if faults := [*self._misplaced(), *self.compiler.faults]:
            raise InvalidQuery(*dict.fromkeys(faults))

    def _term(self, measure: Measure, field: str) -> ColumnTerm:
        self.compiler.field = field
        term = self.compiler.term(measure)
        if field.startswith("group_by") and (_reduces(measure) or not _loose(measure)):
            self.compiler.faults.append(Fault(field, f"{spell(measure)} cannot be grouped by. Name a column."))
        elif self.is_grouped and _loose(measure, () if _reduces(measure) else self.keys) and term.type != "faulty":
            message = f"{spell(measure)} differs within a group. Put it in group_by, or in sum() or another aggregate."
            self.compiler.faults.append(Fault(field, message))
        elif not (self.compiler.places(measure) or _reduces(measure)) and term.type != "faulty":
            self.compiler.faults.append(Fault(field, f"{spell(measure)} rests on no column. Name one in quotes."))
        return term

    def _misplaced(self) -> Iterator[Fault]:
        for field in ("companies", "company_list", "periods", "define"):
            if getattr(self.query, field):
                yield Fault(field, 'It is not for a dataset. Choose rows in `where`: "Date" = 2025Q1 and "Name" = "…".')
        if any(node.op in ("share", "weight") for part, _ in self.of_records for s in _sides(part) for node in s.nodes):
            yield Fault("where", "A share or a weight is tested only for groups. Add group_by.")

    @cached_property
    def records(self) -> pl.DataFrame:
        """With the columns that the terms need."""
        codes = list(self.sheet.currencies.values())
        currency = (
            pl.concat_list(*codes).list.drop_nulls().list.unique().list.sort().list.join(_MIXED)
            if codes[1:]
            else pl.lit(codes[0] if codes else None, pl.String)
        )
        currency = currency.replace("", None)
        return self.sheet.records.with_columns(**self.compiler.needed, **{CURRENCY: currency})

    def select(self, spec: QuerySpec, number: int) -> Extract:
        self._check_sound()
        verdicts = self.records.with_columns(passes=pl.all_horizontal(True, *(test for _, test in self.of_records)))
        passed = verdicts.filter("passes")
        whole = self._whole() if any(op == "weight" for op, _ in self.compiler.wholes.values()) else passed
        for name, (op, total) in self.compiler.wholes.items():
            amount = (whole if op == "weight" else passed).select(total.value).to_series()
            passed = passed.with_columns(pl.lit(amount).first().alias(name))
        counted, in_whole = self._counted(passed), self._counted(whole).height
        codes = whole.select(self._codes).to_series().drop_nulls().unique()
        currencies = tuple(sorted(codes)) if self._is_priced else ()
        is_ranked = self.query.limit is not None and any(term.is_priced for term in self.order_terms)
        if currencies[1:] and (is_ranked or self._compares_totals):
            raise Uncovered("currencies")
        result = self._ordered(self._calculated(passed), by_currency=bool(currencies[1:]))
        unranked = self._unranked(result)
        result, dropped = result.filter(~unranked), result.filter(unranked)["count"].sum()
        kept = result.head(min(self.query.limit or result.height, result.height))
        if kept.height * len(self.shown) > limits.CELLS_PER_TABLE:
            raise Uncovered("too_long")
        rows = self._rows(kept)
        dates = ((at, column.name) for at, column in enumerate(self.sheet.dataset.columns) if column.type == "date")
        return Extract(
            spec,
            self.sheet.header,
            number,
            tuple(self._column(at, rows) for at in range(len(self.shown))),
            rows,
            result.height,
            in_whole - (0 if self.compiler.wholes else int(dropped)),
            self._tied(result, kept),
            verdicts["passes"].null_count(),
            whole.height - in_whole + int(dropped),
            bool((result["count"] > 1).any()),
            currencies,
            tuple((name, str(days.min()), str(days.max())) for at, name in dates if (days := counted[str(at)]).count()),
        )

    def _check_sound(self) -> None:
        used = {at for each in (*self.keys, *_sides(self.query.where)) for at in self.compiler.places(each)}
        if any(self.sheet.dataset.columns[at].type == "text" and self.sheet.is_printed_once(at) for at in used):
            raise Uncovered("printed_once")
        tested = [side for part, _ in self.of_records for side in _sides(part) if _reduces(side)]
        if self._any_priced(tested) and self.records[CURRENCY].drop_nulls().n_unique() > 1:
            raise Uncovered("currencies")

    def _any_priced(self, measures: Sequence[Measure]) -> bool:
        return any(
            Compiler(self.sheet).term(node).is_priced for each in measures for node in each.nodes if _reduces(node)
        )

    @cached_property
    def _is_priced(self) -> bool:
        tested = (Compiler(self.sheet).term(side) for side in _sides(self.query.where) if self.sheet.currencies)
        return any(term.is_priced for term in (*self.terms, *self.order_terms, *tested))

    @cached_property
    def _codes(self) -> pl.Expr:
        """The currencies of the records that have any of the figures."""
        places = {at for each in (*self.query.all_measures, *self.keys) for at in self.compiler.places(each)}
        figures = [pl.col(str(at)).is_not_null() for at in places if self.sheet.dataset.columns[at].type == "number"]
        return pl.col(CURRENCY).filter(pl.any_horizontal(figures)) if figures else pl.col(CURRENCY)

    @property
    def _compares_totals(self) -> bool:
        """Whether it uses a sum over records that no row of the result could own up to."""
        if any(total.is_priced for _, total in self.compiler.wholes.values()):
            return True
        if self.is_grouped:
            return bool(self.of_groups) and self._any_priced(_sides(self.query.where))
        return self._any_priced([*self.shown, *self.orders])

    def _whole(self) -> pl.DataFrame:
        """What a weight is of: the records of the chosen dates and portfolios."""
        columns, owner = self.sheet.dataset.columns, self.sheet.columns.get("owner")
        own = {at for at, column in enumerate(columns) if column.type == "date" or at == owner}
        tests = [
            test
            for part, test in self.of_records
            if own.issuperset(at for each in comparisons(part) for at in self.compiler.places(each.left))
        ]
        return self.records.filter(True, *tests)

    @cached_property
    def _has_figures(self) -> list[pl.Expr]:
        """For each sum or the like, whether a record counts towards it."""
        nodes = (node for each in self.shown for node in each.nodes if node.op in REDUCING)
        inner = dict.fromkeys(node.args[0] for node in nodes if node.args and node.op not in ("count", "distinct"))
        return [self.compiler.term(each).value.is_not_null() for each in inner]

    def _counted(self, records: pl.DataFrame) -> pl.DataFrame:
        return records.filter(self._has_figures) if self._has_figures else records

    def _calculated(self, passed: pl.DataFrame) -> pl.DataFrame:
        """A row for each group or record: the terms, the currency, and the records that give it."""
        named = {f"term {at}": each for at, each in enumerate(zip(self.shown, self.terms, strict=True))}
        named |= {f"order {at}": each for at, each in enumerate(zip(self.orders, self.order_terms, strict=True))}
        values = {name: term.value for name, (_, term) in named.items()}
        values |= {f"{name} shown": term.shown for name, (_, term) in named.items() if term.shown is not None}
        if not self.is_grouped:
            return passed.select(CURRENCY, **values, count=1, mixed=False, rows=pl.concat_list(ROW))
        per_record = [name for name, (measure, _) in named.items() if not _reduces(measure)]
        values |= {
            each: values[each].first() for name in per_record for each in (name, f"{name} shown") if each in values
        }
        counts = pl.any_horizontal(self._has_figures) if self._has_figures else pl.col(ROW).is_not_null()
        rows, codes = pl.col(ROW).filter(counts), self._codes
        keys = [term.value.alias(f"key {at}") for at, term in enumerate(self.terms[: len(self.keys)])]
        if not keys and not passed.height:  # A count of nothing is 0.
            return passed.select(**values, count=0, mixed=False, currency=None, rows=pl.lit([], pl.List(pl.Int64)))
        found = passed.group_by(keys or pl.lit(0).alias("key"), maintain_order=True).agg(
            **values,
            count=rows.len(),
            mixed=codes.drop_nulls().n_unique() > 1,
            currency=pl.when(codes.n_unique() == 1).then(codes.first()),
            rows=rows.head(_MOST_CITED),
            kept=pl.all_horizontal(True, *self.of_groups),
        )
        blanked = (pl.when(~pl.col("mixed")).then(name).alias(name) for name, (_, t) in named.items() if t.is_priced)
        return found.filter("kept").with_columns(blanked)

    def _ordered(self, result: pl.DataFrame, by_currency: bool) -> pl.DataFrame:
        """Groups that no order is given for go by their keys, and records as the table has them."""
        by = {f"order {at}": order.descending for at, order in enumerate(self.query.order_by)}
        if by_currency and any(term.is_priced for term in self.order_terms):
            by = {CURRENCY: False} | by
        by = by or {f"term {at}": False for at in range(len(self.keys))}
        return (
            result.sort(list(by), descending=list(by.values()), nulls_last=True, maintain_order=True) if by else result
        )

    def _unranked(self, result: pl.DataFrame) -> pl.Series:
        """A limit picks among the rows that have a group, and what they are ordered by."""
        needed = ["order 0", "term 0"][: 1 + bool(self.keys)] if self.orders and self.query.limit else []
        return result.with_columns(out=pl.any_horizontal(False, *(pl.col(name).is_null() for name in needed)))["out"]

    def _tied(self, result: pl.DataFrame, kept: pl.DataFrame) -> int:
        if not self.orders or not 0 < kept.height < result.height:
            return 0
        alike = (pl.col(name).eq_missing(kept[name][-1:]) for name in (f"order {at}" for at in range(len(self.orders))))
        return result[kept.height :].filter(*alike).height

    def _rows(self, kept: pl.DataFrame) -> tuple[ExtractRow, ...]:
        are_cited, rows = not self.is_grouped or kept.height <= MOST_GROUPS, []
        for row in kept.iter_rows(named=True):
            numbers = row["rows"] if are_cited and row["count"] <= _MOST_CITED else ()
            cells = tuple(self._cell(at, row) for at in range(len(self.terms)))
            rows.append(ExtractRow(cells, row["count"], tuple(map(self.sheet.source_at, numbers))))
        copied = [place for at in range(len(self.shown)) if (place := self._copied(at)) is not None]
        if (long := self.sheet.long) and len(rows) == len(copied) == 1 == rows[0].count:
            fact = long.fact(reading_of(self.sheet.file.document), long.number(kept["rows"][0][0], copied[0]))
            if fact and [Value.of(fact.quantity)] == [cell.value for cell in rows[0].cells if cell.value]:
                return (replace(rows[0], sources=(fact.source,), fact_id=fact.id),)
        return tuple(rows)

    def _copied(self, at: int) -> int | None:
        """The column of figures that a measure of one record only repeats."""
        measure = _bare(self.shown[at])
        inner = measure.args[0] if measure.op in ("sum", "min", "max", "mean", "median") else measure
        return self.compiler.place(inner) if self.terms[at].type == "number" else None

    def _cell(self, at: int, row: dict[str, Any]) -> ResultCell:
        term, value = self.terms[at], row[f"term {at}"]
        if value is None:
            blank = "no_rows" if _reduces(self.shown[at]) and not row["count"] else "blank"
            return ResultCell(missing="currencies" if term.is_priced and row["mixed"] else blank)
        if not isinstance(value, Decimal):
            return ResultCell(text=str(row[f"term {at} shown"]))
        if row["count"] == 1 and (place := self._copied(at)) is not None:  # With the digits that it is printed with.
            printed = Decimal(self.sheet.cells[row["rows"][0], place] or 0)
            value = printed if printed == value else value
        elif not term.is_exact:
            value = value.quantize(_LEAST, context=_WIDE).normalize(_WIDE)
        unit = unit_of(term)
        if unit == OF_ROW:
            unit = code if isinstance(code := row[CURRENCY], str) and _MIXED not in code else None
        per = term.unit.per if isinstance(term.unit, Quantity) else None
        return ResultCell(Value(f"{value or abs(value):f}", unit, per))

    def _column(self, at: int, rows: Sequence[ExtractRow]) -> ResultColumn:
        measure, units = self.shown[at], {value.unit for row in rows if (value := row.cells[at].value)}
        place = self.compiler.place(measure)
        label = (
            measure.text if measure.op == "label" else spell(measure) if place is None else self.compiler.titles[place]
        )
        return ResultColumn(spell(_bare(measure)), unit=units.pop() if len(units) == 1 else None, label=label)
