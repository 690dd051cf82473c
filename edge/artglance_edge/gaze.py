"""Which detail of the painting in view the visitor's gaze rests on."""

from __future__ import annotations

import cv2
import numpy as np

from artglance import details, geometry
from artglance.arrays import Array
from artglance.results import Match

DWELL_SECONDS = 1.0
_LEAVE_SECONDS = 0.5  # a glance away, or a shake of the head, leaves the detail shown
_SLACK = 0.02  # of the frame's width: nobody holds their head still on a small spot


class Gaze:
    """The gaze is the middle of the frame, unless an eye tracker sets `point`."""

    def __init__(self) -> None:
        self.point = (0.5, 0.5)
        """In shares of the frame's width and height."""
        self.detail: int | None = None
        """The index of the detail to show."""
        self._match: Match | None = None
        self._outlines: dict[int, Array] = {}
        self._aimed: int | None = None
        self._since = 0.0

    def update(
        self, match: Match | None, outline: Array | None, size: tuple[int, int], now: float
    ) -> None:
        """`outline` is where the match has moved to, in a frame of that width and height."""
        if match is not self._match:
            if not (match and self._match and match.painting == self._match.painting):
                self.detail = self._aimed = None
            self._match, self._outlines = match, details.locate(match) if match else {}
        aimed = None
        if match and self._outlines and outline is not None:
            back = cv2.getPerspectiveTransform(outline.astype(np.float32), match.outline)
            gaze = geometry.project(back, np.array([self.point], np.float32) * size)
            aimed = self._under(gaze[0].tolist(), _SLACK * size[0])
        if aimed != self._aimed or now < self._since:
            self._aimed, self._since = aimed, now
        if now - self._since >= (_LEAVE_SECONDS if aimed is None else DWELL_SECONDS):
            self.detail = aimed

    def _under(self, point: list[float], slack: float) -> int | None:
        """The smallest, where one lies within another."""
        hit = [
            index
            for index, outline in self._outlines.items()
            if cv2.pointPolygonTest(outline, tuple(point), True) >= -slack
        ]
        return min(hit, key=lambda index: cv2.contourArea(self._outlines[index]), default=None)
