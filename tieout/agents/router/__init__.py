"""Decides what kind of answer a question gets."""

from tieout.domain.query import Operation, Query, Route, Routing
from tieout.inference.encoder import Encoder


def route(query: Query, encoder: Encoder | None) -> Routing:
    if query.choices:
        return Routing(Route.CLARIFY)
    if any(cue in query.text.lower() for cue in ("why", "drove", "为什么", "为啥", "原因")):
        return Routing(Route.PASSAGE)
    by_operation = {Operation.VALUE: Route.FACT, Operation.COMPARE: Route.COMPARISON, Operation.TREND: Route.TREND}
    return Routing(by_operation.get(query.operation, Route.CALCULATION))
