"""Keep a bundle loaded and current, off the thread that recognizes."""

import logging
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

from artglance.collection import Collection
from artglance.errors import ArtglanceError, FormatError
from artglance.formats.bundle import Bundle
from artglance.results import Result
from artglance_edge import tally

log = logging.getLogger(__name__)

_POLL_SECONDS = 1
_RETRY_SECONDS = 30  # after a failed sync, so that a device catches up soon after it is in range
_Stamp = tuple[int, int, int]


class BundleWatcher:
    """Follows the file, whoever replaces it, and may sync it too."""

    def __init__(self, path: Path, sync: Callable[..., object] | None, sync_seconds: float) -> None:
        """`sync` is called with `stop`, an event that is set on closing."""
        self._path, self._empty = path, Bundle(Collection(), {})
        self._loaded: tuple[Bundle, _Stamp | None] = self._empty, None
        self._tried: _Stamp | None = None
        self._closing, self._lock = threading.Event(), threading.Lock()
        self.ready = threading.Event()
        """Set once there is a bundle."""
        try:
            self._load()
        except FormatError as error:
            if not sync:
                raise
            log.warning(
                "Nothing can be recognized until the first sync. %s", error if path.exists() else ""
            )
        self._threads = [threading.Thread(target=self._follow, daemon=True)]
        if sync:
            syncing = partial(repeat, partial(self._sync, sync), sync_seconds, self._closing)
            self._threads.append(threading.Thread(target=syncing, daemon=True))
        for thread in self._threads:
            thread.start()

    def bundle(self) -> Bundle:
        (bundle, then), now = self._loaded, self._stamp()
        # Being copied over, not renamed over: reading the mapped file now would kill the process.
        if then and now and then[0] == now[0] and then != now:
            return self._empty
        return bundle

    def count(self, result: Result) -> None:
        """Add it to the counts that the next sync sends."""
        tally.add(self._path, result, self._loaded[0].rooms)

    def close(self) -> None:
        self._closing.set()
        for thread in self._threads:
            thread.join(1)  # long enough to leave native code, but no wait for a stalled server

    def _stamp(self) -> _Stamp | None:
        try:
            status = self._path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns

    def _load(self) -> None:
        self._tried = stamp = self._stamp()
        bundle = Bundle.open(self._path)
        bundle.collection.prepare()
        self._loaded = bundle, stamp
        self.ready.set()

    def _reload(self) -> None:
        with self._lock:
            if self._stamp() not in (self._tried, None):
                try:
                    self._load()
                except FormatError as error:
                    log.warning("The new bundle was not loaded. %s", error)

    def _follow(self) -> None:
        earlier = self._stamp()
        while not self._closing.wait(_POLL_SECONDS):
            earlier, before = self._stamp(), earlier
            if earlier == before:  # or it may still be being written
                self._reload()

    def _sync(self, sync: Callable[..., object]) -> None:
        sync(stop=self._closing)
        self._reload()


def repeat(sync: Callable[[], object], seconds: float, closing: threading.Event) -> None:
    """Sync now and every `seconds` until `closing` is set, whatever goes wrong."""
    while not closing.is_set():
        pause = seconds
        try:
            sync()
        except Exception as error:
            if closing.is_set():
                return
            log.warning("Not synced. %s", error, exc_info=not isinstance(error, ArtglanceError))
            pause = min(seconds, _RETRY_SECONDS)
        closing.wait(pause)
