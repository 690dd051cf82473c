"""Threads for CPU work, behind a queue that cannot grow without bound."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from artglance_server.errors import BusyError

T = TypeVar("T")


class Pool:
    """Use it from the event loop only."""

    def __init__(self, name: str, threads: int, limit: int) -> None:
        self._executor = ThreadPoolExecutor(threads, thread_name_prefix=name)
        self._limit = limit
        self.pending = 0

    def admit(self, share: float = 1) -> None:
        """Refuse if `share` of the queue is taken. Call it before reading a body, too."""
        if self.pending >= self._limit * share:
            raise BusyError("The server has too much to do. Try again in a second.")

    async def run(self, function: Callable[..., T], *args: Any) -> T:
        self.admit()
        self.pending += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._executor, function, *args)
        finally:
            self.pending -= 1

    def close(self) -> None:
        self._executor.shutdown()
