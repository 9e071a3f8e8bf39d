"""Metrics, logs, and the life of a real `cxrdraft serve`."""

import json
import logging
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import httpx

from cxrdraft.service.monitoring.logs import Formatter
from cxrdraft.service.pacs import PacsSettings
from cxrdraft.service.settings import Settings
from cxrdraft.store.database import StoreUnavailableError
from cxrdraft.store.drafts import Store
from serving import listening, serving, until

SERVE = [sys.executable, "-m", "cxrdraft", "serve"]


def test_metrics_count_what_happened_and_name_no_patient(service, dicom):
    draft = service.client.post("/report?indication=PRIVATE", content=dicom).json()
    service.client.post("/report", content=b"no image")
    service.client.get("/reports/PRIVATE")
    service.client.request("PATCH", "/PRIVATE")

    for status in ("200", "415"):
        assert service.metric("cxrdraft_requests_total", route="/report", status=status) == 1
    assert service.metric("cxrdraft_requests_total", route="/reports/{report_id}") == 1
    assert service.metric("cxrdraft_refusals_total", code="unsupported_format") == 1
    for stage in ("upload", "read", "cache", "encode", "compose"):
        assert service.metric("cxrdraft_stage_seconds_sum", stage=stage) > 0
    for finding in draft["findings"]:
        labels = {"finding": finding["name"], "state": finding["state"]}
        assert service.metric("cxrdraft_findings_total", **labels) == 1
    assert service.metric("cxrdraft_findings_total") == len(draft["findings"])
    assert service.metric("cxrdraft_store_up") == 1
    assert "PRIVATE" not in service.client.get("/metrics").text


def test_a_request_keeps_its_id_if_that_is_harmless(service):
    def answered(sent):
        return service.client.get("/healthz", headers={"X-Request-ID": sent}).headers[
            "x-request-id"
        ]

    assert answered("abc-123") == "abc-123"
    assert answered('a" b') != answered('a" b')


def test_a_lost_database_shows_and_does_not_stop_uploads(drafter, png, problem, monkeypatch):
    def unavailable(*_):
        raise StoreUnavailableError("The database is unavailable.")

    with serving(drafter) as service:
        monkeypatch.setattr(Store, "get", unavailable)
        monkeypatch.setattr("cxrdraft.service.monitoring.backlog.count_jobs", unavailable)
        response = service.client.get("/reports/1")
        assert problem(response) == (503, "store_unavailable")
        assert "retry-after" in response.headers
        assert service.metric("cxrdraft_store_up") == 0
        assert service.client.post("/report", content=png).status_code == 200


def test_a_bug_is_a_500_with_a_traceback_but_not_its_message(drafter, dicom, caplog, monkeypatch):
    def faulty(squares):
        raise KeyError(dicom[:1000]) from ValueError(dicom[:1000])

    assert b"PRIVATE" in dicom[:1000]
    caplog.handler.setFormatter(Formatter())
    with serving(drafter) as service:
        with monkeypatch.context() as patch:
            patch.setattr(drafter, "encode", faulty)
            sent = {"X-Request-ID": "r1", "Connection": "close"}
            assert service.client.post("/report", content=dicom, headers=sent).status_code == 500
        assert service.metric("cxrdraft_requests_total", route="/report", status="500") == 1
        assert service.client.post("/report", content=dicom).status_code == 200
    (line,) = [json.loads(line) for line in caplog.text.splitlines() if '"ERROR"' in line]
    assert line["request_id"] == "r1"
    assert all(word in line["exc_info"] for word in ("in faulty", "KeyError", "ValueError"))
    assert "PRIVATE" not in caplog.text


def test_what_other_libraries_log_is_withheld():
    record = logging.makeLogRecord({"name": "pydicom", "msg": "PRIVATE", "value": "PRIVATE"})
    line = Formatter().format(record)
    assert json.loads(line)["logger"] == "pydicom" and "PRIVATE" not in line


def test_serve_logs_json_without_patients_and_drains_on_sigterm(drafter, dicom, tmp_path):
    environment = os.environ | {
        "CXRDRAFT_DATA_DIR": str(tmp_path),
        "CXRDRAFT_API_KEYS": "PRIVATE-KEY",
        "CXRDRAFT_LOG_LEVEL": "DEBUG",
        "HF_HUB_OFFLINE": "1",
    }
    command = [*SERVE, "--port", "0", "--device", "cpu"]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = next(line["url"] for line in map(json.loads, process.stderr) if "url" in line)
            port = httpx.URL(url).port
            key = {"Authorization": "Bearer PRIVATE-KEY"}
            with httpx.Client(base_url=url, headers=key, timeout=60) as client:
                first = client.post("/report?indication=PRIVATE&format=sr", content=dicom)
                client.post("/report?length=PRIVATE", content=dicom)
                client.post("/dicomweb/studies/2.25.73737373", content=dicom)
                client.get("/reports?accession=PRIVATE-ACC")
                client.get("/PRIVATE")

            with socket.create_connection(("127.0.0.1", port), 60) as in_flight:
                in_flight.sendall(
                    b"POST /report HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer PRIVATE-KEY\r\n"
                    b"Expect: 100-continue\r\nContent-Length: %d\r\n\r\n" % len(dicom)
                )
                assert in_flight.recv(100).startswith(b"HTTP/1.1 100")
                process.send_signal(signal.SIGTERM)
                until(lambda: not listening(port))
                in_flight.sendall(dicom)
                answer = b"".join(iter(lambda: in_flight.recv(65536), b""))
            log = process.stderr.read()
            assert process.wait(60) == 0
        finally:
            process.kill()

    assert answer.startswith(b"HTTP/1.1 200")
    assert json.loads(answer.partition(b"\r\n\r\n")[2])["text"] == drafter.draft(dicom).text
    assert "PRIVATE" not in log and "73737373" not in log
    requests = [line for line in map(json.loads, log.splitlines()) if "route" in line]
    assert [line["status"] for line in requests] == [200, 422, 200, 200, 404, 200]
    assert requests[0]["request_id"] == first.headers["x-request-id"]
    assert requests[1]["code"] == "invalid_parameter"


def test_serve_refuses_the_network_without_keys_in_one_line():
    result = subprocess.run(
        [*SERVE, "--host", "0.0.0.0"], capture_output=True, text=True, timeout=60
    )
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert "CXRDRAFT_API_KEYS" in line


def test_every_setting_and_metric_is_documented(service):
    pages = (Path(__file__).parents[2] / "docs").glob("*.md")
    manual = "".join(page.read_text() for page in pages).replace("`CXRDRAFT_", "`")
    names = [f"`{name.upper()}`" for name in Settings.model_fields | PacsSettings.model_fields]
    names += [family.name for family in service.app.state.metrics.registry.collect()]
    assert [name for name in names if name not in manual and "process_" not in name] == []
