"""A collection in one file, with thumbnails: all that a device needs. See docs/bundle-format.md."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from artglance.arrays import Array, Image, starts_of
from artglance.collection import Collection
from artglance.errors import FormatError
from artglance.formats import container
from artglance.formats.atomic import write_atomically
from artglance.formats.collection import from_arrays, to_arrays
from artglance.formats.paintings import check_painting
from artglance.imaging.decode import Source
from artglance.imaging.encode import jpeg_within
from artglance.imaging.resize import fit
from artglance.options import Find, Options
from artglance.painting import Painting
from artglance.recognizer import Recognizer
from artglance.results import Result
from artglance.rooms import normal_rooms

FORMAT = 1
THUMBNAIL_BYTES = 8000  # what a reference's 48 KB has left after its features and fields
# Long side and JPEG quality, best first. The first fills the picture's column on the card.
_THUMBNAILS = ((240, 70), (240, 50), (240, 35), (180, 35), (120, 35))

Blob = bytes | memoryview


@dataclass(frozen=True, eq=False)
class Bundle:
    collection: Collection
    thumbnails: Mapping[str, Blob]
    """JPEG files by reference key. Only those on a painting's card are ever written."""
    cursor: str = ""
    """The server's name for this revision, from which the next sync starts."""
    rooms: tuple[str, ...] = ()
    """The rooms that it is limited to. None means the whole catalogue."""
    recordings: Mapping[str, Blob] | None = None
    """Audio files by name. None unless they were asked for."""

    @classmethod
    def open(cls, path: Path | str) -> Bundle:
        """Check a file and map it into memory. To replace it, rename another over it."""
        try:
            return cls._of(*container.read(Path(path), "bundle", FORMAT))
        except FileNotFoundError:
            raise FormatError(
                f"There is no bundle at {path}. Get one with `artglance-edge sync`."
            ) from None
        except OSError as error:
            raise FormatError(f"The bundle {path} cannot be read: {error.strerror}.") from None

    @classmethod
    def from_bytes(cls, data: bytes) -> Bundle:
        return cls._of(*container.unpack(data, "bundle", FORMAT))

    @classmethod
    def _of(cls, meta: container.Meta, arrays: container.Arrays) -> Bundle:
        cursor, rooms = meta.get("cursor"), meta.get("rooms")
        if not (is_text(cursor) and is_texts(rooms) and "collection" in meta):
            raise FormatError("The bundle is damaged: its header is incomplete.")
        if not all(np.isfinite(a).all() for a in arrays.values() if a.dtype.kind == "f"):
            raise FormatError("The bundle is damaged: some of its numbers are not finite.")
        collection = from_arrays(meta["collection"], arrays)
        if collection.segments and not _are_boxes(arrays["bounds"]):
            raise FormatError("The bundle is damaged: a reference has no sensible bounds.")
        paintings = list(collection.paintings.values())
        for painting in paintings:
            check_painting(painting, collection.reference_keys(painting.id))
        thumbnails = by_picture(paintings, split(arrays, "thumbnail", len(paintings)))
        return cls(
            collection, thumbnails, str(cursor), tuple(meta["rooms"]), read_recordings(meta, arrays)
        )

    def recognize(
        self,
        photo: Source,
        find: Find = "main",
        rooms: Iterable[str] = (),
        options: Options | None = None,
    ) -> Result:
        """As Recognizer does, but keeping none of the file in a small device's memory."""
        result = Recognizer(self.collection, options).recognize(photo, find, normal_rooms(rooms))
        self.release()
        return result

    def release(self) -> None:
        """Give back the memory of the parts of the file that have been read."""
        container.release(self.collection.vocabulary.words)

    def thumbnail(self, painting: Painting) -> bytes | None:
        """The JPEG for a painting's card, unless it may not be shown."""
        return bytes(self.thumbnails.get(painting.picture or "", b"")) or None

    def chunks(self) -> Iterator[Blob]:
        """The file, piece by piece. Equal contents give equal bytes, whatever their history."""
        fields, arrays = to_arrays(self.collection)
        pictures = [painting["picture"] for painting in fields["paintings"]]
        arrays |= joined("thumbnail", [self.thumbnails.get(key, b"") for key in pictures])
        meta = {"cursor": self.cursor, "rooms": self.rooms, "collection": fields}
        if self.recordings is not None:
            meta["recordings"] = names = used(self.recordings, self.collection.paintings.values())
            arrays |= joined("recording", [self.recordings[name] for name in names])
        return container.chunks("bundle", FORMAT, meta, arrays)

    def save(self, path: Path | str) -> None:
        write_atomically(Path(path), self.chunks())


def make_thumbnail(pixels: Image) -> bytes:
    """The best JPEG of an RGB picture that fits in THUMBNAIL_BYTES."""
    small = fit(pixels, _THUMBNAILS[0][0])
    return jpeg_within(THUMBNAIL_BYTES, ((fit(small, side), q) for side, q in _THUMBNAILS))


def may_replace(path: Path) -> bool:
    """Whether writing a bundle there would lose nothing else, such as a mistyped photo."""
    if not path.is_file():
        return not path.exists()
    with path.open("rb") as file:
        return container.MAGIC.startswith(file.read(len(container.MAGIC)))


def by_picture(paintings: Iterable[Painting], thumbnails: Iterable[Blob]) -> dict[str, Blob]:
    pairs = zip(paintings, thumbnails, strict=True)
    return {painting.picture: jpeg for painting, jpeg in pairs if painting.picture and jpeg}


def used(recordings: Mapping[str, Blob], paintings: Iterable[Painting]) -> list[str]:
    return sorted(recordings.keys() & {name for each in paintings for name in each.recordings()})


def read_recordings(meta: container.Meta, arrays: container.Arrays) -> dict[str, Blob] | None:
    if "recordings" not in meta:
        return None
    if not is_texts(names := meta["recordings"]):
        raise FormatError("The bundle is damaged: its recordings have no names.")
    return dict(zip(names, split(arrays, "recording", len(names)), strict=True))


def joined(name: str, blobs: Sequence[Blob]) -> dict[str, Array]:
    """Byte strings as two arrays: all of them end to end, and where each starts."""
    return {
        f"{name}_bytes": np.frombuffer(b"".join(blobs), np.uint8),
        f"{name}_starts": starts_of([len(blob) for blob in blobs]).astype(np.int64),
    }


def split(arrays: container.Arrays, name: str, count: int) -> list[memoryview]:
    """The `count` byte strings that `joined` stored, without a copy."""
    layout = {f"{name}_bytes": "uint8 n", f"{name}_starts": f"int64 {count + 1}"}
    data, starts = container.expect(arrays, "bundle", layout).values()
    edges, view = starts.tolist(), data.data
    if edges != sorted(edges) or (edges[0], edges[-1]) != (0, len(data)):
        raise FormatError(f"The bundle is damaged: its array `{name}_starts` does not fit.")
    return [view[first:last] for first, last in pairwise(edges)]


def _are_boxes(bounds: Array) -> bool:
    return bool(np.abs(bounds).max() < 2**16 and (bounds[:, 2:] - bounds[:, :2]).min() >= 1)


def is_text(value: Any) -> bool:
    """JSON can spell half a surrogate pair, which could be neither printed nor saved again."""
    return isinstance(value, str) and value.encode(errors="replace").decode() == value


def is_texts(values: Any) -> bool:
    return isinstance(values, list | tuple) and all(map(is_text, values))
