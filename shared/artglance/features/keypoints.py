"""Find blobs and saddles at every scale: the determinant of the Hessian (Lindeberg 1998).

Unlike corners, they survive blur and do not crowd onto gilded frames. All octaves lie side by side
in one atlas, so each step is one call however many octaves there are, and the image is never
doubled as it is for SIFT.
"""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from artglance.arrays import Array, Image

SIGMAS = 0.95 * 2 ** (np.arange(5) / 3)  # blur of each level, in pixels of its octave
_STEPS = np.sqrt(np.diff(np.square([0.5, *SIGMAS])))
_PAD = 4
_MIN_OCTAVE = 14
_NOISE_FLOOR = 0.02  # weakest response that is more than rounding noise, in grey levels squared
_EVENNESS = 0.85  # 0 ranks by contrast alone; 1 lets faint areas compete with the boldest
# Each octave counts for more than the finer one, whose keypoints blur and distance erase first.
_COARSE = 1.2 ** np.arange(12, dtype=np.float32)
_XX = np.array([[1, -2, 1]], np.float32)
_XY = np.array([[1, 0, -1], [0, 0, 0], [-1, 0, 1]], np.float32) / 4
_KERNELS = [[k * float(sigma) ** 2 for k in (_XX, _XX.T, _XY)] for sigma in SIGMAS]
_HESSIAN = np.array([np.pad(_XX, [(1, 1), (0, 0)]), np.pad(_XX.T, [(0, 0), (1, 1)]), _XY]).reshape(
    3, 9
)
_NEIGHBOURS = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Detections:
    levels: Array
    """(5, height, width) float32 atlas at each blur."""
    level: Array
    """(n,) level at which each was found."""
    place: Array
    """(n, 2) float32 x and y in the atlas."""
    sigma: Array
    """(n,) float32 scale in atlas pixels."""
    position: Array
    """(n, 2) float32 x and y in the image."""
    zoom: Array
    """(n,) float32 image pixels to an atlas pixel."""

    def sample(self, axes: Array, grid: Array, level_offset: int) -> Array:
        """(points, n) grey values on a (points, 3) grid, along the keypoints' complex axes."""
        _, height, width = self.levels.shape
        x, y = self.place[:, 0], self.place[:, 1] + (self.level + level_offset) * height
        across, down = axes.real, axes.imag
        columns = grid @ np.array([across, -down, x], np.float32)
        rows = grid @ np.array([down, across, y], np.float32)
        values: Array = cv2.remap(
            self.levels.reshape(-1, width),
            columns,
            rows,
            cv2.INTER_LINEAR,
            borderMode=cv2.BORDER_REPLICATE,
        )
        return values


@dataclass(frozen=True)
class _Atlas:
    origins: list[tuple[int, int]]
    octave: Array
    """(height, width) int8 octave of each atlas pixel; -1 at the edges."""
    inside: Array
    origin_array: Array


def _plan_atlas(height: int, width: int) -> _Atlas:
    """Octave 0, and the smaller ones in a row beneath it or in a column beside it."""
    sizes = [(width, height)]
    while min(sizes[-1]) >= 2 * _MIN_OCTAVE:
        sizes.append(((sizes[-1][0] + 1) // 2, (sizes[-1][1] + 1) // 2))
    spans = np.array(sizes) + 2 * _PAD
    along = int(height > width)
    origins = np.zeros_like(spans)
    origins[1:, 1 - along] = spans[0, 1 - along]
    origins[2:, along] = np.cumsum(spans[1:-1, along])
    octave = np.full((origins + spans).max(axis=0)[::-1], -1, np.int8)
    origins += _PAD
    for number, ((x, y), (w, h)) in enumerate(zip(origins, sizes, strict=True)):
        octave[y + 2 : y + h - 2, x + 2 : x + w - 2] = number
    return _Atlas(
        [(x, y) for x, y in origins.tolist()], octave, octave >= 0, origins.astype(np.float32)
    )


_small_atlas = lru_cache(32)(_plan_atlas)  # large ones would hold more memory than they save time


def _scale_space(grey: Image, plan: _Atlas) -> Array:
    octave = grey.astype(np.float32)
    atlas = np.full(plan.octave.shape, cv2.mean(grey)[0], np.float32)
    for number, (x, y) in enumerate(plan.origins):
        if number:
            octave = cv2.pyrDown(octave)
        padded = cv2.copyMakeBorder(octave, _PAD, _PAD, _PAD, _PAD, cv2.BORDER_REPLICATE)
        atlas[y - _PAD :, x - _PAD :][: padded.shape[0], : padded.shape[1]] = padded
    levels = np.empty((len(SIGMAS), *atlas.shape), np.float32)
    for level, step in zip(levels, _STEPS, strict=True):
        taps = 5 if step < 1 else 7
        atlas = cv2.GaussianBlur(atlas, (taps, taps), step, dst=level)
    return levels


def _responses(levels: Array) -> Array:
    """The scale-normalised |det H| at every pixel of every level."""
    responses, other = np.empty_like(levels), np.empty_like(levels[0])
    for level, response, (xx, yy, xy) in zip(levels, responses, _KERNELS, strict=True):
        cv2.filter2D(level, -1, xx, dst=response)
        response *= cv2.filter2D(level, -1, yy, dst=other)
        np.square(cv2.filter2D(level, -1, xy, dst=other), out=other)
        cv2.absdiff(response, other, dst=response)
    return responses


def _peaks(responses: Array, plan: _Atlas) -> Array:
    """Flat indices of the responses that beat their neighbours in space and in scale."""
    found = []
    for level in range(1, len(responses) - 1):
        highest = cv2.dilate(responses[level], _NEIGHBOURS)
        for rival in (responses[level - 1], responses[level + 1], _NOISE_FLOOR):
            np.maximum(highest, rival, out=highest)
        peaks = np.flatnonzero((responses[level] >= highest) & plan.inside)
        found.append(peaks + level * highest.size)
    return np.concatenate(found)


def _roundness(levels: Array, peaks: Array, width: int) -> Array:
    """(n,) from 1 at a blob or saddle to 0 on an edge, such as a frame's or a visitor's outline."""
    around = levels.take(
        peaks[:, None] + (np.arange(-1, 2)[:, None] * width + np.arange(-1, 2)).ravel()
    )
    xx, yy, xy = _HESSIAN @ around.T
    return np.asarray(2 * np.abs(xx * yy - xy * xy) / (xx * xx + yy * yy + 2 * xy * xy + 1e-9))


def detect(grey: Image, count: int) -> Detections:
    """The `count` keypoints that stand out most from their surroundings."""
    plan = (_small_atlas if grey.size < 150**2 else _plan_atlas)(*grey.shape)
    levels = _scale_space(grey, plan)
    responses = _responses(levels)
    width, plane, flat = levels.shape[2], levels[0].size, responses.ravel()
    peaks = _peaks(responses, plan)
    if len(peaks) > count:
        pixel = peaks % plane
        around = np.abs(cv2.blur(responses[2], (25, 25)).take(pixel)) + 5 * _NOISE_FLOOR
        merit = flat.take(peaks) * _COARSE.take(plan.octave.take(pixel)) / around**_EVENNESS
        merit *= _roundness(levels.ravel(), peaks, width)
        peaks = peaks[np.argpartition(-merit, count)[:count]]

    # A parabola through each peak and its two neighbours, along x, y and scale.
    strides = np.array([1, width, plane])
    before, after = flat[peaks[:, None] - strides], flat[peaks[:, None] + strides]
    offset = (after - before) / (4 * flat[peaks][:, None] - 2 * (before + after) + 1e-6)
    level, pixel = np.divmod(peaks, plane)
    place = offset[:, :2] + np.array(np.divmod(pixel, width)[::-1], np.float32).T
    octave = plan.octave.ravel()[pixel]
    zoom = np.exp2(octave, dtype=np.float32)
    position = (place - plan.origin_array[octave]) * zoom[:, None] + 0.5
    sigma = (SIGMAS[level] * np.exp2(offset[:, 2] / 3)).astype(np.float32)
    return Detections(levels, level, place, sigma, position, zoom)
