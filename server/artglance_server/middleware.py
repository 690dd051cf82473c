"""What happens around every request. Plain ASGI, because it is on the path of every photo."""

import asyncio
import logging
import time
from typing import Any

from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from artglance.errors import ArtglanceError
from artglance_server import limits
from artglance_server.access import NOBODY, Access, Rule
from artglance_server.errors import TooLargeError, UploadStalledError, status_of
from artglance_server.service import Service

log = logging.getLogger(__name__)

_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}


def error_reply(status: int, code: str, message: str, headers: Any = None) -> JSONResponse:
    # What a caller sent may be quoted in the message, and need not be valid text.
    message = message.encode(errors="replace").decode()
    return JSONResponse({"error": {"code": code, "message": message}}, status, headers)


def reply_for(error: ArtglanceError) -> JSONResponse:
    status, headers = status_of(error), {}
    if seconds := getattr(error, "retry_after", None):
        headers["Retry-After"] = str(seconds)
    if status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    if isinstance(error, TooLargeError | UploadStalledError):
        headers["Connection"] = "close"  # or the rest of the body would have to be read
    return error_reply(status, error.code, str(error), headers)


class Guard:
    """Applies a route's rule before any of the body is read."""

    def __init__(self, app: ASGIApp, rule: Rule, service: Service) -> None:
        self.app, self.rule, self._service = app, rule, service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        service, rule, headers = self._service, self.rule, dict(scope["headers"])
        scope["service"], scope["caller"] = service, NOBODY
        if rule.access is not Access.OPEN:
            await service.refresh()
            client = scope["client"][0] if scope.get("client") else ""
            scope["caller"] = service.gate.admit(rule.access, headers.get(b"authorization"), client)
        self._check_size(int(headers.get(b"content-length", 0)))
        received, more = 0, True

        async def limited() -> Message:
            nonlocal received, more
            if not more:
                return await receive()  # only a disconnection is left to wait for
            try:
                async with asyncio.timeout(limits.UPLOAD_STALL_SECONDS):
                    message = await receive()
            except TimeoutError:
                raise UploadStalledError("The upload stopped halfway. Send it again.") from None
            received += len(message.get("body", b""))
            more = message.get("more_body", False)
            self._check_size(received)
            if received > limits.UNSTATED_BYTES and b"content-length" not in headers:
                most = limits.UNSTATED_BYTES // limits.MB
                raise TooLargeError(f"An upload of over {most} MB must state its Content-Length.")
            return message

        await self.app(scope, limited, send)

    def _check_size(self, size: int) -> None:
        if size > self.rule.body_bytes:
            most = self.rule.body_bytes // limits.MB
            raise TooLargeError(f"The request is over this call's limit of {most} MB. Send less.")


class Observer:
    """Times and logs each request once it is answered, and gives a crash the usual error shape."""

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self.app, self._service = app, service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        start, status = time.perf_counter(), 0

        async def watched(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                headers = message.get("headers", ())
                if all(name != b"x-content-type-options" for name, _ in headers):
                    message["headers"] = [*headers, (b"x-content-type-options", b"nosniff")]
            await send(message)

        try:
            await self.app(scope, receive, watched)
        except ClientDisconnect:
            status = 499  # as proxies log it
        except MemoryError:
            log.error("A request ran out of memory.")
            message = "The server has too little memory for that. Send a smaller image."
            await reply_for(TooLargeError(message))(scope, receive, watched)
        except Exception:
            log.exception("A request failed.")
            if status:
                raise
            message = "The server failed. Its log has the details; please report them."
            await error_reply(500, "internal", message)(scope, receive, watched)
        self._record(scope, status, time.perf_counter() - start)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        # The route's pattern, not the URL or address: those could hold a key or identify a visitor.
        route = getattr(scope.get("route"), "path_format", "")
        method = scope["method"] if scope["method"] in _METHODS else "OTHER"
        self._service.metrics.requests.labels(method, route, status).observe(seconds)
        level = logging.DEBUG if route == "/health" else logging.INFO
        if log.isEnabledFor(level):
            fields = {"method": method, "route": route, "status": status}
            fields |= {"ms": round(seconds * 1000, 1), "caller": scope.get("caller", NOBODY).name}
            if status < 400 and method in ("PATCH", "DELETE"):
                fields["target"] = scope["path"]
            log.log(level, "request", extra={"fields": fields})
