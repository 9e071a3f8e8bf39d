"""Fixtures for a folder of tests that are not about the model. Its conftest.py imports them."""

from functools import cache

import pytest

from cxrdraft import Drafter

_load = cache(Drafter.load)


@pytest.fixture(scope="session")
def drafter():
    """The fast model with the default bank."""
    return _load("fast", device="cpu")


@pytest.fixture(autouse=True)
def commands_use_fast(monkeypatch):
    monkeypatch.setenv("CXRDRAFT_MODEL", "fast")
