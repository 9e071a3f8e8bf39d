import io
import re

import pydicom
import pytest

from cxrdraft.reports.report import Report
from cxrdraft.reports.requests import Options
from cxrdraft.reports.retrieval import Query


def test_a_real_film_gets_the_librarys_draft(service, drafter, chest, content):
    response = service.client.post("/report", content=chest.read_bytes())
    assert content(response) == drafter.draft(chest).model_dump(
        mode="json", exclude={"id", "created"}
    )
    assert Report.model_validate_json(response.content).sections.findings
    assert response.headers["cache-control"] == "no-store"


def test_options_reach_the_drafter_from_query_or_form(service, drafter, png, content):
    sent = {
        "length": "brief",
        "sensitivity": "high",
        "indication": "Fièvre & <toux>\nsince 3 d",
        "settled": "cardiomegaly:present, edema:absent",
        "detail": "true",
    }
    options = Options(**sent | {"settled": {"cardiomegaly": "present", "edema": "absent"}})
    expected = drafter.draft(png, options).model_dump(mode="json", exclude={"id", "created"})
    assert expected["sections"]["indication"] == sent["indication"]
    assert content(service.client.post("/report", params=sent, content=png)) == expected
    assert content(service.client.post("/report", data=sent, files={"file": png})) == expected


@pytest.mark.parametrize(
    ("query", "accept", "media_type"),
    [
        ("", "*/*", "application/json"),
        ("", "text/html", "application/json"),
        ("", "application/json, text/plain, */*", "application/json"),
        ("", "application/json;q=0.5, Text/Plain", "text/plain"),
        ("", "text/plain;q=0", "application/json"),
        ("", "application/fhir+json", "application/fhir+json"),
        ("format=text", "application/json", "text/plain"),
        ("format=hl7", "*/*", "x-application/hl7-v2+er7"),
    ],
)
def test_format_and_accept(service, dicom, query, accept, media_type):
    response = service.client.post(f"/report?{query}", content=dicom, headers={"Accept": accept})
    assert response.status_code == 200
    assert response.headers["content-type"].partition(";")[0] == media_type


def test_text_is_the_drafts_text(service, drafter, png):
    response = service.client.post("/report?format=text", content=png)
    assert response.text == drafter.draft(png).text + "\n"


def test_an_sr_is_of_the_films_patient(service, dicom):
    response = service.client.post("/report?format=sr", content=dicom)
    sr = pydicom.dcmread(io.BytesIO(response.content))
    assert (sr.PatientID, sr.VerificationFlag) == ("PRIVATE-ID", "UNVERIFIED")


def test_a_png_takes_its_patient_from_the_form(service, png):
    form = {"patient_id": "P-77", "patient_name": "Test^Only", "accession": "A-1"}
    response = service.client.post("/report?format=hl7", data=form, files={"file": png})
    assert re.search(r"\rPID\|[^\r]*P-77", response.text)


@pytest.mark.parametrize("level", ["patch", "zone", "image", "finding"])
def test_retrieve(service, drafter, png, level):
    asked = {"level": level, "k": 2, "gate": False}
    answer = service.client.post("/retrieve", params=asked, content=png).json()
    assert answer == drafter.retrieve(png, Query(**asked)).model_dump(mode="json")
    assert max(len(result["hits"]) for result in answer["results"]) == 2


@pytest.mark.parametrize(
    ("path", "named"),
    [
        ("/report?format=pdf", "format"),
        ("/report?length=long", "length"),
        ("/report?settled=edema", "settled.edema"),
        ("/report?study=../x", "study"),
        ("/report?indication=" + "x" * 2001, "indication"),
        ("/retrieve?k=0", "k"),
        ("/retrieve?min_score=nan", "min_score"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_parameter_is_named(service, png, problem, path, named):
    response = service.client.post(path, content=png)
    assert problem(response) == (422, "invalid_parameter")
    assert response.json()["detail"].startswith(f"{named}:")


def test_other_mistakes_are_problems(service, png, chest, problem):
    post = service.client.post
    assert problem(post("/report", content=b"<html>" * 50)) == (415, "unsupported_format")
    assert problem(post("/report", content=chest.read_bytes()[:300_000])) == (422, "truncated")
    assert problem(post("/report?settled=gout:absent", content=png)) == (422, "unknown_finding")
    assert problem(post("/report?study=1.2.3", content=png)) == (400, "ambiguous_input")
    assert problem(post("/report?study=1.2.3")) == (400, "no_pacs")
    assert problem(post("/nothing")) == (404, "not_found")
    assert problem(service.client.get("/report")) == (405, "method_not_allowed")
    assert service.client.get("/report").headers["allow"] == "POST"


def test_readyz_names_devices_and_versions(service, drafter):
    assert service.client.get("/healthz").json() == {"status": "ok"}
    assert service.client.get("/readyz").json() == {
        "status": "ready",
        "devices": {"model": "cpu", "index": "cpu"},
        "versions": drafter.versions.model_dump(),
        "cache": {"store": "memory", "up": True},
    }
