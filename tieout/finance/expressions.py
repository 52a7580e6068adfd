"""A program as a caller types it: "percent(profit, revenue)", "(a + b) / 2"."""

import ast
from collections.abc import Mapping
from decimal import Decimal
from inspect import signature

from tieout.domain.errors import InvalidInput
from tieout.domain.plan import Program
from tieout.finance.programs import OPERATORS, call, constant

_SIGNS = {ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide"}
_LONGEST = 500


def parse_program(expression: str, handles: Mapping[str, str]) -> Program:
    """`handles` gives the fact that each name stands for. The text is only parsed, never run."""
    try:
        if len(expression) > _LONGEST:
            raise ValueError(len(expression))
        return _program(ast.parse(expression.strip(), mode="eval").body, handles)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InvalidInput(
            f"Write up to {_LONGEST} characters of names, numbers, + - * / and {', '.join(OPERATORS)}."
        ) from None


def _program(node: ast.expr, handles: Mapping[str, str]) -> Program:
    match node:
        case ast.Name(id=name) if name in handles:
            return Program("fact", ref=handles[name])
        case ast.Name(id=name):
            raise InvalidInput(f"“{name}” stands for no fact. Give its id under `facts`.")
        case ast.Constant(value=int() | float() as number) if abs(number) < 1e18 and not isinstance(number, bool):
            return constant(Decimal(str(number)))
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return call("negate", _program(operand, handles))
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _SIGNS:
            return call(_SIGNS[type(sign)], _program(left, handles), _program(right, handles))
        case ast.Call(func=ast.Name(id=name), args=args, keywords=[]) if name in OPERATORS and _takes(name, len(args)):
            return call(name, *(_program(arg, handles) for arg in args))
    raise ValueError(node)


def _takes(name: str, count: int) -> bool:
    try:
        signature(OPERATORS[name].apply).bind(*range(count))
    except TypeError:
        return False
    return count > 0
