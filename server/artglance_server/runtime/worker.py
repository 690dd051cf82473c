"""One worker's state: the store, the collection that follows it, and the threads around them."""

import asyncio
import logging
import multiprocessing
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from artglance.collection import Collection
from artglance.errors import ArtglanceError
from artglance_server.api.auth import Authenticator
from artglance_server.api.serializers import PaintingSerializer
from artglance_server.errors import UnavailableError
from artglance_server.runtime.executor import Pool
from artglance_server.runtime.live_collection import LiveCollection
from artglance_server.runtime.maintenance import busy_file
from artglance_server.runtime.metrics import Metrics
from artglance_server.runtime.request_log import RequestLog
from artglance_server.settings import Settings
from artglance_server.store import Store
from artglance_server.store.change_token import ChangeToken

T = TypeVar("T")
log = logging.getLogger(__name__)

FOLLOW_SECONDS = 0.25
FLUSH_SECONDS = 3
PULSE_PATIENCE_SECONDS = 2  # before a request gives the database up and answers from memory


class Worker:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = store = Store.open(settings)
        self.index = LiveCollection(store)
        self.gate = Authenticator(settings)
        self.cards = PaintingSerializer(store.secret())
        self.metrics = Metrics()
        self.journal = RequestLog(self.metrics, store.counts)
        # One thread each: a second would spend half a core on the interpreter lock. Add workers.
        self.fast = Pool("frames", 1, settings.queue)
        self.large = Pool("large photos", 1, settings.queue)
        self.slow = Pool("slow", 2, settings.queue)
        self.photos_arriving = False
        self.upload_bytes = 0

        self._pulse = ChangeToken(store.database)
        self._asker = ThreadPoolExecutor(1, thread_name_prefix="pulse")
        self._keys_token = ""
        self._keys_lock = threading.Lock()
        self._parts: dict[Any, Any] = {}
        self._parts_lock = threading.RLock()
        self._closing = threading.Event()
        self._follow()
        self._threads = [
            threading.Thread(target=self._repeat, args=duty, daemon=True)
            for duty in (
                (self._follow, FOLLOW_SECONDS),
                (self.journal.catch_up, FOLLOW_SECONDS),
                (self.journal.save_counts, FLUSH_SECONDS),
            )
        ]
        for thread in self._threads:
            thread.start()

    @property
    def stale(self) -> bool:
        """True while the database is away and answers come from the last snapshot."""
        return self.store.database.away

    async def refresh(self) -> None:
        """Learn of every write and revocation that was acknowledged before this request."""
        if self.stale:
            return
        try:
            if self.store.database.is_sqlite:
                self._pulse.take()  # microseconds, and never waits for a writer
                if self._pulse.keys_token != self._keys_token:
                    await asyncio.to_thread(self._refresh)
            else:
                asked = asyncio.get_running_loop().run_in_executor(self._asker, self._refresh)
                await asyncio.wait_for(asked, PULSE_PATIENCE_SECONDS)
        except (UnavailableError, TimeoutError) as error:
            self._set_stale(error)

    def collection(self) -> Collection:
        """The collection as of the last `refresh` or later. It may query: call it in a thread."""
        snapshot = self.index.snapshot
        if snapshot.head.token != self._pulse.token and not self.stale:
            try:
                snapshot = self.index.follow()
            except UnavailableError as error:
                self._set_stale(error)
        return snapshot.collection

    async def latest_collection(self, patience: float) -> Collection:
        """The current collection if it can be had in `patience` seconds, or else the last."""
        with suppress(TimeoutError):
            async with asyncio.timeout(patience):
                await self.refresh()
                if self.index.snapshot.head.token != self._pulse.token:
                    await asyncio.to_thread(self.collection)
        return self.index.snapshot.collection

    def part(self, kind: Callable[["Worker"], T]) -> T:
        """This worker's one `kind(service)`, made on first use."""
        if kind not in self._parts:
            with self._parts_lock:
                if kind not in self._parts:
                    self._parts[kind] = kind(self)
        part: T = self._parts[kind]
        return part

    def update_gauges(self) -> None:
        metrics, snapshot = self.metrics, self.index.snapshot
        metrics.queue.set(self.fast.pending + self.large.pending)
        metrics.revision.set(snapshot.head.revision)
        metrics.paintings.set(len(snapshot.collection.paintings))
        metrics.stale.set(self.stale)

    def close(self) -> None:
        self._closing.set()
        for thread in self._threads:
            thread.join(5)
        self._asker.shutdown(wait=False, cancel_futures=True)
        with suppress(ArtglanceError):
            self.journal.save_counts()
        self._pulse.close()
        self.store.close()

    def _refresh(self) -> None:
        self._pulse.take()
        with self._keys_lock:
            token = self._pulse.keys_token
            if token != self._keys_token:
                self.gate.set_keys(self.store.keys.all())
                self.cards = PaintingSerializer(
                    self.store.secret()
                )  # a restore may have changed it
                self._keys_token = token

    def _follow(self) -> None:
        """Catch up between requests, so that they seldom have to."""
        try:
            if self.stale:
                self._pulse.take()
                self.store.database.away = False
                log.warning("The database is back.")
            self._refresh()
            self.collection().prepare()
            self.index.adopt_cache()
        except UnavailableError as error:
            self._set_stale(error)
        self.update_gauges()
        if self.photos_arriving:
            self.photos_arriving = False
            with suppress(OSError):
                busy_file(self.settings).touch()
        supervisor = multiprocessing.parent_process()
        if supervisor and not supervisor.is_alive():
            signal.raise_signal(signal.SIGTERM)  # or it would keep the port from the next server

    def _set_stale(self, cause: Exception) -> None:
        if not self.stale:
            self.store.database.away = True
            log.warning(
                "Answering from the last snapshot. %s", str(cause) or "The database is slow."
            )

    def _repeat(self, duty: Callable[[], None], seconds: float) -> None:
        quiet_until = 0.0
        while not self._closing.wait(seconds):
            try:
                duty()
            except Exception as error:
                if time.monotonic() > quiet_until:
                    quiet_until = time.monotonic() + 60
                    unexpected = not isinstance(error, ArtglanceError)
                    log.error("Will try again: %s", error, exc_info=unexpected)
