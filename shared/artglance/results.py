"""What recognition returns."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import perf_counter
from typing import Any, Literal, TypeVar

from artglance.arrays import Array
from artglance.painting import Painting

T = TypeVar("T")
Reason = Literal["look_alike", "to_the_side", "near_miss", "label"]
Hint = Literal["look_alikes", "off_centre", "too_dark", "glare", "blurred", "too_far"]


@dataclass(frozen=True, eq=False)
class Match:
    """A reference located in the photo, and how well the two agree there."""

    painting: Painting
    reference: str
    """The key of the reference."""
    confidence: float
    outline: Array
    """(4, 2) float32 corners in the photo: the painting's top left first, clockwise."""
    strength: float
    """How much agrees, on the method's own scale. It compares matches within one region."""
    pairs: Array
    """(n, 2, 2) agreeing features: x and y as shares of the reference, then in photo pixels."""
    plain: bool = False
    """Whether only its shape and its one colour agree, which never names a painting."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "painting": self.painting.to_dict(),
            "confidence": round(self.confidence, 3),
            "outline": _points(self.outline),
        }


@dataclass(frozen=True, eq=False)
class Suggestion:
    painting: Painting
    reason: Reason
    evidence: Match | None = None
    """Where the pixels put it, if they do."""
    outline: Array | None = None
    """Where its label is, for the reason "label"."""

    def to_dict(self) -> dict[str, Any]:
        outline = self.evidence.outline if self.evidence else self.outline
        points = None if outline is None else _points(outline)
        return {"painting": self.painting.to_dict(), "reason": self.reason, "outline": points}


@dataclass(frozen=True, eq=False)
class Result:
    matches: tuple[Match, ...]
    suggestions: tuple[Suggestion, ...]
    hint: Hint | None
    width: int
    height: int
    revision: int
    timings_ms: dict[str, float]

    def to_dict(self) -> dict[str, Any]:
        return {
            **vars(self),
            "matches": [match.to_dict() for match in self.matches],
            "suggestions": [suggestion.to_dict() for suggestion in self.suggestions],
        }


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


def _points(outline: Array) -> list[list[int]]:
    return [[round(x), round(y)] for x, y in outline.tolist()]
