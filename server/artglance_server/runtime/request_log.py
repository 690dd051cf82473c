"""Logs, metrics and daily counts. Requests leave records, which a thread handles in batches."""

import datetime
import logging
import threading
from collections import Counter, deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from artglance_server.runtime.metrics import Metrics
from artglance_server.store.counts import Counts

log = logging.getLogger(__name__)

_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}


class Outcome(NamedTuple):
    """What came of a photo."""

    painting_ids: Sequence[str]
    revision: int
    rooms: Sequence[str]
    counted: bool
    timings_ms: Mapping[str, float]


class RequestRecord(NamedTuple):
    time: float
    method: str
    route: str
    path: str
    caller: str
    status: int
    seconds: float
    outcome: Outcome | None


class RequestLog:
    def __init__(self, metrics: Metrics, counts: Counts) -> None:
        self._metrics, self._counts = metrics, counts
        self.records: deque[RequestRecord] = deque(maxlen=100_000)  # in case nothing reads the log
        self._matches: Counter[tuple[datetime.date, str, int]] = Counter()
        self._misses: Counter[tuple[datetime.date, str]] = Counter()
        self._lock, self._saving = threading.Lock(), threading.Lock()

    def catch_up(self) -> None:
        with self._lock:
            for _ in range(len(self.records)):
                record = self.records.popleft()
                self._log_request(record)
                if record.outcome:
                    self._count_photo(record.time, record.outcome)

    def save_counts(self) -> None:
        """Add to the stored counts. If that fails they are kept for the next time."""
        with self._saving:
            self.catch_up()
            with self._lock:
                matches, misses = self._matches.copy(), self._misses.copy()
            if matches or misses:
                self._counts.add(matches, misses)
            with self._lock:
                self._matches -= matches
                self._misses -= misses

    def _log_request(self, record: RequestRecord) -> None:
        method = record.method if record.method in _METHODS else "OTHER"
        self._metrics.requests.labels(method, record.route, record.status).observe(record.seconds)
        # The route's pattern, not the URL or address: those could hold a key or identify a visitor.
        fields = {"method": method, "route": record.route, "status": record.status}
        fields |= {"ms": round(record.seconds * 1000, 1), "caller": record.caller}
        if record.status < 400 and method in ("PATCH", "DELETE"):
            fields["target"] = record.path
        level = logging.DEBUG if record.route == "/health" else logging.INFO
        log.log(level, "request", extra={"fields": fields, "happened": record.time})

    def _count_photo(self, moment: float, outcome: Outcome) -> None:
        self._metrics.observe_photo(bool(outcome.painting_ids), outcome.timings_ms)
        if outcome.counted:
            day = datetime.date.fromtimestamp(moment)
            if outcome.painting_ids:
                self._matches.update((day, each, outcome.revision) for each in outcome.painting_ids)
            else:
                self._misses.update((day, room) for room in set(outcome.rooms) or [""])
