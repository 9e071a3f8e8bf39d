"""Finding the prior, in a real Orthanc and among our own signed reports."""

import asyncio
import json
import time

import pytest
from pydicom import Dataset
from pydicom.uid import generate_uid

from cxrdraft.exchange.dicom.earlier_studies import earlier_radiographs, precedes
from cxrdraft.imaging import read_identity
from cxrdraft.service.pacs import PacsSettings
from cxrdraft.store.priors import read_prior
from cxrdraft.store.retention import purge
from pacs_samples import filed_report, film, identity, read, rejection_note, related, texts
from pacs_servers import DRIP, orthanc, peer, sign
from serving import free_port, serving, until

NODULE = "There is a nodule in the right upper lung."
KEYS = {"api_keys": "key", "reader_keys": "Roe^Ann:reader"}


@pytest.fixture(scope="module")
def hospital(drafter, tmp_path_factory):
    port = free_port()
    with orthanc(tmp_path_factory.mktemp("orthanc"), f"http://127.0.0.1:{port}") as pacs:
        settings = {"pacs_url": pacs.dicomweb_url, "prior_timeout_seconds": 60, **KEYS}
        with serving(drafter, port=port, settle_seconds=0, **settings) as service:
            yield pacs, service


def taken(patient, day, **tags):
    return film(generate_uid(), **{"PatientID": patient, "StudyDate": day, **tags})


def uid(file):
    return read(file).StudyInstanceUID


def drafted(service, file):
    until(lambda: service.client.get(f"/inbox/{uid(file)}").json().get("state") == "done")
    (draft,) = service.client.get(f"/reports?study={uid(file)}").json()
    return draft


def prior_of(service, draft):
    return read_prior(service.app.state.store.database, draft["id"])


def said_before(draft):
    return {finding["name"] for finding in draft["findings"] if finding["prior"] == "present"}


def test_a_pushed_study_is_compared_with_its_patients_signed_one_and_not_a_namesakes(hospital):
    pacs, service = hospital
    first, namesake = taken("ONE", "20240301"), taken("TWO", "20240601")
    pacs.store([first, namesake])
    signed = drafted(service, first)
    assert signed["sections"]["comparison"] is None
    sign(service, signed, "nodule:present:right")
    sign(service, drafted(service, namesake), "pneumothorax:present:left")

    second = taken("ONE", "20240915")
    pacs.store([second])
    draft = drafted(service, second)
    assert draft["sections"]["comparison"] == "Chest radiograph of 2024-03-01."
    assert "lung_lesion" in said_before(draft)
    assert "pneumothorax" not in said_before(draft)
    assert "nodule" in draft["text"].lower()
    (sr,) = pacs.reports(uid(second))
    assert "Chest radiograph of 2024-03-01." in texts(read(sr))

    prior = prior_of(service, draft)
    assert (prior.source, prior.study_uid, prior.report_id) == ("signed", uid(first), signed["id"])
    (shown,) = asyncio.run(service.app.state.pacs.priors.films(prior))
    assert read(shown).SOPInstanceUID == read(first).SOPInstanceUID
    assert service.client.post(f"/report?study={uid(second)}").json() == draft


def test_the_pacs_gives_the_latest_earlier_chest_and_a_persons_report_of_it(hospital):
    pacs, service = hospital
    older, chest = taken("THREE", "20220101"), taken("THREE", "20230505")
    others = [
        taken("THREE", "20230606", BodyPartExamined="KNEE"),
        taken("THREE", "20230707", IssuerOfPatientID="ELSEWHERE"),
        taken("THREE", "20230808", Modality="CT"),
        taken("THREE", "20250101"),
    ]
    pacs.store([older, filed_report(older, "Large left pneumothorax."), chest, *others])
    drafted(service, chest)  # so our own unverified SR is in that study too
    today = taken("THREE", "20240101")

    draft = service.client.post("/report", content=today).json()
    assert draft["sections"]["comparison"] == "Chest radiograph of 2023-05-05."
    assert {finding["prior"] for finding in draft["findings"]} == {None}

    unverified = filed_report(chest, "Large left pneumothorax.", VerificationFlag="UNVERIFIED")
    pacs.store([filed_report(chest, NODULE), unverified])
    assert said_before(service.client.post("/report", content=today).json()) == {"lung_lesion"}

    given = {"prior_report": "Small left pleural effusion.", "prior_date": "2023-12-24"}
    draft = service.client.post("/report", content=today, params=given).json()
    assert draft["sections"]["comparison"] == "Chest radiograph of 2023-12-24."
    assert said_before(draft) == {"pleural_effusion"}


def test_a_failing_pacs_costs_the_prior_and_every_format_says_so(drafter, tmp_path):
    (tmp_path / "normal.txt").write_text("FINDINGS:\nThe bones are unremarkable for age.\n")
    settings = {"settle_seconds": 0, "pacs_objects": "none", "prior_timeout_seconds": 0.5}
    with (
        peer() as pacs,
        serving(
            drafter, pacs_url=pacs.url, template=tmp_path / "normal.txt", **settings
        ) as service,
    ):
        for pacs.answer in [(200, {}, DRIP), (500, {}, b""), (200, {}, b"<html>")]:
            file = taken("FOUR", "20240101")
            service.client.post("/dicomweb/studies", **related(file))
            draft = drafted(service, file)
            (warning,) = [w for w in draft["warnings"] if w["code"] == "prior_unavailable"]
        assert service.metric("cxrdraft_prior_lookups_total", result="failed") == 3
        for format in ("text", "sr", "sr-tid1500", "fhir", "hl7"):
            body = service.client.get(f"/reports/{draft['id']}?format={format}").content
            assert warning["message"].encode() in body, format

        assert "The bones are unremarkable for age." in draft["text"]
        own = {"template": "FINDINGS:\nThe bones are intact.", "format": "text"}
        assert "are intact." in service.client.post("/report", content=file, params=own).text

        pushed = related(file)
        pacs.answer = (206, pushed["headers"], pushed["content"])
        pulled = service.client.post(f"/report?study={uid(file)}").json()
        assert "incomplete_study" in [warning["code"] for warning in pulled["warnings"]]
        found = {"source": "Other 1", "findings": [{"name": "pneumothorax", "probability": 0.99}]}
        asked = {"study": uid(file), "detected": json.dumps(found)}
        detected = service.client.post("/report", params=asked).json()
        assert detected["detector"] == "Other 1"
        assert service.client.get(f"/reports?study={uid(file)}").json() == [detected]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"study_date": "20240505"}, True),
        ({"study_time": "0714"}, True),
        ({"study_date": "20240505", "patient_name": "Married^Since"}, True),
        ({"study_date": "20240505", "patient_name": "Since^Tarou", "birth_date": ""}, True),
        ({"study_date": "20240505", "sex": "F"}, True),
        ({"study_date": "20240505", "patient_name": "Other^Person", "birth_date": ""}, False),
        ({"study_date": "20240505", "patient_name": "Other^Person", "sex": "F"}, False),
        ({"study_date": "20240505", "sex": "F", "birth_date": ""}, False),
        ({"study_time": "071500"}, False),
        ({"study_time": ""}, False),
        ({"study_date": ""}, False),
        ({"study_date": "20240507"}, False),
        ({"study_date": "20240505", "study_uid": "1.2.3"}, False),
        ({"study_date": "20240505", "patient_id": "mrn-42"}, False),
        ({"study_date": "20240505", "issuer": ""}, False),
        ({"study_date": "20240505", "birth_date": "19990101"}, False),
    ],
)
def test_what_counts_as_an_earlier_study_of_the_same_patient(changes, expected):
    assert precedes(identity(**{"study_uid": "1.2.2", **changes}), identity()) == expected


@pytest.mark.parametrize("shared", ["UNKNOWN", "unk", "0", "000-000", "-", "?", "N/A", "99999", ""])
def test_an_id_that_strangers_share_links_no_studies(shared):
    earlier = identity("1.2.2", study_date="20240505", patient_id=shared)
    assert not precedes(earlier, identity(patient_id=shared))


def test_an_issuer_that_is_named_only_by_its_oid_counts():
    def issued(oid, day):
        qualifiers = Dataset()
        qualifiers.UniversalEntityID = oid
        return read_identity(taken("7", day, IssuerOfPatientIDQualifiersSequence=[qualifiers]))

    today = issued("1.2.1", "20240102")
    assert precedes(issued("1.2.1", "20240101"), today)
    assert not precedes(issued("1.2.2", "20240101"), today)
    assert not precedes(read_identity(taken("7", "20240101")), today)


@pytest.mark.parametrize(("issuer", "found"), [(None, 1), ("GENERAL", 1), ("ELSEWHERE", 0)])
def test_an_archive_may_leave_out_the_issuer_and_gives_the_time_only_if_asked(issuer, found):
    def answer(request):
        match = Dataset()
        match.update({"PatientID": "MRN-42", "StudyInstanceUID": "1.2", "StudyDate": "20240506"})
        match.update({"StudyTime": "0600"} if "includefield=00080030" in request.path else {})
        match.update({"IssuerOfPatientID": issuer} if issuer else {})
        return 200, {}, json.dumps([match.to_json_dict()]).encode()

    async def search():
        async with PacsSettings(pacs_url=mock.url).archive() as archive:
            return await earlier_radiographs(archive, identity())

    with peer() as mock:
        mock.answer = answer
        assert len(asyncio.run(search())) == found


def test_a_prior_cannot_be_later_than_its_study(hospital):
    asked = {"content": taken("FIVE", "20240101"), "params": {"prior_date": "2024-01-02"}}
    refused = hospital[1].client.post("/report", **asked)
    assert (refused.status_code, refused.json()["code"]) == (422, "invalid_parameter")


def test_a_draft_follows_its_prior_as_that_is_signed_and_withdrawn(hospital):
    pacs, service = hospital
    first, second = taken("SIX", "20240301"), taken("SIX", "20240915")
    pacs.store([first, second])
    earlier, unread = drafted(service, first), drafted(service, second)
    path = f"/reports/{unread['id']}"
    tag = {"If-Match": service.client.get(f"{path}/current").headers["etag"]}
    service.client.post(f"{path}/versions", json={"indication": "Mine"}, headers=tag)
    sign(service, earlier, "nodule:present:right")
    draft = drafted(service, second)
    assert "lung_lesion" in said_before(draft)
    superseded = service.client.get(f"{path}/current").json()["superseded"]
    assert superseded["by"] == draft["id"] and "prior has changed" in superseded["message"]
    carried = service.client.get(f"/reports/{draft['id']}/current").json()
    assert (carried["sections"]["indication"], carried["earlier"]) == ("Mine", None)
    assert carried["sections"]["comparison"] == "Chest radiograph of 2024-03-01."

    drafted(service, first)  # so the PACS holds the signed SR, and goes on holding it
    replacement = film(uid(first), 1, PatientID="SIX", StudyDate="20240301")
    for file in (rejection_note(first, "113038"), replacement):
        service.client.post("/dicomweb/studies", **related(file))
    drafted(service, first)
    for export in ("/current?format=hl7", "?format=sr"):
        assert service.client.get(f"/reports/{earlier['id']}{export}").status_code == 409
    assert said_before(drafted(service, second)) == set()
    upload = service.client.post("/report", content=taken("SIX", "20240401")).json()
    assert said_before(upload) == set()


def test_a_draft_whose_films_have_expired_follows_its_prior_too(drafter):
    with serving(drafter, settle_seconds=0, prior_timeout_seconds=60, **KEYS) as service:
        first, second = taken("SEVEN", "20240301"), taken("SEVEN", "20240915")
        service.client.post("/dicomweb/studies", **related(first, second))
        earlier, _ = drafted(service, first), drafted(service, second)
        purge(service.app.state.store.database, PacsSettings(), time.time() + 4 * 86400)
        sign(service, earlier, "nodule:present:right")
        draft = drafted(service, second)
        assert draft["sections"]["comparison"] == "Chest radiograph of 2024-03-01."
        assert "lung_lesion" in said_before(draft)
