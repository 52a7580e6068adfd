import os

import pytest


def pytest_configure():
    for name in [name for name in os.environ if name.startswith("TIEOUT_") and name != "TIEOUT_CACHE"]:
        del os.environ[name]


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    from tieout.runtime.settings import Settings
    from tieout.runtime.stack import running

    with running(Settings(data=tmp_path_factory.mktemp("data"))) as started:
        yield started


@pytest.fixture
def team(stack):
    from tests.harness import Team

    return Team.new(stack)


@pytest.fixture(scope="session")
def samples(stack):
    """A team with all the sample reports. Tests share it, so they only ask."""
    from tests.harness import SAMPLES, Team

    team = Team.new(stack)
    for document in [team.client.upload(path, wait=0, public=True) for path in sorted(SAMPLES.glob("*.pdf"))]:
        assert team.client.document(document.id, wait=120, indexed=True).indexed
    return team


@pytest.fixture(scope="session")
def opensearch():
    from tests import servers

    with servers.opensearch() as url:
        yield url
