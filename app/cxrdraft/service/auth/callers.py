"""Who sent a request: the bearer of a key or of a token, or a browser that has signed on."""

import asyncio
import hmac
from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import Depends, Request, Response
from fastapi.routing import APIRoute
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import SecretStr

from cxrdraft.service.dependencies import SettingsDep
from cxrdraft.service.http.problems import Problem
from cxrdraft.service.settings import Settings
from cxrdraft.store.audit import Actor
from cxrdraft.store.sessions import session_actor

SESSION_COOKIE = "cxrdraft_session"

_bearer = HTTPBearer(
    auto_error=False,
    description="An API key, a reader's key or the sign-on provider's token, if any are set up.",
)


async def identify(
    request: Request, sent: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> Actor | None:
    """None for a stranger. With no keys and no sign-on, all are anonymous, and none can sign."""
    if not hasattr(request.state, "actor"):  # `KeyBeforeBody` asks before the dependencies do
        request.state.actor = await _look_up(request, sent)
    actor: Actor | None = request.state.actor
    return actor


async def _look_up(request: Request, sent: HTTPAuthorizationCredentials | None) -> Actor | None:
    settings: Settings = request.app.state.settings
    if not settings.authenticates:
        return Actor(name="anonymous")
    if sent:
        return await _bearer_of(request, sent.credentials)
    if settings.oidc_issuer and (token := request.cookies.get(SESSION_COOKIE)):
        _require_own_page(request, settings)
        return await asyncio.to_thread(session_actor, request.app.state.store.database, token)
    return None


async def require_key(actor: Annotated[Actor | None, Depends(identify)]) -> Actor:
    """Refuse a stranger, and anyone whom the site has not named."""
    if actor is None:
        detail = "Send a valid API key in the header 'Authorization: Bearer KEY', or sign on."
        raise Problem(401, "unauthorized", detail, {"WWW-Authenticate": "Bearer"})
    if actor.barred:
        raise Problem(403, "not_admitted", actor.barred)
    return actor


Caller = Annotated[Actor, Depends(require_key)]


async def require_editor(request: Request, actor: Caller) -> None:
    """Refuse a viewer anything but a GET."""
    if request.method != "GET" and not actor.can_edit:
        detail = "This account may only look: it is not among CXRDRAFT_OIDC_SIGNERS."
        raise Problem(403, "view_only", detail)


async def require_reader(settings: SettingsDep, actor: Caller) -> None:
    """Refuse all but those who can sign, where callers are told apart at all."""
    if settings.authenticates and not actor.can_sign:
        detail = "This is for named readers. Sign on, or send a key of CXRDRAFT_READER_KEYS."
        raise Problem(403, "not_a_reader", detail)


class KeyBeforeBody(APIRoute):
    """For routes with a JSON body, which FastAPI reads before it runs any dependency."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_if_known(request: Request) -> Response:
            await require_key(await identify(request, await _bearer(request)))
            return await handle(request)

        return handle_if_known


async def _bearer_of(request: Request, token: str) -> Actor | None:
    settings: Settings = request.app.state.settings

    def is_sent(key: SecretStr) -> bool:
        return hmac.compare_digest(token.encode("latin-1"), key.get_secret_value().encode())

    for number, key in enumerate(settings.api_keys, 1):
        if is_sent(key):
            return Actor(name=f"API key {number}")
    for name, key in settings.reader_keys:
        if is_sent(key):
            return Actor(name=name, can_sign=True)
    if settings.oidc_audience and token.count(".") == 2:
        actor: Actor | None = await request.app.state.sign_on.bearer_of(token)
        return actor
    return None


def _require_own_page(request: Request, settings: Settings) -> None:
    """A browser sends its cookie for pages of neighbouring hosts and ports too."""
    origin = request.headers.get("origin")
    if origin and origin != settings.public_origin:
        detail = "A session serves only the page at CXRDRAFT_PUBLIC_URL. Send a bearer token."
        raise Problem(403, "foreign_origin", detail)
