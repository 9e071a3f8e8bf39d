"""Gives each request an id, a line in the log and a count in the metrics."""

import logging
import re
import time
import uuid
from http import HTTPMethod

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cxrdraft.service.monitoring.logs import request_id
from cxrdraft.service.monitoring.metrics import Metrics

log = logging.getLogger("cxrdraft.service.access")  # the name that operators filter on

_USABLE_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
PROBES = ("/healthz", "/readyz", "/metrics")


class AccessLog:
    """Records the route's template, never the path or query: those hold UIDs and indications."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        sent = Headers(scope=scope).get("x-request-id", "")
        identifier = sent if _USABLE_ID.fullmatch(sent) else uuid.uuid4().hex
        scope.setdefault("state", {})["request_id"] = identifier
        # Not reset: each request has its own task, and the server logs a bug after this returns.
        request_id.set(identifier)
        started = time.perf_counter()
        answered = False

        async def send_and_record(message: Message) -> None:
            nonlocal answered
            if message["type"] == "http.response.start":
                answered = True
                self._record(scope, message["status"], time.perf_counter() - started)
                headers = MutableHeaders(scope=message)
                headers["X-Request-ID"] = identifier
                headers.setdefault("Cache-Control", "no-store")
                headers.setdefault("X-Content-Type-Options", "nosniff")
            await send(message)

        try:
            await self._app(scope, receive, send_and_record)
        finally:
            if not answered:
                self._record(scope, 500, time.perf_counter() - started)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        route = getattr(scope.get("route"), "path", "unmatched")
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        self._metrics.requests.labels(method, route, status).inc()
        self._metrics.request_seconds.labels(route).observe(seconds)
        line = {"method": method, "route": route, "status": status, "ms": round(seconds * 1000, 1)}
        if code := scope["state"].get("code"):
            self._metrics.refusals.labels(code).inc()
            line["code"] = code
        log.log(logging.DEBUG if route in PROBES else logging.INFO, "request", extra=line)
