import pytest

from cxrdraft import RefusalError
from cxrdraft.inference.exam.study import examine
from cxrdraft.inference.exam.view_check import ViewCheck
from cxrdraft.inference.folder import FAST, ModelFolder


@pytest.fixture(scope="session")
def view_check():
    return ViewCheck(ModelFolder.open(FAST))


@pytest.fixture(scope="session")
def exam_of(view_check):
    return lambda *files: examine(files, view_check)


@pytest.fixture(scope="session")
def outcome(exam_of):
    """The code with which files are refused, or "accepted"."""

    def outcome(*files):
        try:
            exam_of(*files)
        except RefusalError as error:
            return error.code
        return "accepted"

    return outcome
