"""Expressions to trees. The text is only parsed, never run."""

import ast
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from tieout.domain import limits
from tieout.domain.errors import Fault, InvalidQuery
from tieout.domain.query import Comparison, Condition, Logic, Measure, Order, Periods
from tieout.finance import attributes
from tieout.finance.queries import lexing, names, periods
from tieout.finance.queries.functions import FUNCTIONS

T = TypeVar("T")
_SIGNS = {ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide"}
_COMPARISONS = {ast.Lt: "<", ast.LtE: "<=", ast.Eq: "=", ast.NotEq: "!=", ast.GtE: ">=", ast.Gt: ">"}
_LABEL = re.compile(r"(.*) (?i:as) (_\d+_)")
_FAULTY = Measure(op="constant")
_FAULTS_WITH_NEAREST = 5  # In one expression: each search takes milliseconds.


def parse_measure(text: str, field: str = "measure") -> Measure:
    """Like the others here, it raises `InvalidQuery` with every fault of the text."""
    return _Parser(text, field).read(_Parser.labelled)


def parse_condition(text: str, field: str = "where") -> Condition:
    return _Parser(text, field).read(lambda parser, source: parser.condition(_tree(source)))


def parse_order(text: str, field: str = "order_by") -> tuple[Order, ...]:
    return _Parser(text, field).read(_Parser.orders)


def parse_definition(text: str, field: str = "define") -> Measure:
    return _Parser(text, field).read(_Parser.definition)


def parse_periods(text: str, field: str = "periods") -> Periods:
    try:
        return periods.parse(text)
    except ValueError as error:
        raise InvalidQuery(Fault(field, str(error))) from None


def line(words: str, metric: str | None = None) -> Measure:
    return Measure(words, metric, (words,))


def _tree(source: str) -> ast.expr:
    tree = ast.parse(source, mode="eval").body
    if _depth(tree) > limits.EXPRESSION_DEPTH:
        raise ValueError(f"It nests deeper than {limits.EXPRESSION_DEPTH}. Split it, or use `define`.")
    return tree


def _depth(node: ast.AST) -> int:
    return 1 + max((_depth(child) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)), default=0)


def _items(node: ast.expr) -> Sequence[ast.expr]:
    return node.elts if isinstance(node, ast.Tuple | ast.List) else [node]


class _Parser:
    def __init__(self, text: str, field: str) -> None:
        self._text, self._field = text, field
        self._literals: dict[str, lexing.Literal] = {}
        self._faults: list[Fault] = []

    def read(self, rule: Callable[["_Parser", str], T]) -> T:
        try:
            if len(self._text) > limits.EXPRESSION_CHARACTERS:
                raise ValueError(f"It is longer than {limits.EXPRESSION_CHARACTERS:,} characters. Shorten it.")
            source, self._literals = lexing.masked(self._text)
            found = rule(self, source)
        except (SyntaxError, RecursionError, MemoryError):
            remedy = 'Check its brackets, and put a line in your own words in quotes: "Salaries and wages".'
            self._fault(f"“{self._text[:80]}” cannot be read. {remedy}", names.nearest_ids(self._text[:80]))
        except ValueError as error:
            self._fault(str(error))
        if self._faults:
            raise InvalidQuery(*dict.fromkeys(self._faults))
        return found

    def labelled(self, source: str) -> Measure:
        if (found := _LABEL.fullmatch(source)) and isinstance(label := self._literals.get(found[2]), str):
            return Measure(label, op="label", args=(self.measure(_tree(found[1])),))
        return self.measure(_tree(source))

    def orders(self, source: str) -> tuple[Order, ...]:
        return tuple(map(self._order, _items(_tree(source))))

    def _order(self, node: ast.expr) -> Order:
        """The minus of "-a / b" is the whole order's, though Python gives it to `a` alone."""
        outer, first = None, node
        while isinstance(first, ast.BinOp):
            outer, first = first, first.left
        if not (isinstance(first, ast.UnaryOp) and isinstance(first.op, ast.USub | ast.UAdd)):
            return Order(self.measure(node))
        if outer:
            outer.left = first.operand
        return Order(self.measure(node if outer else first.operand), isinstance(first.op, ast.USub))

    def definition(self, source: str) -> Measure:
        match _tree(source):
            case ast.Compare(left, [ast.Eq()], [right]) if (name := self.measure(left)).op in (None, "days"):
                return Measure(name.text, name.metric, args=(self.measure(right),))
        raise ValueError('Write an id, or a new name in quotes, then = and its formula: "my ratio" = cash / revenue.')

    def condition(self, node: ast.expr) -> Condition:
        match node:
            case ast.BoolOp(op, parts):
                return Logic("and" if isinstance(op, ast.And) else "or", tuple(map(self.condition, parts)))
            case ast.UnaryOp(ast.Not(), part):
                return Logic("not", (self.condition(part),))
            case ast.Call(ast.Name("every" | "any" as op), [part, *spans], []) if all(when := self._periods(spans)):
                return Logic(op, (self.condition(part),), tuple(filter(None, when)))
            case ast.Call(ast.Name("contains"), [left, right], []) if (text := self._words(right)) is not None:
                return Comparison(self.measure(left), "contains", Measure(text, op="text"))
            case ast.Compare(left, [ast.In() | ast.NotIn() as sign], [choices]) if _items(choices):
                either = [self._comparison(left, "=", choice) for choice in _items(choices)]
                found = Logic("or", tuple(either)) if either[1:] else either[0]
                return Logic("not", (found,)) if isinstance(sign, ast.NotIn) else found
            case ast.Compare(left, signs, others) if all(type(sign) in _COMPARISONS for sign in signs):
                steps = zip([left, *others], signs, others, strict=False)
                chain = [self._comparison(one, _COMPARISONS[type(sign)], other) for one, sign, other in steps]
                return Logic("and", tuple(chain)) if chain[1:] else chain[0]
        self._fault("A condition compares two things, such as net_profit > 0. Join several with and, or and not.")
        return Logic("and", ())

    def _comparison(self, left: ast.expr, sign: str, right: ast.expr) -> Comparison:
        one, words = self.measure(left), self._words(right)
        is_text = one.op == "attribute" and words is not None
        return Comparison(one, sign, Measure(words or "", op="text") if is_text else self.measure(right))

    def measure(self, node: ast.expr) -> Measure:
        match node:
            case ast.BinOp(left, sign, right) if type(sign) in _SIGNS:
                return Measure(op=_SIGNS[type(sign)], args=(self.measure(left), self.measure(right)))
            case ast.UnaryOp(ast.USub(), operand):
                inner = self.measure(operand)
                if inner.op == "constant" and inner.value is not None:
                    return replace(inner, value=-inner.value)
                return Measure(op="negate", args=(inner,))
            case ast.Subscript(inner, place):
                return self._placed(self.measure(inner), place)
            case ast.Call(ast.Name(name), args, []):
                return self._call(name.lower(), args)
            case ast.Name(name):
                return self._named(name)
        return self._fault("Only names, numbers, + - * / and functions make a measure. Write 1000 with no comma.")

    def _named(self, name: str) -> Measure:
        match self._literals.get(name):
            case Measure() as constant:
                return constant
            case Periods() as when:
                return Measure(op="period", periods=(when,))
            case str() as words:
                return line(words) if words.strip() else self._fault("There is nothing between the quotes.")
        if name == "days":
            return Measure("days", op="days")
        if key := names.identify(name):
            return Measure(key, op="attribute") if key in attributes.IDS else Measure(metric=key)
        remedy = "`tieout metrics` lists the ids; put a line in your own words in quotes."
        nearest = names.nearest_ids(name) if len(self._faults) < _FAULTS_WITH_NEAREST else ()
        return self._fault(f"“{name}” is not a metric, a formula or an attribute. {remedy}", nearest)

    def _placed(self, inner: Measure, place: ast.expr) -> Measure:
        if company := self._words(place):
            return Measure(company, op="of", args=(inner,))
        if (when := self._periods([place])[0]) and _is_one(when):
            return Measure(op="at", args=(inner,), periods=(when,))
        return self._fault('Square brackets take one period or one company: revenue[FY2023], revenue["Norvale Foods"].')

    def _call(self, name: str, args: Sequence[ast.expr]) -> Measure:
        if name not in FUNCTIONS:
            if (key := names.identify(name)) and len(args) == 1 and (words := self._words(args[0])):
                return line(words, key)
            for arg in args:
                self.measure(arg)
            return self._fault(f"“{name}” is not a function.", names.nearest(name, FUNCTIONS))
        for form in FUNCTIONS[name].forms:
            letters = form.rstrip("+").ljust(len(args), form[-2]) if form.endswith("+") else form
            if len(letters) == len(args) and all(map(self._fits, letters, args)):
                return self._applied(name, letters, args, is_run=form.endswith("+"))
        return self._fault(f"Write {FUNCTIONS[name].usage}.")

    def _fits(self, letter: str, node: ast.expr) -> bool:
        if letter == "n":
            number = self._literal(node)
            return isinstance(number, Measure) and not number.unit and number.value in range(1, 100)
        return letter == "m" or bool(self._periods([node])[0] if letter == "p" else self._words(node))

    def _applied(self, name: str, letters: str, args: Sequence[ast.expr], is_run: bool) -> Measure:
        def of(letter: str) -> list[ast.expr]:
            return [arg for kind, arg in zip(letters, args, strict=True) if kind == letter]

        when = tuple(filter(None, self._periods(of("p"))))
        if not is_run and not all(map(_is_one, when)):
            return self._fault(f"{name} measures from one period. Write {FUNCTIONS[name].usage}.")
        text, number = "".join(self._words(arg) or "" for arg in of("t")), next(map(self.measure, of("n")), _FAULTY)
        return Measure(text, op=name, args=tuple(map(self.measure, of("m"))), value=number.value, periods=when)

    def _literal(self, node: ast.expr) -> lexing.Literal | None:
        return self._literals.get(node.id) if isinstance(node, ast.Name) else None

    def _words(self, node: ast.expr) -> str | None:
        return words if isinstance(words := self._literal(node), str) else None

    def _periods(self, nodes: Sequence[ast.expr]) -> list[Periods | None]:
        """Where a period is expected, a year alone is one."""

        def one(found: lexing.Literal | None) -> Periods | None:
            if isinstance(found, Measure) and not found.unit and found.value in range(1900, 3000):
                return periods.parse(str(int(found.value or 0)))
            return found if isinstance(found, Periods) else None

        return [one(self._literal(node)) for node in nodes]

    def _fault(self, message: str, nearest: tuple[str, ...] = ()) -> Measure:
        self._faults.append(Fault(self._field, message, nearest))
        return _FAULTY


def _is_one(when: Periods) -> bool:
    return when.first == when.last if when.first else when.count == 1
