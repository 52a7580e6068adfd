"""Which questions the parser's query answers. The rest stay as `understanding` read them."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from tieout.agents.parser import Parse, dates, parse
from tieout.agents.parser.assembly import Context
from tieout.agents.parser.labels import Kind
from tieout.domain.fact import Basis
from tieout.domain.plan import Conversation
from tieout.domain.query import EXPANSIONS, Measure, Periods, Query
from tieout.domain.question import Operation, Question
from tieout.domain.saved import CompanyList
from tieout.finance.queries import periods, validation
from tieout.finance.spelling import any_of
from tieout.finance.words import fold
from tieout.inference.encoder import Encoder

Lists = Callable[[], Iterable[CompanyList]]
_LEAST_TO_ASK_BACK = 0.25


def as_query(
    question: Question, context: Context, conversation: Conversation | None, encoder: Encoder | None, lists: Lists
) -> Question | None:
    """The question with its `query`, to be run, or to be asked back if `is_unsure`. None if it is not the parser's."""
    if question.wants_research or question.wants_draft or question.own_periods or not context.directory.companies:
        return None
    before = conversation.question if conversation else None
    context = replace(context, last=_last_query(before), implied=question.entities)
    parsed = parse(question.text, context, encoder)
    if not parsed.readings:
        return None
    best = parsed.readings[0]
    spec, unread = best.query, best.unread
    if parsed.kind is Kind.EDIT and before and before.query:
        if spec == before.query and not unread:  # A "yes" to what was asked back, or nothing to the point.
            return replace(before, text=question.text, unread=(), is_unsure=False) if before.is_unsure else None
        unread += before.unread
    elif not _is_for_a_table(validation.read(spec), parsed, question, context):
        return None
    if not spec.companies and (saved := _list_named(question.text, lists)):
        spec = replace(spec, companies=saved.companies)
        unread = tuple(words for words in unread if fold(words) not in fold(saved.name))
    is_unsure = bool(unread) or not parsed.is_likely
    is_of_one = parsed.kind is Kind.LOOKUP or (parsed.names_company and parsed.kind is not Kind.EDIT)
    if is_unsure and (is_of_one or parsed.confidence < _LEAST_TO_ASK_BACK):
        return None
    on_file = tuple(each for each in spec.companies if context.directory.documents.about(each))
    kept = {name: getattr(question, name) for name in ("scale", "decimals", "metrics", "measures", "periods")}
    return Question(question.text, question.language, on_file, **kept, unread=unread, query=spec, is_unsure=is_unsure)


def _is_for_a_table(query: Query, parsed: Parse, question: Question, context: Context) -> bool:
    """A figure, a run of years and a contest of a few companies are answered in sentences, with a verdict."""
    on_file = [each for each in query.companies if context.directory.documents.about(each)]
    is_lookup = parsed.kind is Kind.LOOKUP and bool(query.companies)
    if question.wants_reason or is_lookup or (query.companies and not on_file):
        return False
    if not query.companies:
        is_across = query.where or query.order_by or any(each.is_aggregate for each in query.measures)
        return len(context.directory.companies) > 1 and (parsed.kind is Kind.SCREEN or bool(is_across))
    if any(each.op in EXPANSIONS for each in query.measures):
        return True
    is_series = dates.is_several(query.periods)
    if len(query.companies) > 1:
        is_contest = len(query.measures) == 1 and not is_series and query.limit == (1 if query.order_by else None)
        return bool(query.where or query.measures[0].is_aggregate or not is_contest or _differs(query, question))
    is_by_year = all((each.first.months if each.first else each.months) in (0, 12) for each in query.periods)
    is_more = not is_by_year or len(query.measures) > 1 or _differs(query, question)
    return is_series and not (query.where or query.order_by) and is_more


def _differs(query: Query, question: Question) -> bool:
    """From the rules' reading, in a way in which the parser is the better judge."""
    leaves = [leaf for measure in query.measures for leaf in measure.leaves]
    if any(leaf.qualifiers for leaf in leaves):
        return False
    if question.unread or question.unexplained or not question.measures:
        return True
    if query.order_by:
        return question.extreme != ("largest" if query.order_by[0].descending else "smallest")
    count = sum(len(periods.listed(each)) or each.count or 0 for each in query.periods)
    is_plain = question.operation in (Operation.VALUE, Operation.TREND) and not question.extreme
    return is_plain and dates.is_several(query.periods) and count != len(question.periods)


def _last_query(before: Question | None) -> Query | None:
    """After a plain look-up too, since "and the last eight quarters?" makes a table of it."""
    if before is None or before.query:
        return validation.read(before.query) if before and before.query else None
    is_plain = before.operation in (Operation.VALUE, Operation.TREND, Operation.COMPARE) and before.basis == Basis()
    if not (is_plain and before.entities and before.measures) or before.parts or before.definitions or before.unread:
        return None
    if before.wants_research or any(each.op or each.qualifiers or not each.metric for each in before.measures):
        return None
    measures = tuple(Measure(metric=each.metric) for each in before.measures)
    return Query(measures, before.entities, periods=tuple(map(Periods.of, before.periods)))


def _list_named(text: str, lists: Lists) -> CompanyList | None:
    named = [
        each for each in lists() if each.companies and re.search(any_of([each.name.replace("_", " ")]), fold(text))
    ]
    return max(named, key=lambda each: len(each.name), default=None)
