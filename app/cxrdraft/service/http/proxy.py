"""Serving below a path of a reverse proxy."""

from starlette.types import ASGIApp, Receive, Scope, Send


class RootPath:
    """Puts back the prefix if the proxy stripped it: mounts and redirects need the whole path."""

    def __init__(self, app: ASGIApp, prefix: str) -> None:
        self._app = app
        self._prefix = prefix

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and self._prefix:
            scope["root_path"] = self._prefix
            if not f"{scope['path']}/".startswith(f"{self._prefix}/"):
                scope["path"] = self._prefix + scope["path"]
        await self._app(scope, receive, send)
