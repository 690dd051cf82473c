"""Verify a photo of a small part of a flat work, against the finer picture kept for that."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from artglance import geometry
from artglance.arrays import Array, ramp
from artglance.imaging.photo import Photo
from artglance.options import VerifyOptions
from artglance.reference import FINE_PICTURE, PICTURE, Reference
from artglance.retrieval.shortlist import Candidate
from artglance.verification.planar import verify_planar
from artglance.verification.verifier import Verification

_PART = 0.25  # of the work's area; a photo of more is served by the usual picture
_THROUGHOUT, _GAIN = (0.25, 0.55), 0.85  # the correlation over all of a close-up, and what it adds


def verify_flat(
    photo: Photo,
    candidate: Candidate,
    reference: Reference,
    quads: Sequence[Array],
    options: VerifyOptions,
) -> Verification | None:
    votes = candidate.votes
    if not (reference.close_ups and len(votes.weights)):
        return verify_planar(photo, candidate, reference, quads, options)
    zoom = float(np.abs(votes.query[:, 1]).sum() / np.abs(votes.stored[:, 1]).sum())
    fine, factor = magnified(photo, reference, zoom**2 * geometry.area(reference.corners))
    if fine is reference:
        return verify_planar(photo, candidate, reference, quads, options)
    candidate = replace(candidate, votes=replace(votes, stored=votes.stored * np.float32(factor)))
    # A close-up has little detail, and may agree all over instead. Whatever could be named so is
    # checked for contradiction like any other match.
    checked = replace(options, naming_detail=options.naming_detail / (1 + _GAIN))
    found = verify_planar(photo, candidate, fine, (), checked)
    if found is None or found.homography is None:
        return None
    detail = found.detail * (1 + _GAIN * float(ramp(found.correlation, *_THROUGHOUT)))
    homography = found.homography @ geometry.scaling(factor, factor)
    return replace(found, detail=detail, homography=homography)


def magnified(photo: Photo, reference: Reference, area: float) -> tuple[Reference, float]:
    """The reference to compare where the work spans this `area` of pixels, and how much larger."""
    if reference.close_ups and photo.width * photo.height < _PART * area:
        usual, fine = reference.picture(), reference.picture(FINE_PICTURE)
        if usual is not None and fine is not None:
            factor = (fine.size / usual.size) ** 0.5
            channels = {**reference.channels, PICTURE: reference.channels[FINE_PICTURE]}
            bounds = reference.bounds * np.float32(factor)
            return replace(reference, bounds=bounds, channels=channels), factor
    return reference, 1
