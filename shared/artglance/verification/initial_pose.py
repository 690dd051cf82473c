"""First guesses at where a candidate lies, as (3, 3) maps from its picture to the photo."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from artglance import geometry
from artglance.arrays import Array
from artglance.retrieval.shortlist import Candidate, Votes

_TIPS = np.array([[1, 1, 1], [0, 3, 0], [0, 0, 3]], np.complex64)
_TOLERANCE = 4  # pixels of the picture
_SNAP = 0.06  # of an outline's size, by which votes may miss it


def points(positions: Array) -> Array:
    """Complex positions as (n, 2) float32."""
    return np.ascontiguousarray(positions).view(np.float32).reshape(-1, 2)


def for_candidate(
    candidate: Candidate, boxes: Sequence[Array], outlines: Sequence[Array]
) -> Iterator[Array]:
    """`boxes` are the corners of its picture and of its whole image; `outlines` the photo's."""
    if candidate.outline is not None:
        yield cv2.getPerspectiveTransform(boxes[0], candidate.outline)
        return
    yield from_votes(candidate.votes)
    if outlines and (snapped := from_outlines(candidate.votes, boxes, outlines)) is not None:
        yield snapped


def from_votes(votes: Votes) -> Array:
    known, seen, weights = votes.known, votes.seen, votes.weights
    zoom = float(np.abs(seen[:, 1]).sum() / np.abs(known[:, 1]).sum())
    if len(known) < 16:
        # Too few positions to fix a map, so the tips of the features' axes help.
        known, seen, weights = known @ _TIPS, seen @ _TIPS, np.outer(weights, [1, 0.2, 0.2]).ravel()
    else:
        known, seen = known[:, 0], seen[:, 0]
    fitted = geometry.fit_homography(points(known), points(seen) / zoom, weights, _TOLERANCE)
    return geometry.scaling(zoom, zoom) @ fitted


def from_outlines(votes: Votes, boxes: Sequence[Array], outlines: Sequence[Array]) -> Array | None:
    """The map of one of the reference's boxes onto one of the photo's outlines that fits the votes.

    A few votes in one corner say little about the far side of a painting. Its frame says more.
    """
    known, seen = points(votes.known[:, 0]), points(votes.seen[:, 0])
    turn = (votes.weights * votes.seen[:, 1] / votes.known[:, 1]).sum()
    best, least = None, _SNAP
    for outline in outlines:
        tops = (outline[geometry.TURNS[:, 1]] - outline).view(np.complex64)[:, 0]
        upright = outline[geometry.TURNS[np.abs(np.angle(tops / turn)).argmin()]]
        for box in boxes:
            homography = cv2.getPerspectiveTransform(box, upright)
            missed = np.hypot(*(geometry.project(homography, known) - seen).T)
            error = np.minimum(missed / np.sqrt(geometry.area(outline)), 2 * _SNAP).mean()
            if error < least:
                best, least = homography, error
    return best
