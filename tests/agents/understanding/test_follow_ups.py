from datetime import UTC, datetime
from decimal import Decimal

import pytest

from tieout.agents.memory import remember
from tieout.agents.understanding import understand
from tieout.domain.document import Document, Kind, Profile, State
from tieout.domain.period import Period
from tieout.domain.plan import Outcome, Task
from tieout.domain.quantity import Quantity
from tieout.domain.question import Operation
from tieout.finance.programs import constant

NOW = datetime(2025, 9, 15, tzinfo=UTC)
HARLOWE, TAMSIN = "Harlowe Freight", "Tamsin Foods"
DOCUMENTS = [
    Document(name, f"{name}.pdf", State.EFFECTIVE, NOW, NOW, Profile(name, kind=Kind.ANNUAL, period=Period(2024)))
    for name in (HARLOWE, TAMSIN)
]
A_FIGURE = [Outcome(Task("revenue", program=constant(1)), Quantity(Decimal(1)))]


def last_of(*questions, unanswered=None):
    conversation = None
    for question in questions:
        query = understand(question, DOCUMENTS, {}, NOW, conversation)
        conversation = remember(conversation, query, [] if question == unanswered else A_FIGURE)
    return query


@pytest.mark.parametrize(("question", "extreme"), [("Which is bigger?", "largest"), ("哪个更低", "smallest")])
def test_which_is_bigger_compares_the_last_two_companies(question, extreme):
    query = last_of("Harlowe Freight revenue in 2024", "And Tamsin Foods?", question)
    assert (query.entities, query.metrics, query.extreme) == ((HARLOWE, TAMSIN), ("revenue",), extreme)


@pytest.mark.parametrize("question", ["By how much?", "高多少"])
def test_by_how_much_is_the_gap_between_the_two_compared(question):
    query = last_of("Harlowe Freight revenue in 2024", "And Tamsin Foods?", "Which is bigger?", question)
    assert (query.entities, query.operation, query.between) == ((HARLOWE, TAMSIN), Operation.CHANGE, True)


def test_two_years_of_one_company_are_compared_too():
    query = last_of("Harlowe Freight revenue in 2023", "And 2024?", "Which was higher?")
    assert ([period.year for period in query.periods], query.extreme) == ([2023, 2024], "largest")


def test_a_question_that_went_unanswered_is_not_compared():
    first = "Harlowe Freight revenue in 2024"
    assert last_of(first, "And Tamsin Foods?", "Which is bigger?", unanswered=first).entities == (TAMSIN,)
