"""Local features: where they are, and their binary codes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from artglance.arrays import Array, Image
from artglance.features import descriptor, keypoints
from artglance.geometry import project


@dataclass(frozen=True)
class Features:
    codes: Array
    """(n, bytes) uint8."""
    frames: Array
    """(n, 3) complex64, as x + iy: each feature's position, then its two axes."""

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, which: Array) -> Features:
        return Features(self.codes[which], self.frames[which])

    @classmethod
    def join(cls, parts: Sequence[Features]) -> Features:
        codes, frames = [part.codes for part in parts], [part.frames for part in parts]
        return cls(np.concatenate(codes), np.concatenate(frames))

    def mapped(self, homography: Array) -> Features:
        """The same features in the coordinates that a (3, 3) map leads to."""
        if not len(self):
            return self
        tips = self.frames.copy()
        tips[:, 1:] += tips[:, :1]
        points = project(homography, tips.view(np.float32).reshape(-1, 2))
        frames = points.view(np.complex64).reshape(-1, 3)
        frames[:, 1:] -= frames[:, :1]
        return Features(self.codes, frames)


def find_patches(grey: Image, count: int) -> tuple[Array, Array]:
    """Up to `count` keypoints of a grey image, as (n, 3) frames and (16, 16, n) patches."""
    found = keypoints.detect(grey, count)
    frames = np.empty((len(found.sigma), 3), np.complex64)
    if not len(frames):
        return frames, np.empty((16, 16, 0), np.float32)
    axes = descriptor.orient(found)
    frames[:, 0] = found.position[:, 0] + 1j * found.position[:, 1]
    frames[:, 1] = axes * found.zoom
    frames[:, 2] = frames[:, 1] * 1j
    return frames, descriptor.sample_patches(found, axes)


def extract(grey: Image, count: int) -> Features:
    frames, patches = find_patches(grey, count)
    return Features(descriptor.describe(patches), frames)
