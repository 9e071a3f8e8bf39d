"""POST /signed-reports: the hospital's own reports, and its HL7 feed over HTTP."""

import asyncio

from fastapi import APIRouter, Request, Response

from cxrdraft.errors import RefusalError
from cxrdraft.exchange.hl7.message import is_hl7
from cxrdraft.exchange.incoming import read_reports
from cxrdraft.exchange.transport.mllp import MAX_MESSAGE_BYTES
from cxrdraft.reports.value import Value
from cxrdraft.service.dependencies import StoreDep
from cxrdraft.service.feed.receiving import Feed, worth_keeping
from cxrdraft.service.http.problems import documented
from cxrdraft.store.feed import keep_reports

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
    """HL7, which is answered by an ACK; a FHIR DiagnosticReport or Bundle; or an SR."""
    body = await request.body()
    if len(body) > MAX_MESSAGE_BYTES:
        raise RefusalError(
            "too_large", f"The body is over {MAX_MESSAGE_BYTES >> 20} MiB. Send less."
        )
    if is_hl7(body):
        feed: Feed = request.app.state.feed
        return Response(await asyncio.to_thread(feed.take, body), media_type=_HL7)
    reports = await asyncio.to_thread(read_reports, body)
    signed = worth_keeping(reports)
    await asyncio.to_thread(keep_reports, store.database, signed)
    receipt = Receipt(kept=len(signed), unsigned=len(reports) - len(signed))
    return Response(receipt.model_dump_json(), media_type="application/json")
