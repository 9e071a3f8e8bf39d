"""Runs the application until it is told to stop."""

import gc
import logging
import os
import signal
import socket
import threading
from types import FrameType

import uvicorn
from fastapi import FastAPI

log = logging.getLogger(__name__)

# Longer than a proxy keeps an idle connection (60 s in nginx), so that the proxy closes first.
_KEEP_ALIVE_SECONDS = 75
_CLEANING_UP_SECONDS = 2


class Server(uvicorn.Server):
    """uvicorn, with the lifespan around it so that a failure to start is an ordinary exception."""

    def __init__(self, app: FastAPI) -> None:
        self._app = app
        super().__init__(
            uvicorn.Config(
                app,
                lifespan="off",
                ws="none",
                log_config=None,
                access_log=False,  # uvicorn's own would log query strings
                server_header=False,
                timeout_keep_alive=_KEEP_ALIVE_SECONDS,
                timeout_graceful_shutdown=app.state.settings.shutdown_timeout_seconds,
            )
        )

    async def serve(self, sockets: list[socket.socket] | None = None) -> None:
        """Load, listen, and on SIGTERM or SIGINT finish the requests in flight."""
        async with self._app.router.lifespan_context(self._app):
            if threading.current_thread() is threading.main_thread():
                # uvicorn raises the signal again once it has drained, which would end the process
                # before the lifespan has.
                signal.signal(signal.SIGTERM, self.handle_exit)
                signal.signal(signal.SIGINT, self.handle_exit)
                gc.freeze()  # or now and then a draft waits while all that was loaded is searched
            await super().serve(sockets)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """No thread that waits for a frozen database keeps the process past its time."""
        if not self.should_exit:
            limit = self._app.state.settings.shutdown_timeout_seconds + _CLEANING_UP_SECONDS
            last_resort = threading.Timer(limit, _abandon)
            last_resort.daemon = True
            last_resort.start()
        super().handle_exit(sig, frame)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        drafter = self._app.state.engine.drafter
        for listener in sockets or ():
            host, port = listener.getsockname()[:2]
            url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
            facts = {"devices": drafter.devices, "versions": drafter.versions.model_dump()}
            log.info("Serving on %s", url, extra={"url": url, **facts})


def _abandon() -> None:
    log.warning("Stopping with work unfinished. What was acknowledged is taken up again.")
    os._exit(0)
