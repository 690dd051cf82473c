"""Tools for studying a collection: compare methods, evolve descriptors, suggest categories."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Protocol, TypeVar

from artglance.arrays import Image
from artglance.imaging.decode import decode_image
from artglance_server.errors import InvalidError
from artglance_server.store import Store

T = TypeVar("T")

_PICTURE_SIDE = 1024  # more than any method looks at


@dataclass(frozen=True)
class Picture:
    """A reference image, read only when needed: a catalogue's do not fit in memory."""

    painting_id: str
    read: Callable[[], bytes]

    def pixels(self, max_side: int = _PICTURE_SIDE) -> Image:
        return decode_image(self.read(), max_side)


def pictures_of(store: Store) -> list[Picture]:
    shown = (record for record in store.records() if not record.fields.hidden)
    pictures = [Picture(r.id, partial(store.master, it.key)) for r in shown for it in r.references]
    if not pictures:
        raise InvalidError("The catalogue shows no paintings. Add some with `artglance import`.")
    return pictures


class Track(Protocol):
    """Passes `total` items through, showing how far `stage` has come."""

    def __call__(self, items: Iterable[T], total: int, stage: str) -> Iterable[T]: ...


def untracked(items: Iterable[T], total: int, stage: str) -> Iterable[T]:
    return items
