"""Taking a message of the feed: it is committed, and only then acknowledged."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from functools import partial

import sqlalchemy as sa

from cxrdraft.errors import RefusalError
from cxrdraft.exchange.hl7.acks import accept, reject
from cxrdraft.exchange.hl7.incoming import read_oru
from cxrdraft.exchange.hl7.message import Message, read_messages
from cxrdraft.exchange.hl7.orders import read_orders
from cxrdraft.exchange.hl7.patients import CORRECTIONS, MERGES, read_patients
from cxrdraft.exchange.outside_report import IncomingReport
from cxrdraft.service.monitoring.metrics import Metrics
from cxrdraft.store.database import StoreUnavailableError
from cxrdraft.store.feed import keep_orders, keep_patients, keep_reports

log = logging.getLogger(__name__)

_ORDERS = ("ORM", "OMI", "OMG")
_UNHANDLED = "Not kept: only ORM, OMI, OMG, ORU, and ADT A08, A31, A40, A18, A34, A47 are."
_UNAVAILABLE = RefusalError("unavailable", "The message could not be stored. Send it again later.")


def worth_keeping(reports: Sequence[IncomingReport]) -> list[IncomingReport]:
    """The signed ones and the withdrawals. Refuses all if one is of no study or is empty.

    A PDF is not read, but it is kept as a sign that its study has been reported.
    """
    kept = [report for report in reports if report.signed or report.withdrawn]
    if not all(report.study_uid or report.accessions for report in kept):
        detail = "A report names neither an accession number nor a Study Instance UID."
        raise RefusalError("no_identity", detail)
    if not all(report.text or report.attached or report.withdrawn for report in kept):
        raise RefusalError("unreadable_report", "A report holds no text and no attachment.")
    return kept


class Feed:
    """`encoding` is that of messages which declare none."""

    def __init__(self, database: sa.Engine, encoding: str, metrics: Metrics) -> None:
        self._database = database
        self._encoding = encoding
        self._counter = metrics.hl7_messages
        for result in ("kept", "unsigned", "refused", "failed"):
            self._counter.labels(result)

    def take(self, data: bytes) -> bytes:
        """Store one message or several, and return the ACK. If one is refused, none is stored."""
        try:
            steps = [self._step(message) for message in read_messages(data, self._encoding)]
        except RefusalError as refusal:
            self._counter.labels("refused").inc()
            log.info("an HL7 message was refused", extra={"code": refusal.code})
            raise
        for step in filter(None, steps):
            step()
        self._counter.labels("kept" if any(steps) else "unsigned").inc()
        return accept(data, "" if any(steps) else "Not kept: the report is not signed.")

    async def answer(self, data: bytes) -> bytes:
        """The ACK for a block of MLLP, whatever happens."""
        try:
            return await asyncio.to_thread(self.take, data)
        except RefusalError as refusal:
            return reject(data, refusal)
        except StoreUnavailableError as error:
            log.error("%s", error)
        except Exception as error:  # its text might quote the message
            log.error("an HL7 message failed", extra={"error": type(error).__name__})
        self._counter.labels("failed").inc()
        return reject(data, _UNAVAILABLE)

    def _step(self, message: Message) -> Callable[[], None] | None:
        kind, event = message.kind
        if kind in _ORDERS:
            return partial(keep_orders, self._database, message.digest, read_orders(message))
        if kind == "ADT" and event in (*CORRECTIONS, *MERGES):
            return partial(keep_patients, self._database, message.digest, read_patients(message))
        if kind != "ORU":
            raise RefusalError("unsupported_message", _UNHANDLED)
        reports = worth_keeping(read_oru(message))
        return partial(keep_reports, self._database, reports) if reports else None
