"""Where the marked parts of a work lie in a photo."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from artglance import geometry
from artglance.arrays import Array

if TYPE_CHECKING:
    from artglance.reference import Reference
    from artglance.results import Match

_REACH = 0.15  # of the reference: the features this near a detail say most about where it lies
_NEAR_PAIRS = 4  # fewer, and that side of an object is not in view
_DOUBT = 0.5  # the weight, in features, of the outline's word on a flat work
_LENS = 0.05  # of the work's size: the most by which a lens moves a point; more is a wrong pair


def from_image(reference: Reference) -> Array | None:
    """(3, 3) from shares of a flat work's catalogue image to shares of the reference's bounds.

    They differ where the work was straightened out of a photo of it on the wall.
    """
    if not reference.work_outline or (picture := reference.picture()) is None:
        return None
    low, high = reference.bounds.reshape(2, 2)
    work = (geometry.corners(*picture.shape[::-1]) - low) / (high - low)
    found: Array = cv2.getPerspectiveTransform(np.array(reference.work_outline, np.float32), work)
    return found


def locate(match: Match) -> dict[int, Array]:
    """The (n, 2) outline in the photo of each detail that the matched reference shows, by index."""
    if not match.painting.details:
        return {}
    to_photo = geometry.from_rectangle(1, 1, match.outline)
    found = {}
    for index, detail in enumerate(match.painting.details):
        if drawn := detail["places"].get(match.reference):
            points = np.array(drawn, np.float32)
            if match.from_image is not None:
                points = geometry.project(match.from_image, points)
            if match.shape == "round":
                placed = _on_object(points, match.pairs)
            else:
                placed = _on_plane(points, match, to_photo)
            if placed is not None and np.isfinite(placed).all():
                found[index] = placed
    return found


def _on_plane(points: Array, match: Match, to_photo: Array) -> Array:
    """By the work's outline, corrected by the features nearby, since a wide lens bends it."""
    placed = geometry.project(to_photo, points)
    if not len(match.pairs):
        return placed
    source, target = match.pairs.astype(np.float32).transpose(1, 0, 2)
    errors = target - geometry.project(to_photo, source)
    weights = np.exp(-((source - points.mean(axis=0)) ** 2).sum(axis=1) / (2 * _REACH**2))
    weights *= np.linalg.norm(errors, axis=1) < _LENS * geometry.area(match.outline) ** 0.5
    corrected: Array = placed + weights @ errors / (weights.sum() + _DOUBT)
    return corrected.astype(np.float32)


def _on_object(points: Array, pairs: Array) -> Array | None:
    """No one map fits an object, so only the features around the detail count."""
    centre = points.mean(axis=0)
    reach = max(_REACH, float(np.linalg.norm(points - centre, axis=1).max()))
    near = pairs[np.linalg.norm(pairs[:, 0] - centre, axis=1) < reach].astype(np.float32)
    if len(near) < _NEAR_PAIRS:
        return None
    source, target = np.ascontiguousarray(near.transpose(1, 0, 2))
    affine = cv2.estimateAffine2D(source, target, method=cv2.LMEDS)[0]
    return None if affine is None else cv2.transform(points[None], affine)[0]


def in_view(
    match: Match, titled: Sequence[Mapping[str, Any]], size: tuple[int, int] | None
) -> list[dict[str, Any]]:
    """As a reply lists them: those of which some part is in a photo of that width and height."""
    frame = geometry.corners(*size) if size else None
    return [
        {
            "index": index,
            "title": titled[index]["title"],
            "outline": [[round(x, 1), round(y, 1)] for x, y in outline.tolist()],
        }
        for index, outline in locate(match).items()
        if frame is None or geometry.shared_area(cv2.convexHull(outline)[:, 0], frame) > 0
    ]
