import pytest

from cxrdraft.reports.requests import Revision
from drafts import texts


@pytest.fixture(scope="session")
def revise(drafter):
    return lambda report, **change: drafter.revise(report, Revision(**change))


@pytest.fixture(scope="session")
def add(revise):
    """Types sentences at the end of a section, as the page does."""

    def add(report, *typed, to="findings"):
        return revise(report, **{to: [*texts(getattr(report.sections, to)), *typed]}, mend=True)

    return add
