"""Logs, metrics and daily counts. Requests leave records, which a thread handles in batches."""

import datetime
import logging
import threading
from collections import Counter, deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from artglance.painting import Painting
from artglance_server.runtime.authenticator import Caller
from artglance_server.runtime.metrics import Metrics
from artglance_server.store.counts import Counts, Sighting
from artglance_server.store.keys import Keys

log = logging.getLogger(__name__)

_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
_POLLED = {"/health", "/whoami", "/tablet"}
_USE_SECONDS = 60  # how closely a key's last use is kept


class Outcome(NamedTuple):
    """What came of a photo."""

    paintings: Sequence[Painting]
    revision: int
    rooms: Sequence[str]
    counted: bool
    timings_ms: Mapping[str, float]


class RequestRecord(NamedTuple):
    time: float
    method: str
    route: str
    path: str
    caller: Caller
    status: int
    seconds: float
    outcome: Outcome | None
    change: int | None


class RequestLog:
    def __init__(self, metrics: Metrics, counts: Counts, keys: Keys) -> None:
        self._metrics, self._counts, self._keys = metrics, counts, keys
        self._uses: dict[str, float] = {}
        self._saved_uses: dict[str, float] = {}
        self.records: deque[RequestRecord] = deque(maxlen=100_000)  # in case nothing reads the log
        self._matches: Counter[Sighting] = Counter()
        self._misses: Counter[tuple[datetime.date, str]] = Counter()
        self._lock, self._saving = threading.Lock(), threading.Lock()

    def catch_up(self) -> None:
        with self._lock:
            for _ in range(len(self.records)):
                record = self.records.popleft()
                self._log_request(record)
                if record.caller.key:
                    self._uses[record.caller.key_id] = record.time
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

    def save_uses(self) -> None:
        with self._lock:
            saved = self._saved_uses
            due = {
                key: at for key, at in self._uses.items() if at > saved.get(key, 0) + _USE_SECONDS
            }
        if due:
            self._keys.note_uses(due)
            saved.update(due)

    def _log_request(self, record: RequestRecord) -> None:
        method = record.method if record.method in _METHODS else "OTHER"
        self._metrics.requests.labels(method, record.route, record.status).observe(record.seconds)
        # The route's pattern, not the URL or address: those could hold a key or identify a visitor.
        fields = {"method": method, "route": record.route, "status": record.status}
        fields |= {"ms": round(record.seconds * 1000, 1), "caller": record.caller.name}
        if record.change:  # not a painting's id, which may be the title of a hidden one
            fields["change"] = record.change
        elif record.status < 400 and record.route == "/keys/{id}":
            fields["target"] = record.path
        level = logging.DEBUG if method == "GET" and record.route in _POLLED else logging.INFO
        log.log(level, "request", extra={"fields": fields, "happened": record.time})

    def _count_photo(self, moment: float, outcome: Outcome) -> None:
        self._metrics.observe_photo(bool(outcome.paintings), outcome.timings_ms)
        if outcome.counted:
            day = datetime.date.fromtimestamp(moment)
            seen = [Sighting(day, p.id, outcome.revision, p.room) for p in outcome.paintings]
            self._matches.update(seen)
            if not seen:  # once, however many rooms were searched
                self._misses[day, ", ".join(sorted(set(outcome.rooms)))] += 1
