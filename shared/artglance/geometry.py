"""Homographies and outlines.

Coordinates are continuous: an image spans (0, 0) to (width, height), so scaling is a plain product.
OpenCV puts pixel centres on whole numbers instead, and `warp` makes up the difference.
"""

import math

import cv2
import numpy as np

from artglance.arrays import Array, Image

TURNS = (np.arange(4)[:, None] + np.arange(4)) % 4
"""Row n reorders an outline to start from its corner n."""

_MAX_STRETCH = 5
_MAX_SQUEEZE = 6  # a painting seen 80 degrees off its axis
_MAX_DEPTH_RATIO = 5  # of its far corner to its near one
_PRIOR = np.diag([1e-6] * 6 + [300.0**2] * 2)  # against perspective
_TO_CENTRES = np.array([[1, 0, -0.5], [0, 1, -0.5], [0, 0, 1]])
_FROM_CENTRES = np.linalg.inv(_TO_CENTRES)


def scaling(x: float, y: float, left: float = 0, top: float = 0) -> Array:
    """The (3, 3) map that scales, then moves the origin to (left, top)."""
    return np.array([[x, 0, left], [0, y, top], [0, 0, 1.0]])


def corners(width: float, height: float) -> Array:
    """(4, 2) corners of an image: top left first, clockwise."""
    return np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)


def middle(width: float, height: float, share: float) -> Array:
    """(4, 2) corners of an image's central `share`, each way."""
    left, top = width * (1 - share) / 2, height * (1 - share) / 2
    right, bottom = width - left, height - top
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.float32)


def project(homography: Array, points: Array) -> Array:
    """Map (n, 2) float points."""
    mapped: Array = cv2.perspectiveTransform(points[None], homography)[0]
    return mapped


def warp(image: Image, homography: Array, width: int, height: int) -> Image:
    """Sample a new image. `homography` maps its coordinates to those of `image`."""
    warped: Image = cv2.warpPerspective(
        image,
        _TO_CENTRES @ homography @ _FROM_CENTRES,
        (width, height),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return warped


def area(outline: Array) -> float:
    """Positive for a clockwise (n, 2) float32 outline, negative for its mirror image."""
    return float(cv2.contourArea(outline, oriented=True))


def shared_area(first: Array, second: Array) -> float:
    """The area that two convex float32 outlines have in common."""
    return max(0.0, float(cv2.intersectConvexConvex(first, second)[0]))


def overlap(first: Array, second: Array) -> float:
    """The share of the smaller outline that lies in the other."""
    return shared_area(first, second) / max(min(area(first), area(second)), 1e-6)


def sized(width: float, height: float, side: float) -> tuple[int, int]:
    """The same shape with the area of a square of `side`, so that narrow pictures keep detail."""
    stretch = min(max(math.sqrt(width / height), 1 / _MAX_STRETCH), _MAX_STRETCH)
    return round(side * stretch), round(side / stretch)


def fit_homography(source: Array, target: Array, weights: Array, tolerance: float) -> Array:
    """The (3, 3) map of (n, 2) points that most of them agree on, to within about `tolerance`.

    Reweighted least squares, with perspective held back until the points are spread widely enough
    to show it. So a few close points give an affine map, not a wild one.
    """
    shares = weights / weights.sum()
    origin, centre = shares @ source, shares @ target
    source, target = (source - origin).T, (target - centre).T
    terms = np.zeros((9, 2, len(weights)))
    terms[0:2, 0] = terms[3:5, 1] = source
    terms[2, 0] = terms[5, 1] = 1
    terms[6:8] = source[:, None] * -target
    terms[8] = -target
    rows = terms.reshape(9, -1)
    prior = _PRIOR * tolerance**2
    weights = trust = shares * len(shares)
    solution = np.ones(9)
    for slack in (2.5, 1, 0):
        normal = (terms[:8] * trust).reshape(8, -1) @ rows.T
        solution[:8] = cv2.solve(normal[:, :8] + prior, -normal[:, 8:])[1][:, 0]
        if slack:
            x, y = np.square(solution @ rows).reshape(2, -1)
            trust = weights / np.square(1 + (x + y) / (slack * tolerance) ** 2)
    fitted: Array = scaling(1, 1, *centre.tolist()) @ solution.reshape(3, 3)
    fitted[:, 2] -= fitted[:, :2] @ origin
    return fitted


def is_plausible(homography: Array, outline: Array) -> bool:
    """Whether a camera in front of the wall could see an upright rectangle so."""
    (a, b, c), (d, e, f), (g, h, i) = homography.tolist()
    points = outline.tolist()
    depths = [g * x + h * y + i for x, y in points]
    if not 0 < max(depths) < _MAX_DEPTH_RATIO * min(depths):
        return False
    p, q, r, s = (
        complex(a * x + b * y + c, d * x + e * y + f) / depth
        for (x, y), depth in zip(points, depths, strict=True)
    )
    (left, top), _, (right, bottom), _ = points
    across, down = (q - p + r - s) * (bottom - top), (s - p + r - q) * (right - left)
    # For a squeeze by k in any direction, this ratio is k + 1 / k.
    spread, turning = abs(across) ** 2 + abs(down) ** 2, (across.conjugate() * down).imag
    return bool(spread < (_MAX_SQUEEZE + 1 / _MAX_SQUEEZE) * turning)


def from_rectangle(width: float, height: float, outline: Array) -> Array:
    """The (3, 3) map that takes an image's corners to a (4, 2) float32 outline."""
    homography: Array = cv2.getPerspectiveTransform(corners(width, height), outline)
    return homography


def true_aspect(outline: Array, width: int, height: int) -> float:
    """Width over height of the rectangle that has this outline in a usual camera's photo."""
    axes = from_rectangle(1, 1, outline - corners(width, height)[2] / 2)[:, :2]
    axes[2] *= max(width, height)  # its focal length
    across, down = np.linalg.norm(axes, axis=0)
    return float(across / down)


def central_cover(outline: Array, width: float, height: float, share: float) -> float:
    """How much of an image's central `share`, each way, an outline covers: from 0 to 1."""
    return shared_area(outline, middle(width, height, share)) / (width * height * share**2)


def is_central(outline: Array, width: float, height: float) -> bool:
    """Whether an outline reaches into the middle third of an image."""
    return central_cover(outline, width, height, 1 / 3) > 0


def with_plinth(outline: Array) -> Array:
    """An object's (4, 2) outline, and as much again beneath it."""
    longer = outline.copy()
    longer[2:] += outline[2:] - outline[1::-1]
    return longer


def contains(outline: Array, x: float, y: float) -> bool:
    return bool(cv2.pointPolygonTest(outline, (x, y), False) >= 0)
