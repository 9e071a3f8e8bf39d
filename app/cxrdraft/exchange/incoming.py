"""Reading the reports that a hospital's own systems send: HL7 ORU, FHIR and DICOM SR."""

from cxrdraft.errors import RefusalError
from cxrdraft.exchange.dicom.incoming import read_sr
from cxrdraft.exchange.fhir.incoming import read_fhir
from cxrdraft.exchange.hl7.incoming import read_oru
from cxrdraft.exchange.hl7.message import is_hl7, read_messages
from cxrdraft.exchange.outside_report import IncomingReport, comparable, filled
from cxrdraft.imaging.header import is_dicom

__all__ = ["IncomingReport", "comparable", "filled", "is_report", "read_reports"]


def is_report(opening: bytes) -> bool:
    """Whether a file that opens so is in one of these formats, and so is no table."""
    return is_dicom(opening) or is_hl7(opening) or b'"resourceType"' in opening


def read_reports(data: bytes, encoding: str = "utf-8") -> list[IncomingReport]:
    """The reports in a message or a file, whose content tells its format. Raises RefusalError.

    `encoding` is that of HL7 which declares none.
    """
    if is_dicom(data):
        return [read_sr(data)]
    if is_hl7(data):
        return [report for one in read_messages(data, encoding) for report in read_oru(one)]
    if data.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"{"):
        return read_fhir(data)
    detail = "Send an HL7 v2 ORU, a FHIR DiagnosticReport or Bundle in JSON, or a DICOM SR."
    raise RefusalError("unsupported_format", detail)
