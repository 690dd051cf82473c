"""Pixel support for works of one flat colour, which have no features for the matcher to find.

All that a photo can show of one is a plain four-sided patch of about its colour and shape. That
is too little to name it, but enough to let its label do so.
"""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from artglance import geometry
from artglance.arrays import Array, Image
from artglance.images import fit
from artglance_server.text.lines import Outline, size_of

_SIDE = 320
_EDGE = 9  # grey levels between neighbouring pixels; less is noise, or the fall of the light
_MIN_AREA = 0.02  # of the photo
_MAX_SPREAD = 6  # how far a plain picture strays from its own colour, in CIELAB units
_MAX_FORESHORTENING = 1.35
_MAX_LIGHTNESS = 20  # the camera's exposure is known only roughly
_MAX_TINT = 8  # CIELAB units, and more for a strong colour


class Patch(NamedTuple):
    outline: Outline
    colour: Array
    """CIELAB."""

    def resembles(self, other: "Patch") -> bool:
        (a, b), (c, d) = size_of(self.outline), size_of(other.outline)
        strength = np.hypot(*other.colour[1:])
        return bool(
            1 / _MAX_FORESHORTENING < a * d / (b * c) < _MAX_FORESHORTENING
            and abs(self.colour[0] - other.colour[0]) < _MAX_LIGHTNESS
            and np.hypot(*(self.colour - other.colour)[1:]) < _MAX_TINT + strength / 4
        )


def as_patch(reference: Image) -> Patch | None:
    """A reference's shape and colour, if it has only one inside whatever frame it shows."""
    inner = _lab(cv2.resize(reference, (32, 32), interpolation=cv2.INTER_AREA))[4:-4, 4:-4]
    colour = np.median(inner, axis=(0, 1))
    if np.linalg.norm(inner - colour, axis=2).max() > _MAX_SPREAD:
        return None
    return Patch(geometry.corners(reference.shape[1], reference.shape[0]), colour)


def find_patches(photo: Image) -> Iterator[Patch]:
    """The plain four-sided patches wholly inside a photo, in its pixels."""
    small = cv2.GaussianBlur(fit(photo, _SIDE), (3, 3), 0)
    edges = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max(axis=2)
    count, labels, stats, _ = cv2.connectedComponentsWithStats((edges < _EDGE).astype(np.uint8))
    border = np.concatenate([labels[[0, -1]].ravel(), labels[:, [0, -1]].ravel()])
    white = _white(small)
    for label in set(range(1, count)) - set(border.tolist()):
        area = stats[label, cv2.CC_STAT_AREA]
        if area < _MIN_AREA * labels.size:
            continue
        inside = labels == label
        grown = cv2.dilate(inside.astype(np.uint8), np.ones((5, 5), np.uint8))  # out to mid-edge
        hull = cv2.convexHull(cv2.findNonZero(grown))
        corners = cv2.approxPolyDP(hull, 0.02 * cv2.arcLength(hull, True), True).reshape(-1, 2)
        if len(corners) == 4 and grown.sum() > 0.97 * cv2.contourArea(hull):
            outline = np.roll(corners, -int(corners.sum(axis=1).argmin()), axis=0) + 0.5
            colour = np.median(small[inside], axis=0) / white * 235
            scale = photo.shape[1] / small.shape[1]
            yield Patch((outline * scale).astype(np.float32), _lab(colour[None, None])[0, 0])


def _white(photo: Image) -> Array:
    """The colour of the light, taking the brightest thing in view, a wall or a label, as white."""
    pixels = photo.reshape(-1, 3)
    darkest = pixels.min(axis=1)
    white: Array = np.median(pixels[darkest >= np.percentile(darkest, 98)], axis=0) + 1
    return white


def _lab(rgb: Array) -> Array:
    lab: Array = cv2.cvtColor(np.clip(rgb / 255, 0, 1).astype(np.float32), cv2.COLOR_RGB2Lab)
    return lab
