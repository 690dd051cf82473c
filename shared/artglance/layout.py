"""Features on a fixed grid over a whole picture, for works and views with no keypoints to share.

A mirror-like surface, a few flat shapes or a far, blurred canvas keep only their broad layout.
Once a frame's outline is straightened, that layout lies on the same grid as the reference's.
"""

from __future__ import annotations

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from artglance import descriptor, images
from artglance.arrays import Array, Image
from artglance.features import Features

SIDE = 96
"""Of the square to which a picture is squeezed."""
_SIZES = (16, 24, 32, 48)  # at each, patches overlap by half
_MIN_CONTRAST = 0.7  # grey levels; a flatter patch is only noise


def layout_features(square: Image, turns: int = 1) -> Features:
    """Features of a SIDE by SIDE grey image, in its pixels, at 1 to 4 quarter turns."""
    patch = descriptor.PATCH_SIDE
    patches, frames = [], []
    for size in _SIZES:
        small = cv2.GaussianBlur(images.resize(square, size, size).astype(np.float32), (5, 5), 0.8)
        windows = sliding_window_view(small, (patch, patch))[:: patch // 2, :: patch // 2]
        y, x = (np.indices(windows.shape[:2]).reshape(2, -1) + 1) * patch / 2
        axis = np.full(len(x), 1 / descriptor.PATCH_SPACING)
        patches.append(windows.reshape(-1, patch, patch))
        frames.append(np.stack([x + 1j * y, axis, axis * 1j], axis=1) * SIDE / size)
    stack, placed = np.concatenate(patches), np.concatenate(frames)
    kept = stack.std(axis=(1, 2)) > _MIN_CONTRAST
    stack, placed = stack[kept].transpose(1, 2, 0), placed[kept]
    turned: Array = np.concatenate([np.rot90(stack, turn) for turn in range(turns)], axis=2)
    placed = np.concatenate([placed * [1, 1j**turn, 1j**turn] for turn in range(turns)])
    return Features(descriptor.describe(turned), placed.astype(np.complex64))
