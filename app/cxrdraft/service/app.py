"""The application: which routes there are, which need a key, and what lives as long as it does."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, nullcontext
from importlib.metadata import version

from fastapi import Depends, FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline

from cxrdraft.exchange.transport.mllp import MllpListener
from cxrdraft.pipeline import Drafter
from cxrdraft.service import pacs, page
from cxrdraft.service.api import (
    capture,
    health,
    readers,
    reports,
    routes,
    saving,
    versions,
)
from cxrdraft.service.auth.callers import require_editor, require_key
from cxrdraft.service.auth.sign_on import SignOn
from cxrdraft.service.delivery import routes as deliveries
from cxrdraft.service.delivery.courier import Courier
from cxrdraft.service.engine.drafting import Engine
from cxrdraft.service.feed import routes as signed_reports
from cxrdraft.service.feed.receiving import Feed
from cxrdraft.service.http.access import AccessLog
from cxrdraft.service.http.limits import BodyLimits
from cxrdraft.service.http.origins import OwnOrigin
from cxrdraft.service.http.problems import Problem, documented, handle_problems, respond
from cxrdraft.service.http.proxy import RootPath
from cxrdraft.service.monitoring.backlog import Backlog
from cxrdraft.service.monitoring.metrics import Metrics
from cxrdraft.service.settings import Settings
from cxrdraft.store.database import StoreFullError, StoreUnavailableError
from cxrdraft.store.drafts import Store

log = logging.getLogger(__name__)


def create_app(
    settings: Settings,
    drafter: Drafter | None = None,
    pacs_settings: pacs.PacsSettings | None = None,
) -> FastAPI:
    """The service. Without a `drafter`, it loads the one that `settings` names as it starts."""
    metrics = Metrics()
    hospital = pacs_settings or pacs.PacsSettings.load()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        loaded = drafter or await asyncio.to_thread(
            lambda: Drafter.load(settings.model, settings.index, settings.device).prepare_offers()
        )
        with Store(hospital.database_url) as store:
            app.state.feed = feed = Feed(store.database, hospital.hl7_encoding, metrics)
            port, senders = hospital.mllp_port, hospital.mllp_senders
            async with (
                aclosing(Engine(loaded, settings, metrics)) as engine,
                pacs.Pacs(hospital, store, engine) as link,
                Courier(hospital, store, link.archive, metrics),
                MllpListener(port, feed.answer, senders) if port else nullcontext(),
            ):
                app.state.store, app.state.engine, app.state.pacs = store, engine, link
                app.state.backlog = Backlog(store.database, hospital.destinations, metrics)
                yield

    app = FastAPIOffline(  # /docs with its own copy of Swagger UI, so that it needs no other host
        title="cxrdraft",
        summary="Unverified chest X-ray report drafts, quoted from real reports.",
        version=version("cxrdraft"),
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        lifespan=lifespan,
    )
    app.state.settings = settings
    app.state.metrics = metrics
    app.state.sign_on = SignOn(settings) if settings.oidc_issuer else None

    editor, not_silent = Depends(require_editor), Depends(pacs.refuse_if_silent)
    refusals = documented(401, 403, 422)
    for router in (pacs.router, deliveries.router, signed_reports.router):
        app.include_router(router, dependencies=[editor], responses=refusals)
    for router in (routes.router, reports.router, versions.router, saving.router, capture.router):
        app.include_router(router, dependencies=[editor, not_silent], responses=refusals)
    # The page asks for its films by POST, so its routes are open to viewers.
    app.include_router(
        page.router, dependencies=[Depends(require_key), not_silent], responses=refusals
    )
    app.include_router(readers.router)
    app.include_router(health.router)
    app.include_router(page.public)

    handle_problems(app)
    app.add_exception_handler(StoreUnavailableError, _store_is_down)
    if not settings.authenticates:
        app.add_middleware(OwnOrigin, settings)
    app.add_middleware(BodyLimits, settings, metrics)
    app.add_middleware(
        CORSMiddleware,
        allow_origins=settings.cors_origins,
        allow_methods=["*"],
        allow_headers=["*"],
        expose_headers=["Content-Disposition", "ETag", "Retry-After", "X-Request-ID"],
    )
    app.add_middleware(RootPath, settings.root_path)
    app.add_middleware(AccessLog, metrics)
    return app


async def _store_is_down(request: Request, error: Exception) -> Response:
    cause = "The database of drafts is unavailable."
    if isinstance(error, StoreFullError):
        log.error("%s", cause := str(error))
    detail = f"{cause} Send the request again later."
    return respond(request, Problem(503, "store_unavailable", detail, {"Retry-After": "5"}))
