import pytest

from tieout.agents import retriever
from tieout.agents.retriever import rerank, tables
from tieout.agents.retriever.features import Candidate
from tieout.agents.retriever.wanted import wanted_by
from tieout.domain.fact import Passage
from tieout.domain.plan import Evidence
from tieout.domain.question import Question

UNIONS = Question("Are the drivers unionized?")
COVERED = "Most of our drivers are covered by collective bargaining agreements that expire in 2026."


def passage(page, text, *section, **more):
    return Passage("d", page * 3, text, page, section, **more)


def ranked(question, *passages):
    return rerank.ranked(question, [Candidate(each, 1, 1, 1) for each in passages], {}, {"d": 1})


def quotes(question, *passages, likely_pages=1):
    sources = retriever.excerpts(question, Evidence(passages=passages, likely_pages=likely_pages))
    return [(source.page, source.quote) for source in sources]


@pytest.mark.parametrize("heading", ["Item 1A. Risk Factors", "Item 16. Form 10-K Summary"])
def test_a_risk_factor_or_exhibit_comes_after_the_same_words_in_the_report_proper(heading):
    own = passage(12, COVERED, "Item 1. Business")
    assert ranked(UNIONS, passage(11, COVERED, heading), own).passages[0] is own


def test_the_whole_companys_reason_comes_before_a_part_s():
    question = Question("Why did revenue fall?", wants_reason=True, metrics=("revenue",))
    part = passage(30, "Storage revenue fell 3%, primarily due to an empty depot.", "Results of Operations", "Storage")
    whole = passage(31, "Revenue fell 5%, primarily due to a strike.", "Results of Operations", "Consolidated")
    assert ranked(question, part, whole).passages[0] is whole


def test_a_second_page_is_likely_only_if_the_search_cannot_tell_it_from_the_first():
    first = passage(12, COVERED)
    assert ranked(UNIONS, first, passage(13, COVERED)).likely_pages == 2
    assert ranked(UNIONS, first, passage(13, "Our drivers are paid by the mile.")).likely_pages == 1


def test_only_the_likely_pages_are_quoted():
    pages = passage(12, COVERED), passage(40, "A union represents the drivers at our northern depots.")
    assert [page for page, _ in quotes(UNIONS, *pages)] == [12]
    assert [page for page, _ in quotes(UNIONS, *pages, likely_pages=2)] == [12, 40]


def test_a_page_that_only_points_elsewhere_gives_way_to_the_one_it_points_to():
    pointer = passage(20, "Legal Proceedings\nSee Note 9 for our legal proceedings.", "Legal Proceedings")
    note = passage(61, "In March, contractors filed a lawsuit against us over their pay.", "Note 9")
    assert quotes(Question("Does it face any legal proceedings?"), pointer, note) == [(61, note.text)]


def test_a_row_is_quoted_under_its_whole_header_and_not_under_another_rows_heading():
    header = "(in millions)\nThree months | Six months\n2024 | 2023 | 2024 | 2023"
    table = passage(
        7, f"{header}\nSales:\nHaulage | 1,200 | 1,100 | 2,300 | 2,100\nFuel | 9 | 8 | 17 | 15", is_table=True
    )
    assert [each.quote for each in tables.excerpt(table, [5], {})] == [f"{header}\nFuel | 9 | 8 | 17 | 15"]


def test_a_period_is_no_idea_and_a_proper_name_is_one():
    ideas = wanted_by(Question("Was there a fire at First Harbour in the first half of 2024?")).ideas
    assert [idea.own for idea in ideas] == [("fire",), ("first", "harbour")]


def test_how_something_is_done_asks_for_no_cause():
    assert not wanted_by(Question("How does it deliver its parcels?", wants_reason=True)).explaining
    assert wanted_by(Question("What dragged its deliveries down?")).explaining


def test_a_sentence_that_introduces_a_table_comes_with_it():
    opening = Passage("d", 4, "The restructuring liability of our depots is made up as follows:", 9)
    table = Passage("d", 5, "Cost | 2024\nSeverance | 1,200", 9, is_table=True)
    assert [quote for _, quote in quotes(Question("What is the restructuring liability?"), opening, table)] == [
        opening.text,
        table.text,
    ]
