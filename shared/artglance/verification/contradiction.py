"""How much a photo contradicts the reference that it is aligned with.

Whatever shares enough with a reference agrees with it: a copy, another printing, another work in
the same frame. So each small window that should agree is asked whether it does. Windows that the
photo shows too poorly to tell, or that something plain hides, say nothing either way.
"""

from dataclasses import dataclass

import numpy as np

from artglance import geometry
from artglance.arrays import Array, Image, ramp
from artglance.imaging.photo import Photo
from artglance.options import VerifyOptions
from artglance.reference import COLOUR, Reference
from artglance.verification.alignment import align, corrected
from artglance.verification.recolouring import recolouring
from artglance.verification.windows import Windows, match_windows

_SIDES = (112, 176)
_HOPELESS = 3
# How far the picture's middle reaches, where 1 is its edge, and how much it then counts.
_CORES, _CORE_WEIGHTS = np.array([0.18, 0.35]), np.array([0.6, 1])


@dataclass(frozen=True)
class Contradiction:
    """Each kind is a share of what rules a work out, so that they add up."""

    displaced: float
    """Parts that are there, but not quite in their place, as in any copy made by hand."""
    altered: float
    """Parts with detail other than the reference's."""
    replaced: float
    """A middle that is something else, whatever agrees around it."""
    recoloured: float
    """Colours that change, from part to part, as no light would change them."""
    spots: Array
    """(n, 3) x and y in the photo of each window, and from 0 to 1 how much it contradicts."""

    @property
    def total(self) -> float:
        return self.displaced + self.altered + self.replaced + self.recoloured


NONE = Contradiction(0, 0, 0, 0, np.empty((0, 3), np.float32))


def find_contradiction(
    photo: Photo, reference: Reference, picture: Image, homography: Array, options: VerifyOptions
) -> tuple[Contradiction, Array]:
    """Also gives back the homography from the picture to the photo, made more exact.

    A finer scale is added if the first leaves any doubt.
    """
    by_scale, found = [], NONE
    for side in _SIDES:
        pair = align(photo, picture, homography, side)
        if pair is None or (windows := match_windows(pair, picture.shape)) is None:
            break
        shares, by_window = _in_structure(windows, options)
        recoloured = 0.0
        if COLOUR in reference.channels:
            to_photo = homography @ geometry.scaling(*picture.shape[::-1])
            change = recolouring(photo, reference.channels[COLOUR], to_photo, windows)
            recoloured = (max(change.mean(), 0) / options.max_recolouring) ** 2
            by_window = np.maximum(by_window, min(recoloured, 1) * (change > change.mean()))
        by_scale.append([*shares, recoloured])
        places = geometry.project(homography @ pair.window, windows.placed)
        spots = np.column_stack([places, by_window])
        displaced, altered, replaced, recoloured = np.mean(by_scale, axis=0).tolist()
        found = Contradiction(displaced, altered, replaced, recoloured, spots)
        weights = windows.in_place.clip(0.1) ** 3
        better = corrected(pair, windows.centres, windows.placed, weights)
        homography = better if geometry.is_plausible(better, reference.corners) else homography
        if not options.doubt < found.total < _HOPELESS or pair.inside.size < 0.8 * side**2:
            break
    return found, homography


def _in_structure(windows: Windows, options: VerifyOptions) -> tuple[Array, Array]:
    """The shares that are displaced, altered and replaced, and (n,) how much each window adds."""
    best, in_place, seen = windows.best, windows.in_place, windows.query_contrast
    agrees = in_place > 0.5
    exposure = np.median((seen / (windows.reference_contrast + 0.2))[agrees]) if agrees.any() else 1
    expected = exposure * windows.reference_contrast
    fainter, bolder = np.minimum(seen, expected), np.maximum(seen, expected) + 0.1
    # A frame stands proud of the canvas, so the border moves with the viewer.
    inner = (1.3 - 1.2 * np.square(windows.places).max(axis=1)).clip(0, 1)

    # How much better a window that is clearly found fits out of its place than in it.
    strayed = np.log((1.05 - np.minimum(in_place, best)) / (1.05 - best)).clip(max=1)
    found = inner * (best - 0.55).clip(0) * ramp(seen, 0, 2)
    # Where both have detail of one boldness, how much of it differs.
    differs = 1 - in_place.clip(0)
    detailed = inner * ramp(fainter, 2, 6) * ramp(fainter / bolder, 0.3, 0.6) / 8
    # Rich detail with nothing of the reference in it. A person's outline is only an edge.
    foreign = ramp(windows.richness, 0.25, 0.4) * ramp(np.abs(in_place), 0.45, 0.25)
    foreign *= ramp(seen, 2, 5) * ramp(seen / (expected + 0.1), 0.2, 0.4)
    foreign *= ramp(windows.reference_contrast, 0.3, 0.8)  # a carved frame was wiped out of it

    # A copy differs everywhere, and what stands in the way does not: so the best half counts most.
    x, y = windows.places.T
    parts = np.vstack([np.ones_like(x), 2 * ramp(np.array([x, -x, y, -y]), -0.3, 0.3)])
    displaced = parts @ (found * strayed) / (parts @ found + 1) * windows.sharpness
    altered = parts @ (detailed * differs) / (parts @ detailed + 1) * windows.sharpness
    altered += 0.7 * (inner @ foreign) / (inner.sum() + 1)
    shares = np.array([displaced / options.max_displaced, altered / options.max_altered])
    displaced, altered = 0.4 * shares[:, 0] + 0.6 * shares[:, 1 + shares[:, 1:].sum(0).argmin()]

    cores = np.exp((x * x + y * y) / (-2 * _CORES[:, None] ** 2))
    middles = cores @ (foreign - ramp(in_place, 0.4, 0.6) / 2) / (cores.sum(axis=1) + 1)
    replaced = max(2 * (middles * _CORE_WEIGHTS).max() / options.max_replaced - 1, 0)
    by_window = np.maximum.reduce([foreign, 4 * found * strayed, 8 * detailed * differs - 0.3])
    return np.array([displaced, altered, replaced]), by_window.clip(0, 1)
