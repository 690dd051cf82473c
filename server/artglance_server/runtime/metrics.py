"""Prometheus metrics. With several workers, each reports the sum of all."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector, mark_process_dead

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
_SECONDS = (0.0005, 0.001, 0.002, 0.004, 0.008, 0.016, 0.032, 0.064, 0.125, 0.25, 0.5, 1, 2, 8)


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        own: dict[str, Any] = {"namespace": "artglance", "registry": registry}

        def timer(name: str, meaning: str, labels: list[str]) -> Histogram:
            return Histogram(name, meaning, labels, buckets=_SECONDS, **own)

        def gauge(name: str, meaning: str, mode: Any) -> Gauge:
            return Gauge(name, meaning, multiprocess_mode=mode, **own)

        self.requests = timer("request_seconds", "Time to answer.", ["method", "route", "status"])
        self.stages = timer("stage_seconds", "Time in each stage of recognition.", ["stage"])
        self.photos = Counter("photos", "Photos answered.", ["outcome"], **own)
        self.queue = gauge("queue", "Photos waiting or being recognized.", "livesum")
        self.revision = gauge("revision", "The revision that is being searched.", "livemin")
        self.paintings = gauge("paintings", "Paintings that are being searched.", "livemin")
        self.stale = gauge("stale", "1 while the database cannot be reached.", "livemax")
        for outcome in ("match", "no_match"):
            self.photos.labels(outcome)

    def observe_photo(self, matched: bool, timings_ms: Mapping[str, float]) -> None:
        self.photos.labels("match" if matched else "no_match").inc()
        for stage, milliseconds in timings_ms.items():
            self.stages.labels(stage).observe(milliseconds / 1000)

    def render(self) -> bytes:
        if SHARED_FOLDER not in os.environ:
            return generate_latest(self._registry)
        registry = CollectorRegistry()
        collector = MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
        _forget_dead_workers(os.environ[SHARED_FOLDER])
        return generate_latest(collector)


def _forget_dead_workers(folder: str) -> None:
    """A killed worker leaves its gauges behind."""
    for path in Path(folder).glob("gauge_livesum_*.db"):
        pid = int(path.stem.rpartition("_")[2])
        try:
            os.getpgid(pid)
        except ProcessLookupError:
            mark_process_dead(pid)  # type: ignore[no-untyped-call]
