"""The facts whose labels come nearest to a question's words, though they may share none."""

from tieout.agents.binder.learned import reports
from tieout.agents.binder.learned.scorer import is_loose, shipped
from tieout.agents.binder.learned.shortlist import shortlist
from tieout.agents.binder.learned.sought import Sought
from tieout.agents.retriever.scope import Scope
from tieout.domain.fact import Fact
from tieout.domain.question import Operation, Question
from tieout.finance.metrics import METRICS
from tieout.store.shelf import Shelf

_MOST_COMPANIES = 3
_MOST_NAMES = 6


def is_loose_look_up(question: Question) -> bool:
    """The dictionary has its figure, but the scorer should say whether that is the one meant."""
    if question.operation is not Operation.VALUE or question.parts or question.definitions:
        return False
    are_lines = all(each.metric in METRICS for each in question.measures)
    return are_lines and len(question.periods) < 2 and len(question.entities) < 2 and is_loose(question)


def by_meaning(question: Question, scope: Scope, shelf: Shelf) -> list[Fact]:
    """For each company: the shortlist of the question, and of each name that it calculates with."""
    companies = list(dict.fromkeys(each.profile.company for each in scope.documents))
    if len(companies) > _MOST_COMPANIES or question.wants_research:
        return []
    found, lexicon = [], shipped().lexicon
    for company in companies:
        own = reports.worth_reading(
            [each for each in scope.documents if each.profile.company == company], question.periods, shelf.size
        )
        among = [reports.labels_of(each, shelf, lexicon.vocabulary) for each in own]
        for sought in _sought(question):
            found += [each for _, each in shortlist(sought, among, lexicon, reports.latest(own))]
    return shelf.facts(found)


def _sought(question: Question) -> list[Sought]:
    sought = []
    for part in question.parts or (question,):
        sought.append(Sought.of(part))
        names = [leaf for each in part.measures for leaf in each.leaves if leaf.qualifiers]
        periods = list(part.periods)
        if len(periods) == 1 and part.operation in (Operation.CHANGE, Operation.GROWTH):
            periods.append(periods[0].shifted(-12))
        if len(periods) > 1 or part.measures != tuple(names[:1]):
            sought += [Sought.line(name, period, part.basis) for name in names for period in periods]
    return sought[:_MOST_NAMES]
