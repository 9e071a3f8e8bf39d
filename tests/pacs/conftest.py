import pytest

from cxrdraft.store.drafts import Store
from fast_model import commands_use_fast, drafter
from pacs_servers import postgres
from serving import new_database


@pytest.fixture(scope="session")
def cluster():
    with postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/new folder/drafts.sqlite"
    return request.getfixturevalue("cluster").database()


@pytest.fixture
def store(database_url, tmp_path):
    if database_url.startswith("sqlite"):
        (folder := tmp_path / "new folder").mkdir()
        new_database(folder)
    with Store(database_url) as opened:
        yield opened
