"""What a site's HL7 v2 and FHIR receivers expect."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Hl7Options:
    """A draft's `status` is R, "not yet verified"; some receivers only know P.

    The two systems are the URIs under which a FHIR server knows the site's numbers.
    """

    status: Literal["R", "P"] = "R"
    sending_facility: str = ""
    receiving_application: str = ""
    receiving_facility: str = ""
    patient_system: str = ""
    accession_system: str = ""
