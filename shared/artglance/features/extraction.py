"""Turn a catalogue image into a Reference."""

import math

import numpy as np

from artglance import geometry, keypoint_packing
from artglance.arrays import Array, Image
from artglance.features import dense, global_descriptor, local
from artglance.features.colour import colour_map, is_monochrome, mean_colour
from artglance.features.frame_crop import without_carving, work_within
from artglance.features.in_place import frame_on_wall
from artglance.features.local import Features
from artglance.features.multiview import extract_round
from artglance.features.shape import looks_round
from artglance.imaging.encode import jpeg_within
from artglance.imaging.resize import fit, resize, to_grey
from artglance.painting import Shape
from artglance.reference import (
    CLOSE_UPS,
    COLOUR,
    FINE_PICTURE,
    GLOBAL_DESCRIPTOR,
    MONOCHROME,
    PICTURE,
    WORK_OUTLINE,
    Reference,
)

_MAX_SIDE = 1100
_PICTURE_SIDE = 176
_PICTURE_BYTES = 9000
_QUALITIES = (92, 80, 65, 45, 25, 8)  # faint works, which need the best, can afford it
_SIDE = 260  # at which features are found
_FEATURES = 610
_NARROW_SIDE, _NARROW_FEATURES = 180, 150  # at half the width: the work as seen from the side
_CLOSE_SIDE, _CLOSE_FEATURES = 540, 1850  # an eighth of the side keeps about 30
_FINE_SIDE, _FINE_BYTES = 600, 42_000


def extract_reference(image: Image, shape: Shape = "", close_ups: bool = False) -> Reference:
    """A blank `shape` is inferred from the image."""
    if shape == "round" or (not shape and looks_round(image)):
        return extract_round(image, close_ups)
    return _extract_flat(image, close_ups)


def _extract_flat(image: Image, close_ups: bool) -> Reference:
    image, to_shares = _straightened(fit(image, _MAX_SIDE))
    whole = to_grey(image)
    left, top, right, bottom = work_within(image)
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
        _dense(work, box),
    ]
    if spared:
        parts += [_view(whole, bounds, 100 + 100 * surround, 1, spared), _dense(whole, bounds)]
    coloured = resize(image[top:bottom, left:right], *size)
    picture = without_carving(to_grey(coloured), coloured)
    channels = {
        PICTURE: _jpeg(picture, _PICTURE_BYTES),
        GLOBAL_DESCRIPTOR: global_descriptor.describe_picture(picture),
        COLOUR: colour_map(coloured),
    }
    corners = geometry.corners(right - left, bottom - top) + np.array([left, top], np.float32)
    if geometry.area(outline := geometry.project(to_shares, corners)) < 0.999:
        channels[WORK_OUTLINE] = outline.ravel()
    if is_monochrome(picture):
        channels[MONOCHROME] = mean_colour(coloured)
    if close_ups:
        side = math.sqrt(work.size)
        parts.append(_view(work, box, min(_CLOSE_SIDE, side), 1, _CLOSE_FEATURES))
        fine = resize(work, *geometry.sized(right - left, bottom - top, min(_FINE_SIDE, side)))
        channels[FINE_PICTURE] = _jpeg(without_carving(fine, coloured), _FINE_BYTES)
        channels[CLOSE_UPS] = np.ones(1, np.uint8)
    features = Features.join(parts)
    packed = keypoint_packing.pack(features.keypoints)
    return Reference(features.codes, packed, bounds.astype(np.float32), channels)


def _jpeg(picture: Image, budget: int) -> Array:
    return np.frombuffer(jpeg_within(budget, [(picture, q) for q in _QUALITIES]), np.uint8)


def _straightened(image: Image) -> tuple[Image, Array]:
    """The work with its frame, seen head on, and the (3, 3) map from that to shares of `image`."""
    height, width = image.shape[:2]
    to_shares = geometry.scaling(1 / width, 1 / height)
    if (quad := frame_on_wall(image)) is None:
        return image, to_shares
    side = max(math.sqrt(geometry.area(quad)), _PICTURE_SIDE)
    size = geometry.sized(geometry.true_aspect(quad, width, height), 1, side)
    to_image = geometry.from_rectangle(*size, quad)
    return geometry.warp(image, to_image, *size), to_shares @ to_image


def _view(grey: Image, box: Array, side: float, squeeze: float, count: int) -> Features:
    """Features of an image, placed in the left, top, right and bottom of `box`."""
    width, height = geometry.sized(grey.shape[1], grey.shape[0], side)
    width = round(width * squeeze)
    found = local.extract(resize(grey, width, height), count)
    return _placed(found, box, width, height)


def _dense(grey: Image, box: Array) -> Features:
    found = dense.dense_features(resize(grey, dense.SIDE, dense.SIDE))
    return _placed(found, box, dense.SIDE, dense.SIDE)


def _placed(found: Features, box: Array, width: int, height: int) -> Features:
    return found.mapped(geometry.scaling(*(box[2:] - box[:2]) / (width, height), *box[:2]))
