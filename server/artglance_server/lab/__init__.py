"""Tools for studying a collection: compare methods, evolve descriptors, suggest categories."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Protocol, TypeVar

from artglance.arrays import Image
from artglance.imaging.decode import decode_image

T = TypeVar("T")

_PICTURE_SIDE = 1024  # more than any method looks at


@dataclass(frozen=True)
class Picture:
    """A reference image, read only when needed: a catalogue's do not fit in memory."""

    painting_id: str
    read: Callable[[], bytes]

    def pixels(self, max_side: int = _PICTURE_SIDE) -> Image:
        return decode_image(self.read(), max_side)


class Track(Protocol):
    """Passes `total` items through, showing how far `stage` has come."""

    def __call__(self, items: Iterable[T], total: int, stage: str) -> Iterable[T]: ...


def untracked(items: Iterable[T], total: int, stage: str) -> Iterable[T]:
    return items
