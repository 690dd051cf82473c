"""Whether a work that could not be named holds the photo's centre."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from artglance import geometry
from artglance.arrays import Array
from artglance.features.quads import find_quads
from artglance.imaging.photo import Photo
from artglance.options import DecisionOptions

_SIDE = 32
_CENTRE = 0.12  # of the photo, each way
_AIM = 0.04  # of the photo's size
_STEP = 0.02  # in log brightness, from one pixel to the next: more than a bare wall has


def is_at_centre(outline: Array, photo: Photo, options: DecisionOptions) -> bool:
    """Whether the photo's centre is on the work, or on where its frame would be."""
    return geometry.contains(_framed(outline, photo, options), photo.width / 2, photo.height / 2)


def has_unknown_at_centre(photo: Photo, known: Sequence[Array], options: DecisionOptions) -> bool:
    """Whether the centre has a frame that holds none of these outlines, or more than bare wall."""
    least = _CENTRE**2 * photo.width * photo.height
    for quad in reversed(find_quads(photo)):
        if geometry.area(quad) > least and geometry.contains(
            quad, photo.width / 2, photo.height / 2
        ):
            within = [outline for outline in known if geometry.overlap(quad, outline) > 0.5]
            if not within or any(_is_mounted(outline, quad) for outline in within):
                return not within  # the innermost frame holds a known work, or another
    to_photo = geometry.from_rectangle(_SIDE, _SIDE, photo.middle(_CENTRE))
    light = np.log(photo.view(to_photo, _SIDE, _SIDE) + np.float32(20))
    # Corners and not edges, which frames and their shadows also put on a wall.
    busy = (cv2.cornerMinEigenVal(light, 5) > _STEP**2).view(np.uint8)
    for outline in known:
        there = geometry.project(np.linalg.inv(to_photo), _framed(outline, photo, options))
        cv2.fillConvexPoly(busy, there.round().astype(np.int32), 0)
    return bool(busy.mean() > options.busy_centre)


def _is_mounted(outline: Array, quad: Array) -> bool:
    """Whether the quad may be the work's own frame, and not the outline of two that touch."""
    shares = geometry.project(np.linalg.inv(geometry.from_rectangle(1, 1, quad)), outline)
    return bool(geometry.area(shares) > 1 / 8 and np.abs(shares.mean(axis=0) - 0.5).max() < 0.18)


def _framed(outline: Array, photo: Photo, options: DecisionOptions) -> Array:
    """The outline, grown by the width of a frame. Nobody aims more exactly than `_AIM`."""
    size = math.sqrt(geometry.area(outline))
    width = max(options.frame_width * size, _AIM * math.sqrt(photo.width * photo.height))
    framed: Array = outline + (outline - outline.mean(axis=0)) * np.float32(2 * width / size)
    return framed
