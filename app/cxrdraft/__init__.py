"""Chest X-ray report drafts, quoted from real reports.

The names here are the library's stable interface. Submodules may change in any release.
"""

from typing import TYPE_CHECKING

from cxrdraft.errors import CxrdraftError, RefusalError
from cxrdraft.reports.report import Report
from cxrdraft.reports.requests import Options
from cxrdraft.reports.retrieval import Query, Retrieval

if TYPE_CHECKING:
    from cxrdraft.pipeline import Drafter

__all__ = ["CxrdraftError", "Drafter", "Options", "Query", "RefusalError", "Report", "Retrieval"]


def __getattr__(name: str) -> "type[Drafter]":
    # Importing torch takes seconds, which `cxrdraft label` and `--help` should not pay.
    if name == "Drafter":
        from cxrdraft.pipeline import Drafter

        return Drafter
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
