"""An immutable run of references as plain arrays, and the inverted file made from them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from artglance import keypoint_packing
from artglance.arrays import Array, starts_of
from artglance.errors import FormatError
from artglance.formats import container
from artglance.index import hamming
from artglance.index.vocabulary import Vocabulary
from artglance.reference import CHANNELS, Channel, Reference

_COARSE_LIST = 128  # up to this many codes a coarse word, scanning them is as quick as choosing
_LAYOUT = {
    "codes": "uint8 n 32",
    "frames": "uint8 n 5",
    "filed": "uint16|int32 n",
    "starts": "int64 edges",
    "bounds": "float32 r 4",
}


@dataclass(frozen=True)
class Column:
    """One channel of r references: (r, size) values or, if it is ragged, all of them end to end."""

    values: Array
    starts: Array | None = None

    @classmethod
    def of(cls, channel: Channel, references: Sequence[Reference]) -> Column:
        rows = [reference.channels.get(channel, channel.blank) for reference in references]
        if channel.ragged:
            return cls(np.concatenate(rows), starts_of([len(row) for row in rows]))
        missing = np.zeros(max(map(len, rows)), channel.blank.dtype)
        return cls(np.stack([row if len(row) else missing for row in rows]))

    def __getitem__(self, row: int) -> Array:
        starts = self.starts
        value: Array = self.values[row if starts is None else slice(starts[row], starts[row + 1])]
        return value


@dataclass(frozen=True, eq=False)
class Segment:
    vocabulary: Vocabulary
    keys: tuple[str, ...]
    """The key of the reference in each of r rows."""
    codes: Array
    packed_keypoints: Array
    word_ids: Array
    """(n,) word of each code."""
    starts: Array
    """(r + 1,) where each row's codes, keypoints and words begin."""
    bounds: Array
    columns: Mapping[Channel, Column]
    saved_index: Array | None = field(default=None, repr=False)

    @classmethod
    def build(
        cls,
        vocabulary: Vocabulary,
        references: Mapping[str, Reference],
        word_ids: Sequence[Array] | None = None,
    ) -> Segment:
        """`word_ids` holds each reference's words, where they are already known."""
        values = list(references.values())
        codes = np.concatenate([reference.codes for reference in values])
        return cls(
            vocabulary,
            tuple(references),
            codes,
            np.concatenate([reference.packed_keypoints for reference in values]),
            vocabulary.assign(codes) if word_ids is None else np.concatenate(word_ids),
            starts_of([len(reference.codes) for reference in values]),
            np.stack([reference.bounds for reference in values]),
            {channel: Column.of(channel, values) for channel in CHANNELS},
        )

    @classmethod
    def gather(cls, vocabulary: Vocabulary, rows: Sequence[tuple[Segment, int]]) -> Segment:
        """One segment from rows of others. Words are assigned anew if the vocabulary is another."""
        references = {segment.keys[row]: segment.reference(row) for segment, row in rows}
        if any(segment.vocabulary is not vocabulary for segment, _ in rows):
            return cls.build(vocabulary, references)
        return cls.build(vocabulary, references, [s.word_ids[s.span(row)] for s, row in rows])

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def rows(self) -> dict[str, int]:
        return {key: row for row, key in enumerate(self.keys)}

    def span(self, row: int) -> slice:
        return slice(self.starts[row], self.starts[row + 1])

    def reference(self, row: int) -> Reference:
        span = self.span(row)
        values = ((channel, column[row]) for channel, column in self.columns.items())
        channels = {channel: value for channel, value in values if channel.is_given(value)}
        return Reference(self.codes[span], self.packed_keypoints[span], self.bounds[row], channels)

    @property
    def coarse(self) -> bool:
        """Whether the index lists codes by coarse word, as suits a room in a large catalogue."""
        return len(self.codes) <= _COARSE_LIST * len(self.vocabulary.coarse_words)

    @cached_property
    def index(self) -> hamming.InvertedFile:
        """Each code's label holds its row, above its keypoint: a search touches nothing else."""
        if self.saved_index is not None:
            return hamming.load_inverted_file(self.saved_index)
        vocabulary = self.vocabulary
        count = len(vocabulary.coarse_words if self.coarse else vocabulary)
        labels = keypoint_packing.to_numbers(self.packed_keypoints)
        rows = np.arange(len(self), dtype=np.int64) << keypoint_packing.BITS
        labels += np.repeat(rows, np.diff(self.starts).astype(np.intp))
        lists = vocabulary.parents[self.word_ids, 0] if self.coarse else self.word_ids
        return hamming.inverted_file(self.codes, labels, lists, count)

    def to_arrays(self) -> dict[str, Array]:
        own = self.codes, self.packed_keypoints, self.word_ids, self.starts, self.bounds
        arrays = dict(zip(_LAYOUT, own, strict=True))
        for channel, column in self.columns.items():
            arrays[f"{channel.name}s"] = column.values
            if column.starts is not None:
                arrays[f"{channel.name}_starts"] = column.starts
        return arrays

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
        codes, keypoints, word_ids, starts, bounds = found.values()
        stored = [channel for channel in CHANNELS if f"{channel.name}s" in arrays]
        columns = {channel: _column(channel, arrays, len(keys)) for channel in stored}
        if not (
            len(set(keys)) == len(keys) == len(bounds) == len(starts) - 1
            and _divides(starts, len(codes))
            and all(c.starts is None or _divides(c.starts, len(c.values)) for c in columns.values())
            and 0 <= word_ids.min(initial=0) <= word_ids.max(initial=0) < len(vocabulary)
        ):
            raise FormatError("The collection is damaged: its arrays do not fit together.")
        own = codes, keypoints, word_ids, starts, bounds
        return cls(vocabulary, tuple(keys), *own, columns, saved_index)


def _column(channel: Channel, arrays: container.Arrays, count: int) -> Column:
    layout = {f"{channel.name}s": channel.form.replace(" ", f" {count} ")}
    if channel.ragged:
        layout = {f"{channel.name}s": channel.form, f"{channel.name}_starts": f"int64 {count + 1}"}
    return Column(*container.expect(arrays, "collection", layout).values())


def _divides(starts: Array, total: int) -> bool:
    return bool(starts[0] == 0 and starts[-1] == total and (np.diff(starts) >= 0).all())
