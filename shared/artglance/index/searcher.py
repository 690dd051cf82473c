"""The references that one search may name: those on view, in the rooms that were asked for."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from artglance.arrays import Array, starts_of
from artglance.errors import FormatError
from artglance.features import keypoint_packing
from artglance.index import hamming
from artglance.index.segment import Segment
from artglance.painting import Painting
from artglance.reference import Reference

# A reference never changes its painting, so these outlive the snapshot that first needs them.
_painting_numbers: WeakKeyDictionary[Segment, Array] = WeakKeyDictionary()


@dataclass(frozen=True)
class Neighbours:
    """The stored features nearest to each of n codes, as (n, k) arrays, nearest first."""

    distances: Array
    """Bits that differ; hamming.FAR where there is no neighbour."""
    references: Array
    """The number, in the scope, of each neighbour's reference."""
    paintings: Array
    """A number that is equal for the references of one painting."""
    frames: Array
    """Packed; see keypoint_packing.unpack."""


class Searcher:
    """References are numbered from 0 across the segments. `live` masks each segment's rows."""

    def __init__(
        self,
        segments: Sequence[Segment],
        live: Sequence[Array],
        owners: Mapping[str, str],
        paintings: Mapping[str, Painting],
    ) -> None:
        self.segments, self.live = segments, live
        self.firsts: list[int] = starts_of([len(segment) for segment in segments]).tolist()
        self._whole = [bool(mask.all()) for mask in live]
        self._owners, self._paintings = owners, paintings

    def __bool__(self) -> bool:
        return any(len(segment.codes) for segment in self.segments)

    def _locate(self, number: int) -> tuple[Segment, int]:
        at = bisect_right(self.firsts, number) - 1
        return self.segments[at], number - self.firsts[at]

    def key(self, number: int) -> str:
        segment, row = self._locate(number)
        return segment.keys[row]

    def painting(self, number: int) -> Painting:
        return self._paintings[self._owners[self.key(number)]]

    def reference(self, number: int) -> Reference:
        segment, row = self._locate(number)
        return segment.reference(row)

    @cached_property
    def plain(self) -> list[int]:
        """The references that have a colour and no detail."""
        parts = zip(self.segments, self.live, self.firsts, strict=False)
        rows = [first + np.flatnonzero(live & (s.tints[:, 0] >= 0)) for s, live, first in parts]
        return [number for part in rows for number in part.tolist()]

    @cached_property
    def _numbers(self) -> Array:
        for segment in self.segments:
            if segment not in _painting_numbers:
                owners = (hash(self._owners.get(key)) for key in segment.keys)
                _painting_numbers[segment] = np.fromiter(owners, np.int64)
        return np.concatenate([_painting_numbers[segment] for segment in self.segments])

    def nearest_gists(self, gists: Array) -> list[tuple[int, int, int]]:
        """For each gist's nearest few references: the distance, the reference and the gist."""
        found = []
        for segment, live, first in zip(self.segments, self.live, self.firsts, strict=False):
            if segment.gists.shape[1] != gists.shape[1]:
                raise FormatError("The collection is damaged: its gists are not its method's.")
            distances, rows = hamming.nearest(gists, segment.gists, min(3, len(segment)))
            asked, rank = np.nonzero(live[rows])
            found += np.array([distances[asked, rank], rows[asked, rank] + first, asked]).T.tolist()
        return sorted(map(tuple, found))

    def neighbours(self, codes: Array, k: int, top_probes: int, probes: int) -> Neighbours:
        vocabulary = self.segments[0].vocabulary
        tops = vocabulary.nearest_tops(codes, top_probes)
        words = None
        found = []
        for at, segment in enumerate(self.segments):
            if not len(segment.codes):
                continue
            if words is None and not segment.coarse:
                words = vocabulary.nearest_words(codes, tops, probes)
            lists = tops if words is None or segment.coarse else words
            distances, labels = segment.index.search(codes, lists, k)
            labels = np.maximum(labels, 0)
            if not self._whole[at]:
                distances[~self.live[at][labels >> keypoint_packing.BITS]] = hamming.FAR
            found.append((distances, labels + (self.firsts[at] << keypoint_packing.BITS)))
        distances, labels = found[0]
        if self._whole != [True]:
            distances, labels = (np.hstack(part) for part in zip(*found, strict=True))
            best = np.arange(len(codes))[:, None], distances.argsort(axis=1, kind="stable")[:, :k]
            distances, labels = distances[best], labels[best]
        references = labels >> keypoint_packing.BITS
        return Neighbours(distances, references, self._numbers[references], labels)
