"""The colour of a work."""

import cv2
import numpy as np

from artglance.arrays import Array, Image
from artglance.imaging.resize import resize

SIDE = 32
MAP_SIDE = 20
_INNER = np.s_[5:-5, 5:-5]  # clear of a frame
_MAX_DETAIL = 2.0  # grey levels


def is_monochrome(grey: Image) -> bool:
    small = resize(grey, SIDE, SIDE)[_INNER].astype(np.float32)
    return bool(np.abs(small - cv2.blur(small, (3, 3))).max() < _MAX_DETAIL + 0.02 * small.mean())


def mean_colour(image: Image) -> Array:
    """The (3,) RGB of the middle of an RGB or grey image."""
    return np.full(3, resize(image, SIDE, SIDE)[_INNER].mean(axis=(0, 1)), np.float32)


def colour_map(image: Image) -> Array:
    """The flat uint8 RGB of an RGB or grey image, squeezed to MAP_SIDE by MAP_SIDE."""
    small = resize(image, MAP_SIDE, MAP_SIDE)
    return np.asarray(small if small.ndim == 3 else cv2.cvtColor(small, cv2.COLOR_GRAY2RGB)).ravel()
