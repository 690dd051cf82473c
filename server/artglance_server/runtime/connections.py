"""Closing connections that only take up room. Uvicorn waits for a request's headers for ever."""

import asyncio
import resource
from contextlib import suppress
from typing import Any, ClassVar

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from artglance_server import limits

_FILES_WANTED = 16_384


def raise_file_limit() -> None:
    """The usual 1,024 is fewer than a full museum has phones."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        most = _FILES_WANTED if hard == resource.RLIM_INFINITY else min(_FILES_WANTED, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))


class Connection(HttpToolsProtocol):
    """Adds nothing to a request: each connection looks at itself every few seconds."""

    _keyless: ClassVar[dict["Connection", None]] = {}
    """Oldest first. One that has sent a key is taken out when its turn comes."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._make_room()
        self._keyless[self] = None
        self._check_later(self.cycle, waiting=True)

    def connection_lost(self, exc: Exception | None) -> None:
        self._keyless.pop(self, None)
        self._timer.cancel()
        super().connection_lost(exc)

    def _make_room(self) -> None:
        """Half of the files that a process may open are left for the database and for replies."""
        most = min(_FILES_WANTED, resource.getrlimit(resource.RLIMIT_NOFILE)[0]) // 2
        while len(self.connections) > most and self._keyless:
            del self._keyless[oldest := next(iter(self._keyless))]
            if not oldest._has_key():
                oldest.transport.abort()
                return

    def _has_key(self) -> bool:
        caller: Any = self.cycle and self.cycle.scope.get("caller")
        return bool(caller and caller.key_id)

    def _check_later(self, request: Any, *, waiting: bool) -> None:
        self._timer = self.loop.call_later(limits.HEADER_SECONDS, self._check, request, waiting)

    def _check(self, request: Any, was_waiting: bool) -> None:
        answering = self.cycle and not self.cycle.response_complete
        waiting = not answering and self.timeout_keep_alive_task is None
        if waiting and was_waiting and self.cycle is request:
            self.transport.abort()
        else:
            self._check_later(self.cycle, waiting=waiting)
