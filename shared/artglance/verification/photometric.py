"""How much two aligned grey images have in common that chance would not give them.

Plain correlation is easily fooled: any frame, mat or horizon correlates with any other, because an
edge only has to agree across itself. So each small window counts by how well its gradients agree
in their *weakest* direction, which is nothing for an edge and much for shared detail. Unrelated
windows count as zero here: what they say against a match is weighed in contradiction.py.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from artglance.arrays import Array, Image, ramp
from artglance.options import VerifyOptions
from artglance.verification.alignment import AlignedPair

_WINDOW = 9
_CHANCE = 0.15  # the agreement that a window must pass to count at all
_NOISE = 0.5  # grey levels of gradient that mean nothing
_SPOT = 0.27  # its side, as a share of the picture's
_SCANT = 3  # the detail under which other kinds of agreement are worth measuring
_STRIPE = 40  # pixels across stripes that are worth one of detail
# Each pair is where something starts to count, and where it counts in full.
_SLANTING = (0.5, 0.8)  # a window's slanting gradients, where 1 is as many as chance gives
_IN_VIEW = (0.75, 0.95)  # the share of the picture that the photo shows
_THROUGHOUT = (0.15, 0.4)  # the correlation in the typical window
_EDGES = (0.5, 0.8)  # the correlation of all gradients


@dataclass(frozen=True)
class PhotometricScore:
    detail: float
    """Shared detail, in hundreds of pixels that agree perfectly."""
    correlation: float
    """Of all gradients, edges included, from -1 to 1."""


def score(pair: AlignedPair, options: VerifyOptions) -> PhotometricScore:
    (a, b), (c, d) = _gradients(pair.reference), _gradients(pair.query)
    products = cv2.merge([a * c, b * d, a * d + b * c, a * a + b * b + c * c + d * d])
    xx, yy, xy, energy = cv2.split(_windowed(cv2.copyTo(products, pair.inside)))
    agreement, scale = xx + yy, energy / 2 + 0.02
    correlation = 2 * cv2.sumElems(agreement)[0] / (cv2.sumElems(energy)[0] + 1)
    # Twice the smaller eigenvalue of each window's cross structure tensor, over its mean energy.
    weakest = (np.abs(agreement) - cv2.magnitude(xx - yy, xy)) / scale
    # Chance turns a pattern's contrast over as often as not, so windows that do cancel the others.
    detail = np.copysign(np.maximum(weakest - _CHANCE, 0), agreement)

    # Unrelated works share commonplaces: square corners, as mats and grids have, or one spot, such
    # as a face. Those count only as far as the picture as a whole is in view and agrees.
    in_view, alike = float(ramp(pair.share, *_IN_VIEW)), float(ramp(correlation, *_EDGES))
    if alike * in_view < 1:
        detail *= np.maximum(ramp(_slanting(a, b), *_SLANTING), alike * in_view)
    total = max(float(detail.sum()), 0) / 100
    if alike < 1 and total > options.spot_detail:
        total -= (1 - alike) * max(_best_spot(detail) - options.spot_detail, 0)

    if total < _SCANT and correlation > _THROUGHOUT[0]:
        # A blurred photo or a sparse work has little detail, and may agree all over instead.
        by_window = (agreement / scale)[::2, ::2]
        total *= 1 + 0.85 * in_view * float(ramp(np.median(by_window), *_THROUGHOUT))
        if alike == 1 and (by_window > 0.6).mean() > 0.55:
            total = max(total, _stripes(a, c), _stripes(b.T, d.T))
    return PhotometricScore(total, correlation)


def _best_spot(detail: Array) -> float:
    side = round(_SPOT * math.sqrt(detail.size))
    sums = cv2.boxFilter(detail, -1, (side, side), normalize=False, borderType=cv2.BORDER_CONSTANT)
    return float(sums.max()) / 100


def _gradients(grey: Image) -> tuple[Array, Array]:
    """Of the fine detail alone, and evened out, so that faint and bold parts count alike."""
    band = cv2.GaussianBlur(grey.astype(np.float32), (3, 3), 0.6)
    band -= cv2.blur(band, (5, 5))
    x, y = cv2.Sobel(band, -1, 1, 0, ksize=1), cv2.Sobel(band, -1, 0, 1, ksize=1)
    size = cv2.magnitude(x, y)
    size += cv2.blur(size, (5, 5))
    size += _NOISE
    return x / size, y / size


def _windowed(values: Array) -> Array:
    return np.asarray(cv2.blur(values, (_WINDOW, _WINDOW), borderType=cv2.BORDER_CONSTANT))


def _slanting(x: Array, y: Array) -> Array:
    """By window: 0 where all lines are level or upright, and 1 where they run every way."""
    x, y = x * x, y * y
    share: Array = 8 * _windowed(x * y) / (_windowed(np.square(x + y)) + 1e-4)
    return share


def _stripes(reference: Array, query: Array) -> float:
    """What upright stripes are worth: as a bar code is, if they agree at one place only."""
    reference, query = reference.mean(axis=0), query.mean(axis=0)
    shifted = np.correlate(reference, query, "same")
    middle = len(reference) // 2
    elsewhere = np.delete(shifted, np.s_[middle - 2 : middle + 3]).max(initial=0)
    unique = shifted[middle] > max(1.6 * elsewhere, 0.025 * len(reference))
    return len(reference) / _STRIPE if unique and len(reference) > 2 * _STRIPE else 0
