"""A process at low priority for visitors' large photos and labels, started when one first comes.

A thread would not do: decoding 50 megapixels holds the interpreter lock for half a second.
"""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import cache
from typing import Any, TypeVar

from artglance_server import logs
from artglance_server.errors import BusyError
from artglance_server.runtime.process_pool import start_pool
from artglance_server.runtime.worker import Worker
from artglance_server.settings import load_settings

log = logging.getLogger(__name__)

T = TypeVar("T")


def run(function: Callable[..., T], *args: Any) -> T:
    """`function(worker, *args)`, with that process's own worker. Call it from one thread."""
    try:
        return _pool().submit(_call, function, *args).result()
    except BrokenExecutor:
        _pool.cache_clear()
        log.error("The process for visitors' large photos died. Another will start.")
        raise BusyError("The server could not finish with that photo. Try again.") from None


def stop() -> None:
    if _pool.cache_info().currsize:
        _pool().shutdown(cancel_futures=True)


@cache
def _pool() -> ProcessPoolExecutor:
    return start_pool(1)


@cache
def _worker() -> Worker:
    settings = load_settings()
    logs.configure(settings.log_level)
    return Worker(settings)


def _call(function: Callable[..., T], *args: Any) -> T:
    worker = _worker()
    asyncio.run(worker.refresh())
    return function(worker, *args)
