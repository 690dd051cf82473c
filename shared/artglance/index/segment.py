"""An immutable run of references as plain arrays, and the inverted file made from them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from artglance.arrays import Array, starts_of
from artglance.errors import FormatError
from artglance.features import keypoint_packing
from artglance.formats import container
from artglance.index import hamming
from artglance.index.vocabulary import Vocabulary
from artglance.reference import Reference

_COARSE_LIST = 128  # up to this many codes a top word, scanning them all is as quick as choosing
_LAYOUT = {
    "codes": "uint8 n b",
    "frames": "uint8 n 5",
    "filed": "uint16|int32 n",
    "starts": "int64 edges",
    "pictures": "uint8 p",
    "picture_starts": "int64 edges",
    "bounds": "float32 r 4",
    "tints": "float32 r 3",
    "gists": "uint8 r g",
}


@dataclass(frozen=True, eq=False)
class Segment:
    vocabulary: Vocabulary
    keys: tuple[str, ...]
    """The key of the reference in each of r rows."""
    codes: Array
    frames: Array
    filed: Array
    """(n,) word of each code."""
    starts: Array
    """(r + 1,) where each row's codes, frames and words begin."""
    pictures: Array
    picture_starts: Array
    bounds: Array
    tints: Array
    gists: Array
    saved_index: Array | None = field(default=None, repr=False)

    @classmethod
    def build(
        cls,
        vocabulary: Vocabulary,
        references: Mapping[str, Reference],
        filed: Sequence[Array] | None = None,
    ) -> Segment:
        """`filed` holds each reference's words, where they are already known."""
        values = references.values()
        codes = np.concatenate([reference.codes for reference in values])
        return cls(
            vocabulary,
            tuple(references),
            codes,
            np.concatenate([reference.frames for reference in values]),
            vocabulary.assign(codes) if filed is None else np.concatenate(filed),
            starts_of([len(reference.codes) for reference in values]),
            np.concatenate([reference.picture for reference in values]),
            starts_of([len(reference.picture) for reference in values]),
            np.stack([reference.bounds for reference in values]),
            np.stack([reference.tint for reference in values]),
            np.stack([reference.gist for reference in values]),
        )

    @classmethod
    def gather(cls, vocabulary: Vocabulary, rows: Sequence[tuple[Segment, int]]) -> Segment:
        """One segment from rows of others, filed anew only if their vocabulary is another."""
        references = {segment.keys[row]: segment.reference(row) for segment, row in rows}
        if any(segment.vocabulary is not vocabulary for segment, _ in rows):
            return cls.build(vocabulary, references)
        return cls.build(vocabulary, references, [s.filed[s.span(row)] for s, row in rows])

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def rows(self) -> dict[str, int]:
        return {key: row for row, key in enumerate(self.keys)}

    def span(self, row: int) -> slice:
        return slice(self.starts[row], self.starts[row + 1])

    def reference(self, row: int) -> Reference:
        span = self.span(row)
        picture = self.pictures[self.picture_starts[row] : self.picture_starts[row + 1]]
        return Reference(
            self.codes[span],
            self.frames[span],
            picture,
            self.bounds[row],
            self.tints[row],
            self.gists[row],
        )

    @property
    def coarse(self) -> bool:
        """Whether the index lists codes by top word, as suits a room in a large catalogue."""
        return len(self.codes) <= _COARSE_LIST * len(self.vocabulary.tops)

    @cached_property
    def index(self) -> hamming.InvertedFile:
        """Each code's label holds its row, above its frame: a search touches nothing else."""
        if self.saved_index is not None:
            return hamming.load_inverted_file(self.saved_index)
        vocabulary = self.vocabulary
        count = len(vocabulary.tops if self.coarse else vocabulary)
        labels = keypoint_packing.to_numbers(self.frames)
        labels += np.repeat(np.arange(len(self)) << keypoint_packing.BITS, np.diff(self.starts))
        lists = vocabulary.parents[self.filed, 0] if self.coarse else self.filed
        return hamming.inverted_file(self.codes, labels, lists, count)

    def to_arrays(self) -> dict[str, Array]:
        return {name: getattr(self, name) for name in _LAYOUT}

    @classmethod
    def from_arrays(
        cls,
        vocabulary: Vocabulary,
        keys: Sequence[str],
        arrays: container.Arrays,
        saved_index: Array | None = None,
    ) -> Segment:
        """Checks whatever a search would otherwise trust."""
        found = container.expect(arrays, "collection", _LAYOUT)
        filed = found["filed"]
        if not (
            len(set(keys)) == len(keys) == len(found["bounds"]) == len(found["starts"]) - 1
            and found["codes"].shape[1] == vocabulary.words.shape[1]
            and _divides(found["starts"], len(filed))
            and _divides(found["picture_starts"], len(found["pictures"]))
            and 0 <= filed.min(initial=0) <= filed.max(initial=0) < len(vocabulary)
        ):
            raise FormatError("The collection is damaged: its arrays do not fit together.")
        return cls(vocabulary, tuple(keys), **found, saved_index=saved_index)


def _divides(starts: Array, total: int) -> bool:
    return bool(starts[0] == 0 and starts[-1] == total and (np.diff(starts) >= 0).all())
