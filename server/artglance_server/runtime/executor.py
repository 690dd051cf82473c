"""Threads for CPU work, behind a queue that cannot grow without bound."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, TypeVar

from artglance_server import limits
from artglance_server.errors import BusyError

T = TypeVar("T")
Job = tuple[asyncio.Future[Any], Callable[..., Any], tuple[Any, ...]]


class Pool:
    """Use it from the event loop only.

    Unlike ThreadPoolExecutor, it gives work to the thread that finished last, whose memory is
    still in the processor's cache, and needs one future for a job rather than two.
    """

    def __init__(self, name: str, threads: int, limit: int) -> None:
        self._limit = limit
        self._idle: list[SimpleQueue[Job]] = [SimpleQueue() for _ in range(threads)]
        self._waiting: deque[Job] = deque()
        self._lock = threading.Lock()
        self.pending = 0
        for inbox in self._idle:
            threading.Thread(target=self._serve, args=[inbox], name=name, daemon=True).start()

    def admit(self) -> None:
        """Refuse if the queue is full. Call it before reading a body, too."""
        if self.pending >= self._limit:
            raise BusyError("The server has too much to do. Try again in a second.")

    def run(self, function: Callable[..., T], *args: Any) -> asyncio.Future[T]:
        self.admit()
        self.pending += 1
        future = asyncio.get_running_loop().create_future()
        with self._lock:
            (self._idle.pop().put if self._idle else self._waiting.append)((future, function, args))
        return future

    def _serve(self, inbox: SimpleQueue[Job]) -> None:
        while True:
            self._do(inbox, *inbox.get())

    def _do(
        self, inbox: SimpleQueue[Job], future: asyncio.Future[Any], work: Any, args: tuple[Any, ...]
    ) -> None:
        try:
            settle, outcome = future.set_result, work(*args)
        except Exception as error:
            settle, outcome = future.set_exception, error
        with self._lock:
            if self._waiting:
                inbox.put(self._waiting.popleft())
            else:
                self._idle.append(inbox)
        future.get_loop().call_soon_threadsafe(self._finish, future, settle, outcome)

    def _finish(
        self, future: asyncio.Future[Any], settle: Callable[[Any], None], outcome: Any
    ) -> None:
        self.pending -= 1
        if not future.cancelled():
            settle(outcome)


class Lane:
    """The queues and memory of one kind of caller, which no other kind can use up."""

    def __init__(self, frames: Pool, large: Pool, slow: Pool, memory: int) -> None:
        self.frames, self.large, self.slow, self._memory = frames, large, slow, memory
        self.held_bytes = 0

    def hold(self, more: int, size: int) -> None:
        """Account for `more` bytes of a photo that has now reached `size`."""
        self.held_bytes += more
        if self.held_bytes > self._memory + limits.FRAME_MEMORY * (size <= limits.FRAME_BYTES):
            raise BusyError("The server is receiving too many large photos. Try again.")
