"""Shortlist references by geometric consistency: their heaviest set of votes that agree.

A vote is a feature of the photo paired with a stored one, and implies an affine map from that
reference to the photo. True votes imply the same map and false ones scatter, which also separates
several paintings in one photo (Wang et al. 2013, ObjectSense).
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from artglance.arrays import Array, runs
from artglance.features.local import Features
from artglance.index.searcher import Searcher
from artglance.options import Probes
from artglance.retrieval.voting import Votes

_ANCHORS = 6  # of each reference's best votes, whose maps are tried
_POSITION_SLACK = 0.3  # of the distance between two votes: perspective bends the map
_AXIS_SLACK = 0.55  # of a feature's size
_LENGTH = 24


@dataclass(frozen=True)
class Candidate:
    reference: int
    score: float
    votes: Votes
    outline: Array | None = None
    """(4, 2) corners of the work in the photo, for a candidate found as a whole, not by votes."""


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
        """The votes behind the whole list, to be counted again with those of the next pass."""
        members = [self._members(span) for _, _, span in self._best.values()]
        return self._votes[np.concatenate([np.empty(0, np.intp), *members])]


def retrieve(
    query: Features, searcher: Searcher, probes: Probes, earlier: Shortlist | None = None
) -> Shortlist:
    """The votes that agreed in an `earlier` pass are counted again."""
    votes = Votes.cast(query, searcher.neighbours(query.codes, *probes))
    return Shortlist(votes.joined(earlier.agreeing()) if earlier else votes)


def _agreeing(votes: Votes, anchors: Array, sizes: Array, others: Array) -> Array:
    """For each anchor and each of its `sizes` others, whether the anchor's map predicts it."""
    (p, u, v), (q, s, t) = (
        keypoints.take(anchors, axis=0).T for keypoints in (votes.stored, votes.query)
    )
    twice = 2j * (u.conj() * v).imag + 1e-9
    # The map is z -> a z + b conj(z), about the anchor.
    maps = np.array([(t * u.conj() - s * v.conj()) / twice, (s * v - t * u) / twice, p, q])
    a, b, p, q = np.repeat(maps, sizes, axis=1)
    here, there = votes.stored.take(others, axis=0), votes.query.take(others, axis=0)
    step, axis, reach, size = here[:, 0] - p, here[:, 1], there[:, 0] - q, np.abs(there[:, 1])
    placed = np.abs(a * step + b * step.conj() - reach) < _POSITION_SLACK * np.abs(reach) + size
    turned = np.abs(a * axis + b * axis.conj() - there[:, 1]) < _AXIS_SLACK * size
    agree: Array = placed & turned
    return agree
