"""Simulate a visitor's photo of a picture, for training, self-tests and demonstrations."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from artglance import geometry
from artglance.arrays import Array, Image
from artglance.imaging.resize import fit, to_grey


@dataclass(frozen=True)
class CameraConditions:
    """How a photo is taken. The defaults are a steady photo from straight ahead."""

    fill: float = 0.75
    """The share of the photo's width or height that the picture spans; over 1 is a close-up."""
    yaw: float = 0
    """Degrees to the side."""
    pitch: float = 0
    """Degrees up or down."""
    roll: float = 0
    """Degrees by which the camera is turned."""
    shift: tuple[float, float] = (0, 0)
    """How far the picture is off centre, as shares of the photo's width and height."""
    shake: float = 0
    """The length of motion blur, as a share of the photo's long side."""
    exposure: float = 1
    gamma: float = 1
    noise: float = 2
    """Standard deviation, in grey levels."""
    glare: float = 0
    """The peak of a reflection, where 1 is white."""
    hidden: float = 0
    """The share of the picture behind someone."""

    @classmethod
    def random(cls, rng: np.random.Generator, difficulty: float = 0.5) -> CameraConditions:
        """Conditions from easy (0) to as bad as a gallery gets (1)."""

        def spread(limit: float) -> float:
            return float(rng.uniform(-limit, limit)) * difficulty

        def sometimes(limit: float) -> float:
            return abs(spread(limit)) if rng.random() < 0.35 else 0

        return cls(
            fill=0.75 * 2 ** spread(1.2),
            yaw=spread(60),
            pitch=spread(30),
            roll=spread(30),
            shift=(spread(0.1), spread(0.1)),
            shake=sometimes(0.035),
            exposure=2 ** -sometimes(2.5),
            gamma=2 ** spread(0.8),
            noise=2 + sometimes(8),
            glare=sometimes(1),
            hidden=sometimes(0.4),
        )


@dataclass(frozen=True)
class SimulatedPhoto:
    photo: Image
    homography: Array
    """(3, 3) from the picture's pixels to the photo's."""
    outline: Array
    """(4, 2) corners of the picture in the photo."""


def simulate(
    picture: Image,
    conditions: CameraConditions,
    rng: np.random.Generator,
    size: tuple[int, int] = (640, 480),
    wall: Image | None = None,
) -> SimulatedPhoto:
    """Hang an RGB or grey picture on a plain wall, or on `wall`, and photograph it."""
    height, width = picture.shape[:2]
    outline = _outline(width, height, conditions, size)
    homography = geometry.from_rectangle(width, height, outline)
    if wall is None:
        tint = rng.uniform(110, 210) + rng.uniform(-15, 15, 3) + np.zeros((8, 8, 1))
        wall = tint.astype(np.uint8) if picture.ndim == 3 else to_grey(tint.astype(np.uint8))
    photo = cv2.resize(wall, size)

    small = fit(picture, round(1.2 * np.linalg.norm(outline - outline[[1, 2, 3, 0]], axis=1).max()))
    back = cv2.getPerspectiveTransform(outline, geometry.corners(*small.shape[1::-1]))
    inside = cv2.fillConvexPoly(np.zeros(size[::-1], np.uint8), outline.round().astype(np.int32), 1)
    cv2.copyTo(geometry.warp(small, back, *size), inside, photo)
    if conditions.hidden:
        _stand_in_front(photo, outline, conditions.hidden, rng)
    return SimulatedPhoto(_expose(photo, outline, conditions, rng), homography, outline)


def _outline(width: int, height: int, conditions: CameraConditions, size: tuple[int, int]) -> Array:
    scale = conditions.fill * min(size[0] / width, size[1] / height)
    flat = (geometry.corners(width, height) - (width / 2, height / 2)) * scale
    points = np.column_stack([flat, np.zeros(4)])
    for turn in np.diag(np.radians([conditions.pitch, conditions.yaw, conditions.roll])):
        points = points @ cv2.Rodrigues(turn)[0].T
    distance = 1.2 * max(*size, scale * width, scale * height)
    seen = points[:, :2] * distance / (distance + points[:, 2:])
    outline: Array = (seen + (0.5 + np.array(conditions.shift)) * size).astype(np.float32)
    return outline


def _stand_in_front(photo: Image, outline: Array, share: float, rng: np.random.Generator) -> None:
    radius = np.sqrt(share * geometry.area(outline) / np.pi)
    centre = rng.dirichlet([1, 1, 3, 3]) @ outline
    body = (centre.tolist(), (1.5 * radius, 2.7 * radius), rng.uniform(-20, 20))
    mask = cv2.ellipse(np.zeros(photo.shape[:2], np.uint8), body, 1, -1)
    clothes = rng.uniform(0, 120) + rng.uniform(0, 50, (12, 16, *photo.shape[2:]))
    cv2.copyTo(cv2.resize(clothes.astype(np.uint8), photo.shape[1::-1]), mask, photo)


def _expose(
    photo: Image, outline: Array, conditions: CameraConditions, rng: np.random.Generator
) -> Image:
    """Uneven light, a reflection, shake, the camera's curve and its noise."""
    height, width = photo.shape[:2]
    shape = (height, width, 1)[: photo.ndim]
    curve = (255 * np.linspace(0, 1, 256) ** conditions.gamma).astype(np.float32)
    light = cv2.LUT(photo, curve)
    light *= cv2.resize(rng.uniform(0.8, 1.1, (3, 3)).astype(np.float32), (width, height)).reshape(
        shape
    )
    if conditions.glare:
        x, y = rng.dirichlet([2, 2, 2, 2]) @ outline
        across, down = np.sqrt(geometry.area(outline)) * rng.uniform(0.1, 0.4, 2)
        spot = np.outer(
            np.exp(-(((np.arange(height) - y) / down) ** 2)),
            np.exp(-(((np.arange(width) - x) / across) ** 2)),
        )
        light += (255 * conditions.glare * (spot + 0.15)).astype(np.float32).reshape(shape)
    if (length := conditions.shake * max(width, height)) > 1:
        light = cv2.filter2D(light, -1, _streak(length, rng.uniform(0, np.pi)))
    light *= conditions.exposure
    light += conditions.noise * rng.standard_normal(shape, np.float32)
    exposed: Image = light.clip(0, 255).astype(np.uint8)
    return exposed


def _streak(length: float, angle: float) -> Array:
    reach = int(length / 2) + 1
    y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    turned = (x + 1j * y) * np.exp(-1j * angle)
    kernel: Array = (length / 2 + 0.5 - abs(turned.real)).clip(0, 1) * (1 - abs(turned.imag)).clip(
        0
    )
    kernel /= kernel.sum()
    return kernel
