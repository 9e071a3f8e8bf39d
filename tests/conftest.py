from functools import partial
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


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
def drafter():
    """The default model with the default bank."""
    from cxrdraft import Drafter

    return Drafter.load(device="cpu")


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
def film(drafter, chest):
    """The chest, read and encoded once: (exam, encoding)."""
    exam = drafter.read([chest.read_bytes()])
    return exam, drafter.encode([exam.views[0].square])[0]


@pytest.fixture(scope="session")
def draft(drafter, film):
    """Drafts the chest with the model's probabilities set by hand."""
    from drafts import draft_of

    return partial(draft_of, drafter, film)
