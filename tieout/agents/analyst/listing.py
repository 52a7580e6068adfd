"""The code of a registered calculation, for whoever asks how a figure was computed."""

import inspect
from collections.abc import Sequence
from dataclasses import asdict

from tieout.domain.analysis import Blend, Finding
from tieout.domain.query import QuerySpec
from tieout.domain.series import Series
from tieout.finance.series import FUNCTIONS, portfolio

_MOST_LISTED = 70
_IMPORTS = "from tieout.finance.series.measures import *"


def of_finding(finding: Finding, operands: Sequence[Series]) -> str:
    """It runs as it stands. Series too long to list are `operands` of the analysis in the trace."""
    function = FUNCTIONS[finding.function]
    arguments = "*series"
    if finding.blend:
        arguments = f"portfolio(*series, rebalanced={finding.blend is Blend.REBALANCED})"
    if finding.risk_free is not None:
        arguments += f", {finding.risk_free!r}"
    if all(len(series.dates) <= _MOST_LISTED for series in operands):
        inputs = "series = [\n" + "".join(f"    {_literal(series)},\n" for series in operands) + "]"
    else:
        inputs = f"series = [analysis.operands[at].series for at in {list(finding.operands)}]  # from the trace"
    sources = [inspect.getsource(portfolio)] * bool(finding.blend) + [inspect.getsource(function)]
    return "\n".join([f"{_IMPORTS}\n", *sources, inputs, f"result = {finding.function}({arguments})"])


def of_query(spec: QuerySpec) -> str:
    """As the Python client would ask it."""
    fields = {name: list(part) if isinstance(part, tuple) else part for name, part in asdict(spec).items() if part}
    return "result = client.query(\n" + "".join(f"    {name}={part!r},\n" for name, part in fields.items()) + ")"


def _literal(series: Series) -> str:
    dates, values = (" ".join(map(str, column)) for column in (series.dates, series.values))
    return (
        f"Series({series.name!r}, (*map(date.fromisoformat, {dates!r}.split()),), (*map(Decimal, {values!r}.split()),))"
    )
