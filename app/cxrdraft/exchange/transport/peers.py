"""HTTP to another system of the hospital: one deadline, no detours, errors without patients."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import httpx

from cxrdraft.errors import CxrdraftError
from cxrdraft.exchange.text import one_line

_MAX_ANSWER = 1024 * 1024
_MAX_REASON = 300
_CONNECT_SECONDS = 5
# These object to what was sent. A 401, 403 or 404 is about the setup, and passes with a repair.
_LASTING = {400, 405, 406, 409, 410, 412, 413, 415, 422}


class PeerError(CxrdraftError):
    """Another system failed. `status` is its HTTP answer, if it gave one.

    A `lasting` failure would meet the same request again. `detail` adds the peer's own `reason`,
    which may name a patient and so is never logged.
    """

    def __init__(
        self, message: str, status: int | None = None, *, lasting: bool = False, reason: str = ""
    ) -> None:
        super().__init__(message)
        self.status = status
        self.lasting = lasting
        reason = one_line(reason)[:_MAX_REASON]
        self.detail = f"{message} It says: {reason}" if reason else message


@dataclass(frozen=True)
class Answer:
    """A response. `body` is only its beginning if it is longer than was asked for."""

    status: int
    headers: httpx.Headers
    body: bytes = field(repr=False)

    @property
    def succeeded(self) -> bool:
        """Whether the status is 2xx."""
        return 200 <= self.status < 300


@asynccontextmanager
async def deadline(peer: str, seconds: float) -> AsyncIterator[None]:
    """Bound a whole exchange: a timeout on each read never stops a peer that drips bytes."""
    try:
        async with asyncio.timeout(seconds):
            yield
    except (TimeoutError, httpx.TimeoutException):
        raise PeerError(f"{peer} did not answer in time.") from None


class Peer:
    """A client that goes where it is sent and nowhere else: no redirect, no proxy.

    `name` opens its errors, as in "The PACS".
    """

    def __init__(
        self, name: str, timeout: float, auth: httpx.Auth | None = None, ca_file: Path | None = None
    ) -> None:
        try:
            trust = ssl.create_default_context(cafile=ca_file)
        except OSError:
            raise CxrdraftError(f"{ca_file} holds no PEM certificate.") from None
        self.name = name
        self.timeout = timeout
        self._client = httpx.AsyncClient(
            auth=auth,
            headers={"Accept-Encoding": "identity"},
            timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
            verify=trust,
            follow_redirects=False,
            trust_env=False,
        )

    async def request(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str],
        content: bytes | None = None,
        max_bytes: int = _MAX_ANSWER,
    ) -> Answer:
        """The answer, whatever its status. Raises PeerError if none comes whole and in time."""
        chunks, size = [], 0
        request = self._client.build_request(method, url, headers=headers, content=content)
        try:
            async with (
                deadline(self.name, self.timeout),
                aclosing(await self._send(request)) as response,
            ):
                async for chunk in response.aiter_bytes():
                    chunks.append(chunk)
                    size += len(chunk)
                    if size > max_bytes:
                        break
        except httpx.RequestError as error:
            untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
            reason = "its certificate is not trusted" if untrusted else type(error).__name__
            raise PeerError(f"{self.name} cannot be reached: {reason}.") from None
        return Answer(response.status_code, response.headers, b"".join(chunks))

    async def _send(self, request: httpx.Request) -> httpx.Response:
        """A GET is sent twice if need be: a peer may close an idle connection as it is reused."""
        if request.method == "GET":
            with suppress(httpx.RemoteProtocolError, httpx.ReadError):
                return await self._client.send(request, stream=True)
        return await self._client.send(request, stream=True)

    def check(self, answer: Answer, reason: str = "") -> Answer:
        """A 2xx answer. Raises PeerError for any other, with the `reason` that its body gave."""
        status = answer.status
        if 300 <= status < 400:
            message = f"{self.name} answered with a redirect, which is never followed."
            raise PeerError(f"{message} Configure its final address.", status)
        if not answer.succeeded:
            advice = " Check its credentials." if status in (401, 403) else ""
            message = f"{self.name} answered {status}.{advice}"
            raise PeerError(message, status, lasting=status in _LASTING, reason=reason)
        return answer

    async def aclose(self) -> None:
        """Give back the connections."""
        await self._client.aclose()
