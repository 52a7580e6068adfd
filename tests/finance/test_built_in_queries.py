import pytest

from tieout.agents.judgement.choices import choices_for
from tieout.finance import vocabulary
from tieout.finance.queries import built_in, printing, validation
from tieout.finance.words import has_hanzi


@pytest.mark.parametrize("name", vocabulary.load("queries"))
def test_every_built_in_query_is_valid_and_worded_in_both_languages(name):
    for language in ("en", "zh"):
        stored = built_in.queries(language)[name]
        query = validation.read(stored.query)
        assert validation.read(printing.as_spec(query)) == query
        labels = [stored.title, *(measure.text for measure in query.measures if measure.op == "label")]
        assert all(label and has_hanzi(label) == (language == "zh") for label in labels)


def test_a_judgement_takes_its_figures_from_its_stored_query_and_then_from_an_operators_own():
    subjects = vocabulary.load("judgements")["subjects"]
    assert all(built_in.metrics(subject["query"]) for subject in subjects.values())

    def ids(subject):
        return [[measure.metric for measure in choice] for choice in choices_for(subject, (), set())]

    extended = subjects["liquidity"] | {"rests_on": [["cash_ratio"]]}
    assert ids(extended) == [["current_ratio", "quick_ratio"], ["current_ratio"], ["cash_ratio"]]
    assert ids({"rests_on": [["goodwill"]]}) == [["goodwill"]]
