"""Propose where a label may be: a cluster of small marks on a plain ground.

Marks are sought by morphology at several resolutions. That costs far less than running the text
network on a frame enlarged as much as labels need.
"""

import cv2
import numpy as np

from artglance.arrays import Array, Image
from artglance.imaging.resize import fit, to_grey

_SIDES = (1280, 640)  # the frame's long side at each resolution
_STROKE = np.ones((7, 7), np.uint8)  # marks thinner than this are print; the rest is ground
_CELL = 4  # pixels pooled into one cell of the score map
_FULL_STRENGTH = 4  # bolder marks are no likelier to be print
_MIN_SCORE = 0.12  # marks over roughness of the ground: lower proposes more brushwork
_MIN_CELLS = 12  # about two short words

Region = list[int]
"""Left, top, right and bottom."""


def propose_regions(image: Image, hints: list[Array]) -> list[Region]:
    """Boxes in the image's pixels, the most label-like first.

    `hints` are (4, 2) outlines where the text network suspects print too small for it.
    """
    grey = fit(to_grey(image), _SIDES[0])
    size = (max(1, grey.shape[1] // _CELL), max(1, grey.shape[0] // _CELL))
    scale = np.array([image.shape[1] / size[0], image.shape[0] / size[1]])
    score = np.zeros(size[::-1])
    for side in _SIDES:
        level = cv2.GaussianBlur(fit(grey, side), (3, 3), 0.6)
        for removal in (cv2.MORPH_CLOSE, cv2.MORPH_OPEN):  # dark print, then light print
            score = np.maximum(score, cv2.resize(_print_score(level, removal), size))
    for outline in hints:
        cv2.fillConvexPoly(score, (outline / scale).round().astype(np.int32), _FULL_STRENGTH)

    marked = (score > _MIN_SCORE).astype(np.uint8)
    # Growing the marks joins the lines of one label, and leaves a margin for the network.
    grown = cv2.dilate(marked, np.ones((7, 7), np.uint8))
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(grown)
    cells = np.bincount(labels.ravel(), marked.ravel(), count)
    weights = np.bincount(labels.ravel(), (score * marked).ravel(), count)
    small = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    ranked = []
    for label in np.flatnonzero(cells >= _MIN_CELLS):
        x, y, across, down = boxes[label, :4].tolist()
        edges = np.array([[x, y], [x + across, y + down]]) * scale
        merit = weights[label] / cells[label] ** 0.6 / _unevenness(small[y:, x:][:down, :across])
        ranked.append((merit, edges.round().astype(int).ravel().tolist()))
    return [region for _, region in sorted(ranked, reverse=True)]


def _print_score(grey: Image, removal: int) -> Array:
    """For each cell, how strong its thin marks are against the roughness of what lies under."""
    ground = cv2.morphologyEx(grey, removal, _STROKE)
    marks = cv2.absdiff(ground, grey)
    # Mouldings and shadows are thin too, but run one way. Print has strokes in every direction.
    dx, dy = (cv2.Sobel(marks, cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
    xx, xy, yy = (_pooled(a * b, 3) for a, b in ((dx, dx), (dx, dy), (dy, dy)))
    strength = np.sqrt(np.maximum((xx + yy) / 2 - np.hypot((xx - yy) / 2, xy), 0))
    strength -= 1.5 * np.percentile(strength[::4, ::4], 30)  # the camera's noise
    slopes = cv2.morphologyEx(_pooled(ground, 1), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    # The median passes over a label's own edge, but not over carving or brushwork all around.
    roughness = cv2.blur(slopes, (3, 3)) / 4 + cv2.medianBlur(slopes, 15) + 1
    score: Array = np.clip(strength, 0, _FULL_STRENGTH) / roughness
    return score


def _unevenness(patch: Image) -> float:
    """Most of a label is one tone. Most of a frame or a painting is not."""
    low, middle, high = np.percentile(patch, (25, 50, 75))
    return float((high - low) / (middle + 10) + 0.05)


def _pooled(values: Array, cells: int) -> Array:
    pooled: Array = cv2.blur(values, (_CELL * cells,) * 2)
    rows, columns = (min(_CELL // 2, side - 1) for side in pooled.shape)
    return pooled[rows::_CELL, columns::_CELL]
