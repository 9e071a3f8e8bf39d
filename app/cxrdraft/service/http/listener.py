"""The socket that the service listens on."""

import ipaddress
import os
import socket

from cxrdraft.errors import CxrdraftError
from cxrdraft.service.settings import Settings


def bind(settings: Settings) -> socket.socket:
    """Claim the address, so that a mistake shows before the model loads. It does not listen yet."""
    host, port = settings.host, settings.port
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
    except (socket.gaierror, UnicodeError):
        raise CxrdraftError(
            f"{host!r} is no address or known name; choose another --host"
        ) from None
    family, kind, protocol, _, address = min(found, key=lambda entry: entry[0])  # IPv4 first
    may_be_public = settings.authenticates or settings.allow_no_auth
    if not may_be_public and not ipaddress.ip_address(address[0]).is_loopback:
        raise CxrdraftError(
            f"will not listen on {host} without API keys: set CXRDRAFT_API_KEYS, or pass "
            "--allow-no-auth if something else keeps strangers from patient data"
        )
    listener = socket.socket(family, kind, protocol)
    if os.name == "posix":  # on Windows this would let two servers share the port
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind(address)
    except OSError as error:
        listener.close()
        raise CxrdraftError(
            f"cannot listen on {host}:{port} ({error.strerror}); choose another --host or --port"
        ) from None
    return listener
