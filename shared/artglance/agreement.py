"""Shortlist references by their heaviest set of matches that agree with one another.

A match between two features implies an affine map from its reference to the photo. True matches
imply the same map and false ones scatter, which also separates several paintings in one photo
(Wang et al. 2013, ObjectSense).
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from artglance.arrays import Array, runs
from artglance.features import Features
from artglance.scope import Neighbours

_ANCHORS = 6  # of each reference's best matches, whose maps are tried
_POSITION_SLACK = 0.3  # of the distance between two matches: perspective bends the map
_AXIS_SLACK = 0.55  # of a feature's size
_BACKGROUND = (26, 44)  # the range of distances at which unrelated codes begin


@dataclass(frozen=True)
class Candidate:
    reference: int
    """Its number in the scope."""
    score: float
    known: Array
    """(n, 3) complex64 frames of the agreeing features in the reference."""
    seen: Array
    """The same in the photo."""
    weights: Array


def shortlist(features: Features, found: Neighbours, count: int, floor: float) -> list[Candidate]:
    """At most `count` references that score at least `floor`, the best first."""
    # A match weighs its lead over the last neighbour. The floor on that keeps several references
    # of one painting, which fill the list of neighbours, from cancelling each other.
    lead = found.distances[:, -1:].clip(*_BACKGROUND) - np.minimum(found.distances, 999)
    kept = np.flatnonzero(lead > 0)
    if not len(kept):
        return []
    references, lead = found.references.ravel()[kept], lead.ravel()[kept]
    order = np.argsort(references * 64 - lead, kind="stable")
    kept, references, weights = kept[order], references[order], lead[order].astype(np.float32)
    known = found.frames.reshape(-1, 3)[kept]
    seen = features.frames[kept // found.distances.shape[1]]

    firsts = references.searchsorted(references)
    sizes = references.searchsorted(references, "right") - firsts
    anchors = np.flatnonzero((np.arange(len(kept)) - firsts < _ANCHORS) & (sizes > 1))
    if not len(anchors):
        return []
    sizes = sizes[anchors]
    others = runs(firsts[anchors], sizes)
    agree = _agreeing(known, seen, anchors, sizes, others)
    edges = np.cumsum(sizes) - sizes
    scores = np.add.reduceat(agree * weights[others], edges)

    candidates: dict[int, Candidate] = {}
    for best in np.argsort(-scores, kind="stable")[: count * _ANCHORS].tolist():
        if scores[best] < floor or len(candidates) == count:
            break
        if (reference := int(references[anchors[best]])) not in candidates:
            span = slice(edges[best], edges[best] + sizes[best])
            members = others[span][agree[span]]
            candidates[reference] = Candidate(
                reference, float(scores[best]), known[members], seen[members], weights[members]
            )
    return list(candidates.values())


def _agreeing(known: Array, seen: Array, anchors: Array, sizes: Array, others: Array) -> Array:
    """For each anchor and each of its `sizes` others, whether the anchor's map predicts it."""
    (p, u, v), (q, s, t) = known[anchors].T, seen[anchors].T
    twice = 2j * (u.conj() * v).imag + 1e-9
    # The map is z -> a z + b conj(z), about the anchor.
    maps = np.array([(t * u.conj() - s * v.conj()) / twice, (s * v - t * u) / twice, p, q])
    a, b, p, q = np.repeat(maps, sizes, axis=1)
    here, there = known.take(others, axis=0), seen.take(others, axis=0)
    step, axis, reach, size = here[:, 0] - p, here[:, 1], there[:, 0] - q, np.abs(there[:, 1])
    placed = np.abs(a * step + b * step.conj() - reach) < _POSITION_SLACK * np.abs(reach) + size
    turned = np.abs(a * axis + b * axis.conj() - there[:, 1]) < _AXIS_SLACK * size
    agree: Array = placed & turned
    return agree
