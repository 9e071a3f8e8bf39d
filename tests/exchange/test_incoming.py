"""Signed reports as other systems write them."""

import base64
import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cxrdraft import exchange
from cxrdraft.errors import RefusalError
from cxrdraft.exchange.hl7.acks import accept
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
CASES = Path(__file__).with_name("reports")


def result(*segments, status="F", header=""):
    """An ORU of these segments."""
    opening = f"MSH|^~\\&|RIS||||||ORU^R01|1|P|2.5||||||{header}\rOBR|1||A1|XCH{'|' * 21}{status}"
    return "\r".join([opening, *segments, ""])


def resource(**fields):
    return json.dumps({"resourceType": "DiagnosticReport", "status": "final", **fields}).encode()


def form(content_type, data):
    return [{"contentType": content_type, "data": base64.b64encode(data).decode()}]


def present(report):
    return [name for name, label in label_report(report.text).items() if label == "present"]


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("line-feed.hl7", {"H05": "pneumothorax"}),
        ("coded-impression.hl7", {"H06": "lung_lesion"}),
        ("combined-orders.hl7", {"H07A": "pneumothorax", "H07B": "pneumothorax"}),
        ("status-word.hl7", {"H08": "cardiomegaly"}),
        ("table.json", {"H09T": "cardiomegaly"}),
        ("xhtml.json", {"H09": "pleural_effusion"}),
        ("sr-code-in-sentence.dcm", {"H10": "pleural_effusion"}),
        ("sr-named-items.dcm", {"H10N": "cardiomegaly"}),
        ("whole-report-in-conclusion.json", {"H14": "cardiomegaly"}),
    ],
)
def test_reports_as_other_systems_write_them(file, expected):
    found = read_reports((CASES / file).read_bytes())
    assert {r.accessions[0]: present(r) for r in found if r.signed} == {
        accession: [finding] for accession, finding in expected.items()
    }


@pytest.mark.parametrize(
    ("rows", "text"),
    [
        (["OBX|1|TX|||Large\\XA0\\effusion."], "Large effusion."),
        (["OBX|1|TX|||Large\\XC2\\\\XA0\\effusion\\X0D0A\\5 \\XC2B5\\m"], "Large effusion\n5 µm"),
        (["OBX|1|FT|||\\H\\Mass\\N\\ L\\R 3^2 & more\\.sp2\\End"], "Mass L\\R 3^2 & more\nEnd"),
        (["OBX|1|TX|||Large right\nPTX||||||F"], "Large right\nPTX"),
        (["OBX|1|TX|||One.\r\n\r\nTwo.\rThree.||||||F"], "One.\n\nTwo.\nThree."),
        (["OBX|1|TX|||See notes", "NTE|1||Large effusion."], "Large effusion."),
        (["NTE|1||Large effusion.", "OBX|1|TX|||Please see comments."], "Large effusion."),
        (["NTE|1||Query effusion.", "OBX|1|TX|||Lungs clear."], "Lungs clear."),
        (["OBX|1|TX|||Effusion, see notes."], "Effusion, see notes."),
        (
            ["OBX|1|ST|H^Heart||Enlarged", "OBX|2|CE|P^Pneumothorax||N^No"],
            "Heart: Enlarged.\nPneumothorax: No.",
        ),
        (["OBX|1|ED|||^TEXT^plain^Base64^TWFzcy4="], "Mass."),
        (
            ["OBX|1|TX|18783-1||CT.", "OBX|2|TX|18748-4||Mass."],
            "RECOMMENDATION:\nCT.\n\nFINDINGS:\nMass.",
        ),
        (
            ["OBX|1|TX|||A view just above", "OBX|2|TX|||it is clear."],
            "A view just above\nit is clear.",
        ),
        (["OBX|1|TX|||See notes"], ""),
        (["OBX|1|TX|||The report is available in PACS."], ""),
        (["OBX|1|TX|||."], ""),
        (["OBX|1|ST|UID^Document||1.2.3.4", "OBX|2|ED|||^AP^PDF^Base64^JVBERg=="], ""),
        (["OBX|1|TX|||Signed by Dr Roe", "OBX|2|RP|||http://ris/7"], ""),
        (["OBX|1|TX|||Normal chest.", "OBX|2|ED|||^AP^PDF^Base64^JVBERg=="], "Normal chest."),
    ],
)
def test_the_text_of_an_oru(rows, text, caplog):
    assert read_reports(result(*rows).encode())[0].text == text
    assert not caplog.records


@pytest.mark.parametrize(
    ("sent", "declared", "configured"),
    [
        ("cp1252", "", "windows-1252"),
        ("cp1252", "8859/1", "utf-8"),
        ("utf-8", "UNICODE UTF-8", "cp1252"),
    ],
)
def test_hl7_is_decoded_as_declared_or_else_as_configured(sent, declared, configured):
    words = "Mass \u2013 5 µm."
    message = result(f"OBX|1|TX|||{words}", header=declared).encode(sent)
    assert read_reports(message, configured)[0].text == words


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (result("OBX|1|TX|||5 µm").encode("cp1252"), "not utf-8.*CXRDRAFT_HL7_ENCODING"),
        (result(header="KLINGON").encode(), "KLINGON"),
        (result(status="Frobbed").encode(), '"Frobbed" is not known'),
        (result("OBX|1|TX|||Mass.", status="").encode(), "no status"),
        (result().replace("ORU^R01", "ORM^O01").encode(), "no ORU"),
        (resource(identifier=[{"value": "\ud800"}]), "not valid FHIR"),
        (resource(presentedForm=form("text/plain", b"5 \xb5m")), "UTF-8"),
    ],
)
def test_what_cannot_be_read_is_refused_by_its_cause(data, cause):
    with pytest.raises(RefusalError, match=cause):
        read_reports(data)


@pytest.mark.parametrize(
    ("status", "signed", "withdrawn"),
    [
        *((status, True, False) for status in ("FINAL", "f", "Addendum", "Auth (Verified)")),
        *((status, False, False) for status in ("Provisional", "Not signed", "In Progress")),
        *((status, False, True) for status in ("Entered in error", "X")),
    ],
)
def test_only_a_known_status_is_signed(status, signed, withdrawn):
    (found,) = read_reports(result("OBX|1|TX|||Mass.", status=status).encode())
    assert (found.signed, found.withdrawn) == (signed, withdrawn)


GENERATED = {"status": "generated", "div": "<div>Status: final. Code: chest.</div>"}
OBSERVED = [
    {"id": "a", "code": {"text": "Impression"}, "valueString": "Mass."},
    {"id": "b", "code": {"text": "Edema"}, "valueBoolean": True, "status": "entered-in-error"},
]


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        (
            {
                "text": GENERATED,
                "contained": OBSERVED,
                "result": [{"reference": "#a"}, {"reference": "#b"}],
            },
            "IMPRESSION:\nMass.",
        ),
        ({"text": GENERATED, "result": [{"reference": "Observation/elsewhere"}]}, ""),
        ({"presentedForm": form("application/pdf", b"%PDF"), "conclusion": "See attached PDF"}, ""),
        ({"presentedForm": form("text/plain; charset=windows-1252", b"5 \xb5m")}, "5 µm"),
        ({"presentedForm": form("text/html", b"<style>p{}</style><p>a &lt; b")}, "a < b"),
    ],
)
def test_the_text_of_a_diagnostic_report(fields, text):
    assert read_reports(resource(**fields))[0].text == text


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
    assert accept(message).endswith(b"\rMSA|AA|77\r")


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
