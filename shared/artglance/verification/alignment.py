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
    grid = np.ascontiguousarray(grid)
    reference, query = (texture(band_pass(grey)) for grey in (pair.reference, pair.query))
    moved, difference = track(reference, query, grid, _WINDOW)
    weights = (1 - difference / _UNRELATED).clip(0) ** 3
    good = weights > 0.01
    if good.sum() < 3:
        return None
    # Windows that found nothing hold still, lightly, so that a hidden part is not flung away.
    moved[~good], weights[~good] = grid[~good], 0.0005
    return corrected(pair, grid, moved, weights)


def corrected(pair: AlignedPair, points: Array, moved: Array, weights: Array) -> Array:
    """The homography under which most of (n, 2) pixels of the pair would not have `moved`."""
    correction = geometry.fit_homography(points + 0.5, moved + 0.5, weights, 1.2)
    better: Array = pair.homography @ pair.window @ correction @ np.linalg.inv(pair.window)
    return better


def track(reference: Image, query: Image, points: Array, window: int) -> tuple[Array, Array]:
    """Where (n, 2) float32 points of one texture are in another, and how much they then differ."""
    criteria = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.05
    moved, tracked, difference = cv2.calcOpticalFlowPyrLK(
        reference, query, points, None, winSize=(window, window), maxLevel=1, criteria=criteria
    )
    return moved, np.where(tracked, difference, _UNRELATED)[:, 0]


def band_pass(grey: Image) -> Array:
    """Float32 detail, without the finest noise and the broad light."""
    band: Array = cv2.GaussianBlur(grey.astype(np.float32), (5, 5), 0.8)
    band -= cv2.blur(band, (9, 9))
    return band


def texture(band: Array) -> Image:
    """Detail at an even contrast, whatever the light."""
    even = band / (cv2.blur(np.abs(band), (9, 9)) + 0.3)
    grey: Image = cv2.convertScaleAbs(np.maximum(even, -3.5), alpha=36, beta=127)
    return grey
