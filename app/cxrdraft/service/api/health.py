"""The routes that an orchestrator and Prometheus call. They need no key and wait in no queue."""

from typing import Literal

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from cxrdraft.reports.report import Versions
from cxrdraft.reports.value import Value
from cxrdraft.service.dependencies import EngineDep

router = APIRouter(tags=["operations"])


class Health(Value):
    """The process is alive."""

    status: Literal["ok"] = "ok"


class CacheState(Value):
    """Where embeddings are cached. `up` is false while Redis is bypassed."""

    store: str
    up: bool


class Readiness(Value):
    """The model and the bank are loaded and warm."""

    status: Literal["ready"] = "ready"
    devices: dict[str, str]
    versions: Versions
    cache: CacheState


@router.get("/healthz")
async def healthz() -> Health:
    """Whether the process answers."""
    return Health()


@router.get("/readyz")
async def readyz(engine: EngineDep) -> Readiness:
    """What is serving, and on which devices. Losing Redis does not make a replica unready."""
    return Readiness(
        devices=engine.drafter.devices,
        versions=engine.drafter.versions,
        cache=CacheState(store=engine.store.name, up=engine.store.up),
    )


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def metrics(request: Request) -> Response:
    """Metrics in Prometheus's text format."""
    await request.app.state.backlog.refresh()
    body = generate_latest(request.app.state.metrics.registry)
    return Response(body, media_type=CONTENT_TYPE_LATEST)
