"""Real Orthanc and PostgreSQL on loopback, and a scripted HTTP peer, for tests."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import psutil
import pytest

from serving import free_port, listening, program, until

DEPLOY = Path(__file__).resolve().parents[1] / "deploy" / "orthanc"
PLUGIN = Path("/usr/share/orthanc/plugins/libOrthancDicomWeb.so")
PASSWORD = "test-password"


def c_store(title, port, files):
    with tempfile.TemporaryDirectory() as folder:
        for number, file in enumerate(files):
            data = file if isinstance(file, bytes) else Path(file).read_bytes()
            (Path(folder) / f"{number}.dcm").write_bytes(data)
        peer = ["-aec", title, "127.0.0.1", str(port)]
        paths = sorted(Path(folder).iterdir())
        subprocess.run([program("storescu"), "--required", *peer, *paths], check=True)


class Orthanc:
    """deploy/orthanc, on free ports. It routes studies only if it is given a `push_to`."""

    def __init__(self, folder, push_to, api_key, environment):
        self._program = program("Orthanc")
        if not PLUGIN.exists():
            pytest.skip("needs orthanc-dicomweb")
        self.folder, self.port, self.dicom_port = Path(folder), free_port(), free_port()
        self.url = f"http://cxrdraft:{PASSWORD}@127.0.0.1:{self.port}"
        self.dicomweb_url = f"{self.url}/dicom-web"
        self.client = httpx.Client(base_url=self.url, trust_env=False, timeout=60)
        self._environment = os.environ | {
            "ORTHANC_PASSWORD": PASSWORD,
            "ORTHANC_STORAGE": str(self.folder / "db"),
            "CXRDRAFT_URL": push_to or self.url,
            "CXRDRAFT_API_KEY": api_key,
            **environment,
        }
        shipped = re.sub(r"(?m)^ *//.*", "", (DEPLOY / "orthanc.json").read_text())
        configuration = json.loads(shipped) | {
            "HttpPort": self.port,
            "DicomPort": self.dicom_port,
            "RemoteAccessAllowed": False,
            "StableAge": 1,
        }
        if not push_to:
            configuration["LuaScripts"] = []
        self.folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(DEPLOY / "route.lua", self.folder)
        (self.folder / "orthanc.json").write_text(json.dumps(configuration, indent=1))

    def start(self):
        command = [self._program, f"--logfile={self.folder}/log", self.folder / "orthanc.json"]
        self._process = subprocess.Popen(command, env=self._environment)
        until(lambda: self._process.poll() is not None or listening(self.port))
        assert self._process.poll() is None, (self.folder / "log").read_text()

    def stop(self):
        self._process.terminate()
        self._process.wait()

    def store(self, files):
        """Send files, as paths or bytes, the way that a modality does."""
        c_store("ORTHANC", self.dicom_port, files)

    def reports(self, study_uid):
        """The SRs in a study, as files."""
        query = {"Level": "Instance", "Query": {"StudyInstanceUID": study_uid, "Modality": "SR"}}
        found = self.client.post("/tools/find", json=query).json()
        return [self.client.get(f"/instances/{instance}/file").content for instance in found]

    def pushes(self):
        """The state of each push so far."""
        jobs = self.client.get("/jobs?expand").json()
        return [job["State"] for job in jobs if job["Type"] == "DicomWebStowClient"]


@contextmanager
def orthanc(folder, push_to=None, api_key="key", **environment):
    server = Orthanc(folder, push_to, api_key, environment)
    with server.client:
        try:
            server.start()
            yield server
        finally:
            server.stop()


@contextmanager
def dcmqrscp(folder, port, orthanc_port):
    """DCMTK's archive, a PACS called ARCHIVE that speaks only DIMSE and keeps its files here."""
    folder.mkdir(exist_ok=True)
    configuration = folder.with_suffix(".cfg")
    configuration.write_text(
        f"NetworkTCPPort = {port}\nMaxPDUSize = 16384\nMaxAssociations = 16\n"
        f"HostTable BEGIN\northanc = (ORTHANC, 127.0.0.1, {orthanc_port})\nHostTable END\n"
        "VendorTable BEGIN\nVendorTable END\n"
        f"AETable BEGIN\nARCHIVE {folder} RW (100, 1024mb) ANY\nAETable END\n"
    )
    process = subprocess.Popen([program("dcmqrscp"), "--config", configuration])
    try:
        until(lambda: listening(port))
        yield
    finally:
        process.terminate()
        process.wait()


class Postgres:
    """A cluster of its own, run as `nobody` if the tests run as root, which it refuses."""

    def __init__(self, folder):
        self._folder, self._port = folder, free_port()
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(folder, self._user)
        self._run("initdb", "-D", "data", "-U", "test", "-A", "trust", "-E", "UTF8", "--no-sync")

    def start(self):
        options = f"-F -h 127.0.0.1 -p {self._port} -k {self._folder}"
        self._run("pg_ctl", "start", "-w", "-D", "data", "-l", "log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "-w", "-D", "data", "-m", "fast")

    @contextmanager
    def frozen(self):
        """Its processes are stopped, so that it takes connections and answers none."""
        master = psutil.Process(
            int((Path(self._folder) / "data/postmaster.pid").read_text().split()[0])
        )
        master.suspend()
        processes = [master, *master.children()]
        try:
            for process in processes:
                process.suspend()
            yield
        finally:
            for process in processes:
                process.resume()

    @contextmanager
    def read_only(self):
        """As a managed server is when its disk is nearly full."""
        url = f"postgresql://test@127.0.0.1:{self._port}/template1"
        change = "ALTER DATABASE postgres SET default_transaction_read_only = "
        self._run("psql", url, "-c", change + "on")
        try:
            yield
        finally:
            self._run("psql", url, "-c", change + "off")

    def database(self):
        """The URL of its database, emptied."""
        url = f"postgresql://test@127.0.0.1:{self._port}/postgres"
        self._run("psql", url, "-c", "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        return url

    def _run(self, name, *arguments):
        debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
        command = [debian[-1] if debian else program(name), *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True)


@contextmanager
def postgres():
    pytest.importorskip("psycopg")
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(folder)
        server.start()
        try:
            yield server
        finally:
            server.stop()


@dataclass
class Peer:
    """Records each request, and gives `answer`: a status, headers and a body.

    `answer` may also be a function of the request. A body of `DRIP` never ends.
    """

    url: str = ""
    answer: object = (200, {}, b"")
    requests: list = field(default_factory=list)


@dataclass
class Received:
    path: str
    headers: dict
    body: bytes
    method: str


DRIP = b" " * 100_000


@contextmanager
def peer(tls=None):
    scripted = Peer()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            answer = scripted.answer
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request = Received(self.path, dict(self.headers), sent, self.command)
            scripted.requests.append(request)
            status, headers, body = answer(request) if callable(answer) else answer
            with suppress(ConnectionError):
                self.send_response(status)
                for name, value in {"Content-Length": len(body), **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                while body is DRIP:
                    self.wfile.write(b" ")
                    time.sleep(0.05)
                self.wfile.write(body)

        do_POST = do_PUT = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        scripted.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield scripted
        finally:
            server.shutdown()


@dataclass
class Ris:
    """Records each HL7 message, and acknowledges it with `code` and `text`."""

    address: str = ""
    code: str = "AA"
    text: str = ""
    messages: list = field(default_factory=list)


@contextmanager
def ris():
    """hl7apy's MLLP server, listening for ORU messages."""
    from hl7apy.mllp import AbstractHandler, MLLPServer

    scripted = Ris()

    class Handler(AbstractHandler):
        def reply(self):
            code, control_id = scripted.code, self.incoming_message.split("|")[9]
            scripted.messages.append(self.incoming_message)
            return f"\x0bMSH|^~\\&|RIS||||||ACK\rMSA|{code}|{control_id}|{scripted.text}\r\x1c\r"

    with MLLPServer("127.0.0.1", 0, {"ORU^R01^ORU_R01": (Handler,)}) as server:
        scripted.address = f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield scripted
        finally:
            server.shutdown()


def sign(service, draft, settled=""):
    """Answer a draft's other questions with "absent", and sign it with the key `reader`."""
    answers = {question["finding"]: "absent" for question in draft["questions"]}
    answers |= dict(item.split(":", 1) for item in settled.split(",") if item)
    path, headers = f"/reports/{draft['id']}", {"Authorization": "Bearer reader"}
    headers["If-Match"] = service.client.get(f"{path}/current").headers["ETag"]
    body = {"settled": answers, "sign": True}
    answer = service.client.post(f"{path}/versions", json=body, headers=headers)
    assert answer.status_code == 201, answer.text
    return answer.json()
