"""A catalog that has been mended change by change answers as one made afresh."""

from datetime import UTC, datetime, timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from tieout.agents.understanding import understand
from tieout.domain.access import Scope
from tieout.domain.company import RegisterEntry
from tieout.domain.document import Document, Profile, State
from tieout.store.catalog import Catalog

START = datetime(2025, 1, 1, tzinfo=UTC)
COMPANIES = ["Harlowe Freight, Inc.", "Harlowe Foods, Inc.", "Harl Ltd", "澄川医疗股份有限公司", None]
ENTRIES = [RegisterEntry("c_1", COMPANIES[0], COMPANIES[0], aliases=("the hauler",))]
SCOPES = [
    Scope(pin, company, ids, as_of)
    for pin in (None, "Harlowe Freight", "c_1")
    for company in (None, "Harlowe", "澄")
    for ids in (None, ("d0", "d1", "d2"))
    for as_of in (None, START + timedelta(3))
]


def document(number, company=COMPANIES[0], state=State.EFFECTIVE, day=0, public=True, supersedes=None):
    published = START + timedelta(day)
    return Document(f"d{number}", f"notes{number}.txt", state, START, published, Profile(company), public, supersedes)


documents = st.builds(
    document,
    st.integers(0, 7),
    st.sampled_from(COMPANIES),
    st.sampled_from([State.EFFECTIVE, State.EFFECTIVE, State.WITHDRAWN]),
    st.integers(0, 4),
    st.booleans(),
    st.sampled_from([None, "d0"]),
)


def answers(catalog):
    visible = [catalog.visible(scope) for scope in SCOPES]
    return [(each, each.by_id, each.companies, each.about(None, COMPANIES[0])) for each in visible], [
        catalog.successors(scope) for scope in SCOPES
    ]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(documents, max_size=14))
def test_a_mended_catalog_equals_a_fresh_one(changes):
    catalog = Catalog.empty()
    for version, change in enumerate([document(0), *changes], 1):
        catalog = catalog.changed(version, [change], ENTRIES)
        assert answers(catalog) == answers(Catalog.empty().changed(1, catalog.documents.values(), ENTRIES))
        earlier = catalog.visible(Scope(as_of=START + timedelta(2)))
        alone = Catalog.empty().changed(1, earlier).visible(Scope())
        assert (earlier.companies, earlier.about(*COMPANIES)) == (alone.companies, list(alone))


def test_a_change_leaves_the_catalog_before_it_as_it_was():
    before = Catalog.empty().changed(1, [document(0)])
    assert before.visible(Scope()).companies == (COMPANIES[0],)
    before.changed(2, [document(0, state=State.WITHDRAWN), document(1, COMPANIES[1])])
    assert before.visible(Scope()).about(*COMPANIES) == [document(0)]


def test_a_filter_finds_companies_by_the_start_of_their_names_or_by_an_alias():
    catalog = Catalog.empty().changed(1, [document(*each) for each in enumerate(COMPANIES)], ENTRIES)
    expected = {"Harlowe": ["d0", "d1"], "Harl": ["d2"], "澄": ["d3"], "The Hauler": ["d0"], "Har": [], "": []}
    assert {name: list(catalog.visible(Scope(company=name)).by_id) for name in expected} == expected


def test_a_question_knows_a_company_from_its_upload_to_its_withdrawal_and_not_before_its_time():
    def meant(catalog, **scope):
        question = understand("What was Harlowe's revenue?", catalog.visible(Scope(**scope)), {}, START)
        return question.entities or question.choices

    catalog = Catalog.empty().changed(1, [document(0), document(1), document(2)])
    assert meant(catalog) == (COMPANIES[0],)
    catalog = catalog.changed(2, [document(3, COMPANIES[1], day=9)])
    assert meant(catalog) == (COMPANIES[1], COMPANIES[0])
    assert meant(catalog, as_of=START) == (COMPANIES[0],)
    assert meant(catalog.changed(3, [document(3, COMPANIES[1], State.WITHDRAWN)])) == (COMPANIES[0],)
