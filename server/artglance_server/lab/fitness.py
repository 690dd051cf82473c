"""How well a descriptor matches two pictures under a known homography: the F-measure."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from artglance import geometry
from artglance.arrays import Array, Image
from artglance.features import descriptor, local
from artglance.features.descriptor import Weighting
from artglance.imaging.resize import resize, to_grey
from artglance.simulation.photos import CameraConditions, simulate

_MAX_OFFSET = 1.0  # in keypoint scales, between two keypoints that are the same
_MAX_SCALE_RATIO = 1.4
_MIN_CORRESPONDENCES = 10
_RECALLS = np.linspace(0.05, 0.95, 19)
_SIDE = 240
_PHOTO_SIDES = (160, 240, 360)  # recognition looks at a photo at several sizes
_KEYPOINTS = 250
_DIFFICULTY = 1


@dataclass(frozen=True)
class Pair:
    first: Array
    """The patches of one picture, as `local.find_patches` gives them."""
    second: Array
    same: tuple[Array, ...]
    """The numbers of the first's and the second's keypoints that correspond."""

    @classmethod
    def of(cls, first: Image, second: Image, homography: Array, count: int) -> "Pair | None":
        """From two grey images and the map from one to the other. None if too little is shared."""
        (known, known_patches), (seen, seen_patches) = (
            local.find_patches(grey, count) for grey in (first, second)
        )
        known = local.Features(known, known).mapped(homography).keypoints
        known_scale, seen_scale = (
            np.sqrt(np.abs((keypoints[:, 1].conj() * keypoints[:, 2]).imag))
            for keypoints in (known, seen)
        )
        near = np.abs(known[:, :1] - seen[:, 0]) < _MAX_OFFSET * seen_scale
        alike = np.abs(np.log(known_scale[:, None] / seen_scale)) < np.log(_MAX_SCALE_RATIO)
        same = np.nonzero(near & alike)
        enough = len(same[0]) >= _MIN_CORRESPONDENCES
        return cls(known_patches, seen_patches, same) if enough else None

    def f_measure(self, weighting: Weighting) -> float:
        """Two descriptors match when nearer than a threshold. This is F at the best threshold."""
        first, second = (descriptor.histograms(p, weighting) for p in (self.first, self.second))
        likeness = first @ second.T
        true = likeness[self.same]
        thresholds = np.quantile(true, _RECALLS, method="lower")
        matched, correct = (_at_least(values, thresholds) for values in (likeness, true))
        return float(np.max(2 * correct / (matched + len(true))))


def _at_least(values: Array, thresholds: Array) -> Array:
    """How many values reach each of the ascending thresholds."""
    kept = np.sort(values[values >= thresholds[0]])
    return np.asarray(len(kept) - kept.searchsorted(thresholds))


def simulated_pair(picture: Image, rng: np.random.Generator) -> Pair | None:
    """A picture at about the size at which it is indexed, and a visitor's photo of it."""
    grey = to_grey(picture)
    view = simulate(grey, CameraConditions.random(rng, _DIFFICULTY), rng)
    known, to_known = _shrunk(grey, _SIDE)
    seen, to_seen = _shrunk(view.photo, rng.choice(_PHOTO_SIDES))
    return Pair.of(known, seen, to_seen @ view.homography @ np.linalg.inv(to_known), _KEYPOINTS)


def _shrunk(grey: Image, side: int) -> tuple[Image, Array]:
    height, width = grey.shape
    size = geometry.sized(width, height, side)
    return resize(grey, *size), geometry.scaling(size[0] / width, size[1] / height)


def mean_f_measure(pairs: Sequence[Pair], weighting: Weighting) -> float:
    return float(np.mean([pair.f_measure(weighting) for pair in pairs]))
