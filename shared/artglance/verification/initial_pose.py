"""Initial poses: where a candidate may lie, as (3, 3) maps from its picture to the photo."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from artglance import geometry
from artglance.arrays import Array
from artglance.retrieval.shortlist import Candidate
from artglance.retrieval.voting import Votes

_TIPS = np.array([[1, 1, 1], [0, 3, 0], [0, 0, 3]], np.complex64)
_TOLERANCE = 4  # pixels of the picture


def points(positions: Array) -> Array:
    """Complex positions as (n, 2) float32."""
    return np.ascontiguousarray(positions).view(np.float32).reshape(-1, 2)


def initial_poses(
    candidate: Candidate, boxes: Sequence[Array], quads: Sequence[Array], slack: float
) -> Iterator[Array]:
    """`boxes` are the corners of its picture and of its whole image; `quads` the photo's."""
    if candidate.outline is not None:
        yield cv2.getPerspectiveTransform(boxes[0], candidate.outline)
        return
    yield _fitted(candidate.votes)
    if quads and (snapped := _snapped(candidate.votes, boxes, quads, slack)) is not None:
        yield snapped


def _fitted(votes: Votes) -> Array:
    stored, query, weights = votes.stored, votes.query, votes.weights
    zoom = float(np.abs(query[:, 1]).sum() / np.abs(stored[:, 1]).sum())
    if len(stored) < 16:
        # Too few positions to fix a map, so the tips of the features' axes help.
        stored, query, weights = (
            stored @ _TIPS,
            query @ _TIPS,
            np.outer(weights, [1, 0.2, 0.2]).ravel(),
        )
    else:
        stored, query = stored[:, 0], query[:, 0]
    fitted = geometry.fit_homography(points(stored), points(query) / zoom, weights, _TOLERANCE)
    return geometry.scaling(zoom, zoom) @ fitted


def _snapped(
    votes: Votes, boxes: Sequence[Array], quads: Sequence[Array], slack: float
) -> Array | None:
    """The map of one of the reference's boxes onto one of the photo's outlines that fits the votes.

    A few votes in one corner say little about the far side of a painting. Its frame says more.
    """
    stored, query = points(votes.stored[:, 0]), points(votes.query[:, 0])
    turn = (votes.weights * votes.query[:, 1] / votes.stored[:, 1]).sum()
    best, least = None, slack
    for outline in quads:
        tops = (outline[geometry.TURNS[:, 1]] - outline).view(np.complex64)[:, 0]
        upright = outline[geometry.TURNS[np.abs(np.angle(tops / turn)).argmin()]]
        for box in boxes:
            homography = cv2.getPerspectiveTransform(box, upright)
            missed = np.hypot(*(geometry.project(homography, stored) - query).T)
            error = np.minimum(missed / np.sqrt(geometry.area(outline)), 2 * slack).mean()
            if error < least:
                best, least = homography, error
    return best
