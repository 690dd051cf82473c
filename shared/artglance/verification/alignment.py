"""Align the photo with a reference's picture, and refine the alignment."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from artglance import geometry
from artglance.arrays import Array, Image
from artglance.imaging.photo import Photo
from artglance.imaging.resize import resize

_MIN_SIDE = 20  # pixels of the picture that must be in view each way
_MARGIN = np.ones((5, 5), np.uint8)
_WINDOW = 13
_UNRELATED = 34  # the mean difference of two textures that have nothing in common


@dataclass(frozen=True)
class AlignedPair:
    """The part of a picture that is in view, and the photo's view of it, at one size."""

    homography: Array
    """(3, 3) from the picture to the photo."""
    window: Array
    """(3, 3) from these images to the picture."""
    reference: Image
    query: Image
    inside: Image
    """1 where both images have pixels of their own."""
    share: float
    """How much of the picture is in view."""


def align(photo: Photo, picture: Image, homography: Array, side: int) -> AlignedPair | None:
    """At most `side` squared pixels. None if the view is impossible or shows too little."""
    box = geometry.corners(*picture.shape[::-1])
    if not geometry.is_plausible(homography, box):
        return None
    outline, frame = geometry.project(homography, box), geometry.corners(photo.width, photo.height)
    shown, part = cv2.intersectConvexConvex(outline, frame)
    if shown < _MIN_SIDE**2:
        return None
    whole = shown > 0.995 * geometry.area(outline)
    left = top = 0
    share = 1.0
    if not whole:
        part = geometry.project(np.linalg.inv(homography), part[:, 0]).clip(0)
        share = abs(geometry.area(part)) / picture.size
        left, top, width, height = cv2.boundingRect(part)
        picture = picture[top : top + height, left : left + width]
    height, width = picture.shape
    if min(width, height) < _MIN_SIDE:
        return None
    size = geometry.sized(width, height, min(side, math.sqrt(min(width * height, shown))))
    scale = width / size[0], height / size[1]
    inside = np.zeros(size[::-1], np.uint8)
    if whole:
        inside[2:-2, 2:-2] = 1
    else:
        cv2.fillConvexPoly(inside, np.rint((part - (left, top)) / scale).astype(np.int32), 1)
        inside = cv2.erode(inside, _MARGIN, borderValue=0)
    window = geometry.scaling(*scale, left, top)
    query = photo.view(homography @ window, *size)
    return AlignedPair(homography, window, resize(picture, *size), query, inside, share)


def refine(pair: AlignedPair) -> Array | None:
    """A better homography, from where a grid of small windows finds itself in the photo."""
    height, width = pair.inside.shape
    step = max(7, round(math.sqrt(width * height) / 11))
    y, x = np.nonzero(pair.inside[step // 2 + 1 :: step, step // 2 + 1 :: step])
    grid = np.array([x, y], np.float32).T * step + (step // 2 + 1)
    if len(grid) < 4:
        return None
    moved, tracked, difference = cv2.calcOpticalFlowPyrLK(
        _texture(pair.reference),
        _texture(pair.query),
        np.ascontiguousarray(grid),
        None,
        winSize=(_WINDOW, _WINDOW),
        maxLevel=1,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.05),
    )
    weights = (1 - np.where(tracked, difference, _UNRELATED)[:, 0] / _UNRELATED).clip(0) ** 3
    good = weights > 0.01
    if good.sum() < 3:
        return None
    # Windows that found nothing hold still, lightly, so that a hidden part is not flung away.
    moved[~good], weights[~good] = grid[~good], 0.0005
    correction = geometry.fit_homography(grid + 0.5, moved + 0.5, weights, 1.2)
    better: Array = pair.homography @ pair.window @ correction @ np.linalg.inv(pair.window)
    return better


def _texture(grey: Image) -> Image:
    """Detail at an even contrast, whatever the light."""
    band = cv2.GaussianBlur(grey.astype(np.float32), (5, 5), 0.8)
    band -= cv2.blur(band, (9, 9))
    band /= cv2.blur(np.abs(band), (9, 9)) + 0.3
    even: Image = cv2.convertScaleAbs(np.maximum(band, -3.5), alpha=36, beta=127)
    return even
