"""Pick an object's references from the frames of a walk around it."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, islice

import cv2
import numpy as np

from artglance import geometry
from artglance.arrays import Image
from artglance.features.multiview import extract_round
from artglance.features.query import QueryPasses
from artglance.imaging.photo import Photo
from artglance.imaging.resize import fit, resize, to_grey
from artglance.options import Options
from artglance.reference import Reference
from artglance.retrieval.direct import match_directly
from artglance.verification.multiview import verify_multiview

MAX_VIEWS = 12
_SECONDS = 0.4  # of which only the sharpest frame is looked at
_MAX_SIDE = 1600
_SHARPNESS_SIDE = 400
_BLURRED = 0.5  # of the sharpness of the last view
_COVERED = 0.65  # the share of a view that a frame must show, to add nothing to it
_OPTIONS = Options()
_COMPARED = 3
_ALL_ROUND = 4  # the fewest views that can go round


@dataclass(frozen=True)
class Walk:
    views: list[Image]
    """Sharp frames that differ, in the order of the walk."""
    breaks: list[float]
    """The seconds at which the object could not be followed from one view to the next."""
    closed: bool
    """Whether the walk came round to its first view."""

    @property
    def gap(self) -> str:
        """What to tell the curator, or "" if the walk left no gap."""
        if self.breaks:
            seconds = ", ".join(map(str, sorted({round(at) for at in self.breaks})))
            return (
                f"The object was lost from view at second {seconds}, so a side may be missing. "
                "Walk slowly, and keep it in the middle of the picture."
            )
        if not self.closed:
            return "The walk did not come round to where it began, so a side may be missing."
        return ""


@dataclass(frozen=True)
class _View:
    frame: Image
    reference: Reference
    area: float
    """How much of the frame matches itself, as a share."""


def pick_views(frames: Iterable[tuple[float, Image]]) -> Walk:
    """`frames` are upright RGB pictures, each after its time in seconds. Few are held at once."""
    views: list[_View] = []
    breaks, closed, least_sharpness = [], False, 0.0
    for sharpness, at, frame in _sharpest(frames):
        if sharpness <= least_sharpness:
            least_sharpness *= 0.9  # a plainer side is not a blurred one
            continue
        seen = _seen(frame, [view.reference for view in views])
        shares = [area / view.area for area, view in zip(seen, views, strict=True)]
        # A frame that lies between the last view and the first, and not on the way back.
        closed |= len(views) >= _ALL_ROUND and min(shares[0], shares[-1]) > max(shares[1:-1])
        if max(shares, default=0) > _COVERED:
            continue
        reference = extract_round(frame)
        if not (area := _seen(frame, [reference])[0]):
            continue  # it could not be recognized even from itself
        if views and not any(shares):
            breaks.append(at)
        least_sharpness = _BLURRED * sharpness
        views.append(_View(frame, reference, area))
        if len(views) == 2 * MAX_VIEWS:  # bounds the memory and the time that each frame takes
            views = _thinned(views)
    return Walk([view.frame for view in _thinned(views)], breaks, closed)


def _thinned(items: list[_View]) -> list[_View]:
    kept = np.linspace(0, len(items) - 1, min(len(items), MAX_VIEWS)).round().astype(int)
    return [items[at] for at in kept]


def _sharpest(frames: Iterable[tuple[float, Image]]) -> Iterator[tuple[float, float, Image]]:
    """The sharpness, time and pixels of the best frame of each moment."""
    for _, moment in groupby(frames, lambda frame: math.floor(frame[0] / _SECONDS)):
        rated = ((_sharpness(frame), at, frame) for at, frame in moment)
        sharpness, at, frame = max(rated, key=lambda each: each[0])
        yield sharpness, at, fit(frame, _MAX_SIDE)


def _sharpness(frame: Image) -> float:
    """The fine contrast of the middle, in the direction that has the least."""
    grey = to_grey(resize(frame, *geometry.sized(frame.shape[1], frame.shape[0], _SHARPNESS_SIDE)))
    top, left = (side // 4 for side in grey.shape)
    middle = grey[top:-top, left:-left]
    return min(
        float(cv2.Sobel(middle, cv2.CV_32F, *way, ksize=1).std()) for way in ((2, 0), (0, 2))
    )


def _seen(frame: Image, references: list[Reference]) -> list[float]:
    """The share of each reference's image that the frame matches, for the few that it is like."""
    areas, photo = [0.0] * len(references), Photo(frame)
    query = next(QueryPasses(photo, "main", _OPTIONS, lambda _: False).for_objects())
    for candidate in islice(
        match_directly(query, dict(enumerate(references))).candidates(0), _COMPARED
    ):
        found = verify_multiview(photo, candidate, references[candidate.reference], (), _OPTIONS)
        if found and found.detail >= _OPTIONS.naming_detail:
            hull = cv2.convexHull(found.pairs[:, 0].astype(np.float32))
            areas[candidate.reference] = cv2.contourArea(hull)
    return areas
