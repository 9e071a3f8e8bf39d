"""The service against a PACS and a webhook that misbehave, and replicas on PostgreSQL."""

import json

import pytest
from pydantic import ValidationError
from pydicom.uid import generate_uid

from cxrdraft.service.pacs import PacsSettings
from pacs_samples import film, lateral, related
from pacs_servers import peer
from serving import serving, until

STUDIES = "/dicomweb/studies"


def progress(service, study):
    return service.client.get(f"/inbox/{study}").json()


def test_a_pacs_that_fails_a_pull_is_a_problem(drafter):
    def study(*files):
        body = related(*files)
        return 200, body["headers"], body["content"]

    cut = (200, study()[1], study(film("1.2"))[2][:-20])
    with peer() as pacs, serving(drafter, pacs_url=pacs.url) as service:
        for answer, status, code in [
            ((404, {}, b""), 404, "study_not_found"),
            ((500, {}, b""), 502, "pacs_failed"),
            ((302, {"Location": "/elsewhere"}, b""), 502, "pacs_failed"),
            ((200, {"Content-Type": "text/html"}, b"<html>"), 502, "pacs_failed"),
            (cut, 502, "pacs_failed"),
            (study(film("1.3")), 502, "pacs_failed"),
            (study(lateral("1.2")), 422, "lateral_view"),
        ]:
            pacs.answer = answer
            problem = service.client.post("/report?study=1.2")
            assert (problem.status_code, problem.json()["code"]) == (status, code)
        paths = {request.path.partition("?")[0] for request in pacs.requests}
        assert paths == {"/studies/1.2", "/studies/1.2/series"}
        assert service.client.get("/reports?study=1.2").json() == []


def test_a_webhook_is_retried_and_does_not_hold_up_the_sr(drafter):
    study = generate_uid()
    with peer() as pacs, peer() as hook:
        hook.answer = (503, {}, b"")
        settings = {"pacs_url": pacs.url, "webhook_url": hook.url, "webhook_token": "token"}
        with serving(drafter, settle_seconds=0, pacs_token="other", **settings) as service:
            service.client.post(STUDIES, **related(film(study)))
            failing = [("webhook", "The webhook answered 503.")]
            until(
                lambda: (
                    [(p["step"], p["error"]) for p in progress(service, study)["pending"]]
                    == failing
                )
            )
            hook.answer = (204, {}, b"")
            until(lambda: progress(service, study)["state"] == "done")
            (draft,) = service.client.get(f"/reports?study={study}").json()
    sent = [request.headers["Authorization"] for request in pacs.requests]
    assert sent == ["Bearer other"] * 2  # the search for a prior, and the SR
    assert len(hook.requests) > 1
    for request in hook.requests:
        assert json.loads(request.body) == draft
        assert request.headers["Idempotency-Key"] == draft["id"]
        assert request.headers["X-Draft-Priority"] == ("urgent" if draft["urgent"] else "routine")
        assert request.headers["Authorization"] == "Bearer token"


def test_a_study_outlasts_a_bug_in_drafting_it(drafter, monkeypatch):
    study = generate_uid()
    with serving(drafter, settle_seconds=0) as service:
        with monkeypatch.context() as patch:
            patch.setattr(service.app.state.engine, "draft", None)
            service.client.post(STUDIES, **related(film(study)))
            error = until(lambda: progress(service, study)["pending"][0]["error"])
        assert error == "A bug, TypeError: see the log."
        until(lambda: progress(service, study)["state"] == "done")


def test_two_replicas_share_the_work_and_outlast_their_database(drafter, cluster):
    studies = [generate_uid() for _ in range(4)]
    with peer() as hook:
        shared = {"database_url": cluster.database(), "webhook_url": hook.url, "settle_seconds": 0}
        shared |= {"webhook_format": "hl7", "deliver": "all"}
        with serving(drafter, **shared) as one, serving(drafter, **shared) as other:
            cluster.stop()
            try:
                refused = one.client.post(STUDIES, **related(film(studies[0])))
                upload = one.client.post("/report?format=hl7", content=film(studies[0]))
            finally:
                cluster.start()
            assert (refused.status_code, refused.json()["code"]) == (503, "store_unavailable")
            assert upload.status_code == 200

            for study in studies:
                assert one.client.post(STUDIES, **related(film(study))).status_code == 200
                assert other.client.post(STUDIES, **related(lateral(study))).status_code == 200
            until(lambda: all(progress(other, s)["state"] == "done" for s in studies))
            for study in studies:
                (draft,) = one.client.get(f"/reports?study={study}&superseded=true").json()
                assert len(draft["study"]["images"]) == 2
                (message,) = [r for r in hook.requests if study.encode() in r.body]
                assert message.body.startswith(b"MSH|")


def test_the_feeds_settings(monkeypatch):
    monkeypatch.setenv("CXRDRAFT_MLLP_PORT", "2575")
    monkeypatch.setenv("CXRDRAFT_MLLP_SENDERS", "127.0.0.2, 127.0.1.0/24")
    monkeypatch.setenv("CXRDRAFT_HL7_ENCODING", "Windows-1252")
    settings = PacsSettings()
    assert (settings.mllp_port, settings.hl7_encoding) == (2575, "cp1252")
    assert list(map(str, settings.mllp_senders)) == ["127.0.0.2/32", "127.0.1.0/24"]
    for bad in ({"mllp_senders": "ris"}, {"hl7_encoding": "utf-16"}, {"fhir_patient_system": "x"}):
        with pytest.raises(ValidationError):
            PacsSettings(**bad)


def test_settings_as_an_operator_types_them(monkeypatch):
    monkeypatch.setenv("CXRDRAFT_PACS_URL", "http://user:secret@127.0.0.1/dicom-web")
    monkeypatch.setenv("CXRDRAFT_WEBHOOK_URL", "")
    monkeypatch.setenv("CXRDRAFT_PACS_OBJECTS", "sr, sr-tid1500")
    assert PacsSettings().destinations == ("sr", "sr-tid1500")
    assert "secret" not in repr(PacsSettings())
    assert PacsSettings(pacs_objects="none").destinations == ()
    for bad in ({"pacs_url": "pacs:104"}, {"pacs_token": "a\nb"}, {"retention_days": 0}):
        with pytest.raises(ValidationError):
            PacsSettings(**bad)
