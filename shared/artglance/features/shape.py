"""Tell from a picture whether a work is flat or in the round."""

from collections.abc import Iterable

import cv2
import numpy as np

from artglance import geometry
from artglance.arrays import Array, Image
from artglance.features.foreground import on_backdrop
from artglance.imaging.resize import resize, to_grey
from artglance.painting import Shape
from artglance.reference import Reference

_SIDE = 96
_MAX_FILL = 0.85  # of the rectangle around it; a sheet or a panel fills more
_MAX_FOOT = 0.85  # of the bottom edge; a painted sitter takes all of it
_MAX_TINT = 10  # grey levels between a backdrop's channels; paper and paint have more
_CONTRAST, _MIN_STANDING_OUT = 12, 0.7  # a drawing is mostly the paper itself
_MIN_LIGHT = 45  # under this it is a figure in a dark painting
_MIN_SHADING = 1  # grey levels from pixel to pixel; a printed shape has none
_MAX_COLOURS = 0.17  # the colour that light and shade do not explain, against their own spread
_UNLIKE = 3.5  # standard deviations from the colours of the border
_MAX_ON_BORDER = 0.05  # the share of the border that may itself be so unlike
_AREAS = 0.04, 0.35  # of the picture, that an object on the ground takes
_MIN_GRAIN, _MIN_GRAININESS = 2.5, 1.25  # in grey levels, and against coarser marks
_MARGIN = np.ones((5, 5), np.uint8)


def infer_shape(images: Iterable[Image], references: Iterable[Reference] = ()) -> Shape:
    """The shape of one work, from new images and any references that it has already."""
    known = any(reference.shape == "round" for reference in references)
    return "round" if known or any(map(looks_round, images)) else "flat"


def looks_round(image: Image) -> bool:
    """In doubt it is flat, which has the stricter check."""
    small = resize(image, *geometry.sized(image.shape[1], image.shape[0], _SIDE))
    return _in_a_studio(small) or _on_the_ground(small)


def _in_a_studio(image: Image) -> bool:
    """Whether a free-standing object of one material stands before a plain backdrop."""
    if (mask := on_backdrop(image)) is None:
        return False
    inside, outside = cv2.erode(mask, _MARGIN) > 0, cv2.dilate(mask, _MARGIN) == 0
    if not (inside.any() and outside.any()):
        return False
    small = np.atleast_3d(resize(image, *mask.shape[::-1])).astype(np.float32)
    grey = small.mean(axis=2)
    width, height = cv2.minAreaRect(cv2.findNonZero(mask))[1]
    return bool(
        mask.sum() < _MAX_FILL * (width + 1) * (height + 1)
        and mask[-3].mean() < _MAX_FOOT
        and np.median(np.ptp(small[outside], axis=1)) < _MAX_TINT
        and (abs(grey[mask > 0] - np.median(grey[outside])) > _CONTRAST).mean() > _MIN_STANDING_OUT
        and np.median(grey[inside]) > _MIN_LIGHT
        and np.median(abs(grey - cv2.blur(grey, (5, 5)))[inside]) > _MIN_SHADING
        and _own_colours(small[inside]) < _MAX_COLOURS
    )


def _on_the_ground(image: Image) -> bool:
    """Whether one thing lies alone on gravel, stone or carpet: grain, and nothing drawn."""
    if image.ndim == 2:
        return False
    grey, colours = to_grey(image).astype(np.float32), cv2.blur(image, (3, 3)).astype(np.float32)
    border = np.pad(np.zeros(np.subtract(grey.shape, 12), bool), 6, constant_values=True)
    if np.median(np.ptp(image[border], axis=1)) > 2 * _MAX_TINT:
        return False
    offsets = colours - colours[border].mean(axis=0)
    spread = np.cov(colours[border].T) + 9 * np.eye(3)
    unlike = ((offsets @ np.linalg.inv(spread)) * offsets).sum(axis=2) > _UNLIKE**2
    mask = cv2.morphologyEx(unlike.view(np.uint8), cv2.MORPH_CLOSE, _MARGIN)
    outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    if (
        not outlines
        or mask[border].mean() > _MAX_ON_BORDER
        or not _AREAS[0] < mask.mean() < _AREAS[1]
    ):
        return False
    outline = max(outlines, key=cv2.contourArea)
    area, (width, height) = cv2.contourArea(outline), cv2.minAreaRect(outline)[1]
    outside, soft = cv2.dilate(mask, _MARGIN) == 0, cv2.blur(grey, (3, 3))
    grain, drawing = abs(grey - soft)[outside], abs(soft - cv2.blur(grey, (7, 7)))[outside]
    return bool(
        0.85 * mask.sum() < area < _MAX_FILL * width * height
        and np.median(grain) > _MIN_GRAIN
        and grain.mean() > _MIN_GRAININESS * drawing.mean()
    )


def _own_colours(pixels: Array) -> float:
    """How far (n, channels) pixels lie from the one curve of colour against brightness."""
    light = pixels.mean(axis=1)
    terms = np.vander(light / 255, 3)
    rest = pixels - terms @ np.linalg.lstsq(terms, pixels, rcond=None)[0]
    return float(rest.std() / (light.std() + 1))
