"""Generated objects in the round: patterned vessels on a plinth, seen from any side."""

from functools import lru_cache

import cv2
import numpy as np

from artglance.arrays import Array, Image

_WIDTH, _HEIGHT = 480, 640
_TOP, _FOOT = 0.14, 0.72  # of the picture's height, between which the vessel stands
_PLINTH = 0.3  # its radius, as a share of the picture's width
_STUDIO = 120


def view_of(seed: int, degrees: float = 0, room: int | None = None) -> Image:
    """An RGB picture of vessel `seed`, from so far around it, in a room or else in a studio."""
    turn, x = np.radians(degrees), np.linspace(-0.5, 0.5, _WIDTH)
    y = np.linspace(0, 1, _HEIGHT)[:, None]
    scene = np.full((_HEIGHT, _WIDTH, 3), _STUDIO, np.float32)
    if room is not None:
        scene = _wrapped(_pattern(room, (90, 120, 150)), 1.5 * x - turn, y)
        _draw(scene, _pattern(room + 1, (110, 110, 110)), _PLINTH * (y > _FOOT), turn)
    rng, along = np.random.default_rng(seed), (y - _TOP) / (_FOOT - _TOP)
    radius = 0.22 + 0.07 * np.sin(rng.uniform(4, 9) * along + rng.uniform(0, 6))
    _draw(scene, _pattern(seed, (215, 160, 115)), radius * (along > 0) * (along <= 1), turn)
    return scene.clip(0, 255).astype(np.uint8)


def _draw(scene: Array, pattern: Array, radius: Array, turn: float) -> None:
    """Add a solid of revolution that has this (height, 1) radius in each row."""
    across = np.linspace(-0.5, 0.5, _WIDTH) / (radius + 1e-9)
    angle = np.arcsin(across.clip(-1, 1))
    surface = _wrapped(pattern, angle + turn, np.linspace(0, 1, _HEIGHT)[:, None])
    lit = surface * (0.65 + 0.35 * np.cos(angle + 0.4))[..., None]
    scene[abs(across) < 1] = lit[abs(across) < 1]


def _wrapped(pattern: Array, angle: Array, down: Array) -> Array:
    """A pattern that goes once around, at these angles and shares of its height."""
    height, width = pattern.shape[:2]
    places = np.dstack(np.broadcast_arrays(angle / 2 / np.pi % 1 * width, down * height))
    return np.asarray(
        cv2.remap(pattern, places.astype(np.float32), None, cv2.INTER_LINEAR, None, cv2.BORDER_WRAP)
    )


@lru_cache(8)
def _pattern(seed: int, colour: tuple[int, int, int]) -> Array:
    """Mottled at several scales, in one colour."""
    rng = np.random.default_rng([seed, *colour])
    layers = (rng.normal(size=(side, side)).astype(np.float32) for side in (24, 60, 150))
    mottle = sum(cv2.resize(layer, (680, 680), interpolation=cv2.INTER_CUBIC) for layer in layers)
    pattern: Array = (1 + 0.1 * np.atleast_3d(mottle)) * np.array(colour, np.float32)
    return pattern
