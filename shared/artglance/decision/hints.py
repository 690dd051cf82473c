"""Why a photo may have matched nothing."""

from collections.abc import Sequence

import cv2
import numpy as np

from artglance import geometry
from artglance.arrays import Image
from artglance.imaging.photo import Photo
from artglance.results import Hint, Suggestion

_SIDE = 240
_DARK = 45  # the grey level that the brightest parts of a dark photo stay under
_WHITE, _GLARING = 250, 0.15  # and the share of the middle that glare burns out
_CONTRAST = 14  # grey levels over a few pixels, under which a photo is blank, not blurred
_CRISP = 0.33  # of an edge's height that one pixel spans, in the most blurred direction
_FAR = 0.06  # of the photo, under which a painting is too small to make out


def hint_for(photo: Photo, suggestions: Sequence[Suggestion]) -> Hint | None:
    reasons = {suggestion.reason for suggestion in suggestions}
    if "look_alike" in reasons:
        return "look_alikes"
    grey = photo.grey(*geometry.sized(photo.width, photo.height, _SIDE))
    height, width = grey.shape
    middle = grey[height // 4 : -height // 4, width // 4 : -width // 4]
    if _top(grey) < _DARK:
        return "too_dark"
    if _GLARING < (middle >= _WHITE).mean() > 2 * (grey >= _WHITE).mean():
        return "glare"
    if _is_blurred(grey):
        return "blurred"
    if _is_far(grey):
        return "too_far"
    return "off_centre" if "to_the_side" in reasons else None


def _top(grey: Image) -> int:
    """The grey level that few pixels pass."""
    counts = cv2.calcHist([grey], [0], None, [256], [0, 256]).cumsum()
    return int(counts.searchsorted(0.996 * grey.size))


def _is_blurred(grey: Image) -> bool:
    def step(down: int, right: int) -> int:
        moved = grey[5 + down :, 5 + right :][: grey.shape[0] - 10, : grey.shape[1] - 10]
        return _top(cv2.absdiff(grey[5:-5, 5:-5], moved))

    steps = [(step(y, x), step(4 * y, 4 * x)) for y, x in ((0, 1), (1, 0), (1, 1), (1, -1))]
    return any(wide > _CONTRAST and narrow < _CRISP * wide for narrow, wide in steps)


def _is_far(grey: Image) -> bool:
    """Whether the middle of the photo is bare wall with something small on it."""
    edges = cv2.morphologyEx(cv2.Canny(grey, 40, 100), cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(edges)
    height, width = grey.shape
    central = (
        np.flatnonzero(
            np.bincount(labels[height // 3 : -height // 3, width // 3 : -width // 3].ravel())[1:]
        )
        + 1
    )
    largest = (stats[central, cv2.CC_STAT_WIDTH] * stats[central, cv2.CC_STAT_HEIGHT]).max(
        initial=0
    )
    return bool(0.001 < largest / grey.size < _FAR)
