"""Errors as RFC 9457 problem details.

Only errors that a client can correct are handled. Anything else is a bug, and stays a 500.
"""

from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import Field
from starlette.exceptions import HTTPException

from cxrdraft.errors import RefusalError, TryAgainError
from cxrdraft.reports.value import Value

MEDIA_TYPE = "application/problem+json"

_REFUSAL_STATUS = {"empty": 400, "not_a_reader": 403, "too_large": 413, "unsupported_format": 415}
_HTTP_DETAIL = {
    404: "There is nothing at this path. /docs lists the routes.",
    405: "This path does not take this method. The Allow header names those it does.",
}


class ProblemDetails(Value):
    """The body of every error."""

    type: str = "about:blank"
    title: str
    status: int
    code: str = Field(description="Stable: branch on this.")
    detail: str = Field(description="What is wrong and what to do, for a person.")
    request_id: str


class Problem(Exception):
    """A request that is not served. `code` is stable; `detail` says what to do."""

    def __init__(
        self, status: int, code: str, detail: str, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(status, code, detail)
        self.status = status
        self.code = code
        self.detail = detail
        self.headers = headers


class OverloadedError(Problem):
    """The service is at capacity. The same request may succeed a moment later."""

    def __init__(self) -> None:
        detail = "The service is at capacity. Send the request again after Retry-After seconds."
        super().__init__(503, "overloaded", detail, {"Retry-After": "1"})


def invalid(faults: Sequence[Mapping[str, Any]]) -> Problem:
    """Pydantic's errors as a problem that names each parameter, and never echoes its value."""
    lines = []
    for fault in faults[:5]:
        place = [str(step) for step in fault["loc"] if step not in ("query", "path", "body")]
        message = fault["msg"].removeprefix("Value error, ")
        lines.append(f"{'.'.join(place) or 'body'}: {message}")
    return Problem(422, "invalid_parameter", "; ".join(lines))


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """OpenAPI `responses` for the problems that a route may answer with."""
    content = {MEDIA_TYPE: {"schema": ProblemDetails.model_json_schema()}}
    return {s: {"description": HTTPStatus(s).phrase, "content": content} for s in statuses}


def respond(request: Request, problem: Problem) -> JSONResponse:
    """The answer for a problem. Its code is left on the request, for the log and the metrics."""
    request.state.code = problem.code
    body = ProblemDetails(
        title=HTTPStatus(problem.status).phrase,
        status=problem.status,
        code=problem.code,
        # A detail may quote a lone surrogate from a JSON body, which UTF-8 cannot carry.
        detail=problem.detail.encode(errors="replace").decode(),
        request_id=request.state.request_id,
    )
    return JSONResponse(body.model_dump(), problem.status, problem.headers, MEDIA_TYPE)


def handle_problems(app: FastAPI) -> None:
    """Answer each kind of client error as problem+json."""

    @app.exception_handler(Problem)
    async def answer(request: Request, problem: Problem) -> JSONResponse:
        return respond(request, problem)

    @app.exception_handler(RefusalError)
    async def refuse(request: Request, error: RefusalError) -> JSONResponse:
        status = _REFUSAL_STATUS.get(error.code, 422)
        return respond(request, Problem(status, error.code, error.detail))

    @app.exception_handler(TryAgainError)
    async def defer(request: Request, error: TryAgainError) -> JSONResponse:
        return respond(request, Problem(503, "try_again", str(error), {"Retry-After": "1"}))

    @app.exception_handler(RequestValidationError)
    async def reject(request: Request, error: RequestValidationError) -> JSONResponse:
        return respond(request, invalid(error.errors()))

    @app.exception_handler(HTTPException)
    async def translate(request: Request, error: HTTPException) -> JSONResponse:
        status = error.status_code
        detail = _HTTP_DETAIL.get(status, error.detail)
        code = HTTPStatus(status).name.lower()
        return respond(request, Problem(status, code, detail, error.headers))
