"""Follow a recognized painting from frame to frame, for a fraction of what recognition costs.

A small patch of the frame that was recognized is sought in each later one: by correlation for the
shift, then by inverse compositional alignment for the homography. The
patch never changes, so errors do not add up.
"""

import cv2
import numpy as np

from artglance import geometry
from artglance.arrays import Array
from artglance.imaging.resize import halve, to_grey
from artglance_edge.frames import Frame

_SIDE = 28  # of the patch, were it square
_REACH = 10  # patch pixels that it may move between frames: a third of the painting
_INSET = 0.08  # of the visible part, left out so that the patch can move without leaving the frame
_STEPS = 3
_PEAK = 0.1  # of correlation, below the best
_SETTLED = 0.1  # patch pixels
_DAMPING = 0.002  # holds back motions that the patch cannot show, such as along its stripes


class Tracker:
    def __init__(self, frame: Frame, outline: Array) -> None:
        """`outline` is the painting's (4, 2) corners in `frame`, and may reach outside it."""
        self.outline = outline
        self._shape = frame.plane.shape[:2]
        limits = (frame.width, frame.height)
        low, high = outline.min(axis=0).clip(0, limits), outline.max(axis=0).clip(0, limits)
        low, span = low + _INSET * (high - low), np.maximum((1 - 2 * _INSET) * (high - low), 8)
        self._size = width, height = geometry.sized(span[0], span[1], _SIDE)
        self._to_frame = geometry.scaling(span[0] / width, span[1] / height, low[0], low[1])
        self._corners = geometry.project(np.linalg.inv(self._to_frame), outline)

        window, inner = self._window(frame), np.s_[_REACH:-_REACH, _REACH:-_REACH]
        self._patch = np.ascontiguousarray(window[inner])
        self._values = _standardized(self._patch)
        scale = float(self._patch.std()) + 1e-3
        dy, dx = (slope[inner].ravel() / scale for slope in np.gradient(window))
        # Centred, and scaled so that each of the eight parameters moves an edge by about a pixel.
        radius = _SIDE / 2
        self._centring = geometry.scaling(1 / radius, 1 / radius, -width / _SIDE, -height / _SIDE)
        self._uncentring = np.linalg.inv(self._centring)
        y, x = (
            np.mgrid[:height, :width].reshape(2, -1) + 0.5 - [[height / 2], [width / 2]]
        ) / radius
        radial = x * dx + y * dy
        slopes = np.array([x * dx, y * dx, dx, x * dy, y * dy, dy, -x * radial, -y * radial])
        normal = slopes @ slopes.T
        normal += (_DAMPING * np.trace(normal) + 1e-6) * np.eye(8)
        self._solver = (np.linalg.solve(normal, slopes) / radius).astype(np.float32)

    def follow(self, frame: Frame, min_correlation: float) -> bool:
        """Move `outline` to where the painting is now. False, and no move, if it is not found."""
        if frame.plane.shape[:2] != self._shape:
            return False
        window = self._window(frame)
        scores = cv2.matchTemplate(window, self._patch, cv2.TM_CCOEFF_NORMED)
        to_window = geometry.scaling(1, 1, *cv2.minMaxLoc(scores)[3])
        for _ in range(_STEPS):
            values = _standardized(geometry.warp(window, to_window, *self._size))
            step = self._solver @ (values - self._values)
            # To first order, the inverse of the small motion that would make the patch look so.
            back = np.eye(3) - np.append(step, 0).reshape(3, 3)
            to_window = to_window @ self._uncentring @ back @ self._centring
            if np.abs(step).max() * _SIDE / 2 < _SETTLED:
                break
        if values @ self._values < min_correlation * len(values):
            return False
        to_frame = self._to_frame @ geometry.scaling(1, 1, -_REACH, -_REACH) @ to_window
        if not geometry.is_plausible(to_frame, self._corners):
            return False
        self._to_frame, self.outline = to_frame, geometry.project(to_frame, self._corners)
        return True

    def seek(self, frame: Frame) -> tuple[Array, float]:
        """The (2,) shift, in the frame's pixels, at which the patch fits best, and how well."""
        if frame.plane.shape[:2] != self._shape:
            return np.zeros(2, np.float32), 0
        scores = cv2.matchTemplate(self._window(frame), self._patch, cv2.TM_CCOEFF_NORMED)
        # The mean of the peak, since slow motion is less than a pixel of the patch.
        weights = np.maximum(scores - scores.max() + _PEAK, 0)
        place = np.indices(scores.shape)[::-1].reshape(2, -1) @ weights.ravel() / weights.sum()
        return (self._to_frame[:2, :2] @ (place - _REACH)).astype(np.float32), float(scores.max())

    def _window(self, frame: Frame) -> Array:
        """The patch's last place and its surroundings, as float32. Only these pixels are read."""
        width, height = (2 * (side + 2 * _REACH) for side in self._size)
        to_frame = self._to_frame @ geometry.scaling(0.5, 0.5, -_REACH, -_REACH)
        samples = to_grey(geometry.warp(frame.plane, to_frame, width, height))
        window: Array = cv2.GaussianBlur(halve(samples).astype(np.float32), (3, 3), 0)
        return window


class ObjectTracker:
    """Follows an object in the round, whose looks change as the visitor walks around it.

    No homography fits it, so only its shift is followed, and its patch is renewed as it turns.
    Errors do add up, until the next recognition.
    """

    def __init__(self, frame: Frame, outline: Array) -> None:
        self.outline = outline
        self._tracker = Tracker(frame, outline)

    def follow(self, frame: Frame, min_correlation: float) -> bool:
        shift, correlation = self._tracker.seek(frame)
        if correlation < min_correlation:
            return False
        self.outline = self.outline + shift
        self._tracker = Tracker(frame, self.outline)
        return True


def _standardized(patch: Array) -> Array:
    """Flat, with mean 0 and deviation 1, so that the camera's exposure may change."""
    mean, deviation = cv2.meanStdDev(patch)
    values: Array = (patch.ravel() - mean.item()) / (deviation.item() + 1e-3)
    return values
