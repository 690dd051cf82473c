"""How long each stage of a recognition takes."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import TypeVar

T = TypeVar("T")


class Stopwatch:
    """Seconds spent in each stage."""

    def __init__(self) -> None:
        self.seconds = dict.fromkeys(("decode", "features", "search", "verify"), 0.0)

    @contextmanager
    def __call__(self, stage: str) -> Iterator[None]:
        start = perf_counter()
        yield
        self.seconds[stage] += perf_counter() - start

    def each(self, stage: str, items: Iterator[T]) -> Iterator[T]:
        """Pass on a generator's items, timing the making of each."""
        while True:
            with self(stage):
                item = next(items, None)
            if item is None:
                return
            yield item

    def milliseconds(self) -> dict[str, float]:
        return {stage: round(1000 * seconds, 2) for stage, seconds in self.seconds.items()}
