"""Whether a work's colours differ from its reference's by more than light can explain.

Light and white balance scale each channel, smoothly. In logarithms that drops out of the contrast
between neighbouring parts. Glare and fading tint the darks or the lights, so whatever goes with
brightness is left out too. A reference or photo that is grey has nothing left, and proves nothing.
"""

import math

import cv2
import numpy as np

from artglance.arrays import Array, Image, ramp
from artglance.errors import FormatError
from artglance.imaging.photo import Photo
from artglance.verification.windows import Windows

_LOGARITHM = np.log(np.arange(256, dtype=np.float32) + 24)
# From log RGB to red against green, yellow against blue, and brightness.
_OPPONENTS = np.array([[0.707, -0.707, 0], [0.408, 0.408, -0.816], [1 / 3] * 3], np.float32)
_BOLD = 0.2  # the colour contrast beyond which an edge counts no more


def recolouring(photo: Photo, colours: Array, to_photo: Array, windows: Windows) -> Array:
    """(n,) by window: its colour contrast, positive as far as the hue has turned over 60 degrees.

    `colours` is a reference's colour channel, and `to_photo` maps the unit square onto the work.
    """
    side = math.isqrt(len(colours) // 3)
    if not side or 3 * side**2 != len(colours):
        raise FormatError("A reference's colours are damaged. Add the reference again.")
    places = ((windows.places + 1) * (side / 2) - 0.5)[None]
    # Only where the same edges are in both, or the colours may be those of someone's coat.
    weights = ramp(np.abs(windows.plain_correlation), 0.5, 0.8)
    ours, theirs = (
        _hue_contrasts(image, places, weights)
        for image in (colours.reshape(side, side, 3), photo.colour_view(to_photo, side))
    )
    cosine = (theirs * ours.conj()).real / (np.abs(theirs * ours) + 1e-9)
    turned = np.minimum(np.abs(ours), np.abs(theirs)).clip(max=_BOLD) * (0.5 - cosine)
    change: Array = turned.mean(axis=0) * weights * (len(weights) / (weights.sum() + 5))
    return change


def _hue_contrasts(image: Image, places: Array, weights: Array) -> Array:
    """(2, n) complex change of colour across and down, at (1, n, 2) places."""
    opponents = cv2.transform(cv2.LUT(image, _LOGARITHM), _OPPONENTS)
    slopes = [cv2.Sobel(opponents, -1, across, 1 - across, ksize=1) for across in (0, 1)]
    edge = cv2.BORDER_REPLICATE
    there = np.vstack(
        [cv2.remap(s, places, None, cv2.INTER_LINEAR, borderMode=edge) for s in slopes]
    )
    hue, light = there[..., 0] + 1j * there[..., 1], there[..., 2]
    weighted = weights * light
    rest: Array = hue - light * ((weighted * hue).sum() / ((weighted * light).sum() + 1e-6))
    return rest
