"""STOW-RS and the kept drafts, on the real service with the real model."""

import time
from io import BytesIO
from xml.etree import ElementTree

import pytest
from dicomweb_client import DICOMwebClient
from PIL import Image
from pydicom.uid import CTImageStorage, generate_uid

from cxrdraft.errors import TryAgainError
from cxrdraft.store.retention import purge
from pacs_samples import NAME, faults, film, lateral, read, rejection_note, related, texts
from pacs_servers import peer
from serving import serving, until

STUDIES = "/dicomweb/studies"


@pytest.fixture(scope="module")
def service(drafter):
    with serving(drafter, api_keys="key", settle_seconds=0) as running:
        yield running


@pytest.fixture
def study():
    return generate_uid()


def settled(service, study):
    def check():
        progress = service.client.get(f"/inbox/{study}").json()
        return progress["state"] in ("done", "refused") and progress

    return until(check)


def listed(receipt, sequence, tag="00081155"):
    return sorted(item[tag]["Value"][0] for item in receipt.json()[sequence]["Value"])


def uids(*files):
    return sorted(read(file).SOPInstanceUID for file in files)


def test_dicomweb_client_stores_a_study_and_its_draft_is_kept(service, study):
    files = [film(study), lateral(study)]
    client = DICOMwebClient(f"{service.url}/dicomweb", headers={"Authorization": "Bearer key"})
    receipt = client.store_instances([read(file) for file in files], study)
    stored = sorted(item.ReferencedSOPInstanceUID for item in receipt.ReferencedSOPSequence)
    assert stored == uids(*files)

    path = f"/reports/{settled(service, study)['report_id']}"
    draft = service.client.get(path).json()
    assert sorted(image["view"] for image in draft["study"]["images"]) == ["frontal", "lateral"]
    for query in ({"study": study}, {"accession": read(files[0]).AccessionNumber}):
        assert service.client.get("/reports", params=query).json() == [draft]

    assert service.client.get(path, params={"format": "text"}).text == draft["text"] + "\n"
    fhir = service.client.get(path, headers={"Accept": "application/fhir+json"})
    assert fhir.json()["contained"][0]["name"][1]["family"] == "山田"
    assert "~山田^太郎" in service.client.get(path, params={"format": "hl7"}).text
    for format in ("sr", "sr-tid1500"):
        file = service.client.get(path, params={"format": format}).content
        assert faults(file) == []
        assert read(file).PatientName == NAME
        sentences = [
            s["text"] if s["checked"] else f"[{s['text']}]" for s in draft["sections"]["findings"]
        ]
        assert {*sentences, *draft["notices"]} <= set(texts(read(file)))


def test_pieces_repeats_and_echoes_end_with_one_current_draft(service, study):
    def push(*files):
        receipt = service.client.post(STUDIES, **related(*files))
        assert (receipt.status_code, listed(receipt, "00081199")) == (200, uids(*files))
        return settled(service, study)

    def sr(report_id):
        return service.client.get(f"/reports/{report_id}?format=sr").content

    frontal = film(study)
    assert push(lateral(study))["refusal"]["code"] == "lateral_view"
    first = push(frontal)["report_id"]
    sent = sr(first)
    assert push(frontal, sent, lateral(study))["report_id"] == first
    assert sr(first) == sent

    second = push(film(study, offset=1))["report_id"]
    (series,) = read(sr(second)).PredecessorDocumentsSequence[0].ReferencedSeriesSequence
    assert series.ReferencedSOPSequence[0].ReferencedSOPInstanceUID == read(sent).SOPInstanceUID
    for query, expected in (("", [second]), ("&superseded=true", [second, first])):
        found = service.client.get(f"/reports?study={study}{query}").json()
        assert [draft["id"] for draft in found] == expected
    assert service.client.get(f"/reports/{first}").links["latest-version"]["url"] == second


def test_a_frontal_that_comes_after_the_others_expired_is_drafted_with_a_warning(service, study):
    pacs = service.app.state.pacs
    for offset in (0, 1):
        purge(pacs.store.database, pacs.settings, time.time() + 4 * 86400)
        service.client.post(STUDIES, **related(film(study, offset)))
        draft = service.client.get(f"/reports/{settled(service, study)['report_id']}").json()
        assert ("incomplete_study" in [w["code"] for w in draft["warnings"]]) == bool(offset)


def test_an_edit_names_the_kept_sr_as_its_predecessor(service, study):
    service.client.post(STUDIES, **related(film(study)))
    pacs = service.app.state.pacs
    kept = pacs.store.get(settled(service, study)["report_id"])
    sections = kept.report.sections.model_copy(update={"impression": ()})
    edited = kept.report.model_copy(update={"sections": sections})
    original, new = (read(pacs.render("sr", r, kept.identity).body) for r in (kept.report, edited))
    (series,) = new.PredecessorDocumentsSequence[0].ReferencedSeriesSequence
    assert series.SeriesInstanceUID == original.SeriesInstanceUID
    assert new.VerificationFlag == "UNVERIFIED"


def test_a_png_takes_its_identity_from_fields(service):
    pixels = read(film("1.2")).pixel_array
    png = BytesIO()
    Image.fromarray(pixels.max() - pixels).save(png, "PNG")

    def post(format, **fields):
        files = {"file": png.getvalue()}
        return service.client.post(f"/report?format={format}", files=files, data=fields)

    assert post("hl7").json()["code"] == "no_identity"
    fields = {"patient_id": "4|2", "patient_name": NAME, "indication": "a^b\nPID|1"}
    message = post("hl7", **fields).text
    assert "\rPID|1||4\\F\\2^" in message
    assert "|a\\S\\b|" in message
    assert message.count("PID|") == 1
    file = post("sr", study_uid="1.2.3", **fields).content
    assert (read(file).PatientName, faults(file)) == (NAME, [])


def test_other_objects_are_acknowledged_and_not_kept(service, study):
    slice_ = film(study, SOPClassUID=CTImageStorage, Modality="CT")
    receipt = service.client.post(STUDIES, **related(slice_))
    assert (receipt.status_code, listed(receipt, "00081199")) == (200, uids(slice_))
    assert receipt.headers["Content-Type"] == "application/dicom+json"
    assert service.client.get(f"/inbox/{study}").status_code == 404


def test_a_receipt_says_what_failed(service, study):
    good, stray = lateral(study), lateral(generate_uid())
    nameless = film(study, SeriesInstanceUID="")
    some = service.client.post(f"{STUDIES}/{study}", **related(good, stray, nameless, b"junk"))
    assert (some.status_code, listed(some, "00081199")) == (202, uids(good))
    assert listed(some, "00081198") == uids(stray, nameless)
    assert listed(some, "00081198", "00081197") == [0xA900, 0xC409]
    assert listed(some, "0008119A", "00081197") == [0xC000]
    assert service.client.post(f"{STUDIES}/{study}", **related(stray)).status_code == 409


def test_a_receipt_in_xml(service, study):
    request = related(file := lateral(study))
    request["headers"]["Accept"] = "application/dicom+xml"
    receipt = ElementTree.fromstring(service.client.post(STUDIES, **request).content)
    assert [value.text for value in receipt.findall(".//*[@tag='00081155']/*")] == uids(file)


def test_a_damaged_film_is_refused_with_its_cause_until_it_is_sent_whole(service, study):
    whole = film(study)
    service.client.post(STUDIES, **related(whole[:100_000]))
    assert settled(service, study)["refusal"]["code"] == "truncated"
    service.client.post(STUDIES, **related(whole))
    assert settled(service, study)["state"] == "done"


@pytest.mark.parametrize(
    ("method", "path", "headers", "status", "code"),
    [
        ("POST", STUDIES, {}, 400, "empty"),
        ("POST", f"{STUDIES}/1.x", {}, 400, "invalid_study_uid"),
        ("POST", STUDIES, {"Content-Type": "application/dicom+json"}, 415, "unsupported_format"),
        ("POST", "/report?study=1.2", {}, 400, "no_pacs"),
        ("GET", "/reports", {}, 400, "missing_parameter"),
        ("GET", "/reports?accession=+", {}, 400, "missing_parameter"),
        ("GET", "/reports/%00", {}, 404, "report_not_found"),
        ("GET", "/reports/1?format=pdf", {}, 422, "invalid_parameter"),
        ("GET", "/inbox/%00", {}, 404, "study_not_found"),
    ],
)
def test_a_bad_request_is_a_problem(service, method, path, headers, status, code):
    answer = service.client.request(method, path, headers=headers)
    assert (answer.status_code, answer.json()["code"]) == (status, code)


@pytest.mark.parametrize(
    ("method", "path"),
    [("POST", STUDIES), ("GET", "/reports?study=1"), ("GET", "/reports/1"), ("GET", "/inbox/1")],
)
def test_every_route_needs_a_key(service, method, path):
    answer = service.client.request(method, path, headers={"Authorization": "Bearer wrong"})
    assert answer.status_code == 401


def test_a_file_past_a_limit_fails_in_the_receipt_and_sinks_no_other(service, study, monkeypatch):
    good, huge = film(study), film(study, Rows=8000, Columns=8000)
    heavy = film(study, ImageComments="x" * 1000)
    monkeypatch.setattr("cxrdraft.imaging.limits.MAX_FILE_BYTES", len(good) + 500)
    receipt = service.client.post(STUDIES, **related(good, heavy, huge))
    assert (receipt.status_code, listed(receipt, "00081199")) == (202, uids(good))
    assert listed(receipt, "00081198") == uids(heavy, huge)
    assert settled(service, study)["state"] == "done"


def test_a_killed_decoder_is_tried_again_and_counted(service, study, monkeypatch):
    def killed(files):
        raise TryAgainError("The decoder was killed.")

    before = service.metric("cxrdraft_jobs_total", kind="draft", outcome="retried")
    with monkeypatch.context() as patch:
        patch.setattr(service.app.state.engine.drafter, "read", killed)
        service.client.post(STUDIES, **related(film(study)))
        error = until(lambda: service.client.get(f"/inbox/{study}").json()["pending"][0]["error"])
        upload = service.client.post("/report", content=film(study))
    assert error == "The decoder was killed."
    assert (upload.status_code, upload.json()["code"]) == (503, "try_again")
    assert settled(service, study)["state"] == "done"
    assert service.metric("cxrdraft_jobs_total", kind="draft", outcome="retried") > before


@pytest.mark.parametrize("code", ["113001", "113037"])
def test_a_rejection_note_has_the_study_drafted_without_the_film_or_withdrawn(service, study, code):
    def push(*files):
        assert service.client.post(STUDIES, **related(*files)).status_code == 200
        progress = settled(service, study)
        drafts = service.client.get(f"/reports?study={study}").json()
        return progress, [image["sop_uid"] for d in drafts for image in d["study"]["images"]]

    own, stray = film(study), film(study, offset=1)
    assert push(own, stray, rejection_note(own, "113000"))[1] == uids(own, stray)
    progress, images = push(rejection_note(stray, code))
    assert (progress["state"], images) == ("done", uids(own))
    warnings = service.client.get(f"/reports/{progress['report_id']}").json()["warnings"]
    assert "incomplete_study" not in [warning["code"] for warning in warnings]
    assert push(stray)[1] == uids(own)
    progress, images = push(own, rejection_note(own, code))
    assert (progress["refusal"]["code"], images) == ("withdrawn", [])
    assert push(new := film(study, offset=2))[1] == uids(new)


def test_in_silent_mode_a_draft_is_kept_and_neither_sent_nor_shown(drafter, study):
    with (
        peer() as hook,
        serving(drafter, silent=True, settle_seconds=0, webhook_url=hook.url) as service,
    ):
        service.client.post(STUDIES, **related(film(study)))
        report_id = settled(service, study)["report_id"]
        assert service.app.state.store.get(report_id)
        for path in (f"/reports/{report_id}", f"/reports/{report_id}/current", "/worklist"):
            assert service.client.get(path).json()["code"] == "silent_mode"
        assert service.client.post("/report", content=film(study)).status_code == 403
    assert hook.requests == []
