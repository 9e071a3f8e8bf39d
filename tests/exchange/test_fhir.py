import base64
import json
from xml.etree import ElementTree

import pytest
from fhir.resources.R4B.diagnosticreport import DiagnosticReport

from cxrdraft.exchange import Hl7Options, render
from cxrdraft.imaging.radiograph import Identity
from cxrdraft.reports.version import ReportVersion
from pacs_samples import EFFUSION, NOTICES, identity, report, saying


def parse(draft, known=None, predecessor=None):
    file = render("fhir", draft, known or identity(), predecessor)
    return DiagnosticReport.model_validate_json(file)


def walk(value):
    yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from walk(item)


def test_it_is_an_unverified_report_of_this_patient():
    resource = parse(report(urgent=True), predecessor="2.25.1")
    patient, device = resource.contained[:2]
    assert resource.status == "partial"
    assert resource.meta.tag[0].code == "urgent"
    assert resource.conclusion.startswith(f"URGENT - UNVERIFIED DRAFT\n{EFFUSION.text}")
    assert resource.conclusion.endswith("\n".join(NOTICES))
    assert [(n.family, n.given) for n in patient.name] == [
        ("Yamada", ["Tarou"]),
        ("山田", ["太郎"]),
        ("やまだ", ["たろう"]),
    ]
    assert (patient.identifier[0].value, str(patient.birthDate)) == ("MRN-42", "1961-03-04")
    assert resource.basedOn[0].identifier.value == "ACC-9"
    assert resource.imagingStudy[0].identifier.value == "urn:oid:1.2.3"
    assert [version.value for version in device.version] == ["0.1.0", "model-ab12", "bank-cd34"]


def test_every_version_of_a_study_is_one_resource():
    versions = [
        report(),
        *(ReportVersion.of(report(status=s), 1, "Roe") for s in ("final", "amended")),
    ]
    assert [parse(version).status for version in versions] == ["partial", "final", "amended"]
    assert len({parse(version).id for version in versions}) == 1
    assert parse(report()).id != parse(report(), identity("1.2.4")).id


def test_a_search_by_the_sites_numbers_finds_it():
    options = Hl7Options(
        patient_system="https://general.example/mrn", accession_system="urn:oid:1.9"
    )
    resource = DiagnosticReport.model_validate_json(
        render("fhir", report(), identity(), hl7=options)
    )
    number = resource.subject.identifier
    assert (number.system, number.value) == ("https://general.example/mrn", "MRN-42")
    assert resource.subject.reference is None
    assert "Patient" not in {one.get_resource_type() for one in resource.contained}
    assert ("urn:oid:1.9", "ACC-9") in [(i.system, i.value) for i in resource.identifier]
    assert parse(report()).subject.identifier.system == "urn:cxrdraft:patient:GENERAL"
    assert parse(report(), identity(issuer="1.2.8")).subject.identifier.system == "urn:oid:1.2.8"


def test_findings_and_sentences_are_observations():
    observations = {o.code.text: o for o in parse(report()).contained[2:]}
    assert observations["Pleural effusion"].interpretation[0].coding[0].code == "POS"
    assert float(observations["Pleural effusion"].component[0].valueQuantity.value) == 0.81
    assert observations["Cardiomegaly"].component[0].valueQuantity.value == 0
    assert observations["Pulmonary edema"].valueCodeableConcept.coding[0].code == "indeterminate"
    assert "Fracture of bone" not in observations
    assert observations["Findings"].valueString == EFFUSION.text
    assert observations["Findings"].derivedFrom[0].display.startswith("example report r7")


def test_markup_stays_text():
    indication = '<script>alert("x")</script> & cough'
    resource = parse(report(indication=indication))
    page = ElementTree.fromstring(resource.text.div)
    assert indication in page.itertext()
    assert not page.findall(".//{*}script")
    file = json.loads(render("fhir", report(indication=indication), identity()))
    assert indication in base64.b64decode(file["presentedForm"][0]["data"]).decode()


@pytest.mark.parametrize("known", [identity(), Identity(accession="7"), Identity(study_uid="1.2")])
@pytest.mark.parametrize("draft", [report(), saying("Edited."), report(findings=())])
def test_the_invariants_that_the_schema_does_not_check(draft, known):
    parse(draft, known)
    resource = json.loads(render("fhir", draft, known))
    values = list(walk(resource))
    assert not [value for value in values if value in (None, "", [], {})]
    references = {value["reference"] for value in values if "reference" in dict_or_empty(value)}
    assert references == {f"#{contained['id']}" for contained in resource["contained"]}


def dict_or_empty(value):
    return value if isinstance(value, dict) else {}
