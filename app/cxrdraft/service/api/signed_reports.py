"""POST /signed-reports: the hospital's own reports, by which a pilot's drafts are judged."""

import asyncio

from fastapi import APIRouter, Request, Response

from cxrdraft.errors import RefusalError
from cxrdraft.exchange.hl7.acks import accept
from cxrdraft.exchange.hl7.message import is_hl7
from cxrdraft.exchange.incoming import read_reports
from cxrdraft.reports.value import Value
from cxrdraft.service.dependencies import StoreDep
from cxrdraft.service.http.problems import documented
from cxrdraft.store.pilot import keep_returned

_MAX_BYTES = 8 * 1024 * 1024
_HL7 = "x-application/hl7-v2+er7"
_BODY = {"schema": {"type": "string", "format": "binary"}}

router = APIRouter(tags=["pilot"], responses=documented(400, 408, 413, 415, 503))


class Receipt(Value):
    """`unsigned` reports are acknowledged and dropped, so that a whole feed can be sent."""

    kept: int
    unsigned: int


@router.post(
    "/signed-reports",
    response_model=Receipt,
    responses={200: {"content": {_HL7: {}}}},
    openapi_extra={
        "requestBody": {
            "content": dict.fromkeys((_HL7, "application/fhir+json", "application/dicom"), _BODY)
        }
    },
)
async def take_signed_reports(request: Request, store: StoreDep) -> Response:
    """An HL7 ORU, which is answered by an ACK; a FHIR DiagnosticReport or Bundle; or an SR."""
    body = await request.body()
    if len(body) > _MAX_BYTES:
        raise RefusalError("too_large", f"The body is over {_MAX_BYTES >> 20} MiB. Send less.")
    reports = await asyncio.to_thread(read_reports, body)
    signed = [report for report in reports if report.signed]
    if not all(report.study_uid or report.accessions for report in signed):
        detail = "A report names neither an accession number nor a Study Instance UID."
        raise RefusalError("no_identity", detail)
    if not all(report.text for report in signed):
        raise RefusalError("unreadable_report", "A report holds no text. A PDF is not read.")
    await asyncio.to_thread(keep_returned, store.database, signed)
    if is_hl7(body):
        return Response(accept(body), media_type=_HL7)
    receipt = Receipt(kept=len(signed), unsigned=len(reports) - len(signed))
    return Response(receipt.model_dump_json(), media_type="application/json")
