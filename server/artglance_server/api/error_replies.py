"""Every failure as a reply of one shape: {"error": {"code": ..., "message": ...}}."""

import json
import logging
from collections.abc import Mapping
from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from artglance.errors import ArtglanceError, FormatError, ImageError, ImageTooLargeError
from artglance_server import limits
from artglance_server.api.auth import rule_of
from artglance_server.errors import (
    DamagedError,
    InvalidError,
    ServerError,
    TooLargeError,
    UploadStalledError,
)
from artglance_server.fields import describe

log = logging.getLogger(__name__)

_HTTP_ERRORS = {
    404: ("not_found", "There is no such call. /docs lists them."),
    405: ("method_not_allowed", "This path does not take that method. /docs lists the calls."),
}


def reply_for(error: Exception) -> Response:
    if isinstance(error, ClientDisconnect):
        return _reply(499, "disconnected", "")  # for the log, which is how proxies put it
    if isinstance(error, MemoryError):
        error = TooLargeError("The server has too little memory for that. Send a smaller image.")
    if isinstance(error, FormatError):  # no caller sends one of our own formats
        error = _damaged(error)
    if not isinstance(error, ArtglanceError):
        log.error("A request failed.", exc_info=error)
        message = "The server failed. Its log has the details; please report them."
        return _reply(500, "internal", message)
    if not isinstance(error, ServerError):  # the matching package objects only to its input
        return _reply(413 if isinstance(error, ImageTooLargeError) else 422, error.code, str(error))
    headers = {"Retry-After": str(error.retry_after)} if error.retry_after else {}
    if error.status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    if isinstance(error, TooLargeError | UploadStalledError):
        headers["Connection"] = "close"  # or the rest of the body would have to be read
    return _reply(error.status, error.code, str(error), headers, error.details)


async def handle_error(request: Request, error: Exception) -> Response:
    """As `reply_for`, for the framework's own errors too."""
    if isinstance(error, RequestValidationError):
        message = describe(error.errors())
        in_body = any(each["loc"][0] == "body" for each in error.errors())
        if in_body and "json" not in request.headers.get("content-type", ""):
            message = "The body must be JSON, with the header 'Content-Type: application/json'."
        return reply_for(InvalidError(message))
    if isinstance(error, ImageError) and not _takes_pictures(request):
        return reply_for(_damaged(error))
    if not isinstance(error, HTTPException):
        return reply_for(error)
    if isinstance(error.__cause__, ArtglanceError):
        return reply_for(error.__cause__)  # FastAPI wraps whatever interrupts the reading of a body
    unreadable = ("bad_request", f"{error.detail.rstrip('.')}. /docs shows what to send.")
    code, message = _HTTP_ERRORS.get(error.status_code, unreadable)
    return _reply(error.status_code, code, message, error.headers)


def _takes_pictures(request: Request) -> bool:
    return rule_of(request.scope["endpoint"]).body_bytes > limits.JSON_BYTES


def _damaged(cause: Exception) -> DamagedError:
    log.error("Stored data is damaged: %s", cause)
    return DamagedError.of(cause)


def _reply(
    status: int,
    code: str,
    message: str,
    headers: Mapping[str, str] | None = None,
    details: Mapping[str, Any] | None = None,
) -> Response:
    # What a caller sent may be quoted in it, and need not be valid text.
    text = json.dumps(
        {"error": {"code": code, "message": message, **(details or {})}},
        ensure_ascii=False,
        separators=(",", ":"),
    )
    return Response(text.encode(errors="replace"), status, headers, "application/json")
