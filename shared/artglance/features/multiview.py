"""Turn one view of an object in the round into a Reference."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from artglance import geometry, keypoint_packing
from artglance.arrays import Image
from artglance.features import local
from artglance.features.foreground import find_object
from artglance.features.local import Features
from artglance.imaging.encode import jpeg_within
from artglance.imaging.resize import fit, resize, to_grey
from artglance.reference import CLOSE_UPS, FINE_PICTURE, OBJECT_MASK, WORK_OUTLINE, Reference

_MAX_SIDE = 1600
_MARGIN = 0.1  # of the object's size, kept around it to tell whether the room agrees instead
_MIN_PICTURE_SIDE, _MASK_SIZE = 240, (64, 64)
_QUALITIES = (90, 80, 70, 55, 40, 25, 10)


@dataclass(frozen=True)
class _Plan:
    picture_side: int
    picture_bytes: int
    views: tuple[tuple[int, float, float, int], ...]
    """Each one's side, how its width and its height are squeezed, and its most features."""


# As it is, as if from the side, and as if from above or below.
_VIEWS = (440, 1, 1, 900), (330, 0.55, 1, 400), (330, 1, 0.55, 300)
_WHOLE = _Plan(440, 30_000, _VIEWS)
_CLOSE_UPS = _Plan(660, 50_000, (*_VIEWS, (700, 1, 1, 950)))


def extract_round(image: Image, close_ups: bool = False) -> Reference:
    plan, image = _CLOSE_UPS if close_ups else _WHOLE, fit(image, _MAX_SIDE)
    whole = to_grey(image)
    levels = cv2.resize(find_object(image), whole.shape[::-1], interpolation=cv2.INTER_NEAREST)
    found = cv2.compare(levels, 0, cv2.CMP_GT)
    left, top, width, height = cv2.boundingRect(found)
    box = geometry.corners(width, height) + np.array([left, top], np.float32)
    margin = round(_MARGIN * math.sqrt(width * height))
    right, bottom = left + width + margin, top + height + margin
    left, top = max(left - margin, 0), max(top - margin, 0)
    grey, mask = whole[top:bottom, left:right], found[top:bottom, left:right]

    own_side = max(math.sqrt(grey.size), _MIN_PICTURE_SIDE)
    size = geometry.sized(grey.shape[1], grey.shape[0], min(plan.picture_side, own_side))
    parts = []
    for side, across, down, count in plan.views:
        width, height = geometry.sized(grey.shape[1], grey.shape[0], min(side, 1.2 * own_side))
        width, height = round(width * across), round(height * down)
        view = _features_within(resize(grey, width, height), resize(mask, width, height), count)
        parts.append(view.mapped(geometry.scaling(size[0] / width, size[1] / height)))
    features, picture = Features.join(parts), resize(grey, *size)
    jpeg = jpeg_within(plan.picture_bytes, [(picture, quality) for quality in _QUALITIES])
    small = cv2.resize(levels[top:bottom, left:right], _MASK_SIZE, interpolation=cv2.INTER_NEAREST)
    channels = {
        FINE_PICTURE: np.frombuffer(jpeg, np.uint8),
        OBJECT_MASK: cv2.imencode(".png", small)[1].ravel(),
        WORK_OUTLINE: (box / whole.shape[::-1]).astype(np.float32).ravel(),
    }
    if close_ups:
        channels[CLOSE_UPS] = np.ones(1, np.uint8)
    scale = np.array([size[0] / grey.shape[1], size[1] / grey.shape[0]] * 2)
    bounds = (np.array([0, 0, *whole.shape[::-1]]) - [left, top, left, top]) * scale
    packed = keypoint_packing.pack(features.keypoints)
    return Reference(features.codes, packed, bounds.astype(np.float32), channels)


def _features_within(grey: Image, mask: Image, count: int) -> Features:
    """The surroundings are blurred first, so that they take none of the features."""
    near = cv2.dilate(mask, np.ones((7, 7), np.uint8))
    sharp = cv2.blur(cv2.dilate(near, np.ones((9, 9), np.uint8)), (9, 9)) / np.float32(255)
    blurred = cv2.blur(cv2.blur(grey.astype(np.float32), (25, 25)), (25, 25))
    found = local.extract(sharp * grey + (1 - sharp) * blurred, round(1.1 * count))
    at = found.keypoints[:, 0]
    return found[np.flatnonzero(near[at.imag.astype(int), at.real.astype(int)] > 127)[:count]]
