"""Match propagation: from a few seeds, follow a curved surface patch by patch.

Each patch of the reference gets an affine map of its own, which starts as its neighbour's and is
refined by Lucas-Kanade. So the matches bend with the surface and stop where it turns out of sight,
and chance seeds lead nowhere (Kannala and Brandt 2007). Pixel centres are whole numbers here.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from artglance.arrays import Array, Image

PATCH, STEP = 16, 8
"""The side of a patch and the spacing of their grid, in pixels."""
_SEED_ROUNDS, _ROUNDS = 6, 3
_MAX_WAVES = 12
_TRIES = 2  # of each cell, from different neighbours
_MIN_CORRELATION = 0.55
_MAX_PATCHES = 400  # plenty to decide by
_BEND = 1.5  # pixels by which a surface strays from a neighbour's map
_MAX_JUMP = 3  # pixels from where its neighbour predicts it
_MAX_ZOOM, _MAX_SQUEEZE = 5, 3.2  # in area, and of one direction against the other

_ROWS, _COLUMNS = np.indices((PATCH, PATCH)).reshape(2, -1) - (PATCH - 1) / 2
_GRID = np.array([_COLUMNS, _ROWS, np.ones(PATCH**2)], np.float32)
_MOMENTS = (_GRID[:, None] * _GRID).reshape(9, -1).T.copy()
_DAMPING = np.diag(np.array([0.4, 0.4, 0.008] * 2, np.float32))
_AROUND = np.array([(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1) if x or y])


@dataclass(frozen=True)
class Patches:
    cells: Array
    """(n, 2) column and row in the reference's grid."""
    maps: Array
    """(n, 2, 3) float32 from offsets about each patch's centre to the query's pixels."""
    agreement: Array
    """(n,) how well the gradients agree in their weakest direction: 0 for an edge, at most 1."""

    def __getitem__(self, which: Array) -> "Patches":
        return Patches(self.cells[which], self.maps[which], self.agreement[which])

    @classmethod
    def join(cls, parts: Sequence["Patches"]) -> "Patches":
        return cls(*map(np.concatenate, zip(*(vars(p).values() for p in parts), strict=True)))


def centres(cells: Array) -> Array:
    """The (n, 2) float32 pixels at the centres of cells."""
    return np.asarray(cells * STEP + (PATCH - 1) / 2, np.float32)


def propagate(reference: Image, query: Image, points: Array, maps: Array) -> Patches | None:
    """The patches that can be reached from seeds, or None if no seed holds.

    A seed is one of the reference's (n, 2) `points`, with one of (n, 2, 3) `maps` about that point.
    """
    windows = sliding_window_view(np.pad(_texture(reference), 1, "edge"), (PATCH + 2, PATCH + 2))
    templates, texture = windows[::STEP, ::STEP].swapaxes(0, 1), _texture(query)
    tries = np.pad(np.full(templates.shape[:2], _TRIES), 1)  # by column and row, within a border
    cells = np.rint((points - centres(np.zeros(2))) / STEP).astype(np.intp)
    cells = cells.clip(0, np.array(templates.shape[:2]) - 1)
    maps = _moved(maps, centres(cells) - points)
    waves: list[Patches] = []
    while (
        len(cells) and len(waves) < _MAX_WAVES and sum(len(w.cells) for w in waves) < _MAX_PATCHES
    ):
        rounds = _ROUNDS if waves else _SEED_ROUNDS
        fitted, correlation, agreement = _fit(templates[tuple(cells.T)], texture, maps, rounds)
        good = (correlation > _MIN_CORRELATION) & _is_plausible(fitted)
        if waves:
            good &= np.hypot(*(fitted - maps)[:, :, 2].T) < _MAX_JUMP
        if not good.any():
            break
        best_first = np.flatnonzero(good)[np.argsort(-agreement[good])]
        found = Patches(cells, fitted, agreement)[best_first[first_of_each(cells[best_first])]]
        waves.append(found)

        tries[tuple(found.cells.T + 1)] = 0
        around = (found.cells[:, None] + _AROUND).reshape(-1, 2)
        due = np.flatnonzero(tries[tuple(around.T + 1)])
        due = due[first_of_each(around[due])]
        parents, sides = np.divmod(due, len(_AROUND))
        cells, maps = around[due], _moved(found.maps[parents], STEP * _AROUND[sides])
        tries[tuple(cells.T + 1)] -= 1
    return Patches.join(waves) if waves else None


def supported(patches: Patches) -> Array:
    """(n,) mean agreement of each patch and the eight around it, as far as their maps are its own.

    Chance matches lie scattered or along an edge, and bend this way and that to fit.
    """
    rows = np.full(patches.cells.max(axis=0) + 3, -1)
    rows[tuple(patches.cells.T + 1)] = np.arange(len(patches.cells))
    around = rows[tuple((patches.cells[:, None] + 1 + _AROUND).transpose(2, 0, 1))]
    maps, agreement = patches.maps, patches.agreement.clip(0)
    offsets = maps[:, :, :2] @ (STEP * _AROUND.T)
    misses = np.square(maps[:, :, 2:] + offsets - maps[around, :, 2].swapaxes(1, 2)).sum(axis=1)
    zoom = np.linalg.det(maps[:, :, :2])[:, None]
    weights = (around >= 0) * np.exp(misses / zoom / (-2 * _BEND**2))
    mean: Array = (agreement + (weights * agreement[around]).sum(axis=1)) / 9
    return mean


def _texture(grey: Image) -> Array:
    """Float32 detail at an even contrast, whatever the light."""
    band: Array = cv2.GaussianBlur(grey.astype(np.float32), (5, 5), 0.8)
    band -= cv2.blur(band, (9, 9))
    band /= cv2.blur(np.abs(band), (9, 9)) + 0.3
    return band


def first_of_each(cells: Array) -> Array:
    """The rows at which each cell first appears, in order."""
    return np.sort(np.unique(cells[:, 0] << 12 | cells[:, 1], return_index=True)[1])


def _moved(maps: Array, offsets: Array) -> Array:
    """The same maps about points that lie (n, 2) `offsets` away."""
    moved = maps.astype(np.float32)
    moved[:, :, 2] += (maps[:, :, :2] * offsets[:, None]).sum(axis=2)
    return moved


def _is_plausible(maps: Array) -> Array:
    zoom = maps[:, 0, 0] * maps[:, 1, 1] - maps[:, 0, 1] * maps[:, 1, 0]
    # For a squeeze by k, the squares add up to (k + 1 / k) times the zoom.
    even = np.square(maps[:, :, :2]).sum(axis=(1, 2)) < (_MAX_SQUEEZE + 1 / _MAX_SQUEEZE) * zoom
    plausible: Array = even & (zoom > 1 / _MAX_ZOOM) & (zoom < _MAX_ZOOM)
    return plausible


def _dot(first: Array, second: Array) -> Array:
    products: Array = np.einsum("ij,ij->i", first, second)
    return products


def _fit(windows: Array, query: Array, maps: Array, rounds: int) -> tuple[Array, Array, Array]:
    """Better maps for (n, 18, 18) windows, by inverse composition; then correlation, agreement."""
    count = len(maps)
    template = windows[:, 1:-1, 1:-1].reshape(count, -1)
    slopes = np.empty((count, 2, PATCH, PATCH), np.float32)
    np.subtract(windows[:, 1:-1, 2:], windows[:, 1:-1, :-2], out=slopes[:, 0])
    np.subtract(windows[:, 2:, 1:-1], windows[:, :-2, 1:-1], out=slopes[:, 1])
    gain = 1 / np.sqrt(_dot(template, template) + 1)[:, None]
    template, slopes = template * gain, slopes.reshape(count, 2, -1) * (gain / 2)[:, None]
    moments = (slopes[:, :, None] * slopes[:, None]).reshape(4 * count, -1) @ _MOMENTS
    normal = moments.reshape(count, 2, 2, 3, 3).swapaxes(2, 3).reshape(count, 6, 6)
    inverse = np.linalg.inv(normal + _DAMPING)
    for remaining in reversed(range(rounds + 1)):
        seen = cv2.remap(query, maps[:, 0] @ _GRID, maps[:, 1] @ _GRID, cv2.INTER_LINEAR)
        length = np.sqrt(_dot(seen, seen) + 1)
        correlation = _dot(seen, template) / length
        if remaining:
            error = seen / (length * np.maximum(correlation, 0.6))[:, None] - template
            descent = (slopes * error[:, None]).reshape(2 * count, -1) @ _GRID.T
            step = inverse @ descent.reshape(count, 6, 1)
            maps = maps - maps[:, :, :2] @ step.reshape(count, 2, 3)
    return maps, correlation, _weakest_agreement(template, seen)


def _weakest_agreement(first: Array, second: Array) -> Array:
    """Twice the smaller eigenvalue of the cross structure tensor, over the patches' energy."""
    (a, b), (c, d) = _diagonal_gradients(first), _diagonal_gradients(second)
    xx, yy, xy = _dot(a, c), _dot(b, d), _dot(a, d) + _dot(b, c)
    energy = np.sqrt((_dot(a, a) + _dot(b, b)) * (_dot(c, c) + _dot(d, d)) + 1e-4)
    agreement: Array = (xx + yy - np.hypot(xx - yy, xy)) / energy
    return agreement


def _diagonal_gradients(patches: Array) -> tuple[Array, Array]:
    square = patches.reshape(-1, PATCH, PATCH)
    falling, rising = (
        square[:, 1:, 1:] - square[:, :-1, :-1],
        square[:, 1:, :-1] - square[:, :-1, 1:],
    )
    return falling.reshape(len(square), -1), rising.reshape(len(square), -1)
