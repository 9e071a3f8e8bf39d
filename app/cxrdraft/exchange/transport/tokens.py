"""Bearer tokens for a peer: a fixed one, one that is renewed in a file, or OAuth 2.0."""

import ssl
from collections.abc import AsyncGenerator, Generator
from pathlib import Path

import httpx
import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.httpx_client import AsyncOAuth2Client
from authlib.oauth2.rfc6749 import OAuth2Token

from cxrdraft.exchange.transport.peers import PeerError

_ADVICE = "Check the client's id, secret and scope."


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
            token = self._path.read_text("utf-8-sig").strip()
        except UnicodeDecodeError:
            raise PeerError("The token file must be UTF-8.") from None
        except OSError as error:
            raise PeerError(f"The token file cannot be read: {error.strerror}.") from None
        if not fits_a_header(token):
            raise PeerError("The token file must hold one line of printable ASCII.")
        yield _bearing(request, token)


class ClientCredentials(httpx.Auth):
    """RFC 6749 section 4.4. A token is fetched anew before it expires, and once after a 401.

    `url` is the token endpoint, with `CLIENT_ID:SECRET@` before its host.
    """

    def __init__(self, url: str, scope: str | None, ca_file: Path | None = None) -> None:
        self._url = httpx.URL(url)
        self._scope = scope
        self._ca_file = ca_file
        self._token: OAuth2Token | None = None

    async def async_auth_flow(
        self, request: httpx.Request
    ) -> AsyncGenerator[httpx.Request, httpx.Response]:
        if self._token and _is_fresh(self._token):
            response = yield _bearing(request, self._token["access_token"])
            if response.status_code != 401:
                return
        self._token = await self._fetch()
        yield _bearing(request, self._token["access_token"])

    async def _fetch(self) -> OAuth2Token:
        """Within the deadline of the request that needs it."""
        url, trust = self._url, ssl.create_default_context(cafile=self._ca_file)
        try:
            async with AsyncOAuth2Client(
                url.username,
                url.password,
                "client_secret_basic",
                scope=self._scope,
                verify=trust,
                trust_env=False,
                timeout=None,
            ) as client:
                client.register_compliance_hook("access_token_response", _granted)
                endpoint = str(url.copy_with(userinfo=b""))
                token = await client.fetch_token(endpoint, grant_type="client_credentials")
            if fits_a_header(token["access_token"]):
                return token
        except httpx2.RequestError as error:
            raise PeerError(
                f"The OAuth server cannot be reached: {type(error).__name__}."
            ) from None
        except (
            AuthlibBaseError,
            httpx2.HTTPError,
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
        ):
            pass
        raise PeerError(f"The OAuth server gave no token. {_ADVICE}")


def _granted(response: httpx2.Response) -> httpx2.Response:
    if not response.is_success:
        raise PeerError(f"The OAuth server answered {response.status_code}. {_ADVICE}")
    return response


def _is_fresh(token: OAuth2Token) -> bool:
    """Not in the last tenth of its life. Authlib takes a life of 0 for an endless one."""
    life = token.get("expires_in")
    return life is None or (int(life) > 0 and not token.is_expired(leeway=int(life) // 10))


def _bearing(request: httpx.Request, token: str) -> httpx.Request:
    request.headers["Authorization"] = f"Bearer {token}"
    return request
