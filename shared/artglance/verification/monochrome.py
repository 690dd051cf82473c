"""Monochromes. Nothing but shape and colour can agree, so they are suggested and never named."""

from __future__ import annotations

import math
from collections.abc import Sequence

import cv2
import numpy as np

from artglance import geometry
from artglance.arrays import Array, Image
from artglance.imaging.photo import Photo
from artglance.imaging.resize import resize
from artglance.index.searcher import Searcher
from artglance.results import Match

_SIDE = 32
_INNER = np.s_[5:-5, 5:-5]  # clear of a frame
_MAX_DETAIL = 2.0  # grey levels
_ASPECT_SLACK = 1.2
_HUE_SLACK = 0.09  # in shares of red, green and blue; gallery light tints everything
_LIGHT_SLACK = 2.2
_CONFIDENCE = 0.2


def is_plain(grey: Image) -> bool:
    small = resize(grey, _SIDE, _SIDE)[_INNER].astype(np.float32)
    return bool(np.abs(small - cv2.blur(small, (3, 3))).max() < _MAX_DETAIL + 0.02 * small.mean())


def tint_of(image: Image) -> Array:
    """The (3,) RGB of the middle of an RGB or grey image."""
    return np.full(3, resize(image, _SIDE, _SIDE)[_INNER].mean(axis=(0, 1)), np.float32)


def plain_matches(photo: Photo, scope: Searcher, outlines: Sequence[Array]) -> list[Match]:
    """The scope's monochromes that each plain outline could be, the nearest in colour first."""
    found = []
    for outline in outlines[:4] if scope.plain else ():
        to_photo = geometry.from_rectangle(_SIDE, _SIDE, outline)
        if not is_plain(photo.view(to_photo, _SIDE, _SIDE)):
            continue
        rgb = photo.rgb(256)
        to_rgb = geometry.scaling(rgb.shape[1] / photo.width, rgb.shape[0] / photo.height)
        seen = tint_of(geometry.warp(rgb, to_rgb @ to_photo, _SIDE, _SIDE)) + 16
        aspect = geometry.true_aspect(outline, photo.width, photo.height)
        for number in scope.plain:
            reference = scope.reference(number)
            known, (width, height) = (
                reference.tint + 16,
                reference.bounds[2:] - reference.bounds[:2],
            )
            misfit = max(
                np.abs(seen / seen.sum() - known / known.sum()).max() / _HUE_SLACK,
                abs(math.log(seen.sum() / known.sum(), _LIGHT_SLACK)),
                min(
                    abs(math.log(aspect**turn * height / width, _ASPECT_SLACK)) for turn in (1, -1)
                ),
            )
            if misfit < 1:
                painting, key, none = scope.painting(number), scope.key(number), np.empty((0, 2, 2))
                found.append(
                    Match(painting, key, _CONFIDENCE, outline, -float(misfit), none, plain=True)
                )
    return found
