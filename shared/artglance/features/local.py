"""Local features: where they are, and their binary codes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from artglance.arrays import Array, Image
from artglance.features import descriptor
from artglance.features.keypoints import detect
from artglance.geometry import project


@dataclass(frozen=True)
class Features:
    codes: Array
    """(n, bytes) uint8."""
    keypoints: Array
    """(n, 3) complex64, as x + iy: each feature's position, then its two axes."""

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, which: Array) -> Features:
        return Features(self.codes[which], self.keypoints[which])

    @classmethod
    def join(cls, parts: Sequence[Features]) -> Features:
        codes, keypoints = [part.codes for part in parts], [part.keypoints for part in parts]
        return cls(np.concatenate(codes), np.concatenate(keypoints))

    def mapped(self, homography: Array) -> Features:
        """The same features in the coordinates that a (3, 3) map leads to."""
        return (
            Features(self.codes, map_keypoints(homography, self.keypoints)) if len(self) else self
        )


def map_keypoints(homography: Array, keypoints: Array) -> Array:
    """(n, 3) complex64 keypoints in the coordinates that a (3, 3) map leads to."""
    tips = keypoints.copy()
    tips[:, 1:] += tips[:, :1]
    points = project(homography, tips.view(np.float32).reshape(-1, 2))
    mapped = points.view(np.complex64).reshape(-1, 3)
    mapped[:, 1:] -= mapped[:, :1]
    return mapped


def find_patches(grey: Image, count: int) -> tuple[Array, Array]:
    """Up to `count` keypoints of a grey image, as (n, 3) keypoints and (16, 16, n) patches."""
    found = detect(grey, count)
    keypoints = np.empty((len(found.sigma), 3), np.complex64)
    if not len(keypoints):
        return keypoints, np.empty((16, 16, 0), np.float32)
    axes = descriptor.orient(found)
    keypoints[:, 0] = found.position[:, 0] + 1j * found.position[:, 1]
    keypoints[:, 1] = axes * found.zoom
    keypoints[:, 2] = keypoints[:, 1] * 1j
    return keypoints, descriptor.sample_patches(found, axes)


def extract(grey: Image, count: int) -> Features:
    keypoints, patches = find_patches(grey, count)
    return Features(descriptor.describe(patches), keypoints)
