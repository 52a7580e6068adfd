import pytest

from tieout.store import Store


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    return Store(f"sqlite:///{folder / 'tieout.db'}", folder / "originals")
