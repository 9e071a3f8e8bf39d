"""Bounds on request bodies, counted on the stream so that they hold for every route."""

import asyncio
from contextlib import suppress

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cxrdraft.service.http.problems import OverloadedError, Problem
from cxrdraft.service.monitoring.metrics import Metrics
from cxrdraft.service.settings import MIB, Settings

_LINGER_SECONDS = 5


class BodyLimits:
    """Bounds the size of each body, the wait for its next chunk, and all bodies held together."""

    def __init__(self, app: ASGIApp, settings: Settings, metrics: Metrics) -> None:
        self._app = app
        self._settings = settings
        self._max_body = settings.max_upload_mb * MIB
        self._max_held = max(settings.max_buffered_mb * MIB, self._max_body)
        self._held = 0
        metrics.buffered.set_function(lambda: self._held)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        declared = int(headers.get("content-length", 0))
        unread = declared > 0 or "transfer-encoding" in headers
        received = 0

        async def receive_within_limits() -> Message:
            nonlocal received, unread
            if not unread:
                return await receive()
            self._check_size(declared)
            message = await self._next_chunk(receive)
            unread = message.get("more_body", False)
            size = len(message["body"])
            received += size
            self._held += size
            self._check_size(received)
            if self._held > self._max_held:
                raise OverloadedError
            return message

        def release() -> None:
            nonlocal received
            self._held -= received
            received = 0

        async def send_and_linger(message: Message) -> None:
            last = message["type"] == "http.response.body" and not message.get("more_body")
            if last and unread:
                # Closing on a client that is still sending would reset the connection, and it
                # would never see why it was refused. So answer at once, but close later.
                release()
                await send({**message, "more_body": True})
                await _discard(receive)
                message = {"type": "http.response.body"}
            await send(message)

        try:
            await self._app(scope, receive_within_limits, send_and_linger)
        finally:
            release()

    def _check_size(self, size: int) -> None:
        if size > self._max_body:
            limit = self._settings.max_upload_mb
            detail = f"The body is over {limit} MiB. Send only the study's frontal images."
            raise Problem(413, "too_large", detail)

    async def _next_chunk(self, receive: Receive) -> Message:
        try:
            async with asyncio.timeout(self._settings.upload_timeout_seconds):
                message = await receive()
        except TimeoutError:
            detail = "The upload stalled. Send it again, with a Content-Length that is true."
            raise Problem(408, "upload_stalled", detail, {"Connection": "close"}) from None
        if message["type"] == "http.disconnect":
            raise Problem(400, "disconnected", "The client left before its upload ended.")
        return message


async def _discard(receive: Receive) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(_LINGER_SECONDS):
            while (await receive()).get("more_body"):
                pass
