"""Verify a flat work by its pixels: align it ever more finely, and stop once it is clear."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from artglance import geometry
from artglance.arrays import Array, Image
from artglance.imaging.photo import Photo
from artglance.options import VerifyOptions
from artglance.reference import Reference
from artglance.retrieval.shortlist import Candidate
from artglance.verification.alignment import AlignedPair, align, refine
from artglance.verification.contradiction import NONE, find_contradiction
from artglance.verification.initial_pose import initial_poses, points
from artglance.verification.photometric import PhotometricScore, score
from artglance.verification.verifier import Verification

# The side of each comparison, its most rounds of refinement, and the detail that earns the next.
_SCALES = ((56, 4, 0.25), (104, 3, 0.35), (176, 2, 0.35))
_BLURRED_SIDE = 36
_IN_PLACE = 0.45  # the correlation above which refining gains little
_RESEMBLING = 0.25  # and above which the edges, at least, agree
_MIN_GAIN = 0.02
_WEIGHTY = 40  # the score of votes that deserve a second, finer comparison


def verify_planar(
    photo: Photo,
    candidate: Candidate,
    reference: Reference,
    quads: Sequence[Array],
    options: VerifyOptions,
) -> Verification | None:
    if (picture := reference.picture()) is None:
        return None
    votes, corners, best = candidate.votes, reference.corners, None
    persist = bool(votes.weights.sum() > _WEIGHTY)
    boxes = geometry.corners(*picture.shape[::-1]), corners
    for pose in initial_poses(candidate, boxes, quads, options.snap_distance):
        found = _coarse_to_fine(photo, picture, pose, options, persist)
        persist = False
        if found and geometry.is_plausible(found[0], corners):
            best = found if not best or found[1] > best[1] else best
            if best[1] > options.ample_detail:
                break
    if not best:
        return None
    homography, detail, correlation = best
    stored = (points(votes.stored[:, 0]) - corners[0]) / (corners[2] - corners[0])
    pairs = np.array([stored, points(votes.query[:, 0])]).swapaxes(0, 1)
    against = NONE
    if detail >= options.naming_detail:
        against, homography = find_contradiction(photo, reference, picture, homography, options)
    outline = geometry.project(homography, corners)
    return Verification(outline, pairs, detail, correlation, against, homography)


def _coarse_to_fine(
    photo: Photo, picture: Image, homography: Array, options: VerifyOptions, persist: bool
) -> tuple[Array, float, float] | None:
    """The best homography, the most shared detail at any scale, and the first scale's correlation.

    With `persist`, nothing at the first scale is no reason to stop: what shows between two people
    is too small to be seen there.
    """
    scores: list[PhotometricScore] = []
    enough = options.ample_detail
    for side, rounds, needed in _SCALES:
        if (aligned := _best_alignment(photo, picture, homography, side, rounds, options)) is None:
            break
        pair, found = aligned
        promising = found.detail > needed or found.correlation > 2 * _RESEMBLING
        if promising and all(found.detail >= 0.7 * coarser.detail for coarser in scores):
            homography = pair.homography
        promising |= persist and not scores
        scores.append(found)
        if found.detail > enough or not promising or pair.inside.size < 0.8 * side**2:
            break
    if not scores:
        return None
    detail = max(each.detail for each in scores)
    if detail < enough and scores[0].correlation > _RESEMBLING:
        # The photo may be too blurred to have any detail at those scales.
        small = align(photo, picture, homography, _BLURRED_SIDE)
        detail = max(detail, score(small, options).detail if small else 0)
    return homography, detail, scores[0].correlation


def detail_density(
    photo: Photo, picture: Image, homography: Array, side: float, options: VerifyOptions
) -> float:
    """Shared detail as a percentage of the pixels compared, at `side` and at half of it."""
    detail, pixels, thorough = 0.0, 1, replace(options, ample_detail=math.inf, spot_detail=math.inf)
    for size in (max(round(side / 2), _BLURRED_SIDE), max(round(side), _BLURRED_SIDE)):
        if aligned := _best_alignment(photo, picture, homography, size, 3, thorough):
            pair, found = aligned
            homography = pair.homography
            detail += found.detail
            pixels += int(pair.inside.sum())
    return 1e4 * detail / pixels


def _best_alignment(
    photo: Photo, picture: Image, homography: Array, side: int, rounds: int, options: VerifyOptions
) -> tuple[AlignedPair, PhotometricScore] | None:
    """The best within some rounds of refinement."""
    best, best_merit = None, 0.0
    for remaining in reversed(range(rounds)):
        if (pair := align(photo, picture, homography, side)) is None:
            break
        found = score(pair, options)
        gain = found.correlation + found.detail / 10 - best_merit
        if gain > 0:
            best, best_merit = (pair, found), best_merit + gain
        clear = found.detail > options.ample_detail and found.correlation > _IN_PLACE
        if clear or not remaining or gain < _MIN_GAIN or (better := refine(pair)) is None:
            break
        homography = better
    return best
