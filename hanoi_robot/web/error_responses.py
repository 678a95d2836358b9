"""Turns every error into a JSON response of one shape, with the HTTP status of its code."""

import json
from http import HTTPStatus
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from hanoi_robot.errors import InputError
from hanoi_robot.web.errors import ApiError, ApiErrorCode, bad_field

_STATUSES = {
    ApiErrorCode.WRONG_PIN: HTTPStatus.UNAUTHORIZED,
    ApiErrorCode.NOT_STAFF: HTTPStatus.UNAUTHORIZED,
    ApiErrorCode.FOREIGN_SITE: HTTPStatus.FORBIDDEN,
    ApiErrorCode.WATCH_ONLY: HTTPStatus.FORBIDDEN,
    ApiErrorCode.NO_PIN: HTTPStatus.FORBIDDEN,
    ApiErrorCode.NOT_YOUR_TURN: HTTPStatus.FORBIDDEN,
    ApiErrorCode.TAKEN: HTTPStatus.CONFLICT,
    ApiErrorCode.UNAVAILABLE: HTTPStatus.CONFLICT,
    ApiErrorCode.BUSY: HTTPStatus.CONFLICT,
    ApiErrorCode.NOTHING_TO_UNDO: HTTPStatus.CONFLICT,
    ApiErrorCode.NOT_NOW: HTTPStatus.CONFLICT,
    ApiErrorCode.CANNOT_SEE: HTTPStatus.CONFLICT,
    ApiErrorCode.TOO_LARGE: HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    ApiErrorCode.BAD_REQUEST: HTTPStatus.UNPROCESSABLE_ENTITY,
    ApiErrorCode.SLOW_DOWN: HTTPStatus.TOO_MANY_REQUESTS,
    ApiErrorCode.CANNOT_SAVE: HTTPStatus.SERVICE_UNAVAILABLE,
    ApiErrorCode.OVERLOADED: HTTPStatus.SERVICE_UNAVAILABLE,
}


class ErrorBody(BaseModel):
    """The body of every error response."""

    error: ApiErrorCode
    message: str = Field(description="In English, for staff and programmers.")
    field: str | None = Field(description="The key of the body that is wrong.")
    retry_in_s: int | None
    reason: str | None = Field(description="A finer key than `error`, for some refusals.")
    details: dict[str, str | int | float] = Field(description="The values that go with `reason`.")


def error_response(error: ApiError, status: int | None = None) -> Response:
    """Return the JSON response for an error. `status` overrides the one that its code implies."""
    body = ErrorBody(
        error=error.code,
        message=str(error),
        field=error.field,
        retry_in_s=error.retry_in_s,
        reason=error.reason,
        details=error.details,
    )
    status = int(status or _STATUSES[error.code])
    headers = {"WWW-Authenticate": "Bearer"} if status == HTTPStatus.UNAUTHORIZED else {}
    if error.retry_in_s:
        headers["Retry-After"] = str(error.retry_in_s)
    # Escaped to ASCII, since the message may quote text that is not valid Unicode.
    return Response(json.dumps(dict(body)), status, headers, "application/json")


async def _on_input_error(_: Request, error: InputError) -> Response:
    """Answer an InputError from a route. One that has no code of its own is a bad request."""
    if not isinstance(error, ApiError):
        error = ApiError(ApiErrorCode.BAD_REQUEST, str(error))
    return error_response(error)


async def _on_http_error(_: Request, error: HTTPException) -> Response:
    """Answer one of the framework's errors, such as a 404, keeping its status and headers."""
    refusal = ApiError(ApiErrorCode.BAD_REQUEST, f"{error.detail}.")
    response = error_response(refusal, error.status_code)
    response.headers.update(error.headers or {})
    return response


async def _on_invalid_body(request: Request, error: RequestValidationError) -> Response:
    """Answer a request whose body does not fit the route's schema, naming the first problem."""
    problem = error.errors()[0]
    if "json" not in request.headers.get("Content-Type", ""):
        message = "Send the body as JSON, with the header Content-Type: application/json."
    elif field := _wrong_key(problem, error.body):
        return error_response(bad_field(field, f"{problem['msg']}."))
    else:
        message = f"The body: {problem['msg']}."
    return error_response(ApiError(ApiErrorCode.BAD_REQUEST, message))


def _wrong_key(problem: dict[str, Any], body: object) -> str | None:
    """Return the top-level key of a request's body that a pydantic error is about, if any."""
    if problem["type"].startswith("union_tag_"):
        return str(problem["ctx"]["discriminator"]).strip("'")
    path = [part for part in problem["loc"][1:] if isinstance(part, str)]
    if len(path) > 1 and isinstance(body, dict) and path[0] in body.values():
        return path[1]  # In a tagged union, the path begins with the tag's value.
    return path[0] if path else None


ERROR_HANDLERS: dict[Any, Any] = {
    InputError: _on_input_error,
    HTTPException: _on_http_error,
    RequestValidationError: _on_invalid_body,
}
