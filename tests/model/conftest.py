import pytest

from tests.harness import Team
from tests.model.documents import HARLOWE, PELLAM
from tests.scripted_model import stack_with_model


@pytest.fixture(scope="package")
def served(tmp_path_factory):
    with stack_with_model(tmp_path_factory.mktemp("data"), seconds=5, vectors=False) as (stack, model):
        team = Team.new(stack)
        team.add(HARLOWE, "harlowe.md")
        team.add(PELLAM, "pellam.md")
        yield team, model


@pytest.fixture
def desk(served):
    return served[0]


@pytest.fixture
def model(served):
    with served[1].script() as scripted:
        yield scripted
