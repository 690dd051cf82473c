"""Which of several similar references the photo really shows."""

import math
from collections.abc import Sequence

from artglance import geometry
from artglance.imaging.photo import Photo
from artglance.options import VerifyOptions
from artglance.reference import Reference
from artglance.verification.close_up import magnified
from artglance.verification.planar import detail_density
from artglance.verification.verifier import Verification

_FINE_SIDE = 160

Claim = tuple[Reference, Verification]


def strength_among(
    photo: Photo, claim: Claim, rivals: Sequence[Claim], options: VerifyOptions
) -> float:
    """A claim's strength at one scale in the photo, however its rivals' pictures are cropped."""
    reference, verification = claim
    reference, factor = magnified(photo, reference, geometry.area(verification.outline))
    if (picture := reference.picture()) is None or verification.homography is None:
        return verification.detail
    largest = max(map(_span, (claim, *rivals)))
    side = min(_FINE_SIDE, largest) * _span(claim) / largest
    homography = verification.homography @ geometry.scaling(1 / factor, 1 / factor)
    return detail_density(photo, picture, homography, side, options)


def _span(claim: Claim) -> float:
    """The side of a square as large as the reference's picture is in the photo."""
    reference, verification = claim
    outline, picture = verification.outline, reference.picture()
    if picture is not None and verification.homography is not None:
        outline = geometry.project(verification.homography, geometry.corners(*picture.shape[::-1]))
    return math.sqrt(geometry.area(outline))
