"""Let the pixels decide: align a candidate ever more finely, and stop once it is clear."""

from __future__ import annotations

import math
from dataclasses import dataclass

from artglance import geometry
from artglance.arrays import Array, Image
from artglance.imaging.photo import Photo
from artglance.verification.alignment import Overlay, lay, nudged
from artglance.verification.photometric import Evidence, weigh

# The side of each comparison, its most rounds of nudging, and the detail that earns the next.
_STAGES = ((56, 4, 0.25), (104, 3, 0.35), (176, 2, 0.35))
_BLURRED_SIDE = 36
_IN_PLACE = 0.45  # the correlation above which nudging gains little
_RESEMBLING = 0.25  # and above which the edges, at least, agree
_MIN_GAIN = 0.02


@dataclass(frozen=True)
class Finding:
    homography: Array
    """(3, 3) from the reference's picture to the photo."""
    detail: float
    """The most shared detail at any size."""
    correlation: float
    """At the first size."""
    span: float
    """The side of a square as large as the picture is in the photo."""


def verify(
    photo: Photo, picture: Image, homography: Array, enough: float, persist: bool = False
) -> Finding | None:
    """Compare at growing sizes until the shared detail is `enough`, or clearly never will be.

    With `persist`, nothing at the first size is no reason to stop: what shows between two people
    is too small to be seen there.
    """
    seen: list[Evidence] = []
    for side, rounds, needed in _STAGES:
        if (aligned := _align(photo, picture, homography, side, rounds, enough)) is None:
            break
        overlay, evidence = aligned
        promising = evidence.detail > needed or evidence.correlation > 2 * _RESEMBLING
        if promising and all(evidence.detail >= 0.7 * coarser.detail for coarser in seen):
            homography = overlay.homography
        promising |= persist and not seen
        seen.append(evidence)
        if evidence.detail > enough or not promising or overlay.inside.size < 0.8 * side**2:
            break
    if not seen:
        return None
    detail = max(evidence.detail for evidence in seen)
    if detail < enough and seen[0].correlation > _RESEMBLING:
        # The photo may be too blurred to have any detail at those sizes.
        small = lay(photo, picture, homography, _BLURRED_SIDE)
        detail = max(detail, weigh(small).detail if small else 0)
    outline = geometry.project(homography, geometry.corners(*picture.shape[::-1]))
    return Finding(homography, detail, seen[0].correlation, math.sqrt(geometry.area(outline)))


def density(photo: Photo, picture: Image, homography: Array, side: float) -> float:
    """Shared detail as a percentage of the pixels compared, at `side` and at half of it."""
    detail, pixels = 0.0, 1
    for size in (round(side / 2), round(side)):
        if aligned := _align(photo, picture, homography, max(size, _BLURRED_SIDE), 3, math.inf):
            overlay, evidence = aligned
            homography = overlay.homography
            detail += evidence.detail + evidence.excess
            pixels += int(overlay.inside.sum())
    return 1e4 * detail / pixels


def _align(
    photo: Photo, picture: Image, homography: Array, side: int, rounds: int, enough: float
) -> tuple[Overlay, Evidence] | None:
    """The best overlay within some rounds of nudging."""
    best, best_merit = None, 0.0
    for remaining in reversed(range(rounds)):
        if (overlay := lay(photo, picture, homography, side)) is None:
            break
        evidence = weigh(overlay)
        gain = evidence.correlation + evidence.detail / 10 - best_merit
        if gain > 0:
            best, best_merit = (overlay, evidence), best_merit + gain
        clear = evidence.detail > enough and evidence.correlation > _IN_PLACE
        if clear or not remaining or gain < _MIN_GAIN or (better := nudged(overlay)) is None:
            break
        homography = better
    return best
