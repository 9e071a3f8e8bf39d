"""HL7 v2 over the Minimal Lower Layer Protocol: one message a connection, and its ACK."""

import asyncio

from cxrdraft.exchange.transport.acknowledgements import check_hl7
from cxrdraft.exchange.transport.peers import PeerError, deadline

_RECEIVER = "The HL7 receiver"
_START, _END = b"\x0b", b"\x1c"


async def send_mllp(host: str, port: int, message: bytes, timeout: float) -> None:
    """Raises PeerError unless the receiver acknowledges the message within `timeout` seconds."""
    try:
        async with deadline(_RECEIVER, timeout):
            reader, writer = await asyncio.open_connection(host, port)
            try:
                writer.write(_START + message + _END + b"\r")
                answer = await reader.readuntil(_END)
            finally:
                writer.close()
    except (asyncio.IncompleteReadError, asyncio.LimitOverrunError):
        answer = b""
    except OSError as error:
        raise PeerError(f"{_RECEIVER} cannot be reached: {type(error).__name__}.") from None
    if not check_hl7(_RECEIVER, message, answer):
        raise PeerError(f"{_RECEIVER} sent no acknowledgement. Is this an MLLP port?")
