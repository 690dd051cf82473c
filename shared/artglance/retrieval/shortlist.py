"""Shortlist references by their heaviest set of votes that agree with one another.

A vote is a feature of the photo paired with a stored one, and implies an affine map from that
reference to the photo. True votes imply the same map and false ones scatter, which also separates
several paintings in one photo (Wang et al. 2013, ObjectSense).
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from artglance.arrays import Array, runs
from artglance.features import keypoint_packing
from artglance.features.local import Features
from artglance.index.searcher import Neighbours

_ANCHORS = 6  # of each reference's best votes, whose maps are tried
_POSITION_SLACK = 0.3  # of the distance between two votes: perspective bends the map
_AXIS_SLACK = 0.55  # of a feature's size
_NEAR, _UNRELATED = 0.21, 0.34  # shares of a code's bits, between which unrelated codes begin
_COMMONPLACE = 0.15  # the weight left to a close feature that many other paintings also have
_LENGTH = 24


@dataclass(frozen=True)
class Votes:
    references: Array
    """(n,) numbers in the scope."""
    paintings: Array
    """(n,) numbers that are equal for the references of one painting."""
    weights: Array
    """(n,) float32."""
    known: Array
    """(n, 3) complex64 frames in the reference."""
    seen: Array
    """The same in the photo."""

    @classmethod
    def cast(cls, features: Features, found: Neighbours) -> Votes:
        """A vote weighs its lead over the last neighbour, unless that is its own painting's."""
        bits, k = 8 * features.codes.shape[1], found.distances.shape[1]
        distances = np.minimum(found.distances, _UNRELATED * bits, dtype=np.float32)
        last, own = distances[:, -1:], found.paintings == found.paintings[:, -1:]
        crowding = np.maximum(_NEAR * bits - last, 0)
        own[:, -1] = own[:, 0]
        weights = (last - distances + crowding * np.where(own, 1, _COMMONPLACE)) * (128 / bits)
        kept = np.flatnonzero(weights > 0)
        return cls(
            found.references.ravel()[kept],
            found.paintings.ravel()[kept],
            weights.ravel()[kept].astype(np.float32),
            keypoint_packing.unpack(found.frames.ravel()[kept]),
            features.frames.take(kept // k, axis=0),
        )

    @classmethod
    def none(cls) -> Votes:
        numbers, frames = np.empty(0, np.int64), np.empty((0, 3), np.complex64)
        return cls(numbers, numbers, np.empty(0, np.float32), frames, frames)

    def __getitem__(self, which: Array) -> Votes:
        return Votes(*(array.take(which, axis=0) for array in vars(self).values()))

    def joined(self, other: Votes) -> Votes:
        """Both sets, with each stored feature's heaviest vote alone."""
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        both = Votes(*(np.concatenate(pair) for pair in pairs))
        order = np.argsort(-both.weights, kind="stable")
        stored = both.known[order, 0].view(np.int64) + both.references[order]
        return both[order[np.unique(stored, return_index=True)[1]]]


@dataclass(frozen=True)
class Candidate:
    reference: int
    score: float
    votes: Votes
    outline: Array | None = None
    """(4, 2) corners of the work in the photo, for a candidate found by its gist, not by votes."""


class Shortlist:
    """The best references. Those of one painting rank by their scores together."""

    def __init__(self, votes: Votes) -> None:
        self._votes = votes = votes[np.argsort(votes.references * 256.0 - votes.weights)]
        references = votes.references
        firsts = references.searchsorted(references)
        sizes = references.searchsorted(references, "right") - firsts
        anchors = np.flatnonzero((np.arange(len(firsts)) - firsts < _ANCHORS) & (sizes > 1))
        sizes = sizes[anchors]
        self._others = runs(firsts[anchors], sizes)
        self._agree = _agreeing(votes, anchors, sizes, self._others)
        edges = np.cumsum(sizes) - sizes
        scores = np.add.reduceat(self._agree * votes.weights[self._others], edges)

        top = np.argsort(-scores, kind="stable")[: _LENGTH * 3]
        columns = references[anchors[top]], votes.paintings[anchors[top]], scores[top]
        self._best: dict[int, tuple[int, float, slice]] = {}
        self._totals: Counter[int] = Counter()
        for reference, painting, score, edge, size in zip(
            *(column.tolist() for column in (*columns, edges[top], sizes[top])), strict=True
        ):
            if reference not in self._best and len(self._best) < _LENGTH:
                self._best[reference] = painting, score, slice(edge, edge + size)
                self._totals[painting] += score

    def _members(self, span: slice) -> Array:
        members: Array = self._others[span][self._agree[span]]
        return members

    def candidates(self, floor: float) -> Iterator[Candidate]:
        ranked = sorted(self._best.items(), key=lambda item: -self._totals[item[1][0]])
        for reference, (painting, score, span) in ranked:
            if self._totals[painting] >= floor:
                yield Candidate(reference, score, self._votes[self._members(span)])

    def agreeing(self) -> Votes:
        """The votes behind the whole list, to be counted again with those of the next look."""
        members = [self._members(span) for _, _, span in self._best.values()]
        return self._votes[np.concatenate([np.empty(0, np.intp), *members])]


def _agreeing(votes: Votes, anchors: Array, sizes: Array, others: Array) -> Array:
    """For each anchor and each of its `sizes` others, whether the anchor's map predicts it."""
    (p, u, v), (q, s, t) = (frames.take(anchors, axis=0).T for frames in (votes.known, votes.seen))
    twice = 2j * (u.conj() * v).imag + 1e-9
    # The map is z -> a z + b conj(z), about the anchor.
    maps = np.array([(t * u.conj() - s * v.conj()) / twice, (s * v - t * u) / twice, p, q])
    a, b, p, q = np.repeat(maps, sizes, axis=1)
    here, there = votes.known.take(others, axis=0), votes.seen.take(others, axis=0)
    step, axis, reach, size = here[:, 0] - p, here[:, 1], there[:, 0] - q, np.abs(there[:, 1])
    placed = np.abs(a * step + b * step.conj() - reach) < _POSITION_SLACK * np.abs(reach) + size
    turned = np.abs(a * axis + b * axis.conj() - there[:, 1]) < _AXIS_SLACK * size
    agree: Array = placed & turned
    return agree
