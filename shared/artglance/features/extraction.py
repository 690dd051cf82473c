"""Turn a catalogue image into a Reference."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from artglance import geometry
from artglance.arrays import Array, Image
from artglance.features import dense, global_descriptor, local
from artglance.features.frame_crop import without_carving, work_within
from artglance.features.local import Features
from artglance.imaging.encode import encode_jpeg
from artglance.imaging.resize import fit, resize, to_grey
from artglance.reference import Reference
from artglance.verification import monochrome

_MAX_SIDE = 1100
_PICTURE_SIDE = 176
_PICTURE_BYTES = 9000
_SIDE = 260  # at which features are found
_FEATURES = 610
_NARROW_SIDE, _NARROW_FEATURES = 180, 150  # at half the width: the work as seen from the side


def extract_reference(image: Image) -> Reference:
    image = fit(image, _MAX_SIDE)
    whole = to_grey(image)
    left, top, right, bottom = work_within(whole)
    work = whole[top:bottom, left:right]
    size = geometry.sized(right - left, bottom - top, _PICTURE_SIDE)
    scale = np.array([size[0] / (right - left), size[1] / (bottom - top)] * 2)
    bounds = (np.array([0, 0, *whole.shape[::-1]]) - [left, top, left, top]) * scale

    box = np.array([0, 0, *size])
    surround = 1 - work.size / whole.size
    # From afar the frame helps to place the work, though only the work can confirm it.
    spared = round(_FEATURES * 0.4 * surround) if surround > 0.1 else 0
    parts = [
        _view(work, box, _SIDE * (1 - 0.3 * surround), 1, _FEATURES - spared),
        _view(work, box, _NARROW_SIDE, 0.5, _NARROW_FEATURES),
        _layout(work, box),
    ]
    if spared:
        parts += [_view(whole, bounds, 100 + 100 * surround, 1, spared), _layout(whole, bounds)]
    coloured = resize(image[top:bottom, left:right], *size)
    picture = without_carving(to_grey(coloured), coloured)
    reference = Reference.of(Features.join(parts), bounds)
    return replace(
        reference,
        picture=np.frombuffer(_jpeg(picture), np.uint8),
        tint=monochrome.tint_of(coloured) if monochrome.is_plain(picture) else reference.tint,
        gist=global_descriptor.gist_of(picture),
    )


def _view(grey: Image, box: Array, side: float, squeeze: float, count: int) -> Features:
    """Features of an image, placed in the left, top, right and bottom of `box`."""
    width, height = geometry.sized(grey.shape[1], grey.shape[0], side)
    width = round(width * squeeze)
    found = local.extract(resize(grey, width, height), count)
    return _placed(found, box, width, height)


def _layout(grey: Image, box: Array) -> Features:
    found = dense.layout_features(resize(grey, dense.SIDE, dense.SIDE))
    return _placed(found, box, dense.SIDE, dense.SIDE)


def _placed(found: Features, box: Array, width: int, height: int) -> Features:
    return found.mapped(geometry.scaling(*(box[2:] - box[:2]) / (width, height), *box[:2]))


def _jpeg(grey: Image) -> bytes:
    """The best JPEG within the budget: faint works, which need the quality, can afford it."""
    for quality in (92, 80, 65, 45, 25):
        if len(jpeg := encode_jpeg(grey, quality)) <= _PICTURE_BYTES:
            break
    return jpeg
