"""Prepare references on every core, within a budget of memory."""

import itertools
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from artglance.errors import ImageError
from artglance.imaging.decode import decoding_bytes
from artglance_server import limits
from artglance_server.catalogue.ingest import prepare_reference
from artglance_server.fields import PaintingFields
from artglance_server.runtime.process_pool import start_pool
from artglance_server.store.records import PreparedReference

MEMORY_BUDGET = 1200 * limits.MB  # for all pixels being decoded; a larger image runs alone
# A night's few small images are done before a process would have started.
FEW, SMALL = 16, 32 * limits.MB


class Budget:
    """Threads take their shares in the order in which they ask, so a large one is not starved."""

    def __init__(self, total: int) -> None:
        self._total = self._free = total
        self._turn = threading.Lock()
        self._freed = threading.Condition()

    @contextmanager
    def share(self, amount: int) -> Iterator[None]:
        amount = min(amount, self._total)
        with self._turn, self._freed:
            self._freed.wait_for(lambda: self._free >= amount)
            self._free -= amount
        try:
            yield
        finally:
            with self._freed:
                self._free += amount
                self._freed.notify()


class Workers:
    """Any thread but the main one may call `prepare`. Processes start only as they are needed."""

    def __init__(self, method: str, count: int) -> None:
        """With a `count` of 0, all is done in the calling thread."""
        self._method, self.count = method, count
        self._budget = Budget(MEMORY_BUDGET)
        self._lock = threading.Lock()
        self._asked = itertools.count()
        self._pool: ProcessPoolExecutor | None = None

    def prepare(
        self, path: Path, origin: str, fingerprint: str, fields: PaintingFields
    ) -> PreparedReference:
        task = partial(
            prepare_reference,
            path,
            self._method,
            origin=origin,
            fingerprint=fingerprint,
            fields=fields,
        )
        needed = decoding_bytes(path, limits.MASTER_SIDE, limits.REFERENCE_PIXELS)
        with self._budget.share(needed):
            if not self.count or (next(self._asked) < FEW and needed < SMALL):
                return task()
            with self._lock:
                self._pool = pool = self._pool or start_pool(self.count)
            if hasattr(signal, "pthread_sigmask"):  # a worker that is still starting inherits this
                signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            try:
                return pool.submit(task).result()
            except BrokenProcessPool:
                with self._lock:
                    self._pool = None if self._pool is pool else self._pool
        # One image killed a worker and took the others in flight with it. Find out if it was this.
        try:
            with self._budget.share(MEMORY_BUDGET), start_pool(1) as alone:
                return alone.submit(task).result()
        except BrokenProcessPool:
            raise ImageError(
                "Decoding it crashed or ran out of memory. Save it again, or smaller."
            ) from None

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
