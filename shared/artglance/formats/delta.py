"""What turns one bundle into a later one. See docs/bundle-format.md."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from artglance.collection import Entry
from artglance.errors import FormatError
from artglance.formats import container
from artglance.formats.bundle import (
    Blob,
    Bundle,
    by_picture,
    is_text,
    joined,
    read_recordings,
    split,
)
from artglance.formats.paintings import check_painting, from_meta, to_meta
from artglance.index.vocabulary import Vocabulary
from artglance.reference import Reference

FORMAT = 1


@dataclass(frozen=True, eq=False)
class Delta:
    since: str
    """The cursor of the bundle that it applies to."""
    cursor: str
    revision: int
    entries: Sequence[Entry]
    """Paintings that are new or changed, without the features that the bundle holds."""
    removed: Sequence[str]
    thumbnails: Mapping[str, Blob]
    """Those that the bundle lacks, by reference key."""
    vocabulary: Vocabulary | None = None
    """A new one, if there is one."""
    recordings: Mapping[str, Blob] | None = None
    """Those that the bundle may lack, by name, if it carries any."""

    def chunks(self) -> Iterator[Blob]:
        paintings = [entry.painting for entry in self.entries]
        references = [each for entry in self.entries for each in entry.references.values()]
        meta = {
            "since": self.since,
            "cursor": self.cursor,
            "revision": self.revision,
            **to_meta(paintings),
            "references": [list(entry.references) for entry in self.entries],
            "removed": self.removed,
        }
        arrays = {
            **joined("reference", [each.to_bytes() if each else b"" for each in references]),
            **joined("thumbnail", [self.thumbnails.get(p.picture or "", b"") for p in paintings]),
            **({} if self.vocabulary is None else self.vocabulary.to_arrays()),
        }
        if self.recordings is not None:
            meta["recordings"] = list(self.recordings)
            arrays |= joined("recording", list(self.recordings.values()))
        return container.chunks("delta", FORMAT, meta, arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> Delta:
        meta, arrays = container.unpack(data, "delta", FORMAT)
        try:
            paintings = from_meta(meta)
            blobs = split(arrays, "reference", sum(map(len, meta["references"])))
            references = (Reference.from_bytes(bytes(blob)) if blob else None for blob in blobs)
            entries = []
            for painting, keys in zip(paintings, meta["references"], strict=True):
                check_painting(painting, keys)
                entries.append(Entry(painting, {key: next(references) for key in keys}))
            return cls(
                since=meta["since"],
                cursor=meta["cursor"],
                revision=int(meta["revision"]),
                entries=entries,
                removed=[str(painting_id) for painting_id in meta["removed"]],
                thumbnails=by_picture(paintings, split(arrays, "thumbnail", len(paintings))),
                vocabulary=Vocabulary.from_arrays(arrays) if "words" in arrays else None,
                recordings=read_recordings(meta, arrays),
            )
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise FormatError(f"The delta is damaged ({error!r}).") from None

    def apply(self, bundle: Bundle) -> Bundle:
        if self.since != bundle.cursor or not is_text(self.cursor):
            raise FormatError("The delta was made for another bundle. Fetch a whole one.")
        try:
            collection = bundle.collection.updated(self.entries, self.removed, self.revision)
            collection = collection.compacted(self.vocabulary)
        except ValueError as error:
            raise FormatError(f"The delta does not fit the bundle ({error}).") from None
        thumbnails = {**bundle.thumbnails, **self.thumbnails}
        held = bundle.recordings
        recordings = None if held is None else {**held, **(self.recordings or {})}
        return Bundle(collection, thumbnails, self.cursor, bundle.rooms, recordings)
