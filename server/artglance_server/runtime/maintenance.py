"""The maintenance process, which does all slow work beside the workers, at low priority.

It trains, compacts and saves the index, and runs the background jobs. A thread could not: it
would hold the interpreter lock while visitors wait.
"""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from artglance.errors import ArtglanceError
from artglance_server import logs
from artglance_server.runtime.jobs import JOBS
from artglance_server.runtime.live_collection import LiveCollection
from artglance_server.runtime.processes import single_threaded
from artglance_server.settings import Settings, load_settings
from artglance_server.store import Store, reindex

log = logging.getLogger("artglance_server.runtime.maintenance")

POLL_SECONDS = 0.5
RETRY_SECONDS = 30  # after a failure, and how often to look for work that raised no revision
QUIET_SECONDS = 2  # without a photo, before jobs run at full speed
BUSY_SHARE = 0.03  # of the time, for jobs while photos arrive
LEASE_SECONDS = 60


def busy_file(settings: Settings) -> Path:
    """Workers touch this while photos arrive."""
    return settings.data / "busy"


class Maintenance:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._live = LiveCollection(store, share=False)
        maintain = partial(self._live.maintain, take_turns=True)
        self._upkeep: dict[str, Callable[[], bool]] = {"reindex": self._reindex, "index": maintain}
        self._jobs = list(JOBS) if store.settings.chores else []
        self._idle: dict[str, tuple[str | None, float]] = {}
        self._rest_until = 0.0

    def step(self) -> bool:
        try:
            token = self._store.head().token
        except ArtglanceError:
            return False  # the workers report a database that is unavailable
        worked = [self._attempt(name, work, token) for name, work in self._upkeep.items()]
        start = time.monotonic()
        if self._jobs and (start >= self._rest_until or not self._photos_arriving()):
            name = self._jobs.pop(0)
            self._jobs.append(name)  # they take turns
            worked.append(self._attempt(name, partial(self._run_job, name), token))
            self._rest_until = start + (time.monotonic() - start) / BUSY_SHARE
        jobs_due = any(self._due(name, token) for name in self._jobs)
        return any(worked) or (jobs_due and not self._photos_arriving())

    def _due(self, name: str, token: str) -> bool:
        """Work that found nothing to do waits for a change; work that failed, for a while."""
        idle_at, retry = self._idle.get(name, (None, 0.0))
        return idle_at not in (None, token) or time.monotonic() >= retry

    def _attempt(self, name: str, work: Callable[[], bool], token: str) -> bool:
        if not self._due(name, token):
            return False
        idle_at = None
        try:
            if work():
                self._idle.pop(name, None)
                return True
            idle_at = token
        except ArtglanceError as error:
            log.warning("%s will be tried again: %s", name, error)
        except Exception:
            log.exception("%s failed", name)
        self._idle[name] = (idle_at, time.monotonic() + RETRY_SECONDS)
        return False

    def _reindex(self) -> bool:
        """For references that were prepared by one method just as the catalogue left it.

        And for those that a large change of shapes or close-ups had no time for.
        """
        method = self._store.method
        keys = reindex.unindexed(self._store, method)[: reindex.BATCH]
        if keys:
            reindex.extract(self._store, method, keys)
        return bool(keys) or self._store.settle_next()

    def _run_job(self, name: str) -> bool:
        with self._store.leases.held(name, LEASE_SECONDS) as held:
            return held and JOBS[name](self._store, self._live.catch_up().collection)

    def _photos_arriving(self) -> bool:
        try:
            return time.time() - busy_file(self._store.settings).stat().st_mtime < QUIET_SECONDS
        except OSError:
            return False


def _exit_with_server() -> None:
    # The server holds our input open, however it dies. All our writes are atomic.
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def main() -> None:
    threading.Thread(target=_exit_with_server, daemon=True).start()
    settings = load_settings()
    logs.configure(settings.log_level)
    single_threaded()
    try:
        with Store.open(settings) as store:
            maintenance = Maintenance(store)
            while True:
                if not maintenance.step():
                    time.sleep(POLL_SECONDS)
    except ArtglanceError as error:
        log.warning("Background work will start later: %s", error)


if __name__ == "__main__":
    main()
