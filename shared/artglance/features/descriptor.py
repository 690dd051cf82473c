"""Describe each keypoint: a SIFT-like gradient histogram, then a learned projection to bits.

Patches keep the keypoints on their last axis, so that every step is one long vector operation.
"""

from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from artglance.arrays import Array
from artglance.features.keypoints import Detections
from artglance.formats import container

CODE_BYTES = 32
_BATCH = 256
PROJECTION = Path(__file__).with_name("projection.arrays")

Weighting = Callable[[Array, Array], Array]
"""From (16, 16, n) patches and their (15, 15, n) gradient magnitudes to each gradient's weight."""

PATCH_SIDE = 16
PATCH_SPACING = 0.8  # between a patch's samples, in keypoint sigmas
_CELLS = 5
_ANGLE_SIDE = 7
_ANGLE_SPACING = 0.8
_ANGLE_BINS = 36


def _grid(side: int, spacing: float) -> Array:
    """(side * side, 3) x, y and 1, centred on the keypoint."""
    y, x = (np.indices((side, side)).reshape(2, -1) - (side - 1) / 2) * spacing
    return np.array([x, y, np.ones_like(x)], np.float32).T.copy()


def _pooling() -> Array:
    """(5, 15) Gaussian weights along one axis. Outer cells are wider: tilt moves them more."""
    centres = (np.arange(_CELLS)[:, None] - _CELLS // 2) * 2.9
    offsets = np.arange(PATCH_SIDE - 1) - (PATCH_SIDE - 2) / 2 - centres
    weights = np.exp(-np.square(offsets / (1.2 + 0.08 * np.abs(centres))) / 2)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


_GRID = _grid(PATCH_SIDE, PATCH_SPACING)
_POOLING = _pooling()
_ANGLE_GRID = _grid(_ANGLE_SIDE, _ANGLE_SPACING)
_ANGLE_WINDOW = np.exp(-np.square(_grid(_ANGLE_SIDE - 1, 1)[:, :2]).sum(1, keepdims=True) / 8)
_ANGLES = np.exp(2j * np.pi * np.arange(120) / 120).astype(np.complex64)
_BIN_CENTRES = np.exp(2j * np.pi * (np.arange(_ANGLE_BINS + 1) + 0.5) / _ANGLE_BINS)
_SMOOTHING = np.exp(2 * (_BIN_CENTRES[:, None] / _ANGLES).real).astype(np.float32)


def _gradients(patches: Array) -> tuple[Array, Array]:
    """Roberts' cross, as (points, n) differences along the two diagonals."""
    count = patches.shape[2]
    falling, rising = patches[1:, 1:] - patches[:-1, :-1], patches[1:, :-1] - patches[:-1, 1:]
    return falling.reshape(-1, count), rising.reshape(-1, count)


def orient(keypoints: Detections) -> Array:
    """(n,) complex64 axes: the dominant gradient direction, one sigma long, in atlas pixels."""
    count = len(keypoints.sigma)
    values = keypoints.sample(keypoints.sigma, _ANGLE_GRID, 0)
    magnitude, angle = cv2.cartToPolar(*_gradients(values.reshape(_ANGLE_SIDE, _ANGLE_SIDE, count)))
    bins = (angle * (_ANGLE_BINS / 2 / np.pi)).astype(np.intp)
    bins += np.arange(count) * (_ANGLE_BINS + 1)
    votes = np.sqrt(magnitude) * _ANGLE_WINDOW
    histograms = np.bincount(bins.ravel(), votes.ravel(), count * (_ANGLE_BINS + 1))
    smooth = histograms.reshape(count, -1).astype(np.float32) @ _SMOOTHING
    axes: Array = _ANGLES[smooth.argmax(axis=1)] * keypoints.sigma
    return axes


def sample_patches(keypoints: Detections, axes: Array) -> Array:
    """(16, 16, n) float32 patches, from the level one sharper than each keypoint's own."""
    return keypoints.sample(axes, _GRID, -1).reshape(PATCH_SIDE, PATCH_SIDE, -1)


def root_magnitude(patches: Array, magnitude: Array) -> Array:
    """The root keeps one hard edge, such as a frame's, from drowning the brushwork beside it."""
    weights: Array = np.sqrt(magnitude)
    return weights


def histograms(patches: Array, weighting: Weighting = root_magnitude) -> Array:
    """(n, 150) unit vectors: in 25 cells, the mean gradient and its strength in four directions."""
    count = patches.shape[2]
    first, second = _gradients(patches)
    magnitude = cv2.magnitude(first, second)
    gain = weighting(patches, magnitude.reshape(PATCH_SIDE - 1, PATCH_SIDE - 1, count)).reshape(
        -1, count
    )
    magnitude += 1e-3
    np.divide(gain, magnitude, out=magnitude)
    channels = np.empty((6, *first.shape), np.float32)
    np.multiply(first, magnitude, out=channels[0])
    np.multiply(second, magnitude, out=channels[1])
    np.add(channels[0], channels[1], out=channels[4])
    np.subtract(channels[0], channels[1], out=channels[5])
    np.abs(channels[:2], out=channels[2:4])
    np.abs(channels[4:], out=channels[4:])
    rows = _POOLING @ channels.reshape(6, PATCH_SIDE - 1, -1)
    pooled: Array = (_POOLING @ rows.reshape(-1, PATCH_SIDE - 1, count)).reshape(-1, count)
    pooled /= np.sqrt(np.einsum("ij,ij->j", pooled, pooled)) + 1e-6
    return pooled.T


@cache
def _layers() -> list[tuple[Array, Array]]:
    arrays = container.unpack(PROJECTION.read_bytes(), "projection", 1)[1]
    values = [array.astype(np.float32) for array in arrays.values()]
    return list(zip(values[::2], values[1::2], strict=True))


def to_codes(vectors: Array) -> Array:
    """(n, CODE_BYTES) uint8 signs of a small network's outputs, for (n, 150) histograms."""
    *hidden, (last, last_bias) = _layers()
    for weights, bias in hidden:
        vectors = vectors @ weights
        vectors += bias
        np.maximum(vectors, 0, out=vectors)
    return np.packbits(vectors @ last > -last_bias, axis=1)


weighting_in_use: ContextVar[Weighting] = ContextVar("weighting", default=root_magnitude)
"""What `describe` uses. An experiment may set another, for its own thread or task alone."""


def describe(patches: Array) -> Array:
    """(n, CODE_BYTES) codes of (16, 16, n) patches."""
    codes = np.empty((patches.shape[2], CODE_BYTES), np.uint8)
    for first in range(0, len(codes), _BATCH):  # so that scratch arrays stay in the cache
        batch = np.ascontiguousarray(patches[:, :, first : first + _BATCH])
        codes[first : first + _BATCH] = to_codes(histograms(batch, weighting_in_use.get()))
    return codes
