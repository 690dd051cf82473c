"""What happens around every request. Plain ASGI, because it is on the path of every photo."""

import asyncio
import time
from collections.abc import Awaitable
from contextlib import AsyncExitStack
from typing import Any

from fastapi.routing import APIRoute
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from artglance_server import limits
from artglance_server.api.auth import Access, Rule, rule_of
from artglance_server.api.error_replies import reply_for
from artglance_server.errors import TooLargeError, UploadStalledError
from artglance_server.runtime.authenticator import NOBODY
from artglance_server.runtime.request_log import RequestLog, RequestRecord
from artglance_server.runtime.worker import Worker

_NO_SNIFFING = (b"x-content-type-options", b"nosniff")


class Watchdog:
    """Ends uploads that have stalled. One sweep a second costs less than a timer for each read."""

    def __init__(self) -> None:
        self._waiting: dict[Any, float] = {}
        self._seconds = 0

    async def receive(self, receive: Receive, patience: float) -> tuple[Message, float]:
        """The next part of a body, if it comes within `patience` seconds; and how many are left.

        Each byte earns a little more time, so an upload that only trickles runs out.
        """
        task: Any = asyncio.current_task()
        self._waiting[task] = due = self._seconds + patience
        try:
            message = await receive()
            earned = len(message.get("body", b"")) / limits.UPLOAD_BYTES_A_SECOND
            return message, min(due - self._seconds + earned, limits.UPLOAD_STALL_SECONDS)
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
        for task, due in list(self._waiting.items()):
            if self._seconds > due:
                del self._waiting[task]
                task.cancel()
        asyncio.get_running_loop().call_later(1, self.sweep)


class RouteGuard:
    """Applies a route's rule before any of the body is read."""

    def __init__(self, app: ASGIApp, rule: Rule, worker: Worker, watchdog: Watchdog) -> None:
        self.app, self.rule, self._worker, self._watchdog = app, rule, worker, watchdog

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        worker, rule, headers = self._worker, self.rule, dict(scope["headers"])
        scope["worker"], scope["caller"], scope["headers_by_name"] = worker, NOBODY, headers
        if rule.access is not Access.OPEN:
            await worker.refresh()
            client = scope["client"][0] if scope.get("client") else ""
            scope["caller"] = worker.authenticator.admit(
                rule.access, headers.get(b"authorization"), client
            )
        stated = headers.get(b"content-length")
        most = rule.body_bytes if stated else min(rule.body_bytes, limits.UNSTATED_BYTES)
        if stated and int(stated) > most:
            raise self._too_large(most)
        received, more, patience = 0, True, float(limits.UPLOAD_STALL_SECONDS)

        async def limited() -> Message:
            nonlocal received, more, patience
            if not more:
                return await receive()  # only a disconnection is left to wait for
            message, patience = await self._watchdog.receive(receive, patience)
            received += len(message.get("body", b""))
            more = message.get("more_body", False)
            if received > most:
                raise self._too_large(most)
            return message

        if rule.access >= Access.EDGE:
            await self._in_turn(worker.staff_turns, scope, limited, send)
        elif scope["method"] == "GET" and scope["caller"].role is Access.VISITOR:
            await self._in_turn(worker.visitors_turns, scope, limited, send)
        else:
            await self.app(scope, limited, send)

    async def _in_turn(
        self, turns: asyncio.Semaphore, scope: Scope, receive: Receive, send: Send
    ) -> None:
        """A turn ends when the reply is ready, so that a slow reader holds nobody up."""
        async with AsyncExitStack() as turn:
            await turn.enter_async_context(turns)

            async def ending_turn(message: Message) -> None:
                await turn.aclose()
                await send(message)

            await self.app(scope, receive, ending_turn)

    def _too_large(self, most: int) -> TooLargeError:
        cure = "Send less" if most == self.rule.body_bytes else "State its Content-Length"
        return TooLargeError(
            f"The request is over this call's limit of {most // limits.MB} MB. {cure}."
        )


class FastPath:
    """Takes photos straight to their endpoint, and every other request to the framework.

    Matching sweeps the processor's cache, so every layer that a photo passes through runs cold.
    The framework's layers came to a tenth of the whole request.
    """

    def __init__(self, app: ASGIApp, route: APIRoute, worker: Worker, watchdog: Watchdog) -> None:
        self._app, self._route = app, route
        self._guarded = RouteGuard(self._call_endpoint, rule_of(route.endpoint), worker, watchdog)

    def __call__(self, scope: Scope, receive: Receive, send: Send) -> Awaitable[None]:
        if scope.get("method") == "POST" and scope["path"] == self._route.path:
            scope["route"] = self._route
            return self._guarded(scope, receive, send)
        return self._app(scope, receive, send)

    async def _call_endpoint(self, scope: Scope, receive: Receive, send: Send) -> None:
        response = await self._route.endpoint(Request(scope, receive))
        await response(scope, receive, send)


class RequestRecorder:
    """Sees that every request gets a reply, and leaves a record of it for the request log."""

    def __init__(self, app: ASGIApp, request_log: RequestLog) -> None:
        self._app, self._records = app, request_log.records

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        start, status = time.perf_counter(), 0

        async def watched(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                if _NO_SNIFFING not in (headers := message.get("headers", ())):
                    message["headers"] = [*headers, _NO_SNIFFING]
                if (change := scope.get("change")) and change.id:
                    message["headers"].append((b"artglance-change", b"%d" % change.id))
            await send(message)

        try:
            await self._app(scope, receive, watched)
        except Exception as error:
            if not status:
                await reply_for(error)(scope, receive, watched)
            elif status < 400:
                raise  # too late to say so
        route, caller = getattr(scope.get("route"), "path_format", ""), scope.get("caller", NOBODY)
        took, change = time.perf_counter() - start, scope.get("change")
        request = (time.time(), scope["method"], route, scope["path"], caller)
        self._records.append(
            RequestRecord(*request, status, took, scope.get("outcome"), change and change.id)
        )
