"""Finding the prior, in a real Orthanc and among our own signed reports."""

import asyncio
import json

import pytest
from pydicom.uid import generate_uid

from cxrdraft.exchange.dicom.earlier_studies import precedes
from cxrdraft.store.priors import read_prior
from pacs_samples import filed_report, film, identity, read, related, texts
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
        assert service.client.post("/report", params=asked).json()["detector"] == "Other 1"
        assert service.client.get(f"/reports?study={uid(file)}").json() == [pulled]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"study_date": "20240505"}, True),
        ({"study_time": "0714"}, True),
        ({"study_date": "20240505", "patient_name": "Married^Since", "birth_date": ""}, True),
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
