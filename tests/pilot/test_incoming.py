"""Signed reports as other systems write them."""

import base64
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cxrdraft import exchange
from cxrdraft.errors import RefusalError
from cxrdraft.exchange.hl7 import incoming as hl7
from cxrdraft.exchange.incoming import read_reports
from cxrdraft.language import label_report, split_sections
from pacs_samples import identity, report
from pilot_site import oru, signed_sr, tags

EFFUSION = "FINDINGS: Small left effusion.\nIMPRESSION: Effusion & no pneumothorax."
ORU = (
    "MSH|^~\\&|RIS|GENERAL|CXR||20240102||ORU^R01|77|P|2.3||||||8859/1\r"
    "PID|1||E9^^^ENTERPRISE~42^^^GENERAL||Müller^Jörg\r"
    "OBR|1|P1|A7^RIS|71020^XR CHEST||||||||||||||||||202401021015+0100|||C\r"
    "OBX|1|TX|18785-6^Reason for study||Query pneumothorax.||||||F\r"
    "OBX|2|FT|71020&GDT||Heart enlarged.\\.br\\No edema \\T\\ no effusion.~Rib fracture.||||||F\r"
    "OBX|3|TX|71020&GDT||Large pneumothorax.||||||D\r"
    "OBX|4|TX|71020&IMP||Cardiomegaly.||||||F\r"
    "ZDS|1.2.3^RIS^Application^DICOM\r"
    "OBR|2||A8|71020|||||||||||||||||||||P\r"
    "OBX|1|TX|||Normal.||||||P\r"
)


@pytest.mark.parametrize("ending", ["\r", "\n", "\r\n"])
def test_an_oru_gives_a_report_for_each_order(ending):
    message = b"\x0b" + ORU.replace("\r", ending).encode("latin-1") + b"\x1c\r"
    first, second = read_reports(message)
    assert (first.study_uid, first.accessions, first.signed) == ("1.2.3", ("A7", "P1"), True)
    assert first.issued == 1704186900
    assert first.may_be_of("0042") and not first.may_be_of("43")
    assert "Müller" in first.personal
    assert split_sections(first.text) == {
        "indication": "Query pneumothorax.",
        "findings": "Heart enlarged.\nNo edema & no effusion.\nRib fracture.",
        "impression": "Cardiomegaly.",
    }
    assert (second.accessions, second.signed) == (("A8",), False)
    assert hl7.acknowledgement(message).endswith(b"\rMSA|AA|77\r")


def test_fhir_is_followed_within_its_bundle():
    order = {"resourceType": "ServiceRequest", "id": "o", "identifier": [{"value": "A7"}]}
    patient = {"resourceType": "Patient", "identifier": [{"value": "42"}]}
    narrated = {
        "resourceType": "DiagnosticReport",
        "status": "amended",
        "basedOn": [{"reference": "ServiceRequest/o"}],
        "subject": {"reference": "urn:uuid:1"},
        "text": {
            "div": "<div><h2>Findings</h2><p>No edema</p><p>Heart &gt; half the chest</p></div>"
        },
        "conclusion": "Cardiomegaly.",
    }
    form = {"contentType": "text/plain", "data": base64.b64encode(EFFUSION.encode()).decode()}
    presented = narrated | {"status": "preliminary", "presentedForm": [form]}
    entries = [{"resource": resource} for resource in (order, narrated, presented)]
    bundle = {"entry": [*entries, {"fullUrl": "urn:uuid:1", "resource": patient}]}
    first, second = read_reports(json.dumps(bundle).encode())
    assert (first.accessions, first.patients, first.signed) == (("A7",), ("42",), True)
    assert label_report(first.text) == {"cardiomegaly": "present", "edema": "absent"}
    assert (second.text, second.signed) == (EFFUSION, False)


def test_a_verified_sr():
    (found,) = read_reports(signed_sr(1, "Small left effusion.", "Effusion."))
    assert (found.study_uid, found.signed) == (tags(1)["StudyInstanceUID"], True)
    assert found.text == "FINDINGS:\nSmall left effusion.\n\nIMPRESSION:\nEffusion."


@pytest.mark.parametrize("form", ["sr", "fhir", "hl7"])
def test_our_own_draft_never_passes_for_a_signed_report(form):
    (found,) = read_reports(exchange.render(form, report(), identity()))
    assert (found.signed, found.study_uid, found.accessions[0]) == (False, "1.2.3", "ACC-9")
    assert "Fluid layers" in split_sections(found.text)["findings"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    whole=st.sampled_from(
        [oru(1, EFFUSION), signed_sr(1, "A.", "B."), exchange.render("fhir", report(), identity())]
    ),
    where=st.floats(0, 1),
    cut=st.integers(0, 40),
    junk=st.sampled_from([b"", b"\0", b"\xff", b"|", b"\\", b'"', b"[]", b"\r"]),
)
def test_damage_gives_a_report_or_a_refusal(whole, where, cut, junk):
    at = int(where * len(whole))
    with suppress(RefusalError):
        assert all(r.model_dump_json() for r in read_reports(whole[:at] + junk + whole[at + cut :]))
