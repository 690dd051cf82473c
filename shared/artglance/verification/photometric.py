"""How much two aligned grey images have in common that chance would not give them.

Plain correlation is easily fooled: any frame, mat or horizon correlates with any other, because an
edge only has to agree across itself. So each small window counts by how well its gradients agree
in their *weakest* direction, which is nothing for an edge and much for shared detail. Unrelated
windows count as zero, so that glare and people in front cost only what they hide.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from artglance.arrays import Array, Image
from artglance.imaging.resize import resize
from artglance.options import VerifyOptions
from artglance.verification.alignment import AlignedPair

_SCANT = 3  # the detail under which other kinds of agreement are worth measuring
_WINDOW = 9
_CHANCE = 0.15  # the agreement that a window must pass to count at all
_NOISE = 0.5  # grey levels of gradient that mean nothing
_RING = 0.22  # of each side, which could be a frame that was not noticed
_SPOT = 0.27  # its side, as a share of the picture's
_WHITE = 245
_STRIPE = 40  # pixels across stripes that are worth one of detail
# Each pair is where something starts to count, and where it counts in full.
_SLANTING = (0.5, 0.8)  # a window's slanting gradients, where 1 is as many as chance gives
_EDGES = (0.5, 0.8)  # the correlation of all gradients
_IN_VIEW = (0.75, 0.95)  # the share of the picture that the photo shows
_TONES = (0.7, 0.9)  # the correlation of broad light and dark
_THROUGHOUT, _THROUGHOUT_GAIN = (0.15, 0.4), 0.85  # the correlation in the typical window


@dataclass(frozen=True)
class PhotometricScore:
    detail: float
    """Shared detail, in hundreds of pixels that agree perfectly."""
    correlation: float
    """Of all gradients, edges included, from -1 to 1."""
    excess: float
    """Detail that was set aside because it lies in one spot. It still tells look-alikes apart."""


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

    # Mats, grids and colour charts share square corners with one another. Those count only as far
    # as the whole picture is in view and agrees, in its edges and in its tones.
    edges, whole = float(_ramp(correlation, _EDGES)), float(_ramp(pair.share, _IN_VIEW))
    if edges < 1:
        whole *= float(_ramp(_tone_correlation(pair), _TONES)) if edges else 1
        detail *= np.maximum(_ramp(_slanting(a, b), _SLANTING), edges * whole)
    total = max(_within_frame(detail, pair), 0) / 100
    cap = options.spot_detail
    excess = _excess_in_one_spot(detail, pair.reference, cap) if total > cap and not edges else 0
    total -= excess
    if total < _SCANT and correlation > _THROUGHOUT[0]:
        # Faint agreement throughout, as in a blurred photo, says more than a shared motif does.
        local = (agreement / scale)[::2, ::2]
        total *= 1 + _THROUGHOUT_GAIN * whole * float(_ramp(np.median(local), _THROUGHOUT))
        if edges == 1 and (local > 0.6).mean() > 0.55:
            total = max(total, _stripes(a, c), _stripes(b.T, d.T))
    return PhotometricScore(total, correlation, excess)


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


def _ramp(value: Array | float, ends: tuple[float, float]) -> Array:
    return np.asarray((value - ends[0]) / (ends[1] - ends[0]), np.float32).clip(0, 1)


def _slanting(x: Array, y: Array) -> Array:
    """By window: 0 where all lines are level or upright, and 1 where they run every way."""
    x, y = x * x, y * y
    share: Array = 8 * _windowed(x * y) / (_windowed(np.square(x + y)) + 1e-4)
    return share


def _tone_correlation(pair: AlignedPair) -> float:
    reference, query = (resize(grey, 8, 8) for grey in (pair.reference, pair.query))
    return float(cv2.matchTemplate(reference, query, cv2.TM_CCOEFF_NORMED)[0, 0])


def _stripes(reference: Array, query: Array) -> float:
    """What upright stripes are worth: as a bar code is, if they agree at one place only."""
    reference, query = reference.mean(axis=0), query.mean(axis=0)
    shifted = np.correlate(reference, query, "same")
    middle = len(reference) // 2
    elsewhere = np.delete(shifted, np.s_[middle - 2 : middle + 3]).max(initial=0)
    unique = shifted[middle] > max(1.6 * elsewhere, 0.025 * len(reference))
    return len(reference) / _STRIPE if unique and len(reference) > 2 * _STRIPE else 0


def _excess_in_one_spot(detail: Array, reference: Image, cap: float) -> float:
    """What the best spot adds beyond a face's worth, unless the work is little but that spot.

    Any two faces agree a little, and so do two impressions of one stamp.
    """
    side = round(_SPOT * math.sqrt(detail.size))

    def by_spot(values: Array) -> Array:
        edge = cv2.BORDER_CONSTANT
        return np.asarray(cv2.boxFilter(values, -1, (side, side), normalize=False, borderType=edge))

    _, best, _, (x, y) = cv2.minMaxLoc(by_spot(detail))
    corners = np.square(cv2.Sobel(reference, cv2.CV_32F, 1, 1, ksize=5))
    alone = by_spot(corners)[y, x] > 0.5 * corners.sum()
    return 0 if alone else max(float(best) / 100 - cap, 0)


def _within_frame(detail: Array, pair: AlignedPair) -> float:
    """The total, or only the centre's if agreement rings a centre that is something else.

    People cover a painting from an edge inwards, and glare leaves white. What agrees all around
    and not in the middle is another work in the same frame.
    """
    total = float(detail.sum())
    top, left = (round(_RING * side) for side in detail.shape)
    centre = np.s_[top:-top, left:-left]
    inner = float(detail[centre].sum())
    if inner > 0.08 * total or total < 100 * _CHANCE:
        return total
    sides = detail[:top], detail[-top:], detail[:, :left], detail[:, -left:]
    middles = [side[:, left:-left] for side in sides[:2]] + [side[top:-top] for side in sides[2:]]
    _, second, _, best = sorted(float(middle.mean()) for middle in middles)
    ringed = second > 0.15 * best and (pair.query[centre] > _WHITE).mean() < 0.3
    return inner if ringed else total
