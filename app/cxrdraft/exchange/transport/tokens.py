"""Bearer tokens for a peer: a fixed one, one that is renewed in a file, or OAuth 2.0."""

import time
from collections.abc import AsyncGenerator, Generator
from pathlib import Path
from urllib.parse import quote

import httpx
from pydantic import BaseModel, Field, ValidationError

from cxrdraft.exchange.transport.peers import PeerError

_EARLY = 0.9  # a token is renewed at this share of its life


def fits_a_header(token: str) -> bool:
    """Whether this is one line of printable ASCII."""
    return bool(token) and token.isascii() and token.isprintable()


class FixedToken(httpx.Auth):
    """The same token for as long as the process lives."""

    def __init__(self, token: str) -> None:
        self._token = token

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response, None]:
        yield _bearing(request, self._token)


class TokenFile(httpx.Auth):
    """Reads the file for each request, so that whatever renews it needs to tell nobody."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response, None]:
        try:
            token = self._path.read_text("utf-8-sig", "replace").strip()
        except OSError as error:
            raise PeerError(f"The token file cannot be read: {error.strerror}.") from None
        if not fits_a_header(token):
            raise PeerError("The token file must hold one line of printable ASCII.")
        yield _bearing(request, token)


class _Grant(BaseModel):
    access_token: str = Field(pattern=r"^[!-~]+$")
    expires_in: float = float("inf")


class ClientCredentials(httpx.Auth):
    """RFC 6749 section 4.4. A token is fetched anew before it expires, and once after a 401.

    `url` is the token endpoint, with `CLIENT_ID:SECRET@` before its host.
    """

    def __init__(self, url: str, scope: str | None) -> None:
        given = httpx.URL(url)
        self._url = given.copy_with(userinfo=b"")
        self._client = httpx.BasicAuth(quote(given.username, ""), quote(given.password, ""))
        self._form = {"grant_type": "client_credentials"} | ({"scope": scope} if scope else {})
        self._token = ""
        self._renew_at = 0.0

    async def async_auth_flow(
        self, request: httpx.Request
    ) -> AsyncGenerator[httpx.Request, httpx.Response]:
        if time.monotonic() < self._renew_at:
            response = yield _bearing(request, self._token)
            if response.status_code != 401:
                return
        asking = httpx.Request("POST", self._url, data=self._form, extensions=request.extensions)
        response = yield next(self._client.auth_flow(asking))
        try:
            grant = _Grant.model_validate_json(await response.aread())
        except ValidationError:
            answered = f"The OAuth server answered {response.status_code}, with no token."
            raise PeerError(f"{answered} Check the client's id, secret and scope.") from None
        self._token = grant.access_token
        self._renew_at = time.monotonic() + grant.expires_in * _EARLY
        yield _bearing(request, self._token)


def _bearing(request: httpx.Request, token: str) -> httpx.Request:
    request.headers["Authorization"] = f"Bearer {token}"
    return request
