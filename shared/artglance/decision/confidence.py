"""From what verification measured to the chance that a painting is really there."""

from artglance.details import from_image
from artglance.index.searcher import Searcher
from artglance.options import VerifyOptions
from artglance.results import Match
from artglance.verification.verifier import Located, Verification

_STEEPNESS = 5


def confidence(found: Verification, options: VerifyOptions) -> float:
    """From 0 to 1, and a half where it has just enough in common, or just too much against it."""
    odds = found.margin(options) ** _STEEPNESS
    return min(odds / (1 + odds), 0.999)


def to_match(located: Located, searcher: Searcher, options: VerifyOptions) -> Match:
    found = located.verification
    painting = searcher.painting(located.number)
    return Match(
        painting=painting,
        reference=searcher.key(located.number),
        confidence=confidence(found, options),
        outline=found.outline,
        strength=located.strength,
        pairs=found.pairs,
        shape="round" if located.number in searcher.views else "flat",
        contradiction=found.contradiction.total,
        spots=found.contradiction.spots,
        from_image=from_image(searcher.reference(located.number)) if painting.details else None,
    )
