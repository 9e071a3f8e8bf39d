"""A real `cxrdraft serve` on loopback, and a client that costs the cores little."""

import json
import os
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psutil
from prometheus_client.parser import text_string_to_metric_families

from cxrdraft.errors import CxrdraftError


@dataclass(frozen=True)
class Replica:
    """`start_seconds` runs from the launch of the process until it listens, warm."""

    port: int
    pid: int
    start_seconds: float

    def connect(self) -> closing[HTTPConnection]:
        """A connection that is kept alive."""
        return closing(HTTPConnection("127.0.0.1", self.port, timeout=120))

    def stage_ms(self) -> dict[str, float]:
        """The time that each stage has been at work so far."""
        text = httpx.get(f"http://127.0.0.1:{self.port}/metrics", trust_env=False).text
        samples = (s for family in text_string_to_metric_families(text) for s in family.samples)
        wanted = "cxrdraft_stage_seconds_sum"
        return {s.labels["stage"]: s.value * 1000 for s in samples if s.name == wanted}

    def cpu_seconds(self) -> float:
        """The CPU time that it and its decoders have used so far."""
        process = psutil.Process(self.pid)
        return float(sum(sum(p.cpu_times()[:4]) for p in (process, *process.children(True))))

    def memory_mb(self) -> float:
        """Resident memory, with that of its decoders."""
        process = psutil.Process(self.pid)
        return float(sum(p.memory_info().rss for p in (process, *process.children(True))) / 1e6)


@contextmanager
def launched(arguments: Sequence[str]) -> Iterator[Replica]:
    """Serve with default settings, so that no PACS, Redis or database of the site is touched."""
    kept = {k: v for k, v in os.environ.items() if not k.upper().startswith("CXRDRAFT_")}
    kept |= {k: v for k, v in os.environ.items() if k == "CXRDRAFT_CACHE_DIR"}
    command = [sys.executable, "-m", "cxrdraft", "serve", "--port", "0", *arguments]
    with TemporaryDirectory() as data, Path(data, "log").open("wb") as log:
        start, settings = time.perf_counter(), kept | {"CXRDRAFT_DATA_DIR": data}
        with subprocess.Popen(command, stdout=log, stderr=log, env=settings) as process:
            try:
                while not (port := _port(said := Path(data, "log").read_text("utf-8"))):
                    if process.poll() is not None:
                        raise CxrdraftError(f"The service did not start: {said[-300:].strip()}")
                    time.sleep(0.02)
                yield Replica(port, process.pid, time.perf_counter() - start)
            finally:
                process.terminate()


def ask(
    connection: HTTPConnection, path: str, body: bytes | None, headers: Mapping[str, str] = {}
) -> tuple[bytes, str]:
    """The answer to a POST, or without a body to a GET, and its ETag."""
    connection.request("GET" if body is None else "POST", path, body, headers)
    response = connection.getresponse()
    answer = response.read()
    if response.status >= HTTPStatus.BAD_REQUEST:
        raise CxrdraftError(f"{path} was refused: {json.loads(answer)['detail']}")
    return answer, response.headers.get("etag", "")


def post(connection: HTTPConnection, file: bytes) -> float:
    """The milliseconds until the whole draft is back."""
    start = time.perf_counter()
    ask(connection, "/report", file)
    return (time.perf_counter() - start) * 1000


def unseen(file: bytes) -> bytes:
    """The same film in bytes that no cache knows: another DICOM preamble, or a trailer."""
    mark = uuid.uuid4().bytes
    return mark + file[len(mark) :] if file[128:132] == b"DICM" else file + mark


def _port(log: str) -> int | None:
    lines = (json.loads(line) for line in log.split("\n")[:-1] if '"url"' in line)
    return next((httpx.URL(line["url"]).port for line in lines), None)
