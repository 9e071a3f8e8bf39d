"""Without keys, only this keeps the pages of other sites, in a local browser, from patients."""

import ipaddress
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from cxrdraft.service.http.access import PROBES
from cxrdraft.service.http.problems import Problem, respond
from cxrdraft.service.settings import Settings

_READING = ("GET", "HEAD", "OPTIONS")  # a browser hides their answers from other origins


class OwnOrigin:
    """Refuses a request that another origin's page sent, or that came under a foreign name.

    A foreign name is how a page reads from here: it has its own name resolve to this address.
    """

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._settings = settings
        self._named = {_hostname(f"//{host.split('//')[-1]}") for host in settings.allowed_hosts}
        self._named.discard("")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and (problem := self._objection(scope)):
            return await respond(Request(scope), problem)(scope, receive, send)
        await self._app(scope, receive, send)

    def _objection(self, scope: Scope) -> Problem | None:
        headers = Headers(scope=scope)
        probe = scope["path"].removeprefix(scope.get("root_path", "")) in PROBES
        if not (probe or self._is_our_host(headers.get("host"), scope)):
            detail = "This service has no keys, and is not known by this name. Name a proxy's host"
            return Problem(403, "foreign_host", f"{detail} in CXRDRAFT_ALLOWED_HOSTS.")
        if scope["method"] not in _READING and not self._is_our_origin(headers):
            detail = "A page of another origin sent this. If it may, list its origin"
            return Problem(403, "foreign_origin", f"{detail} in CXRDRAFT_CORS_ORIGINS.")
        return None

    def _is_our_host(self, host: str | None, scope: Scope) -> bool:
        if host is None or (self._settings.allow_no_auth and not self._named):
            return True
        name, (bound, _) = _hostname(f"//{host}"), scope.get("server") or (None, None)
        with suppress(ValueError):
            if ipaddress.ip_address(name).is_loopback:
                return True
        return name in {"localhost", bound, self._settings.host.lower(), *self._named}

    def _is_our_origin(self, headers: Headers) -> bool:
        origin = headers.get("origin", "").lower()
        if {origin, "*"} & set(self._settings.cors_origins):
            return True
        if site := headers.get("sec-fetch-site"):
            return site in ("same-origin", "none")
        # Browsers say that only over HTTPS and to loopback. Programs send no Origin either.
        hosts = [headers.get(name, "").lower() for name in ("host", "x-forwarded-host")]
        own = origin.partition("//")[2] in filter(None, hosts)
        return not origin or own or _hostname(origin) in self._named


def _hostname(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
