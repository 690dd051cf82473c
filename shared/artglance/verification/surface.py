"""How much of an object's own surface the matched patches show.

The mask is only a guess, and takes in some plinth or room. So only its core can confirm the
object, and its rim and its foot can at most double that. Agreement that is denser around the object
than at its heart belongs to the place, whatever stands there now.
"""

import cv2
import numpy as np

from artglance.arrays import Array
from artglance.features.foreground import Certainty
from artglance.options import VerifyOptions
from artglance.verification.propagation import PATCH, STEP, Patches, supported

_CHANCE = 0.2  # the agreement that a patch and its neighbours must pass to count at all
# Puts the sum over patches on the scale of a flat work's shared detail. At this, two like busts in
# one studio's light stay just under a name, and unrelated objects under a quarter of one.
_WORTH = 0.48
_RIM = 6  # pixels from the silhouette, within which a patch also sees what lies behind
_GROUND = 0.8  # of the mask's height, from which it is taken for surroundings
_TELLING = 0.15  # the surroundings' agreement, against the core's, from which they are weighed
_HEARTLESS = 0.6  # what is left of that when nothing agrees in the middle of a picture of a room
_CELLS = np.s_[PATCH // 2 : 1 - PATCH // 2 : STEP]


def shared_surface(patches: Patches, mask: Array, options: VerifyOptions) -> tuple[float, Array]:
    """Shared detail, and which of the patches add to it. `mask` holds each pixel's Certainty."""
    inside = (mask > 0).view(np.uint8)
    depth = cv2.distanceTransform(np.pad(inside, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
    depth = (depth - cv2.distanceTransform(1 - inside, cv2.DIST_L2, 3))[_CELLS, _CELLS]
    rows = mask.any(axis=1).cumsum()
    down = (rows / max(rows[-1], 1))[_CELLS, None]

    at, agreement = tuple(patches.cells.T[::-1]), np.zeros(depth.shape, np.float32)
    agreement[at] = np.maximum(supported(patches) - _CHANCE, 0)
    counted = ((agreement > 0) & (depth > 0))[at]
    core = (
        (mask[_CELLS, _CELLS] >= Certainty.OBJECT)
        & (depth > _RIM)
        & (down < 1 - options.object_foot)
    )
    if not (own := float(agreement[core].sum())) or not counted.any():
        return 0, counted
    heart = (mask[_CELLS, _CELLS] == Certainty.MIDDLE) & core
    around = agreement[(depth < -_RIM) | (down > _GROUND)]
    if (
        heart.any()
        and around.sum() > _TELLING * own
        and agreement[heart].mean() < options.object_heart * around.mean()
    ):
        return 0, counted
    worth = _WORTH * (_HEARTLESS if heart.any() and not agreement[heart].any() else 1)
    return worth * (own + min(own, float(agreement[(depth > 0) & ~core].sum()))), counted
