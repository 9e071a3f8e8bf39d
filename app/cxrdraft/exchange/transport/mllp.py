"""HL7 v2 over the Minimal Lower Layer Protocol: sending a message, and listening for them."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network, ip_address
from typing import Self

from hl7.mllp import HL7StreamReader, HL7StreamWriter, open_hl7_connection, start_hl7_server
from hl7.mllp.streams import END_BLOCK, START_BLOCK

from cxrdraft.errors import CxrdraftError, RefusalError
from cxrdraft.exchange.hl7.acks import reject
from cxrdraft.exchange.transport.acknowledgements import check_hl7
from cxrdraft.exchange.transport.peers import PeerError, deadline

log = logging.getLogger(__name__)

MAX_MESSAGE_BYTES = 8 * 1024 * 1024
_RECEIVER = "The HL7 receiver"
_MAX_CONNECTIONS = 32


async def send_mllp(host: str, port: int, message: bytes, timeout: float) -> None:
    """Raises PeerError unless the receiver acknowledges the message within `timeout` seconds."""
    try:
        async with deadline(_RECEIVER, timeout):
            reader, writer = await open_hl7_connection(host, port)
            try:
                writer.writeblock(message)
                # The library's `readblock` would wait for a CR that some peers leave out.
                answer = await reader.readuntil(END_BLOCK)
            finally:
                writer.close()
    except (asyncio.IncompleteReadError, asyncio.LimitOverrunError):
        answer = b""
    except OSError as error:
        raise PeerError(f"{_RECEIVER} cannot be reached: {type(error).__name__}.") from None
    if not check_hl7(_RECEIVER, message, answer):
        raise PeerError(f"{_RECEIVER} sent no acknowledgement. Is this an MLLP port?")


@dataclass
class MllpListener:
    """While entered, it gives each message to `answer` and sends back what that returns.

    Without `senders` it listens on loopback alone. A connection's messages are taken in order.
    """

    port: int
    answer: Callable[[bytes], Awaitable[bytes]]
    senders: Sequence[IPv4Network | IPv6Network] = ()
    idle_seconds: float = 600
    max_bytes: int = MAX_MESSAGE_BYTES
    _connections: set[asyncio.Task[None]] = field(default_factory=set, init=False)

    async def __aenter__(self) -> Self:
        versions = {network.version for network in self.senders}
        hosts = [{4: "0.0.0.0", 6: "::"}[version] for version in versions] or "127.0.0.1"
        try:
            self._server = await start_hl7_server(
                self._admit, hosts, self.port, limit=self.max_bytes
            )
        except OSError as error:
            raise CxrdraftError(f"CXRDRAFT_MLLP_PORT cannot be used: {error.strerror}.") from None
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()
        for connection in self._connections:
            connection.cancel()
        await asyncio.gather(*self._connections, return_exceptions=True)

    def _admit(self, reader: HL7StreamReader, writer: HL7StreamWriter) -> None:
        peer = writer.get_extra_info("peername")
        sender = peer[0] if peer else "0.0.0.0"
        if self.senders and not any(ip_address(sender) in network for network in self.senders):
            log.warning("an HL7 sender is not in CXRDRAFT_MLLP_SENDERS", extra={"sender": sender})
            writer.close()
        elif len(self._connections) >= _MAX_CONNECTIONS:
            log.warning("too many HL7 connections", extra={"sender": sender})
            writer.close()
        else:
            connection = asyncio.create_task(self._converse(reader, writer))
            self._connections.add(connection)
            connection.add_done_callback(self._connections.discard)
            connection.add_done_callback(lambda _: writer.close())

    async def _converse(self, reader: HL7StreamReader, writer: HL7StreamWriter) -> None:
        with suppress(OSError, asyncio.IncompleteReadError):  # a timeout is an OSError
            while True:
                async with asyncio.timeout(self.idle_seconds):
                    await writer.drain()
                    if not await _block_starts(reader):
                        log.warning("a connection to CXRDRAFT_MLLP_PORT did not speak MLLP")
                        return
                    try:
                        message = (await reader.readuntil(END_BLOCK)).removesuffix(END_BLOCK)
                    except asyncio.LimitOverrunError:
                        await self._refuse_as_too_large(reader, writer)
                        return
                writer.writeblock(await self.answer(message))

    async def _refuse_as_too_large(self, reader: HL7StreamReader, writer: HL7StreamWriter) -> None:
        detail = f"The message is over {self.max_bytes:,} bytes. Send it without its attachments."
        log.warning("an HL7 message was refused", extra={"code": "too_large"})
        writer.writeblock(reject(await reader.read(4096), RefusalError("too_large", detail)))
        writer.write_eof()
        # Closing with bytes unread would reset the connection, and the answer might be lost.
        allowance = 8 * self.max_bytes
        while allowance > 0 and (chunk := await reader.read(self.max_bytes)):
            allowance -= len(chunk)


async def _block_starts(reader: HL7StreamReader) -> bool:
    """Line breaks may stand between blocks. Anything else is another protocol, such as HTTP."""
    for _ in range(16):
        if (byte := await reader.readexactly(1)) not in b"\r\n\0 ":
            return bool(byte == START_BLOCK)
    return False
