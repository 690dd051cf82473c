"""What every kind of verifier takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from artglance.arrays import Array
from artglance.imaging.photo import Photo
from artglance.options import VerifyOptions
from artglance.reference import Reference
from artglance.retrieval.shortlist import Candidate


@dataclass(frozen=True)
class Verification:
    """Where a reference lies in the photo, and how well the two agree there."""

    outline: Array
    """(4, 2) float32 corners of the reference in the photo."""
    pairs: Array
    """(n, 2, 2) agreeing features: x and y as shares of the reference, then in photo pixels."""
    detail: float
    """What the two share that chance would not give them, on the scale of `naming_detail`."""
    correlation: float
    """How alike they look overall, from -1 to 1."""
    homography: Array | None = None
    """(3, 3) from the reference's picture to the photo, if one map fits all of it."""


class Verifier(Protocol):
    def __call__(
        self,
        photo: Photo,
        candidate: Candidate,
        reference: Reference,
        quads: Sequence[Array],
        options: VerifyOptions,
    ) -> Verification | None:
        """None if the reference cannot be placed at all. `quads` are frames seen in the photo."""


@dataclass(frozen=True)
class Located:
    """A reference that passed verification, or nearly did."""

    number: int
    verification: Verification
    strength: float
    """Compares the references that claim one region."""
