"""Trees to text that parses back to them."""

from tieout.domain.quantity import PERCENT
from tieout.domain.query import Comparison, Condition, Measure, Order, Query, QuerySpec
from tieout.finance.queries import periods
from tieout.finance.queries.functions import FUNCTIONS
from tieout.finance.queries.lexing import quoted

_SIGNS = {"add": ("+", 1), "subtract": ("-", 1), "multiply": ("*", 2), "divide": ("/", 2)}
_SIGNED, _WHOLE = 3, 4


def as_spec(query: Query) -> QuerySpec:
    return QuerySpec(
        measures=tuple(map(spell, query.measures)),
        companies=query.companies,
        company_list=query.company_list,
        periods=tuple(map(periods.spell, query.periods)),
        where=spell_condition(query.where) if query.where else None,
        order_by=", ".join(map(_order, query.order_by)) or None,
        limit=query.limit,
        define=tuple(map(_definition, query.define)),
        dataset=query.dataset,
        group_by=tuple(map(spell, query.group_by)),
    )


def in_a_line(spec: QuerySpec) -> str:
    """For people to read in a list of questions."""
    named = {
        "": ", ".join(spec.measures),
        "of": ", ".join(filter(None, (*spec.companies, spec.company_list, spec.dataset))),
        "for": ", ".join(spec.periods),
        "where": spec.where,
        "by": ", ".join(spec.group_by),
        "order by": spec.order_by,
        "limit": spec.limit,
    }
    return " ".join(f"{word} {part}".strip() for word, part in named.items() if part)


def spell(measure: Measure) -> str:
    return _spell(measure)[0]


def spell_condition(condition: Condition) -> str:
    if isinstance(condition, Comparison):
        left, right = spell(condition.left), spell(condition.right)
        return f"contains({left}, {right})" if condition.sign == "contains" else f"{left} {condition.sign} {right}"
    if condition.op in ("every", "any"):
        arguments = (spell_condition(condition.parts[0]), *map(periods.spell, condition.periods))
        return f"{condition.op}({', '.join(arguments)})"
    parts = [
        spell_condition(part) if isinstance(part, Comparison) or part.op not in ("and", "or") else _bracketed(part)
        for part in condition.parts
    ]
    return f"not {parts[0]}" if condition.op == "not" else f" {condition.op} ".join(parts)


def _bracketed(condition: Condition) -> str:
    return f"({spell_condition(condition)})"


def _order(order: Order) -> str:
    text, binding = _spell(order.measure)
    if order.descending:
        return f"-{text}" if binding == _WHOLE else f"-({text})"
    return f"+({text})" if text.lstrip("(").startswith("-") else text


def _definition(defined: Measure) -> str:
    name = defined.metric or ("days" if defined.text == "days" else quoted(defined.text))
    return f"{name} = {spell(defined.args[0])}"


def _spell(measure: Measure) -> tuple[str, int]:
    """With how tightly it binds."""
    op, text = measure.op, measure.text
    if op in _SIGNS:
        sign, binding = _SIGNS[op]
        return f" {sign} ".join(_operand(arg, binding + (at > 0)) for at, arg in enumerate(measure.args)), binding
    match op:
        case None | "words" if measure.metric:
            is_narrowed = measure.qualifiers == (text,)
            named = f"{measure.metric}({quoted(text)})" if is_narrowed else quoted(text)
            return named if measure.qualifiers else measure.metric, _WHOLE
        case None | "words" | "text":
            return quoted(text), _WHOLE
        case "constant":
            unit = {None: "", PERCENT: PERCENT}.get(measure.unit, f" {measure.unit}")
            return f"{measure.value:f}{unit}", _SIGNED if (measure.value or 0) < 0 else _WHOLE
        case "attribute" | "days":
            return text if op == "attribute" else op, _WHOLE
        case "period":
            return periods.spell(measure.periods[0]), _WHOLE
        case "negate":
            return f"-{_operand(measure.args[0], _WHOLE)}", _SIGNED
        case "label":
            return f"{spell(measure.args[0])} as {quoted(text)}", 0
        case "at" | "of":
            place = periods.spell(measure.periods[0]) if op == "at" else quoted(text)
            return f"{_operand(measure.args[0], _WHOLE)}[{place}]", _WHOLE
    takes_text = op in FUNCTIONS and any("t" in form for form in FUNCTIONS[op].forms)
    arguments = [*map(spell, measure.args), *map(periods.spell, measure.periods)]
    arguments += [quoted(text)] if text and takes_text else [f"{measure.value:f}"] if measure.value else []
    return f"{op}({', '.join(arguments)})", _WHOLE


def _operand(measure: Measure, least: int) -> str:
    text, binding = _spell(measure)
    return text if binding >= least else f"({text})"
