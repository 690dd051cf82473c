"""What happens around every request. Plain ASGI, because it is on the path of every photo."""

import asyncio
import logging
import time
from typing import Any

from fastapi.routing import APIRoute
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from artglance.errors import ArtglanceError
from artglance_server import limits
from artglance_server.api.auth import NOBODY, Access, Rule
from artglance_server.errors import TooLargeError, UploadStalledError, status_of
from artglance_server.runtime.request_log import Note
from artglance_server.runtime.worker import Worker

log = logging.getLogger(__name__)

_NO_SNIFFING = (b"x-content-type-options", b"nosniff")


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


class Watchdog:
    """Ends uploads that have stalled. One sweep a second costs less than a timer for each read."""

    def __init__(self) -> None:
        self._waiting: dict[Any, int] = {}
        self._seconds = 0

    async def receive(self, receive: Receive) -> Message:
        task: Any = asyncio.current_task()
        self._waiting[task] = self._seconds
        try:
            return await receive()
        except asyncio.CancelledError:
            if task in self._waiting:
                raise
            task.uncancel()
            raise UploadStalledError("The upload stopped halfway. Send it again.") from None
        finally:
            self._waiting.pop(task, None)

    def sweep(self) -> None:
        """Call it once, on the event loop."""
        self._seconds += 1
        for task, since in list(self._waiting.items()):
            if self._seconds - since > limits.UPLOAD_STALL_SECONDS:
                del self._waiting[task]
                task.cancel()
        asyncio.get_running_loop().call_later(1, self.sweep)


class RouteGuard:
    """Applies a route's rule before any of the body is read."""

    def __init__(self, app: ASGIApp, rule: Rule, service: Worker, watchdog: Watchdog) -> None:
        self.app, self.rule, self._service, self._watchdog = app, rule, service, watchdog

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        service, rule, headers = self._service, self.rule, dict(scope["headers"])
        scope["service"], scope["caller"] = service, NOBODY
        if rule.access is not Access.OPEN:
            await service.refresh()
            client = scope["client"][0] if scope.get("client") else ""
            scope["caller"] = service.gate.admit(rule.access, headers.get(b"authorization"), client)
        stated = headers.get(b"content-length")
        most = rule.body_bytes if stated else min(rule.body_bytes, limits.UNSTATED_BYTES)
        if stated and int(stated) > most:
            raise self._too_large(most)
        received, more = 0, True

        async def limited() -> Message:
            nonlocal received, more
            if not more:
                return await receive()  # only a disconnection is left to wait for
            message = await self._watchdog.receive(receive)
            received += len(message.get("body", b""))
            more = message.get("more_body", False)
            if received > most:
                raise self._too_large(most)
            return message

        await self.app(scope, limited, send)

    def _too_large(self, most: int) -> TooLargeError:
        cure = "Send less" if most == self.rule.body_bytes else "State its Content-Length"
        return TooLargeError(
            f"The request is over this call's limit of {most // limits.MB} MB. {cure}."
        )


class FastPath:
    """Takes photos straight to their route, puts failures in one shape, and notes each request.

    Matching sweeps the processor's cache, so every layer that a photo passes through runs cold.
    The framework's layers came to a tenth of the whole request.
    """

    def __init__(self, app: ASGIApp, photos: APIRoute, service: Worker) -> None:
        self.app, self._photos, self._notes = app, photos, service.journal.notes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        start, status, app = time.perf_counter(), 0, self.app
        direct = scope["path"] == self._photos.path and scope["method"] == "POST"
        if direct:
            scope["route"], app = self._photos, self._photos.app

        async def watched(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                if not direct and _NO_SNIFFING not in (headers := message.get("headers", ())):
                    message["headers"] = [*headers, _NO_SNIFFING]
            await send(message)

        try:
            await app(scope, receive, watched)
        except Exception as error:
            if not status:
                await reply_for_any(error)(scope, receive, watched)
            elif status < 400:
                raise  # too late to say so
        route, caller = getattr(scope.get("route"), "path_format", ""), scope.get("caller", NOBODY)
        took = time.perf_counter() - start
        request = (time.time(), scope["method"], route, scope["path"], caller.name)
        self._notes.append(Note(*request, status, took, scope.get("outcome")))


def reply_for_any(error: Exception) -> JSONResponse:
    if isinstance(error, ClientDisconnect):
        return error_reply(499, "disconnected", "")  # for the log, which is how proxies put it
    if isinstance(error, MemoryError):
        error = TooLargeError("The server has too little memory for that. Send a smaller image.")
    if isinstance(error, ArtglanceError):
        return reply_for(error)
    log.error("A request failed.", exc_info=error)
    return error_reply(
        500, "internal", "The server failed. Its log has the details; please report them."
    )
