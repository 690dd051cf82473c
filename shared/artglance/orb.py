"""The 2014 Glass method (Dalens et al.): a bag of ORB words, then RANSAC on the best five."""

from typing import Any

import cv2
import numpy as np

from artglance import geometry, keypoint_packing
from artglance.arrays import Array, Image
from artglance.features.descriptor import CODE_BYTES
from artglance.features.local import Features
from artglance.imaging.photo import Photo
from artglance.imaging.resize import resize, to_grey
from artglance.index import hamming
from artglance.index.searcher import Searcher
from artglance.options import Find, Options
from artglance.painting import Shape
from artglance.reference import Reference
from artglance.results import Match
from artglance.timing import Stopwatch

REFERENCE_FEATURES = 1000
PHOTO_FEATURES = 500
REFERENCE_SIDE = 320  # sides are those of a square of the same area
PHOTO_SIDE = 360
MAX_WORDS = 100_000
SHORTLIST = 5
RATIO = 0.8  # how much nearer than the second a match must be; higher keeps more, and more noise
MIN_INLIERS = 14  # for a name; lower names more paintings, some wrongly
_NEAR_INLIERS = 8  # for a suggestion
_TOLERANCE = 0.01  # of the photo's long side, by which an inlier may be off
_CORNER_CONTRAST = 7  # OpenCV's 20 finds next to nothing on dark canvases
_EDGE = 19
_CODES_PER_WORD = 4


def detector(count: int) -> Any:
    return cv2.ORB.create(count, edgeThreshold=_EDGE, fastThreshold=_CORNER_CONTRAST)


def as_features(detected: Any, codes: Array | None) -> Features:
    """From what OpenCV's detectors return."""
    if codes is None or not len(codes):
        return Features(np.empty((0, CODE_BYTES), np.uint8), np.empty((0, 3), np.complex64))
    x, y, size, angle = np.array([(*k.pt, k.size, k.angle) for k in detected]).T
    axes = size / 2 * np.exp(1j * np.radians(angle))
    keypoints = np.column_stack([x + 0.5 + 1j * (y + 0.5), axes, 1j * axes])
    return Features(codes, keypoints.astype(np.complex64))


def reference_grey(image: Image) -> Image:
    size = geometry.sized(image.shape[1], image.shape[0], REFERENCE_SIDE)
    return resize(to_grey(image), *size)


def extract_reference(image: Image, shape: Shape = "", close_ups: bool = False) -> Reference:
    """This method takes every work as flat and whole."""
    grey = reference_grey(image)
    found = as_features(*detector(REFERENCE_FEATURES).detectAndCompute(grey, None))
    bounds = np.array([0, 0, *grey.shape[::-1]], np.float32)
    return Reference(found.codes, keypoint_packing.pack(found.keypoints), bounds)


def distinct_pairs(distances: Array, rows: Array) -> tuple[Array, Array]:
    """Lowe's ratio test on (n, 2) neighbours: the photo's features and the stored ones they match.

    Each stored feature is kept once, or a plain reference would match everything.
    """
    passed = np.flatnonzero(distances[:, 0] < RATIO * distances[:, 1])
    passed = passed[distances[passed, 0].argsort(kind="stable")]
    stored, first = np.unique(rows[passed, 0], return_index=True)
    return passed[first], stored


def ransac(stored: Array, query: Array, corners: Array, side: int) -> tuple[Array, Array] | None:
    """The outline that (n, 3) paired keypoints agree on, and the (m, 2, 2) points that agree."""
    if len(stored) < _NEAR_INLIERS:
        return None
    pairs = np.column_stack([stored[:, 0], query[:, 0]]).view(np.float32).reshape(-1, 2, 2)
    homography, agree = cv2.findHomography(
        pairs[:, 0], pairs[:, 1], cv2.RANSAC, _TOLERANCE * side, maxIters=500
    )
    if homography is None or agree.sum() < _NEAR_INLIERS:
        return None
    if not geometry.is_plausible(homography, corners):
        return None
    return geometry.project(homography, corners), pairs[agree[:, 0] > 0]


def locate(
    photo: Photo, searcher: Searcher, find: Find, options: Options, watch: Stopwatch
) -> list[Match]:
    with watch("features"):
        size = geometry.sized(photo.width, photo.height, PHOTO_SIDE)
        query = as_features(*detector(PHOTO_FEATURES).detectAndCompute(photo.grey(*size), None))
        query = query.mapped(geometry.scaling(photo.width / size[0], photo.height / size[1]))
    with watch("search"):
        shortlist = searcher.nearest_bags(query.codes, SHORTLIST)
    with watch("verify"):
        checked = (_verify(photo, query, searcher, number) for number in shortlist)
        return [match for match in checked if match]


def _verify(photo: Photo, query: Features, searcher: Searcher, number: int) -> Match | None:
    reference = searcher.reference(number)
    if len(reference.codes) < _NEAR_INLIERS:
        return None
    ours, theirs = distinct_pairs(*hamming.nearest(query.codes, reference.codes, 2))
    stored, side = reference.keypoints[theirs], max(photo.width, photo.height)
    if not (fitted := ransac(stored, query.keypoints[ours], reference.corners, side)):
        return None
    outline, pairs = fitted
    pairs[:, 0] /= reference.bounds[2:]
    confidence = len(pairs) / (len(pairs) + MIN_INLIERS)
    return Match(
        searcher.painting(number), searcher.key(number), confidence, outline, len(pairs), pairs
    )


def prepare(searcher: Searcher) -> None:
    searcher.nearest_bags(np.zeros((1, CODE_BYTES), np.uint8), 1)


def vocabulary_size(codes: int) -> int:
    return min(MAX_WORDS, max(1, codes // _CODES_PER_WORD))
