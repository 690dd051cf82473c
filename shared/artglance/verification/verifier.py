"""What every kind of verifier takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from artglance.arrays import Array
from artglance.imaging.photo import Photo
from artglance.options import VerifyOptions
from artglance.reference import Reference
from artglance.retrieval.shortlist import Candidate
from artglance.verification.contradiction import NONE, Contradiction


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
    contradiction: Contradiction = NONE
    """What should agree and does not. It is measured only where enough does agree."""
    homography: Array | None = None
    """(3, 3) from the reference's picture to the photo, if one map fits all of it."""

    def margin(self, options: VerifyOptions) -> float:
        """How surely this is that very work. From 1 up it may be named.

        It takes enough in common, and more as the contradiction grows, until nothing is enough.
        """
        against = self.contradiction.total
        enough = self.detail / options.naming_detail * max(1 - against, 0.01) ** 0.2
        # Few true works are ruled out even narrowly, so past that line it falls steeply.
        return float(min(enough, 1 / max(against, against**4, 0.01)))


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
