"""Four corners around an object, of which only some of the surface has been matched."""

import cv2
import numpy as np

from artglance import geometry
from artglance.arrays import Array, Image
from artglance.verification.initial_pose import points

_TURNS = np.radians(np.arange(-120, 121, 10))[:, None]


def outline_around(mask: Image, stored: Array, seen: Array, turn: complex) -> Array:
    """The (4, 2) box of the mask in the photo, where its (n,) complex points `stored` are `seen`.

    `turn` rotates and scales the object's upright, which walking around it leaves as it was.
    """
    seen = seen / turn
    left, top, width, height = cv2.boundingRect(mask)
    shift = (seen - stored).mean() - _swing(mask, stored, seen.real)
    box = np.array([complex(left, top), complex(left + width, top + height)]) + shift
    within = points(np.append(seen, box).astype(np.complex64))
    low, high = within.min(axis=0), within.max(axis=0)
    corners = (geometry.corners(*(high - low)) + low) @ [turn, 1j * turn]
    return points(corners.astype(np.complex64))


def _swing(mask: Image, stored: Array, across: Array) -> float:
    """How far the points have moved `across` by turning, if each row of the object is a circle."""
    rows = mask[stored.imag.astype(np.intp)] > 0
    radius = rows.sum(axis=1) / 2 + 1
    axis = rows @ np.arange(mask.shape[1]) / (2 * radius - 1)
    angles = np.arcsin(((stored.real - axis) / radius).clip(-1, 1))
    turned = axis + radius * np.sin((angles + _TURNS).clip(-np.pi / 2, np.pi / 2))
    misfits = (turned - across).var(axis=1)
    plane = np.column_stack([stored.real, stored.imag, np.ones(len(stored))])
    if (plane @ np.linalg.lstsq(plane, across, rcond=None)[0] - across).var() < misfits.min() / 4:
        return 0  # a flat side fits far better
    return float((turned[misfits.argmin()] - stored.real).mean())
