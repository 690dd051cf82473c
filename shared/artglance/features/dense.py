"""Dense features: a fixed grid over a picture, for works and views with no keypoints to share.

A mirror-like surface, a few flat shapes or a far, blurred canvas keep only their broad layout.
Once a frame's outline is straightened, that layout lies on the same grid as the reference's.
"""

from itertools import product

import cv2
import numpy as np

from artglance.arrays import Array, Image
from artglance.features import descriptor
from artglance.features.local import Features
from artglance.imaging.resize import resize

SIDE = 96
"""Of the square to which a picture is squeezed."""
_SIZES = (16, 24, 32, 48)  # at each, patches overlap by half
_MIN_CONTRAST = 3  # grey levels; a flatter patch is only noise


def dense_patches(square: Image) -> tuple[Array, Array]:
    """(n, 3) keypoints and (16, 16, n) patches of a SIDE by SIDE grey image."""
    patch, patches, keypoints = descriptor.PATCH_SIDE, [], []
    for size in _SIZES:
        small = cv2.GaussianBlur(resize(square, size, size).astype(np.float32), (5, 5), 0.8)
        axis, zoom = SIDE / size / descriptor.PATCH_SPACING, SIDE / size
        for y, x in product(range(0, size - patch + 1, patch // 2), repeat=2):
            patches.append(small[y : y + patch, x : x + patch])
            keypoints.append((complex(x + patch / 2, y + patch / 2) * zoom, axis, axis * 1j))
    return np.array(keypoints, np.complex64), np.array(patches).transpose(1, 2, 0)


def dense_features(square: Image, turns: int = 1) -> Features:
    """Features of a SIDE by SIDE grey image, in its pixels, at 1 to 4 quarter turns."""
    keypoints, patches = dense_patches(square)
    kept = np.ptp(patches, axis=(0, 1)) > _MIN_CONTRAST
    keypoints, patches = keypoints[kept], patches[:, :, kept]
    turned = np.concatenate([np.rot90(patches, turn) for turn in range(turns)], axis=2)
    placed = [keypoints * np.array([1, 1j**turn, 1j**turn], np.complex64) for turn in range(turns)]
    return Features(descriptor.describe(turned), np.concatenate(placed))
