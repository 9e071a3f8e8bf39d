"""The real service on a free loopback port, for tests."""

import shutil
import socket
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import httpx
import pytest
from fastapi import FastAPI
from prometheus_client.parser import text_string_to_metric_families

from cxrdraft.service.app import create_app
from cxrdraft.service.http.listener import bind
from cxrdraft.service.pacs import PacsSettings
from cxrdraft.service.server import Server
from cxrdraft.service.settings import Settings
from cxrdraft.store.drafts import Store


@dataclass
class Service:
    url: str
    app: FastAPI
    client: httpx.Client  # bears the first API key, if there is one

    def metric(self, name, **labels):
        """The sum of the samples at /metrics that have this name and these labels."""
        families = text_string_to_metric_families(self.client.get("/metrics").text)
        return sum(
            sample.value
            for family in families
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        )


class _Server(Server):
    def __init__(self, app):
        super().__init__(app)
        self.settled = threading.Event()

    async def startup(self, sockets=None):
        await super().startup(sockets)
        self.settled.set()


@contextmanager
def serving(drafter, **values):
    """Serve in a thread. `values` are fields of `Settings` or `PacsSettings`.

    Unless `database_url` is among them, drafts are kept in a database of their own.
    """
    hospital = {name: values.pop(name) for name in PacsSettings.model_fields.keys() & values.keys()}
    settings = Settings(**{"host": "127.0.0.1", "port": 0, **values})
    keys = [key.get_secret_value() for key in settings.api_keys]
    headers = {"Authorization": f"Bearer {keys[0]}"} if keys else {}
    with tempfile.TemporaryDirectory() as folder, bind(settings) as listener:
        if "database_url" not in hospital:
            hospital["database_url"] = new_database(folder)
        app = create_app(settings, drafter, PacsSettings(**hospital))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server = _Server(app)
        with ThreadPoolExecutor(1) as thread:
            running = thread.submit(server.run, [listener])
            running.add_done_callback(lambda _: server.settled.set())
            try:
                server.settled.wait()
                if running.done():
                    running.result()
                # It speaks no TLS, so it need not load the system's certificates.
                with httpx.Client(
                    base_url=url, headers=headers, timeout=120, verify=False
                ) as client:
                    yield Service(url, app, client)
            finally:
                server.should_exit = True
                running.result()


def new_database(folder):
    """The URL of an empty SQLite store. Copying one is much quicker than migrating one."""
    (path := Path(folder) / "drafts.sqlite").write_bytes(_empty_store())
    return f"sqlite:///{path}"


@cache
def _empty_store():
    with tempfile.TemporaryDirectory() as folder:
        Store(f"sqlite:///{folder}/empty").close()
        return Path(folder, "empty").read_bytes()


def free_port():
    """A loopback port that nothing has taken."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def until(condition, seconds=60):
    """Wait for `condition()` to be true, and return it."""
    deadline, pause = time.monotonic() + seconds, 0.02
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause := min(1.3 * pause, 0.2))
    return result


def listening(port):
    """Whether a server that the test started takes connections yet."""
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def program(name):
    """The path of a program, without which the test is skipped."""
    return (
        shutil.which(name) or shutil.which(name, path="/usr/sbin") or pytest.skip(f"needs {name}")
    )
