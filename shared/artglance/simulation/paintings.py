"""Paints pictures from a seed, for the demo, tests and benchmarks.

A subject is blocked in with flat shapes, then roughened and worked over with a brush, which
gives every picture detail of its own at each scale.
"""

import colorsys
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

Colour = tuple[float, ...]

SUBJECTS = ("landscape", "harbour", "flowers", "composition")
_ASPECTS = (0.72, 0.8, 0.86, 1.0, 1.2, 1.3, 1.4, 1.55)
# Hues, in turns of the colour wheel, of pigments that go well together.
_PALETTES = (
    (0.12, 0.03, 0.48, 0.59),
    (0.1, 0.14, 0.25, 0.56),
    (0.99, 0.08, 0.13, 0.62),
    (0.55, 0.6, 0.47, 0.07),
    (0.02, 0.11, 0.2, 0.5),
    (0.95, 0.05, 0.7, 0.57),
)
_WARM_WHITE = (250.0, 240.0, 218.0)
_INK = (24.0, 24.0, 38.0)


def subject(seed: int) -> str:
    """Which of SUBJECTS `paint(seed)` shows."""
    return SUBJECTS[seed % len(SUBJECTS)]


def paint(seed: int, side: int = 640) -> NDArray[np.uint8]:
    """An RGB picture whose longer side is `side` pixels. A seed is one scene at any size."""
    canvas = _Canvas(seed, side)
    (_landscape, _harbour, _flowers, _composition)[seed % len(SUBJECTS)](canvas)
    return canvas.brushed()


def _mix(a: Colour, b: Colour, share: float) -> Colour:
    return tuple(x + (y - x) * share for x, y in zip(a, b, strict=True))


class _Canvas:
    """Pixels and a palette. Lengths are in units of the longer side."""

    def __init__(self, seed: int, side: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.side = side
        aspect = float(self.rng.choice(_ASPECTS))
        self.width, self.height = min(aspect, 1.0), min(1 / aspect, 1.0)
        self.pixels = np.empty((round(self.height * side), round(self.width * side), 3), np.uint8)
        self.hues = self.rng.permutation(self.rng.choice(_PALETTES))

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.rng.random()

    def colour(self, light: float, hue: int | None = None) -> Colour:
        turn = self.hues[self.rng.integers(4) if hue is None else hue] + self.between(-0.02, 0.02)
        strength = 0.5 if 0.17 < turn < 0.5 else 1  # pure greens look like plastic
        rgb = colorsys.hls_to_rgb(turn % 1, light, strength * self.between(0.3, 0.75))
        # A yellowish glaze ties the hues together, as varnish does.
        return _mix(
            tuple(255 * value for value in rgb), (200 * light + 70, 200 * light + 25, 30), 0.2
        )

    def wash(self, top: Colour, bottom: Colour) -> None:
        stops = np.linspace(top, bottom, 5)[:, None] + self.rng.normal(0, 7, (5, 5, 3))
        cv2.resize(stops.clip(0, 255).astype(np.uint8), self.pixels.shape[1::-1], self.pixels)

    def shape(self, corners: ArrayLike, colour: Colour) -> None:
        cv2.fillPoly(self.pixels, [(np.asarray(corners) * self.side).astype(np.int32)], colour)

    def box(self, x: float, y: float, width: float, height: float, colour: Colour) -> None:
        cv2.rectangle(self.pixels, self._at(x, y), self._at(x + width, y + height), colour, -1)

    def oval(self, x: float, y: float, a: float, b: float, colour: Colour, tilt: float = 0) -> None:
        cv2.ellipse(self.pixels, self._at(x, y), self._at(a, b), tilt, 0, 360, colour, -1)

    def line(
        self, start: Sequence[float], end: Sequence[float], width: float, colour: Colour
    ) -> None:
        thickness = max(1, round(width * self.side))
        cv2.line(self.pixels, self._at(*start), self._at(*end), colour, thickness)

    def dabs(self, x: float, y: float, a: float, b: float, colour: Colour, count: int) -> None:
        """A clump of leaves, petals or cloud, with half-axes a and b, lit from above."""
        for dx, dy, size, light in self.rng.uniform(-1, 1, (count, 4)).tolist():
            lit = 0.25 * light - 0.2 * dy
            tone = _mix(colour, _WARM_WHITE if lit > 0 else _INK, abs(lit))
            size = 0.36 + 0.14 * size
            self.oval(x + dx * a * (1 - dy * dy / 2), y + dy * b, a * size, b * size, tone)

    def brushed(self) -> NDArray[np.uint8]:
        """The picture with wavering edges and strokes of lighter and darker paint."""
        rng, (rows, columns) = self.rng, self.pixels.shape[:2]
        grid = np.dstack(np.meshgrid(*[(np.arange(96) + 0.5) / 96] * 2)) + rng.normal(
            0, 0.0022, (96, 96, 2)
        )
        warp = cv2.resize((grid * (columns, rows)).astype(np.float32), (columns, rows))
        rough = cv2.remap(self.pixels, warp, None, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REFLECT)

        strokes = np.full_like(rough, 128)
        at = rng.random((24, 44, 2)) * (self.width, self.height)
        waves = rng.uniform(-9, 9, (2, 2))
        angle = rng.normal(0, 0.4) + 0.45 * np.sin(at @ waves).sum(-1)
        reach = np.dstack([np.cos(angle), np.sin(angle)]) * rng.uniform(0.005, 0.024, (24, 44, 1))
        across = reach[..., ::-1] * (-1, 1) * rng.uniform(0.15, 0.45, (24, 44, 1))
        outlines = np.stack([at - reach, at + across, at + reach, at - across], 2) * self.side
        tints = 128 + rng.normal(0, 12, (24, 1)) + rng.normal(0, 5, (24, 3))
        for batch, tint in zip(outlines.astype(np.int32), tints.tolist(), strict=True):
            cv2.fillPoly(strokes, list(batch), tint)
        picture = cv2.GaussianBlur(cv2.addWeighted(rough, 1, strokes, 1, -128), (3, 3), 0)
        return np.asarray(picture, np.uint8)

    def _at(self, x: float, y: float) -> tuple[int, int]:
        return int(x * self.side), int(y * self.side)


def _sky(c: _Canvas, horizon: float) -> None:
    c.wash(c.colour(c.between(0.3, 0.65), 3), c.colour(0.95, 0))
    sun = c.between(0.03, 0.07)
    c.oval(c.between(0.1, c.width - 0.1), c.between(0.08, horizon), sun, sun, c.colour(0.85, 1))
    for _ in range(c.rng.integers(3, 7)):
        x, y, size = c.between(0, c.width), c.between(0, horizon * 0.8), c.between(0.05, 0.14)
        c.dabs(x, y, size, size * 0.25, c.colour(c.between(0.7, 0.95)), 9)


def _house(c: _Canvas, x: float, ground: float, width: float, height: float) -> None:
    top = ground - height
    c.box(x, top, width, height, c.colour(c.between(0.45, 0.9)))
    ridge = (x + width * c.between(0.3, 0.7), top - width * c.between(0.2, 0.8))
    c.shape([(x - width / 12, top), ridge, (x + width * 13 / 12, top)], c.colour(0.25))
    pane = width / c.rng.choice((5, 7))
    for row in range(min(4, int(height / pane / 3))):
        for column in range(1, round(width / pane), 2):
            if (chance := c.rng.random()) < 0.7:
                glass = _WARM_WHITE if chance < 0.15 else _INK
                c.box(x + column * pane, top + (3 * row + 1) * pane, pane, pane * 1.5, glass)


def _landscape(c: _Canvas) -> None:
    horizon = c.height * c.between(0.3, 0.5)
    _sky(c, horizon)
    xs = np.linspace(0, c.width, 24)
    for depth in np.linspace(0, 1, 6).tolist():
        ridge = np.convolve(
            c.rng.normal(0, 0.05 - 0.03 * depth, 28), (0.2, 0.4, 0.5, 0.4, 0.2), "valid"
        )
        ridge += horizon + (c.height - horizon) * depth * 0.85
        hill = c.colour(0.62 - 0.3 * depth + c.between(-0.1, 0.1))
        c.shape([*zip(xs, ridge, strict=True), (c.width, c.height), (0, c.height)], hill)
        for place in c.rng.integers(24, size=c.rng.integers(2, 5)):
            x, y, size = (
                xs[place],
                ridge[place] + 0.025,
                (0.025 + 0.07 * depth) * c.between(0.6, 1.4),
            )
            if c.rng.random() < 0.3:
                _house(c, x, y, size, size * 0.7)
                continue
            c.line((x, y), (x + c.between(-0.01, 0.01), y - size * 1.5), size / 9, _INK)
            crown = c.colour(c.between(0.15, 0.5))
            c.dabs(x, y - size * 1.6, size * c.between(0.25, 0.75), size * 0.75, crown, 12)


def _harbour(c: _Canvas) -> None:
    quay = c.height * c.between(0.55, 0.7)
    _sky(c, quay * 0.6)
    for tallest in (0.7, 0.4):
        x = c.between(-0.05, 0.1)
        while x < c.width:
            width = c.between(0.05, 0.13)
            _house(c, x, quay, width, quay * tallest * c.between(0.35, 1))
            x += width + max(0, c.between(-0.08, 0.1))
    shore = int(quay * c.side)
    water = c.pixels[shore:]
    water[:] = cv2.blur(c.pixels[shore : shore - len(water) : -1], (max(1, c.side // 60), 1))
    cv2.transform(water, np.c_[np.eye(3) * 0.45, np.multiply(c.colour(0.3, 3), 0.55)], water)
    for _ in range(30):
        x, y = c.between(0, c.width), c.between(quay, c.height)
        c.oval(x, y, c.between(0.01, 0.05), 0.003, c.colour(c.between(0.3, 0.85)))
    for y in sorted(c.rng.uniform(quay + 0.04, c.height - 0.03, c.rng.integers(2, 5))):
        x, size = c.between(0.05, c.width - 0.05), 0.03 + (y - quay) * 0.25
        hull = np.array([(-1, -0.2), (1.1, -0.3), (0.6, 0.15), (-0.7, 0.15)])
        c.shape(hull * size + (x, y), c.colour(0.16))
        for boom in (c.between(-1, -0.6), c.between(0.6, 1)):
            sail = np.array([(boom / 12, -0.35), (0, -c.between(1.6, 2.6)), (boom, -0.45)])
            c.shape(sail * size + (x, y), c.colour(c.between(0.6, 0.97)))


def _flowers(c: _Canvas) -> None:
    wall = c.between(0.06, 0.3) if c.rng.random() < 0.7 else c.between(0.7, 0.85)
    c.wash(c.colour(wall, 3), c.colour(wall + 0.08, 3))
    table = c.height * c.between(0.7, 0.82)
    c.box(0, table, c.width, c.height, c.colour(c.between(0.3, 0.6), 2))
    x, neck, belly = (
        c.width * c.between(0.38, 0.62),
        c.height * 0.6,
        c.height * c.between(0.09, 0.15),
    )
    c.oval(x, c.height * 0.76, belly, c.height * 0.16, c.colour(c.between(0.45, 0.85)))
    c.dabs(x, c.height * 0.78, belly * 0.6, belly * 0.25, c.colour(0.35), 7)
    heads = c.rng.uniform(-1, 1, (54, 2))
    heads[:, 0] *= np.sqrt(1 - 0.8 * heads[:, 1] ** 2)
    heads = heads * (c.width * 0.36, c.height * 0.26) + (x, c.height * 0.35)
    for head in heads[:34].tolist():
        leaf = _mix(c.colour(c.between(0.15, 0.6)), (60, 105, 55), 0.65)
        c.line((x, neck), head, 0.003, leaf)
        c.oval(head[0], head[1], c.between(0.03, 0.06), 0.015, leaf, c.between(0, 180))
    for hx, hy in heads[34:].tolist():
        size = c.between(0.025, 0.065)
        c.dabs(hx, hy, size, size, c.colour(c.between(0.45, 0.92)), 9)
        c.oval(hx, hy, size / 4, size / 4, c.colour(0.25))
    for _ in range(c.rng.integers(3, 7)):
        fx, fy, size = (
            c.between(0, c.width),
            c.between(table, c.height - 0.03),
            c.between(0.025, 0.045),
        )
        c.oval(fx + size / 2, fy + size * 0.8, size * 1.1, size / 3, c.colour(0.14))
        c.oval(fx, fy, size, size * 0.92, c.colour(0.55))
        c.oval(fx - size / 3, fy - size / 3, size / 3, size / 4, c.colour(0.85))


def _composition(c: _Canvas) -> None:
    ground = 0.88 if c.rng.random() < 0.65 else 0.14
    c.wash(c.colour(ground), c.colour(ground))
    slant = c.between(0, np.pi)
    for size in np.geomspace(0.3, 0.018, 64).tolist():
        x, y = c.between(0.06, 0.94) * c.width, c.between(0.06, 0.94) * c.height
        colour, kind = c.colour(c.between(0.12, 0.9)), c.rng.random()
        angle = slant + c.rng.integers(2) * np.pi / 2 + c.between(-0.2, 0.2)
        axes = np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))]) * size
        if kind < 0.3:
            for ring in (0.65, c.between(0.2, 0.5)):
                c.oval(x, y, size * ring, size * ring, c.colour(c.between(0.12, 0.9)))
        elif kind < 0.55:
            c.shape(
                np.array([(-1, -0.5), (c.between(-1, 1), 1), (1, -0.5)]) @ axes + (x, y), colour
            )
        elif kind < 0.85:
            bar = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (1, c.between(0.1, 0.7))
            c.shape(bar @ axes + (x, y), colour)
        else:
            c.line((x, y) - axes[0] * 3, (x, y) + axes[0] * 3, c.between(0.003, 0.008), _INK)
