"""The operator's routes for deliveries that a receiver refused."""

from typing import Annotated

from fastapi import APIRouter, Query

from cxrdraft.reports.value import Value
from cxrdraft.service.dependencies import StoreDep
from cxrdraft.service.http.problems import documented
from cxrdraft.store.parked import Parked, give_up, list_parked, send_again

_REPORT = Query(pattern=r"^[A-Za-z0-9_-]{1,64}$", description="A report's id.")

router = APIRouter(prefix="/deliveries/parked", tags=["pacs"], responses=documented(503))


class Changed(Value):
    """How many deliveries a request changed."""

    count: int


@router.get("")
def parked_deliveries(store: StoreDep) -> list[Parked]:
    """The deliveries that are not tried again unless asked, each with the receiver's reason."""
    return list_parked(store.database)


@router.post("/retry")
def retry_deliveries(store: StoreDep, report: Annotated[str | None, _REPORT] = None) -> Changed:
    """Send again the parked deliveries of one report, or all of them."""
    return Changed(count=send_again(store.database, report))


@router.delete("")
def drop_deliveries(store: StoreDep, report: Annotated[str, _REPORT]) -> Changed:
    """Give up the parked deliveries of one report, which retention then no longer spares."""
    return Changed(count=give_up(store.database, report))
