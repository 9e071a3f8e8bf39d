"""The MLLP listener, over real sockets."""

import asyncio
from ipaddress import ip_network

import pytest

from cxrdraft.exchange.hl7.acks import accept, read_ack
from cxrdraft.exchange.transport.mllp import MllpListener
from serving import free_port


def block(number, padding=b""):
    return b"\x0bMSH|^~\\&|RIS||||||ADT^A08|%d|P|2.5\rPID|%s\r\x1c\r" % (number, padding)


def exchange(*pieces, hang_up=True, **limits):
    """The ACKs that come before the connection ends, and the messages that were taken."""
    taken, port = [], free_port()

    async def answer(message):
        taken.append(message)
        return accept(message)

    async def run():
        async with MllpListener(port, answer, **limits), asyncio.timeout(60):
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            try:
                for piece in pieces:
                    writer.write(piece)
                    await asyncio.sleep(0.01)
                if hang_up:
                    writer.write_eof()
                return await reader.read()
            except OSError:
                return b""
            finally:
                writer.close()

    acks = map(read_ack, asyncio.run(run()).split(b"\x1c\r")[:-1])
    return [(ack.code, ack.control_id) for ack in acks], taken


def test_messages_are_answered_in_order_however_they_are_cut():
    stream = block(1) + b"\n" + block(2) + block(3)[:-1]
    acks, taken = exchange(stream[:9], stream[9:70], stream[70:])
    assert acks == [("AA", "1"), ("AA", "2"), ("AA", "3")]
    assert taken[0] == block(1)[1:-2]


@pytest.mark.parametrize("sent", [block(1)[:-3], b"POST / HTTP/1.1\r\n\r\n" + block(1)])
def test_half_a_message_or_another_protocol_is_not_taken(sent):
    assert exchange(sent) == ([], [])


def test_a_message_over_the_limit_is_refused():
    assert exchange(block(7, b"x" * 20_000), max_bytes=5000) == ([("AE", "7")], [])


@pytest.mark.parametrize("sent", [b"", block(1)[:20]])
def test_an_idle_connection_is_closed(sent):
    assert exchange(sent, hang_up=False, idle_seconds=0.05) == ([], [])


@pytest.mark.parametrize(("named", "acks"), [("127.0.0.0/8", [("AA", "1")]), ("127.0.0.9", [])])
def test_only_a_named_sender_is_heard(named, acks):
    assert exchange(block(1), senders=[ip_network(named)])[0] == acks
