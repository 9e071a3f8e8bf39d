"""FHIR's data types, as JSON."""

from typing import Any

from pydicom.sr.coding import Code

from cxrdraft.dates import read_day
from cxrdraft.exchange import codes
from cxrdraft.exchange.identity import spellings

Json = dict[str, Any]

HL7 = "http://terminology.hl7.org/CodeSystem"
_SYSTEMS = {
    "LN": "http://loinc.org",
    "SCT": "http://snomed.info/sct",
    "DCM": "http://dicom.nema.org/resources/ontology/DCM",
    codes.PRIVATE: "urn:cxrdraft:code",
}
_SCRIPT = "http://hl7.org/fhir/StructureDefinition/iso21090-EN-representation"
_SCRIPTS = {"A": "ABC", "I": "IDE", "P": "SYL"}


def names(person_name: str) -> list[Json]:
    """A HumanName for each script of a DICOM name."""
    return [
        {
            "extension": [{"url": _SCRIPT, "valueCode": _SCRIPTS[name.script]}],
            "family": name.family,
            "given": [name.given, name.middle],
            "prefix": [name.prefix],
            "suffix": [name.suffix],
        }
        for name in spellings(person_name)
    ]


def concept(code: Code) -> Json:
    """A CodeableConcept."""
    coding = {"system": _SYSTEMS[code.scheme_designator], "code": code.value}
    return {"coding": [coding], "text": code.meaning}


def quantity(value: float, unit: str) -> Json:
    """A Quantity, in a unit of UCUM."""
    return {"value": value, "system": "http://unitsofmeasure.org", "code": unit}


def identifier(kind: str, system: str, value: str) -> Json | None:
    """An Identifier of a type in HL7's table 0203; None without a value."""
    coding = {"system": f"{HL7}/v2-0203", "code": kind}
    return {"type": {"coding": [coding]}, "system": system, "value": value} if value else None


def day(dicom_date: str) -> str:
    """A date, or ""."""
    return str(read_day(dicom_date) or "")


def prune(value: Any) -> Any:
    """FHIR allows no null and no empty string, array or object."""
    empty: tuple[object, ...] = (None, "", [], {})
    if isinstance(value, dict):
        return {key: kept for key, item in value.items() if (kept := prune(item)) not in empty}
    if isinstance(value, list):
        return [kept for item in value if (kept := prune(item)) not in empty]
    return value
