"""Outside detectors on uploaded, pushed and pulled studies, in the real service."""

import json
import time

import pytest
import sqlalchemy as sa
from pydicom.uid import generate_uid

from cxrdraft.service.pacs import late_results
from cxrdraft.store.database import transaction
from cxrdraft.store.jobs import count_jobs
from cxrdraft.store.retention import purge
from cxrdraft.store.tables import detections
from detector_samples import ACME, answering, group, vendor_sr, with_detectors
from pacs_samples import film, rejection_note, related
from pacs_servers import peer, sign
from serving import serving, until

FRACTURE = answering({"name": "Fracture", "probability": 0.95})
FREE_AIR = group("Pneumoperitoneum", 97)  # urgent, and nothing that the model could dispute


@pytest.fixture(scope="module")
def detector():
    with peer() as scripted:
        yield scripted


@pytest.fixture(scope="module")
def pacs():
    with peer() as scripted:
        yield scripted


@pytest.fixture(scope="module")
def service(drafter, detector, pacs, tmp_path_factory):
    files = {"name": "Bones", "url": detector.url}, ACME
    asking = with_detectors(drafter, tmp_path_factory.mktemp("detectors"), *files)
    hospital = {"pacs_url": pacs.url, "settle_seconds": 0, "prior_timeout_seconds": 0}
    with serving(asking, api_keys="key", reader_keys="Roe^Jane:reader", **hospital) as running:
        yield running


@pytest.fixture
def study(detector, pacs):
    detector.answer, pacs.answer = FRACTURE, (200, {}, b"")
    return generate_uid()


def push(service, *files):
    assert service.client.post("/dicomweb/studies", **related(*files)).status_code == 200


def current(service, study, detector):
    """The study's draft, once these detectors are in it."""

    def check():
        found = service.client.get("/reports", params={"study": study}).json()
        return found and found[0]["detector"] == detector and found[0]

    return until(check)


def stated(draft):
    found = (f for f in draft["findings"] if f["state"] == "present")
    return {finding["name"] for finding in found if finding["decided_by"] == "detector"}


def test_an_upload_is_not_remembered_without_its_detector(service, detector, study):
    image = film(study)
    detector.answer = 503, {}, b""
    without = service.client.post("/report", content=image).json()
    assert not stated(without) and "Bones gave no answer" in without["text"]
    detector.answer = FRACTURE
    assert stated(service.client.post("/report", content=image).json()) == {"fracture"}


def test_an_sr_before_the_film_is_in_the_first_draft_and_expires_with_it(service, study):
    image = film(study)
    push(service, vendor_sr(image, FREE_AIR))
    assert service.client.get(f"/inbox/{study}").status_code == 404
    push(service, image)
    draft = current(service, study, "Bones and Acme")
    assert stated(draft) == {"fracture", "free_air"} and draft["urgent"]
    assert len(service.client.get(f"/reports?study={study}&superseded=true").json()) == 1

    state = service.app.state
    while purge(state.store.database, state.pacs.settings, time.time() + 4 * 86400):
        pass
    with transaction(state.store.database) as connection:
        assert not connection.execute(sa.select(detections)).all()


def test_a_late_sr_reaches_an_edited_draft_and_leaves_when_withdrawn(service, study):
    push(service, image := film(study))
    first = current(service, study, "Bones")
    assert "Acme has sent no result" in first["text"]
    path, edit = f"/reports/{first['id']}", {"recommendations": ["Follow up in six weeks."]}
    opened = {"If-Match": service.client.get(f"{path}/current").headers["ETag"]}
    service.client.post(f"{path}/versions", json=edit, headers=opened).raise_for_status()

    push(service, sr := vendor_sr(image, FREE_AIR))
    second = current(service, study, "Bones and Acme")
    edited = service.client.get(f"/reports/{second['id']}/current").json()
    assert "free_air" in stated(edited) and "Follow up in six weeks." in edited["text"]

    push(service, rejection_note(sr))
    assert stated(current(service, study, "Bones")) == {"fracture"}


def test_a_late_sr_changes_no_signed_report_and_raises_an_alarm_if_grave(service, study):
    push(service, image := film(study))
    first = current(service, study, "Bones")
    sign(service, first)
    for result, alarms in (group("Hernia", 97), 0), (FREE_AIR, 1):
        push(service, vendor_sr(image, result))
        until(lambda: not count_jobs(service.app.state.store.database).get("detect"))
        assert f"cxrdraft_late_findings_total {alarms}.0" in service.client.get("/metrics").text
        signed = service.client.get(f"/reports/{first['id']}/current").json()
        assert signed["late_findings"] == ["free_air"] * alarms
    assert current(service, study, "Bones")["id"] == first["id"]


def test_a_grave_late_sr_does_not_wait_for_a_service_that_found_nothing(
    service, detector, study, monkeypatch
):
    monkeypatch.setattr(late_results, "_AGAIN_AFTER_S", 0.2)
    detector.answer = answering()
    push(service, image := film(study))
    current(service, study, "Bones")
    detector.answer = 503, {}, b""
    push(service, vendor_sr(image, FREE_AIR))
    assert stated(current(service, study, "Acme")) == {"free_air"}
    detector.answer = FRACTURE
    assert stated(current(service, study, "Bones and Acme")) == {"free_air", "fracture"}


def test_a_service_that_was_away_is_asked_again(service, detector, study, monkeypatch):
    monkeypatch.setattr(late_results, "_AGAIN_AFTER_S", 0.2)
    detector.answer = 503, {}, b""
    push(service, film(study))
    assert "Bones gave no answer" in current(service, study, None)["text"]
    detector.answer = FRACTURE
    assert stated(current(service, study, "Bones")) == {"fracture"}


def test_a_pulled_study_brings_its_sr_and_is_current_also_with_detected(service, pacs, study):
    parts = related(image := film(study), vendor_sr(image, FREE_AIR))
    pacs.answer = 200, parts["headers"], parts["content"]
    detected = {"source": "Mine", "findings": [{"name": "Cardiomegaly", "probability": 0.9}]}
    asked = {"study": study, "detected": json.dumps(detected)}
    draft = service.client.post("/report", params=asked).json()
    assert stated(draft) == {"fracture", "free_air", "cardiomegaly"}
    assert current(service, study, "Bones and Acme and Mine")["id"] == draft["id"]
