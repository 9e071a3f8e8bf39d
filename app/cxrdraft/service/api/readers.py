"""Signing on and out, and asking who one is."""

import asyncio
from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import RedirectResponse

from cxrdraft.reports.value import Value
from cxrdraft.service.auth.callers import SESSION_COOKIE, identify
from cxrdraft.service.auth.sign_on import Attempt, SignOn, failed
from cxrdraft.service.dependencies import SettingsDep, StoreDep
from cxrdraft.service.http.problems import Problem, documented, respond
from cxrdraft.store.audit import Actor
from cxrdraft.store.sessions import begin_session, end_session

router = APIRouter(prefix="/auth", tags=["readers"], responses=documented(403, 503))

_ATTEMPT_COOKIE = "cxrdraft_attempt"
_ATTEMPT_SECONDS = 600
_SIGNED_OUT_COOKIE = "cxrdraft_signed_out"
_SIGNED_OUT_SECONDS = 30 * 86400

Known = Annotated[Actor | None, Depends(identify)]


class Me(Value):
    """`authenticated`: the other routes will answer. `sign_on`: /auth/login is set up."""

    name: str | None
    authenticated: bool
    can_sign: bool
    sign_on: bool
    view_only: bool = False


@router.get("/me", response_model_exclude_defaults=True)
def me(settings: SettingsDep, actor: Known) -> Me:
    """Who the service takes the caller for."""
    return Me(
        name=actor.name if actor and settings.authenticates else None,
        authenticated=actor is not None and not actor.barred,
        can_sign=actor is not None and actor.can_sign,
        view_only=actor is not None and not actor.can_edit,
        sign_on=settings.oidc_issuer is not None,
    )


@router.get("/login", include_in_schema=False)
async def login(request: Request, next: Annotated[str, Query(max_length=1000)] = "") -> Response:
    """Send a browser to the provider. It comes back to the page, with the query of `next`."""
    url, attempt = await _sign_on(request).begin(afresh=_SIGNED_OUT_COOKIE in request.cookies)
    kept = attempt.model_copy(update={"next": next.partition("?")[2]}).model_dump_json()
    response = RedirectResponse(url, 303)
    value = urlsafe_b64encode(kept.encode()).decode()
    # Named for its state, so that two tabs can sign on at once.
    _set_cookie(request, response, f"{_ATTEMPT_COOKIE}_{attempt.state}", value, _ATTEMPT_SECONDS)
    return response


@router.get("/callback", include_in_schema=False)
async def callback(
    request: Request,
    settings: SettingsDep,
    store: StoreDep,
    state: str = "",
    code: str = "",
    error: str = "",
) -> Response:
    """Where the provider sends the browser back to."""
    sign_on = _sign_on(request)
    if error:
        raise failed(error)
    cookie = f"{_ATTEMPT_COOKIE}_{state}"
    try:
        attempt = Attempt.model_validate_json(urlsafe_b64decode(request.cookies.get(cookie, "")))
    except ValueError:
        raise failed("it took too long, or began at an address other than this one") from None
    actor = await sign_on.finish(attempt, code)
    if actor.barred:
        refusal = respond(request, Problem(403, "not_admitted", actor.barred))
        _set_cookie(request, refusal, _SIGNED_OUT_COOKIE, "1", _SIGNED_OUT_SECONDS)
        return refusal
    seconds = int(settings.session_hours * 3600)
    token = await asyncio.to_thread(begin_session, store.database, actor, seconds)
    response = RedirectResponse(f"{settings.public_url}?{attempt.next}".rstrip("?"), 303)
    _set_cookie(request, response, SESSION_COOKIE, token, None)
    for spent in (f"{_ATTEMPT_COOKIE}_{attempt.state}", _SIGNED_OUT_COOKIE):
        _set_cookie(request, response, spent, "", 0)
    return response


@router.post("/logout", status_code=204, dependencies=[Depends(identify)])
def logout(request: Request, settings: SettingsDep, store: StoreDep) -> Response:
    """End a browser's session. The provider then asks its next user who they are."""
    response = Response(status_code=204)
    if settings.oidc_issuer and (token := request.cookies.get(SESSION_COOKIE)):
        end_session(store.database, token)
        _set_cookie(request, response, SESSION_COOKIE, "", 0)
        _set_cookie(request, response, _SIGNED_OUT_COOKIE, "1", _SIGNED_OUT_SECONDS)
    return response


def _sign_on(request: Request) -> SignOn:
    if request.app.state.settings.oidc_issuer is None:
        raise Problem(404, "no_sign_on", "Single sign-on is not set up: see CXRDRAFT_OIDC_ISSUER.")
    sign_on: SignOn = request.app.state.sign_on
    return sign_on


def _set_cookie(
    request: Request, response: Response, name: str, value: str, seconds: int | None
) -> None:
    url = request.app.state.settings.public_url
    response.set_cookie(
        name, value, seconds, path=url.path, secure=url.scheme == "https", httponly=True
    )
