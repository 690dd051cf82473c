"""The ways of looking at a photo. Each gives features in the photo's own pixels."""

from __future__ import annotations

import math
from collections.abc import Sequence

import cv2
import numpy as np

from artglance import geometry
from artglance.arrays import Array, Image
from artglance.features import dense, local
from artglance.features.local import Features
from artglance.imaging.photo import Photo


def at_whole(photo: Photo, side: int, count: int, even: bool = False, tall: float = 1) -> Features:
    """The whole photo, at about `side` pixels squared, made `tall` times as high for its width."""
    width, height = _size(photo.width / photo.height / tall, side)
    grey = photo.grey(width, height)
    found = local.extract(evened(grey) if even else grey, count)
    return found.mapped(geometry.scaling(photo.width / width, photo.height / height))


def at_middle(photo: Photo, share: float, side: int, count: int) -> Features:
    """The central `share` of the photo, each way, at about `side` pixels squared."""
    width, height = _size(photo.width / photo.height, side)
    left, top = photo.width * (1 - share) / 2, photo.height * (1 - share) / 2
    to_photo = geometry.scaling(
        share * photo.width / width, share * photo.height / height, left, top
    )
    return local.extract(photo.view(to_photo, width, height), count).mapped(to_photo)


def at_region(photo: Photo, outline: Array, side: int, count: int) -> Features:
    """What lies within an outline, straightened, which undoes both distance and a steep angle."""
    size = _size(geometry.true_aspect(outline, photo.width, photo.height), side)
    to_photo = geometry.from_rectangle(*size, outline)
    return local.extract(evened(photo.view(to_photo, *size)), count).mapped(to_photo)


def at_layouts(photo: Photo, outlines: Sequence[Array]) -> Features:
    """The broad layout within each outline, whichever way up."""
    parts = []
    for outline in outlines:
        to_photo = geometry.from_rectangle(dense.SIDE, dense.SIDE, outline)
        square = photo.view(to_photo, dense.SIDE, dense.SIDE)
        parts.append(dense.layout_features(square, turns=4).mapped(to_photo))
    return Features.join(parts)


def _size(aspect: float, side: int) -> tuple[int, int]:
    """In coarse steps of shape, so that the detector can reuse its layouts."""
    return geometry.sized(2 ** (round(math.log2(aspect) * 5) / 5), 1, side)


def evened(grey: Image) -> Array:
    """Float32 detail at one contrast throughout, with glare's slope and gloom taken away."""

    def surroundings(image: Array) -> Array:
        blurred: Array = cv2.blur(cv2.blur(image, (21, 21)), (21, 21))
        return blurred

    detail = grey.astype(np.float32)
    detail -= surroundings(detail)
    detail *= 30 / (surroundings(np.abs(detail)) + 1.5)
    return detail
