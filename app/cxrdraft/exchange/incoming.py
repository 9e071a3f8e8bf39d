"""Reading the reports that a hospital's own systems send: HL7 ORU, FHIR and DICOM SR."""

from cxrdraft.errors import RefusalError
from cxrdraft.exchange.dicom.incoming import read_sr
from cxrdraft.exchange.fhir.incoming import read_fhir
from cxrdraft.exchange.hl7.incoming import is_hl7, read_hl7
from cxrdraft.exchange.outside_report import IncomingReport, comparable, filled
from cxrdraft.imaging.header import is_dicom

__all__ = ["IncomingReport", "comparable", "filled", "is_report", "read_reports"]


def is_report(opening: bytes) -> bool:
    """Whether a file that opens so is in one of these formats, and so is no table."""
    return is_dicom(opening) or is_hl7(opening) or b'"resourceType"' in opening


def read_reports(data: bytes) -> list[IncomingReport]:
    """The reports in a message or a file, whose content tells its format. Raises RefusalError."""
    if is_dicom(data):
        return [read_sr(data)]
    if is_hl7(data):
        return read_hl7(data)
    if data.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"{"):
        return read_fhir(data)
    detail = "Send an HL7 v2 ORU, a FHIR DiagnosticReport or Bundle in JSON, or a DICOM SR."
    raise RefusalError("unsupported_format", detail)
