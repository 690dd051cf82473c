"""Multi-scale HMAX features, after Theriault, Thome and Cord 2011.

Gabor energy, local maxima, learned filters that span several scales, then maxima again.
docs/methods.md lists where this departs from the paper.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from sklearn.utils.extmath import randomized_svd

Floats = NDArray[np.float32]

SCALES = 8  # a quarter of an octave apart
ORIENTATIONS = 12
FILTERS = 4080
SPANS = (1, 3, 5, 7)  # scales that one filter covers
WIDTHS = (3, 4, 6)  # cells that one filter covers; the cost grows with the square
CELLS = 24  # across the finest scale; every picture is squared, so that all share one grid
CELL_PX = 6
POOL_PX = 9  # wider forgives more displacement and keeps less detail
GABOR_PX = 5
FLAT_ENERGY = 0.3  # cells much weaker than this stay weak, so that noise is not amplified
# A filter's best response is kept within each (share of the picture, scales) of where it was cut.
REACHES = ((0.07, 1), (0.15, 1), (0.3, 2), (np.inf, SCALES))
SAMPLE_PICTURES = 200  # enough to cut varied filters from
COMMON_DIRECTIONS = 64
WHITENING_FLOOR = 10  # times the mean variance; lower whitens more and amplifies noise


@dataclass(frozen=True)
class FilterBank:
    """Filters of one shape."""

    width: int
    span: int
    weights: Floats  # (values in a patch, filters)
    penalties: Floats  # (reaches, places, filters): 0 within reach, -inf outside

    def respond(self, stacks: list[Floats]) -> Floats:
        """Each filter's best response within each reach, flattened."""
        responses = _patches(stacks, self.width, self.span) @ self.weights
        return np.concatenate([(responses + penalty).max(0) for penalty in self.penalties])


def learn_filters(pictures: Sequence[NDArray[np.uint8]]) -> list[FilterBank]:
    """Cut FILTERS filters from grey pictures. No labels are used."""
    rng = np.random.default_rng(0)
    sample = [_scale_stacks(pictures[i]) for i in rng.permutation(len(pictures))[:SAMPLE_PICTURES]]
    shapes = list(product(WIDTHS, SPANS))
    return [_learn_bank(sample, *shape, FILTERS // len(shapes), rng) for shape in shapes]


def describe(picture: NDArray[np.uint8], banks: list[FilterBank]) -> Floats:
    """A grey picture's features, (FILTERS * reaches,)."""
    stacks = _scale_stacks(picture)
    return np.concatenate([bank.respond(stacks) for bank in banks])


def _learn_bank(
    sample: list[list[Floats]], width: int, span: int, count: int, rng: np.random.Generator
) -> FilterBank:
    places = _places(sample[0], width, span)
    picks = rng.integers(len(places), size=(len(sample), -(-10 * count // len(sample))))
    patches = np.concatenate(
        [_patches(stacks, width, span)[at] for stacks, at in zip(sample, picks, strict=True)]
    )
    # What all patches share says nothing about the picture, so damp it in every filter.
    patches -= patches.mean(0)
    _, spread, common = randomized_svd(patches, COMMON_DIRECTIONS, n_iter=2, random_state=0)
    floor = WHITENING_FLOOR * (patches**2).sum(0).mean() + 1e-9
    chosen = rng.permutation(len(patches))[:count]
    weights = patches[chosen]
    weights -= (weights @ common.T * spread**2 / (spread**2 + floor)) @ common

    offsets = np.abs(places[:, None] - places[picks.ravel()[chosen]])
    distance = np.hypot(offsets[..., 0], offsets[..., 1])
    within = np.array([(distance <= far) & (offsets[..., 2] <= deep) for far, deep in REACHES])
    return FilterBank(width, span, weights.T, np.where(within, 0, -np.inf).astype(np.float32))


@cache
def _gabors() -> Floats:
    """(2 * ORIENTATIONS, GABOR_PX ** 2): the even filters, then the odd ones."""
    angles = np.arange(ORIENTATIONS) * np.pi / ORIENTATIONS
    kernels = np.array(
        [
            cv2.getGaborKernel((GABOR_PX, GABOR_PX), 1.4, angle, 3.5, 0.7, phase).ravel()
            for phase, angle in product((0, np.pi / 2), angles)
        ],
        np.float32,
    )
    kernels -= kernels.mean(1, keepdims=True)
    kernels /= np.linalg.norm(kernels, axis=1, keepdims=True)
    return kernels


def _cells(picture: Floats, cells: int) -> Floats:
    """The strongest edge of each orientation near each cell, (cells, cells, ORIENTATIONS)."""
    side = cells * CELL_PX
    small = cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA)
    shifted = sliding_window_view(np.pad(small, GABOR_PX // 2, "symmetric"), (side, side))
    squared = (shifted.reshape(GABOR_PX**2, -1).T @ _gabors().T) ** 2
    energy = np.sqrt(squared[:, :ORIENTATIONS] + squared[:, ORIENTATIONS:])
    winners = np.maximum(energy - energy.mean(1, keepdims=True), 0).reshape(side, side, -1)
    maxima = cv2.dilate(winners, np.ones((POOL_PX, POOL_PX), np.uint8))
    pooled: Floats = maxima[CELL_PX // 2 :: CELL_PX, CELL_PX // 2 :: CELL_PX]
    pooled /= np.linalg.norm(pooled, axis=2, keepdims=True) + FLAT_ENERGY
    return pooled


def _scale_stacks(picture: NDArray[np.uint8]) -> list[Floats]:
    """For each scale, its cells with those of all coarser scales behind them on the same grid."""
    grey = np.divide(picture, 255, dtype=np.float32)
    maps = [_cells(grey, round(CELLS * 2 ** (-scale / 4))) for scale in range(SCALES)]
    return [
        np.dstack([cv2.resize(coarser, finest.shape[:2]) for coarser in maps[scale:]])
        for scale, finest in enumerate(maps)
    ]


def _patches(stacks: list[Floats], width: int, span: int) -> Floats:
    """Every patch of one shape, centred and at most of unit length, (places, values)."""
    shape = (width, width, span * ORIENTATIONS)
    windows = [sliding_window_view(s[..., : shape[2]], shape) for s in stacks[: SCALES + 1 - span]]
    patches = np.concatenate([window.reshape(-1, np.prod(shape)) for window in windows])
    patches -= patches.mean(1, keepdims=True)
    patches /= np.sqrt(np.einsum("ij,ij->i", patches, patches) + 1e-3 * patches.shape[1])[:, None]
    return patches


def _places(stacks: list[Floats], width: int, span: int) -> Floats:
    """Where each of `_patches` lies, (places, 3): y and x as shares of the picture, and scale."""
    places: list[tuple[float, float, int]] = []
    for scale, stack in enumerate(stacks[: SCALES + 1 - span]):
        centres = (np.arange(len(stack) - width + 1) + width / 2) / len(stack)
        places += product(centres, centres, [scale])
    return np.array(places, np.float32)
