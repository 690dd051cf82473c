"""A stored keypoint in 40 bits, so that it fits in the label that faiss keeps for its code.

From the lowest bit: x and y (11 bits each), in whole pixels of the reference's picture, plus 512;
the first axis's angle (7), in 128ths of a turn; its length (6), as 2 ** (n / 8 - 1) pixels; and how
much the view that it was found in must be widened (5), as 2 ** ((n - 16) / 6).
"""

import numpy as np

from artglance.arrays import Array, as_indices

BYTES = 5
BITS = 8 * BYTES
_ORIGIN = 512
_SHIFTS = np.array([0, 11, 22, 29, 35])
_LIMITS = np.array([2047, 2047, 127, 63, 31])
_AXES = np.outer(np.exp2(np.arange(64) / 8 - 1), np.exp(2j * np.pi * np.arange(128) / 128))
_AXIS_X, _AXIS_Y = _AXES.real.astype(np.float32).ravel(), _AXES.imag.astype(np.float32).ravel()
_WIDENING = np.exp2((np.arange(32, dtype=np.float32) - 16) / 6)


def pack(keypoints: Array) -> Array:
    """(n, 5) uint8 from (n, 3) complex keypoints whose views were only scaled, not turned."""
    position, first, second = keypoints.T
    axis, widened = second.imag + 1j * first.imag, np.hypot(first.real, second.real)
    fields = [
        position.real + _ORIGIN,
        position.imag + _ORIGIN,
        np.rint(np.angle(axis) * 64 / np.pi) % 128,
        8 * (np.log2(np.abs(axis)) + 1),
        6 * np.log2(widened / np.abs(axis)) + 16,
    ]
    numbers = (np.rint(fields).T.clip(0, _LIMITS).astype(np.int64) << _SHIFTS).sum(axis=1)
    packed: Array = numbers[:, None].view(np.uint8)[:, :BYTES].copy()
    return packed


def to_numbers(packed: Array) -> Array:
    """(n,) int64 from (n, 5) uint8."""
    wide = np.zeros((len(packed), 8), np.uint8)
    wide[:, :BYTES] = packed
    return wide.view(np.int64)[:, 0]


def unpack(numbers: Array) -> Array:
    """(n, 3) complex64 keypoints from the low 40 bits of (n,) int64."""
    axis = as_indices(numbers >> 22 & 8191)
    widening = _WIDENING.take(as_indices(numbers >> 35 & 31))
    x, y = _AXIS_X.take(axis), _AXIS_Y.take(axis)
    position = (numbers & 2047) - _ORIGIN, (numbers >> 11 & 2047) - _ORIGIN
    rows = np.array([*position, x * widening, y, -y * widening, x], np.float32)
    return rows.T.copy().view(np.complex64)
