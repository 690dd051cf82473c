"""Look for a grid of small windows of the reference in the photo, one by one."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from artglance import geometry
from artglance.arrays import Array, Image
from artglance.verification.alignment import AlignedPair, band_pass, texture, track

_SIDE = 11
_ACROSS = 13  # windows each way, in a square picture
_MIN_WINDOWS = 12
_OFFSETS = ([1j, 1] @ (np.indices((_SIDE, _SIDE)).reshape(2, -1) - _SIDE // 2)).astype(np.complex64)
_NEAR = np.indices((9, 9)).reshape(2, -1) - 4
_MEAN = np.full(_SIDE**2, _SIDE**-2, np.float32)
_FAINT = 5  # the deviation of a texture that is only noise
_POWERS = np.array([(x, y) for x in range(4) for y in range(4 - x)])  # a cubic absorbs a lens
_STIFFNESS = np.diag(np.tile(np.where(_POWERS.sum(axis=1) > 1, 0.05, 0.001), 2)).astype(np.float32)
_SLACKS = (3, 1.2, 0.6, 0)  # pixels by which a window may stray, after each round of the fit
_SHARP = 0.85  # a good photo has this share of its reference's finest detail


@dataclass(frozen=True)
class Windows:
    """n windows of an aligned pair. Arrays are (n,) unless they say otherwise."""

    centres: Array
    """(n, 2) float32 x and y in the pair's images."""
    placed: Array
    """(n, 2) where one smooth bend of the whole picture puts them in the photo's image."""
    places: Array
    """(n, 2) float32 the centres in the picture, from -1 to 1."""
    best: Array
    """The correlation of their textures, wherever nearby in the photo it is highest."""
    in_place: Array
    """The same at `placed`."""
    plain_correlation: Array
    """That of their detail as it is, which one bold edge in either will decide."""
    reference_contrast: Array
    """The deviation of the detail, in grey levels."""
    query_contrast: Array
    richness: Array
    """From 0 where the photo has one edge, to 0.7 where it has detail in every direction."""
    sharpness: float
    """From 0 to 1: the photo's share of the reference's fine detail, in its worst direction."""


def match_windows(pair: AlignedPair, picture_shape: tuple[int, ...]) -> Windows | None:
    """None if too little of the picture is in view."""
    step = max(6, round(math.sqrt(pair.inside.size) / _ACROSS))
    inside = cv2.erode(pair.inside, np.ones((5, 5), np.uint8), borderValue=0)
    rows, columns = np.nonzero(inside[step // 2 :: step, step // 2 :: step])
    rows, columns = rows * step + step // 2, columns * step + step // 2
    if len(rows) < _MIN_WINDOWS:
        return None
    centres = np.column_stack([columns, rows]).astype(np.float32)
    bands = band_pass(pair.reference), band_pass(pair.query)
    reference, query = map(texture, bands)
    moved = track(reference, query, centres, _SIDE)[0]
    ours = _unit(_patches(reference, centres))
    best = _dot(ours, _unit(_patches(query, moved)))

    slopes = [_slopes(each) for each in (reference, query, bands[1])]
    trust = np.square((best - 0.4).clip(0)) / (1.02 - best) / 300
    spread = centres * (2 / np.array(inside.shape[::-1], np.float32)) - 1
    firmness = _structure_tensors(*slopes[1], rows, columns) * trust
    placed = centres + _smooth_bend(spread, moved - centres, firmness)
    plain = _patches(bands[0], centres), _patches(bands[1], placed)
    contrasts = [np.sqrt(_dot(each, each)) / _SIDE for each in plain]
    (xx, xy), (_, yy) = _structure_tensors(*slopes[2], rows, columns)
    to_places = geometry.scaling(2 / picture_shape[1], 2 / picture_shape[0], -1, -1)
    return Windows(
        centres=centres,
        placed=placed,
        places=geometry.project(to_places @ pair.window, centres),
        best=best,
        in_place=_dot(ours, _unit(_patches(query, placed))),
        plain_correlation=_dot(*plain) / _SIDE**2 / (contrasts[0] * contrasts[1] + 0.1),
        reference_contrast=contrasts[0],
        query_contrast=contrasts[1],
        richness=np.sqrt((0.5 - np.hypot((xx - yy) / 2, xy) / (xx + yy + 0.01)).clip(0)),
        sharpness=_sharpness(slopes[0], slopes[1], inside),
    )


def _patches(image: Image, centres: Array) -> Array:
    """(n, 121) float32 pixels around each of (n, 2) centres, less their mean."""
    places = np.ascontiguousarray(centres).view(np.complex64) + _OFFSETS
    values = cv2.remap(
        image,
        places.view(np.float32).reshape(len(centres), -1, 2),
        None,
        cv2.INTER_LINEAR,
        borderMode=cv2.BORDER_REPLICATE,
    )
    values = values.astype(np.float32, copy=False)
    values -= (values @ _MEAN)[:, None]
    return np.asarray(values)


def _dot(first: Array, second: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", first, second))


def _unit(patches: Array) -> Array:
    patches /= np.sqrt(_dot(patches, patches) + (_SIDE * _FAINT) ** 2)[:, None]
    return patches


def _slopes(image: Image) -> tuple[Array, Array]:
    return cv2.Sobel(image, cv2.CV_32F, 1, 0, ksize=1), cv2.Sobel(image, cv2.CV_32F, 0, 1, ksize=1)


def _structure_tensors(x: Array, y: Array, rows: Array, columns: Array) -> Array:
    """(2, 2, n) mean products of the gradients: how firmly a window is pinned each way."""
    around = (rows * x.shape[1] + columns)[:, None] + _NEAR[0] * x.shape[1] + _NEAR[1]
    x, y = x.take(around), y.take(around)
    xy = _dot(x, y)
    return np.asarray(np.array([[_dot(x, x), xy], [xy, _dot(y, y)]]) / around.shape[1])


def _sharpness(reference: tuple[Array, Array], query: tuple[Array, Array], inside: Image) -> float:
    """From the gradients of the two textures."""
    ours, theirs = (
        np.array([x * inside, y * inside]).reshape(2, -1) for x, y in (reference, query)
    )
    ratios = cv2.invert(ours @ ours.T + np.eye(2, dtype=np.float32))[1] @ (theirs @ theirs.T)
    (a, b), (c, d) = ratios.tolist()
    least = (a + d) / 2 - math.sqrt(max((a - d) ** 2 / 4 + b * c, 0))
    return float(min(max(least, 0) / _SHARP, 1))


def _smooth_bend(places: Array, shifts: Array, firmness: Array) -> Array:
    """The (n, 2) shifts of the cubic that fits most of the given ones, at places from -1 to 1."""
    x, y = (np.vander(along, 4, increasing=True) for along in places.T)
    terms = (x[:, _POWERS[:, 0]] * y[:, _POWERS[:, 1]]).astype(np.float32)
    weights, directions = firmness, firmness / (firmness[0, 0] + firmness[1, 1] + 1e-6)
    for slack in _SLACKS:
        blocks = (terms.T * weights[:, :, None]) @ terms
        normal = blocks.transpose(0, 2, 1, 3).reshape(_STIFFNESS.shape) + _STIFFNESS
        pulls = (weights * shifts.T).sum(axis=1) @ terms
        fitted = cv2.solve(normal, pulls.reshape(-1, 1))[1].reshape(2, -1) @ terms.T
        if slack:
            off = fitted - shifts.T
            weights = firmness / (
                1 + (directions * off * off[:, None]).sum((0, 1)) * (2 / slack**2)
            )
    return np.asarray(fitted.T)
