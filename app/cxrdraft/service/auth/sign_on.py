"""The site's OpenID Connect provider, through Authlib."""

import json
import logging
import re
from base64 import urlsafe_b64decode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth
from authlib.oauth2.claims import JWTClaims

from cxrdraft.exchange.text import one_line
from cxrdraft.reports.value import Value
from cxrdraft.service.auth.claims import Claims, actor_of, is_access_token
from cxrdraft.service.http.problems import Problem
from cxrdraft.service.settings import Settings
from cxrdraft.store.audit import Actor

log = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 10


class Attempt(Value):
    """What binds the provider's answer to the browser that asked. That browser keeps it."""

    state: str
    nonce: str
    code_verifier: str
    next: str = ""


class SignOn:
    """The code flow with PKCE for browsers, and JWT access tokens for programs."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._callback = f"{settings.public_url}auth/callback"
        secret = settings.oidc_client_secret
        self._provider: Any = OAuth().register(
            "provider",
            client_id=settings.oidc_client_id,
            client_secret=secret.get_secret_value() if secret else None,
            server_metadata_url=(
                f"{str(settings.oidc_issuer).rstrip('/')}/.well-known/openid-configuration"
            ),
            client_kwargs={
                "scope": settings.oidc_scope,
                "code_challenge_method": "S256",
                "timeout": _TIMEOUT_SECONDS,
            },
        )

    async def begin(self, afresh: bool) -> tuple[str, Attempt]:
        """Where to send a browser. With `afresh`, the provider asks who it is even if it knows."""
        prompt = {"prompt": "login"} if afresh else {}
        with _reachable():
            asked = await self._provider.create_authorization_url(self._callback, **prompt)
        return asked["url"], Attempt(**asked)

    async def finish(self, attempt: Attempt, code: str) -> Actor:
        """Who the browser is, now that it is back with a code."""
        try:
            with _reachable():
                token = await self._provider.fetch_access_token(
                    self._callback, code=code, code_verifier=attempt.code_verifier
                )
                claims = await self._provider.parse_id_token(token, attempt.nonce)
                if claims:
                    token["userinfo"] = claims
                    claims = {**await self._beside_id_token(token), **claims}
        except AuthlibBaseError as error:
            raise failed(error.error) from None
        if not claims:
            raise failed("no ID token: CXRDRAFT_OIDC_SCOPE must hold openid")
        return self._actor(claims)

    async def bearer_of(self, token: str) -> Actor | None:
        """None unless it is an access token of the provider's for this service, still valid."""
        with _reachable():
            claims = await self._verified(token)
        audience = str(self._settings.oidc_audience)
        # Entra names one application in either way, by the version of its tokens.
        names = {audience, audience.removeprefix("api://"), f"api://{audience}"}
        given = claims.get("aud")
        if names.isdisjoint(map(str, given if isinstance(given, list) else [given])):
            return None
        header = json.loads(urlsafe_b64decode(token.partition(".")[0] + "=="))
        is_usable = is_access_token(header, claims, self._settings.oidc_client_id)
        return self._actor(claims) if is_usable and claims.keys() & {"sub", "upn"} else None

    async def _beside_id_token(self, token: Mapping[str, Any]) -> Claims:
        """What else is said of this person: Keycloak has their roles in the access token alone."""
        claims = dict(await self._verified(token.get("access_token", "")))
        if claims.get("sub") != token["userinfo"]["sub"]:
            claims = {}
        if "userinfo_endpoint" in self._provider.server_metadata:
            try:
                claims |= await self._provider.userinfo(token=token)
            except httpx2.HTTPStatusError as error:
                if not error.response.is_client_error:  # ADFS answers 401
                    raise
        return claims

    async def _verified(self, token: str) -> Claims:
        """The claims of a JWT; none unless the provider made it and it has not expired."""
        issuers = _issuers(await self._provider.load_server_metadata())
        await self._provider.fetch_jwk_set()
        required = {"iss": {"essential": True, "values": issuers}, "exp": {"essential": True}}
        try:
            with _reachable():
                claims: Claims = await self._provider.parse_id_token(
                    {"id_token": token}, None, required, JWTClaims, leeway=30
                )
        except (AuthlibBaseError, ValueError):
            return {}
        return claims

    def _actor(self, claims: Claims) -> Actor:
        actor = actor_of(claims, self._settings)
        if actor.barred:
            log.warning("%s", actor.barred, extra={"subject": actor.subject})
        return actor


def failed(reason: str | None) -> Problem:
    """A sign-on that came to nothing."""
    detail = f"Signing on failed ({one_line(str(reason))[:100]}). Open the page and try again."
    return Problem(400, "sign_on_failed", detail)


def _issuers(metadata: Mapping[str, Any]) -> list[str]:
    """ADFS and Entra put another issuer in their access tokens than in their ID tokens."""
    issuer = metadata["issuer"]
    issuers = [issuer, metadata.get("access_token_issuer", issuer)]
    if entra := re.search("/([^/]+)/v2.0/?$", issuer):
        issuers.append(f"https://sts.windows.net/{entra[1]}/")
    return issuers


@contextmanager
def _reachable() -> Iterator[None]:
    try:
        yield
    except (httpx2.HTTPError, json.JSONDecodeError) as error:
        log.warning("The sign-on provider did not answer: %s", type(error).__name__)
        detail = "The provider at CXRDRAFT_OIDC_ISSUER did not answer. Try again later."
        raise Problem(503, "sign_on_unavailable", detail, {"Retry-After": "5"}) from None
