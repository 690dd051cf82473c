"""Counting outcomes in memory, so that no photo waits for a write."""

import datetime
import threading
from collections import Counter
from collections.abc import Sequence

from artglance_server.store.counts import Counts


class Tally:
    def __init__(self, counts: Counts) -> None:
        self._counts = counts
        self._lock = threading.Lock()
        self._flushing = threading.Lock()
        self._matches: Counter[tuple[datetime.date, str]] = Counter()
        self._misses: Counter[tuple[datetime.date, str]] = Counter()

    def note(self, painting_ids: Sequence[str], rooms: Sequence[str]) -> None:
        today = datetime.date.today()
        counter, names = (self._matches, painting_ids) if painting_ids else (self._misses, rooms)
        with self._lock:
            for name in names or [""]:
                counter[today, name] += 1

    def flush(self) -> None:
        """Add to the stored counts. If that fails they are kept for the next time."""
        with self._flushing:  # a second caller must not read before the first has written
            self._flush()

    def _flush(self) -> None:
        with self._lock:
            matches, misses = self._matches, self._misses
            self._matches, self._misses = Counter(), Counter()
        try:
            if matches or misses:
                self._counts.add(matches, misses)
        except Exception:
            with self._lock:
                self._matches.update(matches)
                self._misses.update(misses)
            raise
