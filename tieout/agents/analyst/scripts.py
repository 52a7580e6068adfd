"""Code that a model writes: what it is told, what is refused unrun, and when a result may be believed."""

import ast
import json
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any

from tieout.agents.analyst.names import canonical
from tieout.agents.analyst.text import WORDS
from tieout.domain.analysis import Material, Script
from tieout.domain.dataset import Records
from tieout.inference.language import Model, one_of, record
from tieout.sandbox import Sandbox

_PROMPT = WORDS["prompt"]
_SCHEMA = record(code={"type": "string"}, unit=one_of("percent", "number", "text"))
_CONVENTIONS = {*map(float, range(13)), 0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99, 52, 100, 250, 252, 360, 365, 365.25}
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_NUMERIC = re.compile(r"\s*[-+]?[\d,_]*\.?\d+(?:e[-+]?\d+)?%?\s*")
_DATE = re.compile(r"(?:19|20)\d\d(?:-\d\d(?:-\d\d)?(?:/[\d-]{10})?|Q[1-4])?")
_LABEL = re.compile(r"[^\W\d]{1,20}(?: [^\W\d]{1,20}){0,2}")
_MOST_RESULTS = 12
_MOST_COLUMNS = 40
_VALUES_SHOWN = 8


def compose(model: Model, question: str, material: Material, approach: int, failed: Script | None) -> Script:
    """Each approach is written without sight of the other."""
    told = [*map(_described, material.tables), f"Question: {question}", _PROMPT["approaches"][approach]]
    if failed:
        told.append(_PROMPT["repair"].format(code=failed.code, fault=failed.fault))
    reply = model.ask("code", _PROMPT["instructions"], "\n\n".join(told), _SCHEMA, max_tokens=700)
    script = Script(reply["code"].strip().removeprefix("```python").strip("`\n"), reply["unit"])
    return replace(script, fault=_refusal(script.code, question, material))


def _described(table: Records) -> str:
    """No figure is shown, so that none can be copied."""
    lines = [f"DataFrame `{table.name}`, {len(table.rows)} rows. {_PROMPT['tables'].get(table.name, '')}"]
    for at, column in enumerate(table.columns[:_MOST_COLUMNS]):
        values = list(dict.fromkeys(value for row in table.rows if (value := row[at])))
        if column.type == "text":
            detail = json.dumps([value[:40] for value in values[:_VALUES_SHOWN]], ensure_ascii=False)
        else:
            detail = f"{min(values)} to {max(values)}" if values and column.type == "date" else column.unit or ""
        lines.append(f"- {json.dumps(column.name, ensure_ascii=False)}: {column.type} {detail}")
    return "\n".join(lines)


def _refusal(code: str, question: str, material: Material) -> str | None:
    try:
        nodes = list(ast.walk(ast.parse(code)))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return f"It is not valid Python: {error}"
    if not {node.id for node in nodes if isinstance(node, ast.Name)} & {table.name for table in material.tables}:
        return "It reads none of the DataFrames."
    asked = [float(number) for number in _NUMBER.findall(canonical(question).replace(",", ""))]
    years = {float(text[:4]) for text in _texts(material) if _DATE.fullmatch(text)}
    scaled = (number * scale for number in asked for scale in (1, 0.01, 1e3, 1e4, 1e6, 1e8, 1e9))
    allowed = {*_CONVENTIONS, *years, *scaled, *(1 + sign * number / 100 for number in asked for sign in (1, -1))}
    typed = [n for n in _literals(nodes, _texts(material)) if not any(math.isclose(n, each) for each in allowed)]
    return f"It types in the figure {typed[0]:g}. Read figures from the DataFrames." if typed else None


def _literals(nodes: list[ast.AST], texts: set[str]) -> Iterator[float]:
    for value in (node.value for node in nodes if isinstance(node, ast.Constant)):
        if isinstance(value, int | float):
            yield float(min(value, 1e300))
        elif isinstance(value, str) and value not in texts and _NUMERIC.fullmatch(value):
            yield abs(float(re.sub(r"[,_%]", "", value)))


def _texts(material: Material) -> set[str]:
    """The names and dates that the tables hold."""
    return {
        text
        for table in material.tables
        for at, column in enumerate(table.columns)
        for text in (column.name, *(row[at] for row in table.rows if column.type != "number"))
        if text
    }


def execute(sandbox: Sandbox, script: Script, material: Material) -> Script:
    ran = rerun(sandbox, script, material)
    if ran.fault or ran.unit == "text":
        return ran
    # However a figure is disguised, it stays the same when the data changes.
    fixed = {result for result in ran.result if Decimal(result[1])} or set(ran.result)
    for every in (3, 2):
        disturbed = replace(material, tables=tuple(_disturbed(table, every) for table in material.tables))
        if not (fixed := fixed & set(rerun(sandbox, script, disturbed).result)):
            return ran
    return replace(ran, result=(), fault="Its result does not depend on the data.")


def rerun(sandbox: Sandbox, script: Script, material: Material) -> Script:
    run = sandbox.run(script.code, material.tables)
    script = Script(script.code, script.unit, output=run.output, rest=run.rest)
    if run.error:
        return replace(script, fault=run.error)
    results: dict[str, Any] = run.result if isinstance(run.result, dict) else {"": run.result}
    known = _texts(material)

    def is_known(text: Any) -> bool:
        return isinstance(text, str) and (text in known or _DATE.fullmatch(text) is not None)

    are_labelled = all(not label or is_known(label) or _LABEL.fullmatch(label.replace("_", " ")) for label in results)
    if are_labelled and 0 < len(results) <= _MOST_RESULTS:
        if all(type(value) in (int, float) and abs(value) < 1e18 for value in results.values()):
            figures = tuple((label, f"{Decimal(f'{value:.15g}'):f}") for label, value in results.items())
            return replace(script, result=figures, unit="percent" if script.unit == "percent" else "number")
        if all(map(is_known, results.values())):
            return replace(script, result=tuple(results.items()), unit="text")
    return replace(
        script, fault="`result` must be a number, a name or date from the data, or a small dict of one kind."
    )


def _disturbed(table: Records, every: int) -> Records:
    """Less one row in `every`, and with all figures moved by differing shares."""

    def moved(at: int, cell: str | None, kind: str) -> str | None:
        return str(float(cell) * (1.1 + at * 37 % 101 / 400)) if cell and kind == "number" else cell

    rows = tuple(
        tuple(moved(at, cell, column.type) for cell, column in zip(row, table.columns, strict=True))
        for at, row in enumerate(table.rows)
        if at % every != 1
    )
    return replace(table, rows=rows)


def agree(first: Script, second: Script) -> bool:
    """One figure may go by any label; several must go by the same."""
    ours, theirs = (dict(each.result) if len(each.result) != 1 else {"": each.result[0][1]} for each in (first, second))
    if not ours or first.unit != second.unit or ours.keys() != theirs.keys():
        return False
    if first.unit == "text":
        return ours == theirs
    return all(math.isclose(float(ours[label]), float(theirs[label]), rel_tol=1e-7, abs_tol=1e-12) for label in ours)


def are_alike(first: Script, second: Script) -> bool:
    """The same program twice is one opinion."""
    return ast.dump(ast.parse(first.code)) == ast.dump(ast.parse(second.code))
