"""Search the references that may be named: those on view, in the rooms that were asked for."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from artglance.arrays import Array, starts_of
from artglance.index import hamming
from artglance.index.segment import Segment
from artglance.index.tfidf import TfIdfIndex, word_counts
from artglance.keypoint_packing import BITS
from artglance.painting import Painting
from artglance.reference import CLOSE_UPS, GLOBAL_DESCRIPTOR, MONOCHROME, OBJECT_MASK, Reference

GONE = -1
_PICTURES = 3  # the nearest global descriptors that each of the photo's finds


@dataclass(frozen=True)
class Part:
    """A segment as one snapshot sees it."""

    segment: Segment
    owners: Array
    """(r,) int64 number for each row's painting, or GONE where it may not be named."""

    @cached_property
    def live(self) -> Array:
        live: Array = self.owners != GONE
        return live

    @cached_property
    def whole(self) -> bool:
        return bool(self.live.all())

    def search(self, codes: Array, lists: Array, k: int, asked: int = 0) -> tuple[Array, Array]:
        """The (n, k) distances and labels of the nearest codes in `lists` that are not gone.

        The index cannot filter. So where gone ones crowd the rest out, it is asked for more.
        """
        asked = asked or (k if self.whole else 2 * k)
        distances, labels = self.segment.index.search(codes, lists, asked)
        exhausted, labels = labels[:, -1] < 0, np.maximum(labels, 0)
        if self.whole:
            return distances, labels
        distances[~self.live[(labels >> BITS).astype(np.intp)]] = hamming.FAR
        distances, labels = _nearest(distances, labels, k)
        if (short := ~exhausted & (distances[:, -1] == hamming.FAR)).any():
            distances[short], labels[short] = self.search(codes[short], lists[short], k, 4 * asked)
        return distances, labels


def _nearest(distances: Array, labels: Array, k: int) -> tuple[Array, Array]:
    best = np.arange(len(labels))[:, None], distances.argsort(axis=1, kind="stable")[:, :k]
    return distances[best], labels[best]


@dataclass(frozen=True)
class Neighbours:
    """The stored features nearest to each of n codes, as (n, k) arrays, nearest first."""

    distances: Array
    """Bits that differ; hamming.FAR where there is no neighbour."""
    references: Array
    """The number, in the searcher, of each neighbour's reference."""
    paintings: Array
    """A number that is equal for the references of one painting."""
    keypoints: Array
    """Packed; see keypoint_packing.unpack."""


class Searcher:
    """References are numbered from 0 across the parts. `ids` gives each key's painting."""

    def __init__(
        self, parts: Sequence[Part], ids: Mapping[str, str], paintings: Mapping[str, Painting]
    ) -> None:
        self._parts, self._ids, self._paintings = parts, ids, paintings
        self._firsts: list[int] = starts_of([len(part.segment) for part in parts]).tolist()

    def __bool__(self) -> bool:
        return any(len(part.segment.codes) for part in self._parts)

    def _row(self, number: int) -> tuple[Segment, int]:
        at = bisect_right(self._firsts, number) - 1
        return self._parts[at].segment, number - self._firsts[at]

    def key(self, number: int) -> str:
        segment, row = self._row(number)
        return segment.keys[row]

    def painting(self, number: int) -> Painting:
        return self._paintings[self._ids[self.key(number)]]

    def reference(self, number: int) -> Reference:
        segment, row = self._row(number)
        return segment.reference(row)

    @cached_property
    def _owners(self) -> Array:
        return np.concatenate([part.owners for part in self._parts])

    @cached_property
    def monochromes(self) -> list[int]:
        """The references that have a colour and no detail."""
        return [
            first + row
            for part, first in zip(self._parts, self._firsts, strict=False)
            if (colours := part.segment.columns.get(MONOCHROME))
            for row in np.flatnonzero(part.live & (colours.values[:, 0] >= 0)).tolist()
        ]

    @cached_property
    def views(self) -> dict[int, list[int]]:
        """For each reference of an object in the round, all such references of that object."""
        by_owner: dict[int, list[int]] = {}
        for part, first in zip(self._parts, self._firsts, strict=False):
            if (masks := part.segment.columns.get(OBJECT_MASK)) and masks.starts is not None:
                for row in np.flatnonzero(part.live & (np.diff(masks.starts) > 0)).tolist():
                    by_owner.setdefault(int(part.owners[row]), []).append(first + row)
        return {number: views for views in by_owner.values() for number in views}

    @cached_property
    def has_close_ups(self) -> bool:
        columns = ((part.live, part.segment.columns.get(CLOSE_UPS)) for part in self._parts)
        return any(column and column.values[live].any() for live, column in columns)

    def nearest_pictures(self, descriptors: Array) -> list[tuple[int, int, int]]:
        """Near global descriptors: each one's distance, its reference and the row that found it."""
        found = []
        for part, first in zip(self._parts, self._firsts, strict=False):
            column = part.segment.columns.get(GLOBAL_DESCRIPTOR)
            if column and column.values.shape[1] == descriptors.shape[1]:
                count = min(_PICTURES + len(part.segment) - int(part.live.sum()), len(part.segment))
                distances, rows = hamming.nearest(descriptors, column.values, count)
                live = part.live[rows]
                asked, rank = np.nonzero(live & (live.cumsum(axis=1) <= _PICTURES))
                near = distances[asked, rank], rows[asked, rank] + first, asked
                found += np.array(near).T.tolist()
        return sorted(map(tuple, found))

    def neighbours(self, codes: Array, k: int, coarse_probes: int, probes: int) -> Neighbours:
        vocabulary = self._parts[0].segment.vocabulary
        coarse_words = vocabulary.nearest_coarse_words(codes, coarse_probes)
        words = None
        found = []
        for part, first in zip(self._parts, self._firsts, strict=False):
            segment = part.segment
            if not len(segment.codes):
                continue
            if words is None and not segment.coarse:
                words = vocabulary.nearest_words(codes, coarse_words, probes)
            lists = coarse_words if words is None or segment.coarse else words
            distances, labels = part.search(codes, lists, k)
            found.append((distances, labels + (first << BITS)))
        distances, labels = found[0]
        if len(found) > 1:
            distances, labels = (np.hstack(each) for each in zip(*found, strict=True))
            distances, labels = _nearest(distances, labels, k)
        references = labels >> BITS
        return Neighbours(distances, references, self._owners[references], labels)

    @cached_property
    def _tfidf(self) -> TfIdfIndex:
        return TfIdfIndex([word_counts(p.segment) for p in self._parts], self._owners != GONE)

    def nearest_bags(self, codes: Array, count: int) -> list[int]:
        """The references whose bags of words are most like that of these codes, best first."""
        return self._tfidf.best(self._parts[0].segment.vocabulary.assign(codes), count)
