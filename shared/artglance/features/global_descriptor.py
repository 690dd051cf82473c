"""One long code for a whole picture, for works whose parts are each too unsteady to recognize.

On a mirror-like surface every highlight moves with the viewer, and no feature is the nearest to
its own. The faint agreement that is left only shows when it is added up over the whole work, which
takes knowing the work's outline.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from artglance import geometry
from artglance.arrays import Array, Image
from artglance.imaging.photo import Photo
from artglance.imaging.resize import resize

_SIDE = 32
_FRAME_WIDTHS = np.arange(6) * 0.03  # tried within each quad, as shares of its size


def describe_picture(grey: Image) -> Array:
    """(256,) uint8 signs of the fine gradients of a picture squeezed to 32 by 32."""
    return _signs(_fine(grey))


def describe_quads(photo: Photo, quads: Sequence[Array]) -> tuple[Array, Array]:
    """(n, 256) descriptors of the works that quads could frame, and (n, 4, 2) corners of each."""
    descriptors, corners, side = [], [], 2 * _SIDE
    for quad in quads:
        stretch = math.sqrt(geometry.true_aspect(quad, photo.width, photo.height))
        to_photo = geometry.from_rectangle(1, 1, quad)
        for width in _FRAME_WIDTHS:
            x, y = min(width / stretch, 0.35), min(width * stretch, 0.35)
            inner = to_photo @ geometry.scaling((1 - 2 * x) / side, (1 - 2 * y) / side, x, y)
            fine = _fine(photo.view(inner, side, side))
            descriptors += [_signs(np.rot90(fine, turn)) for turn in range(4)]
            corners.append(geometry.project(inner, geometry.corners(side, side))[geometry.TURNS])
    return np.array(descriptors), np.concatenate(corners)


def _fine(grey: Image) -> Array:
    light = cv2.GaussianBlur(np.log(resize(grey, _SIDE, _SIDE) + np.float32(10)), (5, 5), 0.7)
    return np.asarray(
        cv2.copyMakeBorder(light - cv2.blur(light, (5, 5)), 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    )


def _signs(fine: Array) -> Array:
    return np.packbits([fine[1:-1, 2:] > fine[1:-1, :-2], fine[2:, 1:-1] > fine[:-2, 1:-1]])
