"""Find the object in a picture of it, so that its plinth, showcase and room count for nothing."""

from enum import IntEnum

import cv2
import numpy as np

from artglance import geometry
from artglance.arrays import Array, Image
from artglance.imaging.resize import resize, to_grey

_BACKDROP_SIDE, _CUT_SIDE = 96, 160
_EDGE = 2.5  # grey levels by which a pixel differs from its neighbours, unless it is plain
_PLAIN_BORDER = 0.95  # the share of the border that is plain in a studio picture
_MIN_AREA = 0.02  # of the picture
# Ellipses about the picture's centre, as shares of its width and height.
_MIDDLE = 0.14, 0.24  # narrow, or it would take in the room beside a slim figure
_NEAR, _LIKELY, _POSSIBLE = (0.5, 0.9), (0.7, 0.7), (1.15, 1.15)
_RAISED = 0.15  # that centre is a little high, since an object shares the picture with its plinth
_MIN_MIDDLE = 0.4  # the share of the middle that the object must cover
_ROUNDS = 3
_BESIDE = np.ones((3, 3), np.uint8)


class Certainty(IntEnum):
    """The grey levels of a mask."""

    AROUND = 0
    DOUBTFUL = 85
    """Of the object's colours, but so far out that it may be the room."""
    OBJECT = 170
    MIDDLE = 255
    """Where it must agree if the room does. A studio picture has no room, and none of this."""


def find_object(image: Image) -> Image:
    """A small mask with the RGB or grey image's proportions, of Certainty. It is never empty."""
    if (mask := on_backdrop(image)) is not None:
        return mask * np.uint8(Certainty.OBJECT)
    small = _shrunk(image, _CUT_SIDE)
    middle, mask = _within(small, *_MIDDLE), _cut(small, None)
    if mask[middle].mean() < _MIN_MIDDLE:
        # It has the colours of its surroundings, or fills the picture. The middle is still its own.
        mask = _cut(small, middle)
    zones = [middle, _within(small, *_NEAR)]
    levels = np.select(zones, [Certainty.MIDDLE, Certainty.OBJECT], Certainty.DOUBTFUL)
    return np.asarray(mask * levels, np.uint8)


def on_backdrop(image: Image) -> Image | None:
    """A small mask of what stands before a plain backdrop, or None if there is no such backdrop."""
    grey = to_grey(_shrunk(image, _BACKDROP_SIDE)).astype(np.float32)
    edges = np.abs(grey - cv2.blur(grey, (3, 3))) > _EDGE  # not the slope: backdrops are graded
    border = np.concatenate([edges[:3].ravel(), edges[:, :3].ravel(), edges[:, -3:].ravel()])
    if 1 - border.mean() < _PLAIN_BORDER:
        return None
    padded = np.pad(edges.view(np.uint8), 4)
    closed = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, _BESIDE, iterations=3)[4:-4, 4:-4]
    mask = _main_parts(closed.copy(), 0.1)
    return mask if mask.mean() > _MIN_AREA else None


def _within(image: Image, across: float, down: float) -> Array:
    """True for the pixels in an ellipse about the centre, of these shares of width and height."""
    y, x = (np.linspace(-1, 1, side, dtype=np.float32) for side in image.shape[:2])
    inside: Array = np.hypot(x / across, (y[:, None] + _RAISED) / down) < 1
    return inside


def _shrunk(image: Image, side: int) -> Image:
    return resize(image, *geometry.sized(image.shape[1], image.shape[0], side))


def _cut(small: Image, certain: Array | None) -> Image:
    """GrabCut (Rother et al. 2004): what has the colours of the middle and not of the border."""
    colour = small if small.ndim == 3 else cv2.cvtColor(small, cv2.COLOR_GRAY2RGB)
    labels = np.where(_within(small, *_LIKELY), cv2.GC_PR_FGD, cv2.GC_PR_BGD).astype(np.uint8)
    labels[~_within(small, *_POSSIBLE)] = cv2.GC_BGD
    labels[:2] = labels[-4:] = labels[:, :2] = labels[:, -2:] = cv2.GC_BGD
    if certain is not None:
        labels[certain] = cv2.GC_FGD
    cv2.setRNGSeed(1)  # for this thread; the same picture must give the same reference
    cv2.grabCut(colour, labels, None, None, None, _ROUNDS, cv2.GC_INIT_WITH_MASK)
    return _main_parts(cv2.morphologyEx(labels & 1, cv2.MORPH_OPEN, _BESIDE), 0.5)


def _main_parts(mask: Image, share: float) -> Image:
    """Filled, the parts with this share of the largest one's area. A ruler at the side is none."""
    contours = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    width = mask.shape[1]
    inner = [c for c in contours if 0.2 * width < c[:, 0, 0].mean() < 0.8 * width]
    areas = [cv2.contourArea(contour) for contour in inner]
    kept = [c for c, area in zip(inner, areas, strict=True) if area >= share * max(areas)]
    filled: Image = cv2.drawContours(np.zeros_like(mask), kept, -1, 1, cv2.FILLED)
    return filled
