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

from artglance.collection import Collection
from artglance.errors import ArtglanceError
from artglance.recognizer import Recognizer
from artglance_server import limits
from artglance_server.catalogue.pictures import Pictures
from artglance_server.catalogue.purging import sweep_caches
from artglance_server.errors import UnavailableError
from artglance_server.runtime import standby
from artglance_server.runtime.authenticator import Authenticator
from artglance_server.runtime.executor import Lane, Pool
from artglance_server.runtime.live_collection import LiveCollection
from artglance_server.runtime.maintenance import busy_file
from artglance_server.runtime.metrics import Metrics
from artglance_server.runtime.request_log import RequestLog
from artglance_server.search.text_search import TextSearch
from artglance_server.settings import Settings
from artglance_server.store import Store
from artglance_server.store.change_token import ChangeToken

log = logging.getLogger(__name__)

FOLLOW_SECONDS = 0.25
FLUSH_SECONDS = 3
TOKEN_TIMEOUT_SECONDS = 2  # after which a request is answered from the last snapshot


class Worker:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.authenticator = Authenticator(settings)
        self._outage_logged = False
        try:
            self.store = store = Store.open(settings)
            self.live = LiveCollection(store)
            self.secret = store.secret()
        except UnavailableError as error:
            saved = standby.load(settings, error)
            self.store = store = Store(settings)
            self.live = LiveCollection(store, standby=saved)
            self.secret = saved.secret
            self.authenticator.set_keys(saved.keys)
            self._set_stale(error)
        self.pictures = Pictures(store)
        self.text_search = TextSearch(store)
        self.metrics = Metrics()
        self.request_log = RequestLog(self.metrics, store.counts, store.keys)
        # One thread each: a second would spend half a core on the interpreter lock. Add workers.
        frames, large = Pool("frames", 1, settings.queue), Pool("large photos", 1, settings.queue)
        self.slow_pool = Pool("slow", 2, settings.queue)
        self.museum = Lane(frames, large, self.slow_pool, limits.UPLOAD_MEMORY)
        frames, rest = (
            Pool("visitors", 1, settings.queue),
            Pool("visitors' slow", 1, settings.queue),
        )
        self.visitors = Lane(frames, rest, rest, limits.PUBLIC_UPLOAD_MEMORY)
        # Routes that are not coroutines share 40 threads. These leave some for kiosks.
        self.visitors_turns, self.staff_turns = asyncio.Semaphore(1), asyncio.Semaphore(24)
        self.photos_arriving = False

        self._change = ChangeToken(store.database)
        self._token_thread = ThreadPoolExecutor(1, thread_name_prefix="change token")
        self._keys_token = ""
        self._swept = 0
        self._keys_lock = threading.Lock()
        self._closing = threading.Event()
        self._standby = standby.Saver(settings)
        self._follow()
        self.live.snapshot.collection.prepare()
        self._threads = [
            threading.Thread(target=self._repeat, args=task, daemon=True)
            for task in (
                (self._follow, FOLLOW_SECONDS),
                (self._save_standby, FOLLOW_SECONDS),
                (self.request_log.catch_up, FOLLOW_SECONDS),
                (self.request_log.save_counts, FLUSH_SECONDS),
                (self.request_log.save_uses, FLUSH_SECONDS),
            )
        ]
        for thread in self._threads:
            thread.start()

    @property
    def stale(self) -> bool:
        """True while the database is unavailable and answers come from the last snapshot."""
        return self.store.database.unavailable

    async def refresh(self) -> None:
        """Learn of every write and revocation that was acknowledged before this request."""
        if self.stale:
            return
        try:
            if self.store.database.is_sqlite:
                self._change.read()  # microseconds, and never waits for a writer
                if self._change.keys_token != self._keys_token:
                    await asyncio.to_thread(self._refresh)
            else:
                asked = asyncio.wrap_future(self._token_thread.submit(self._refresh))
                await asyncio.wait_for(asked, TOKEN_TIMEOUT_SECONDS)
        except (UnavailableError, TimeoutError) as error:
            self._set_stale(error)

    def collection(self) -> Collection:
        """The collection as of the last `refresh` or later. It may query: call it in a thread."""
        snapshot = self.live.snapshot if self.live.is_readable() else self.live.catch_up()
        if snapshot.head.token != self._change.token and not self.stale:
            try:
                snapshot = self.live.follow()
            except UnavailableError as error:
                self._set_stale(error)
        return snapshot.collection

    def recognizer(self) -> Recognizer:
        return Recognizer(self.collection(), self.settings.matching)

    async def latest_collection(self, timeout: float) -> Collection:
        """The current collection if it can be had in `timeout` seconds, or else the last."""
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                await self.refresh()
                if self.live.snapshot.head.token != self._change.token:
                    await asyncio.to_thread(self.collection)
        return self.live.snapshot.collection

    def update_gauges(self) -> None:
        metrics, snapshot = self.metrics, self.live.snapshot
        lanes = self.museum, self.visitors
        metrics.queue.set(sum(lane.frames.pending + lane.large.pending for lane in lanes))
        metrics.revision.set(snapshot.head.revision)
        metrics.paintings.set(len(snapshot.collection.paintings))
        metrics.stale.set(self.stale)

    def close(self) -> None:
        self._closing.set()
        for thread in self._threads:
            thread.join(5)
        self._token_thread.shutdown(wait=False, cancel_futures=True)
        with suppress(ArtglanceError):
            self.request_log.save_counts()
        with suppress(OSError):
            self._save_standby(hurry=True)
        self._change.close()
        self.store.close()

    def _refresh(self) -> None:
        self._change.read()
        with self._keys_lock:
            token = self._change.keys_token
            if token != self._keys_token:
                self.authenticator.set_keys(self.store.keys.all())
                self.secret = self.store.secret()  # a restore may have changed it
                self._keys_token = token

    def _follow(self) -> None:
        """Catch up between requests, so that they seldom have to."""
        try:
            if self.stale:
                self._change.read()
                self.store.database.unavailable = False
            self._refresh()
            self.collection().prepare()
            if (purged := self.live.snapshot.head.purged) != self._swept:
                sweep_caches(self.store, purged)
                self._swept = purged
            self.live.adopt_cache()
            if self._outage_logged and not self.stale:
                self._outage_logged = False
                log.warning("The database is available again.")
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

    def _save_standby(self, hurry: bool = False) -> None:
        if self.settings.database_url and (base := self.live.base) and self.live.is_readable():
            snapshot, keys = self.live.snapshot, self.authenticator.keys
            self._standby.save(base, snapshot.collection, snapshot.head, keys, self.secret, hurry)

    def _set_stale(self, cause: Exception) -> None:
        self.store.database.unavailable = True
        if not self._outage_logged:
            self._outage_logged = True
            log.warning(
                "Answering from the last snapshot. %s", str(cause) or "The database is slow."
            )

    def _repeat(self, task: Callable[[], None], seconds: float) -> None:
        quiet_until = 0.0
        while not self._closing.wait(seconds):
            try:
                task()
            except Exception as error:
                if time.monotonic() > quiet_until:
                    quiet_until = time.monotonic() + 60
                    unexpected = not isinstance(error, ArtglanceError)
                    log.error("Will try again: %s", error, exc_info=unexpected)
