"""Find where paintings may hang, by their outlines alone: convex quadrilaterals, or quads."""

import cv2
import numpy as np

from artglance import geometry
from artglance.arrays import Array, Image
from artglance.imaging.photo import Photo

_SIDE = 260
_MIN_AREA = 0.003  # of the photo
_MIN_FILL = 0.72  # of its four sides that a shape must fill; an oval fills 0.79
_MIN_SUPPORT = 0.6  # the share of the outline that must run along an edge
_EDGE_LEVEL = 30
_LOGARITHM = np.interp(np.log(np.arange(256) + 24), np.log([24, 279]), [0, 255]).astype(np.uint8)
_JOIN = np.ones((3, 3), np.uint8)
_ALONG = np.linspace(0.08, 0.92, 12, dtype=np.float32)[:, None, None]


def find_quads(photo: Photo) -> list[Array]:
    """Convex (4, 2) float32 outlines in photo pixels, clockwise, the largest first.

    Edges close a frame under uneven light, and cuts by brightness part it from its shadow.
    """
    size = geometry.sized(photo.width, photo.height, _SIDE)
    grey = cv2.GaussianBlur(cv2.LUT(photo.grey(*size), _LOGARITHM), (3, 3), 0)
    slopes = cv2.spatialGradient(grey)
    edges = cv2.Canny(*slopes, _EDGE_LEVEL, 2 * _EDGE_LEVEL)
    darkest, brightest = cv2.minMaxLoc(cv2.blur(grey[::4, ::4], (3, 3)))[:2]
    masks = [cv2.morphologyEx(edges, cv2.MORPH_CLOSE, _JOIN)]
    masks += [
        (grey < darkest + cut * (brightest - darkest)).view(np.uint8) for cut in (0.25, 0.45, 0.7)
    ]
    found = [outline for mask in masks for outline in _quadrilaterals(mask)]
    if not found:
        return []
    outlines = np.array(found)
    support = _support(outlines, slopes)
    spans = np.sqrt([geometry.area(outline) for outline in outlines])
    alike = np.abs(outlines[:, None] - outlines).max(axis=(2, 3)) < 0.04 * spans + 1
    kept: list[int] = []
    for at in np.argsort(-support, kind="stable").tolist():
        if support[at] > _MIN_SUPPORT and not alike[at, kept].any():
            kept.append(at)
    scale = np.array([photo.width / size[0], photo.height / size[1]], np.float32)
    return [(outlines[at] + 0.5) * scale for at in sorted(kept, key=lambda at: -spans[at])]


def _support(outlines: Array, slopes: tuple[Array, Array]) -> Array:
    """(n,) how well each of (n, 4, 2) outlines runs along edges, from 0 to 1."""
    starts = outlines.reshape(-1, 2)
    sides = outlines[:, [1, 2, 3, 0]].reshape(-1, 2) - starts
    points = starts + _ALONG * sides
    x, y = (
        cv2.remap(slope, points, None, cv2.INTER_NEAREST).astype(np.float32) for slope in slopes
    )
    across = np.abs(x * sides[:, 1] - y * sides[:, 0]) / (np.hypot(*sides.T) + 1e-6)
    by_side = np.square(across / (np.hypot(x, y) + 3)).mean(axis=0).reshape(-1, 4)
    support: Array = (by_side.mean(axis=1) * 2 + by_side.min(axis=1)) / 3
    return support


def _quadrilaterals(mask: Image) -> list[Array]:
    found = []
    for contour in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if len(contour) < 4 or (inside := cv2.contourArea(contour)) < _MIN_AREA * mask.size:
            continue
        hull = cv2.convexHull(contour)
        if inside > _MIN_FILL * cv2.contourArea(hull):
            outline = _four_sides(
                [complex(*p) for p in cv2.approxPolyDP(hull, 1.2, True)[:, 0].tolist()]
            )
            if outline is not None and inside > _MIN_FILL * geometry.area(outline):
                found.append(outline)
    return found


def _four_sides(hull: list[complex]) -> Array | None:
    """Where the four longest sides of a convex polygon meet, which restores cut corners."""
    sides = [end - start for start, end in zip(hull, hull[1:] + hull, strict=False)]
    chosen: list[int] = []
    for side in sorted(range(len(sides)), key=lambda side: -abs(sides[side])):
        turns = (sides[side] / sides[other] for other in chosen)
        if len(chosen) < 4 and all(turn.real < 0.85 * abs(turn) for turn in turns):
            chosen.append(side)
    if len(chosen) < 4:
        return None
    chosen.sort()
    points = []
    for before, after in zip(chosen[-1:] + chosen, chosen, strict=False):
        turn = (sides[before].conjugate() * sides[after]).imag
        if turn < 0.3 * abs(sides[before] * sides[after]):
            return None
        reach = ((hull[after] - hull[before]).conjugate() * sides[after]).imag / turn
        points.append(hull[before] + reach * sides[before])
    first = min(range(4), key=lambda corner: points[corner].real + points[corner].imag)
    return np.array(points[first:] + points[:first], np.complex64).view(np.float32).reshape(4, 2)
