"""The references that one search may name: those on view, in the rooms that were asked for."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from artglance import hamming
from artglance.arrays import Array, starts_of
from artglance.painting import Painting
from artglance.reference import Reference, widen
from artglance.segment import Segment


@dataclass(frozen=True)
class Neighbours:
    """The stored features nearest to each of n codes, as (n, k) arrays, nearest first."""

    distances: Array
    """Bits that differ; hamming.FAR where there is no neighbour."""
    references: Array
    """The number, in the scope, of each neighbour's reference."""
    frames: Array
    """(n, k, 3) complex64."""


class Scope:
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
            distances, places = segment.index.search(codes, lists, k)
            rows = segment.starts.searchsorted(np.maximum(places, 0), "right") - 1
            if not self._whole[at]:
                distances[~self.live[at][rows]] = hamming.FAR
            found.append((distances, rows + self.firsts[at], segment.frames.take(places, axis=0)))
        distances, references, frames = found[0]
        if self._whole != [True]:
            distances, references, frames = (np.hstack(part) for part in zip(*found, strict=True))
            best = np.arange(len(codes))[:, None], distances.argsort(axis=1, kind="stable")[:, :k]
            distances, references, frames = distances[best], references[best], frames[best]
        return Neighbours(distances, references, widen(frames))
