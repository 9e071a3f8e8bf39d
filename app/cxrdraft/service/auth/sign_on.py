"""The site's OpenID Connect provider, through Authlib."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from json import JSONDecodeError
from typing import Any

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth
from authlib.oauth2.claims import JWTClaims

from cxrdraft.exchange.text import one_line
from cxrdraft.reports.value import Value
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
                if claims and "userinfo_endpoint" in self._provider.server_metadata:
                    token["userinfo"] = claims
                    claims = {**await self._provider.userinfo(token=token), **claims}
        except AuthlibBaseError as error:
            raise failed(error.error) from None
        if not claims:
            raise failed("no ID token: CXRDRAFT_OIDC_SCOPE must hold openid")
        return self._actor(claims)

    async def bearer_of(self, token: str) -> Actor | None:
        """None unless the provider made this token for this service, and it has not expired."""
        with _reachable():
            issuer = (await self._provider.load_server_metadata())["issuer"]
            await self._provider.fetch_jwk_set()
        required = {
            "iss": {"essential": True, "value": issuer},
            "aud": {"essential": True, "value": self._settings.oidc_audience},
            "exp": {"essential": True},
            "sub": {"essential": True},
        }
        try:
            with _reachable():
                claims = await self._provider.parse_id_token(
                    {"id_token": token}, None, required, JWTClaims, leeway=30
                )
        except (AuthlibBaseError, ValueError):
            return None
        return self._actor(claims)

    def _actor(self, claims: Mapping[str, Any]) -> Actor:
        """Only a person signs, and a program's token has no person's name."""
        family, given, whole, account, subject = (
            one_line(str(claims.get(claim) or ""))
            for claim in ("family_name", "given_name", "name", "preferred_username", "sub")
        )
        person = f"{family}^{given}".rstrip("^") if family else whole
        can_sign = bool(person) and _holds(claims, self._settings.oidc_signers)
        return Actor(name=person or account or subject, subject=subject, can_sign=can_sign)


def failed(reason: str | None) -> Problem:
    """A sign-on that came to nothing."""
    detail = f"Signing on failed ({one_line(str(reason))[:100]}). Open the page and try again."
    return Problem(400, "sign_on_failed", detail)


def _holds(claims: Mapping[str, Any], rule: str | None) -> bool:
    """Whether the claim that `rule` names is its value, or lists it. Dots lead into objects."""
    if rule is None:
        return True
    name, _, wanted = rule.partition("=")
    value: Any = claims
    for step in [name] if name in claims else name.split("."):
        value = value.get(step) if isinstance(value, Mapping) else None
    return wanted in (value if isinstance(value, list) else [value])


@contextmanager
def _reachable() -> Iterator[None]:
    try:
        yield
    except (httpx2.HTTPError, JSONDecodeError) as error:
        log.warning("The sign-on provider did not answer: %s", type(error).__name__)
        detail = "The provider at CXRDRAFT_OIDC_ISSUER did not answer. Try again later."
        raise Problem(503, "sign_on_unavailable", detail, {"Retry-After": "5"}) from None
