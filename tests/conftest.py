import gc
from functools import partial
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"

# With all that the tests import, one full collection takes a second.
gc.set_threshold(*gc.get_threshold()[:2], 200)


@pytest.fixture(scope="session", autouse=True)
def less_waiting():
    """In this process, SQLite does not wait for the disk, and workers look for jobs more often."""
    from cxrdraft.service.engine import worker
    from cxrdraft.store import database

    configure = database._configure_sqlite

    def without_sync(connection, record):
        configure(connection, record)
        connection.execute("PRAGMA synchronous = OFF")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(database, "_configure_sqlite", without_sync)
        patch.setattr(worker, "_POLL_S", 0.15)
        yield


@pytest.fixture(scope="session")
def shared():
    """The real data sets, which a clone does not have."""
    if not SHARED.is_dir():
        pytest.skip("needs the real films and reports in ../shared/data")
    return SHARED


@pytest.fixture(scope="session")
def chest():
    """The path of a real frontal chest that every install has."""
    from pydicom.data import get_testdata_file

    return Path(get_testdata_file("RG1_UNCR.dcm"))


@pytest.fixture(scope="session")
def pixels(chest):
    """The chest as it is shown, from 0 to 1."""
    from cxrdraft.imaging import read_radiograph

    return read_radiograph(chest.read_bytes()).pixels


@pytest.fixture(scope="session")
def default_drafter():
    """The default model with the default bank."""
    from cxrdraft import Drafter

    return Drafter.load(device="cpu")


@pytest.fixture(scope="session")
def drafter(default_drafter):
    """A folder of tests that are not about the model has `fast_model.drafter` in its place."""
    return default_drafter


@pytest.fixture(scope="session")
def example_index(tmp_path_factory):
    """The folder of the example bank, built for the default model."""
    from cxrdraft import paths
    from cxrdraft.inference.folder import ModelFolder
    from cxrdraft.lab.banks.build import build_bank

    folder = tmp_path_factory.mktemp("banks") / "example"
    build_bank(paths.shipped("index/example.yaml"), folder, ModelFolder.open(), "cpu")
    return folder


@pytest.fixture(scope="session")
def film(default_drafter, chest):
    """The chest, read and encoded once: (exam, encoding)."""
    exam = default_drafter.read([chest.read_bytes()])
    return exam, default_drafter.encode([exam.views[0].square])[0]


@pytest.fixture(scope="session")
def draft(default_drafter, film):
    """Drafts the chest with the model's probabilities set by hand."""
    from drafts import draft_of

    return partial(draft_of, default_drafter, film)
