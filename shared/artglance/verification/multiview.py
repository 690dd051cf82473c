"""Verify one view of an object in the round: how much of its own surface the photo shares."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from artglance import geometry
from artglance.arrays import Array, Image
from artglance.features.local import map_keypoints
from artglance.imaging.photo import Photo
from artglance.imaging.resize import resize
from artglance.options import VerifyOptions
from artglance.reference import FINE_PICTURE, OBJECT_MASK, Reference
from artglance.retrieval.shortlist import Candidate
from artglance.verification.initial_pose import points
from artglance.verification.object_outline import outline_around
from artglance.verification.propagation import Patches, centres, first_of_each, propagate
from artglance.verification.surface import shared_surface
from artglance.verification.verifier import Verification

_SIDES = (120, 220, 440)  # of the comparisons before that at the picture's own size
_ENOUGH = 0.8  # of the ample detail, since each further comparison costs more than a flat one
_PROMISING = 0.15  # the shared detail that earns a second round
_SEEDS, _SEED_SPACING = 40, 12
_AXIS_REACH = 6  # how far out a feature's axes count as points of their own, in its sizes
_SAME_SPOT = 0.04  # of the object's size, within which two views show one part of it


@dataclass(frozen=True)
class _Links:
    """Keypoints of the picture paired with keypoints of the photo, the best first."""

    stored: Array
    """(n, 3) complex64, as in Features."""
    seen: Array

    def __getitem__(self, which: Array) -> "_Links":
        return _Links(self.stored[which], self.seen[which])

    def joined(self, other: "_Links") -> "_Links":
        return _Links(np.vstack([self.stored, other.stored]), np.vstack([self.seen, other.seen]))

    def spread(self) -> "_Links":
        """The best in each part of the picture, so that one busy spot does not take them all."""
        parts = points(self.stored[:, 0]).astype(np.intp) // _SEED_SPACING
        return self[first_of_each(parts)[:_SEEDS]]


def verify_multiview(
    photo: Photo,
    candidate: Candidate,
    reference: Reference,
    quads: Sequence[Array],
    options: VerifyOptions,
) -> Verification | None:
    picture, mask = reference.picture(FINE_PICTURE), reference.picture(OBJECT_MASK)
    if picture is None or mask is None or not len(candidate.votes.weights):
        return None
    votes = candidate.votes[np.argsort(-candidate.votes.weights)]
    voted = seeds = _Links(votes.stored, votes.query).spread()
    best, detail = None, 0.0
    finest = math.sqrt(picture.size)
    sides = [side for side in _SIDES if side < 0.9 * finest] + [finest]
    # A second round starts from what the first has found, at the angle that this has shown.
    for done, side in enumerate([*sides, 0.7 * finest, finest]):
        if detail > _ENOUGH * options.ample_detail or (done >= len(sides) and detail < _PROMISING):
            break
        size = geometry.sized(picture.shape[1], picture.shape[0], side)
        if followed := _follow(photo, picture, seeds, size):
            patches, links = followed
            seeds = links.spread().joined(voted)
            levels = cv2.resize(mask, size, interpolation=cv2.INTER_NEAREST)
            shared, counted = shared_surface(patches, levels, options)
            if shared > detail:
                best, detail = links[counted], shared
    if best is None:
        return None
    corners = reference.corners
    stored = (points(best.stored[:, 0]) - corners[0]) / (corners[2] - corners[0])
    pairs = np.array([stored, points(best.seen[:, 0])]).swapaxes(0, 1)
    mask = cv2.resize(mask, picture.shape[::-1], interpolation=cv2.INTER_NEAREST)
    turn = complex(*_mean_pose(best)[:2, 1]) / 1j
    outline = outline_around(mask, best.stored[:, 0], best.seen[:, 0], turn)
    # No one map aligns a solid, so it has neither a homography nor an overall correlation.
    return Verification(outline, pairs, detail, 0)


def pooled(views: Iterable[Verification]) -> Verification:
    """The best view of an object, with what the others add in other parts of it."""
    best, *others = sorted(views, key=lambda view: -view.detail)
    detail, known = best.detail, best.pairs[:, 1]
    reach = _SAME_SPOT * math.sqrt(geometry.area(best.outline))
    for other in others:
        places = other.pairs[:, 1]
        if geometry.shared_area(best.outline, other.outline):
            apart = np.linalg.norm(places[:, None] - known, axis=2).min(axis=1) > reach
            detail, known = detail + other.detail * float(apart.mean()), np.vstack([known, places])
    return replace(best, detail=detail)


def _mean_pose(links: _Links) -> Array:
    """The (3, 3) affine map from the picture to the photo that fits best."""
    origins, spans = [], []
    for keypoints in (links.stored, links.seen):
        origin = keypoints[:, 0].mean()
        span = (keypoints - [origin, 0, 0]) * [1, _AXIS_REACH, _AXIS_REACH]
        origins.append([origin.real, origin.imag])
        spans.append(points(span.astype(np.complex64)))
    pose = np.eye(3)
    pose[:2, :2] = np.linalg.lstsq(spans[0], spans[1], rcond=None)[0].T
    pose[:2, 2] = origins[1] - pose[:2, :2] @ origins[0]
    return pose


def _follow(
    photo: Photo, picture: Image, seeds: _Links, size: tuple[int, int]
) -> tuple[Patches, _Links] | None:
    """What the seeds grow to when the picture has this size, as patches and as links."""
    pose = _mean_pose(seeds)
    if np.linalg.det(pose) <= 0:
        return None
    scale, margin = np.divide(picture.shape[::-1], size), max(size) // 8
    to_picture = geometry.scaling(*scale, *scale / 2)
    to_photo = pose @ geometry.scaling(*scale, *(-margin * scale))
    query = photo.view(to_photo, size[0] + 2 * margin, size[1] + 2 * margin)
    to_photo = to_photo @ geometry.scaling(1, 1, 0.5, 0.5)

    stored, seen = (
        points(map_keypoints(np.linalg.inv(outwards), keypoints)).reshape(-1, 3, 2)
        for outwards, keypoints in ((to_picture, seeds.stored), (to_photo, seeds.seen))
    )
    # Each seed starts twice: shaped as its own axes say, and as the pose does.
    own = np.linalg.solve(stored[:, 1:], seen[:, 1:]).swapaxes(1, 2)
    shapes = own, np.broadcast_to(np.eye(2), own.shape)
    maps = np.vstack([np.dstack([shape, seen[:, 0]]) for shape in shapes])
    patches = propagate(resize(picture, *size), query, np.tile(stored[:, 0], (2, 1)), maps)
    if patches is None:
        return None
    patches = patches[np.argsort(-patches.agreement)]
    stored = np.tile(np.array([0, 1, 1j], np.complex64), (len(patches.cells), 1))
    stored[:, 0] = centres(patches.cells) @ [1, 1j]
    seen = (patches.maps[:, 0] + 1j * patches.maps[:, 1])[:, [2, 0, 1]].astype(np.complex64)
    return patches, _Links(map_keypoints(to_picture, stored), map_keypoints(to_photo, seen))
