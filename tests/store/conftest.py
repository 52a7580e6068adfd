from contextlib import nullcontext

import pytest

from tests import servers
from tieout.store import Store


@pytest.fixture(scope="module", params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def store(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    with servers.postgresql() if request.param == "postgresql" else nullcontext(f"sqlite:///{folder / 'db'}") as url:
        yield Store(url, folder / "originals")
