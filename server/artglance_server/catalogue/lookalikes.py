"""Which other paintings a picture duplicates or closely resembles."""

from artglance.arrays import Image
from artglance.collection import Collection
from artglance.decision.selection import MIN_CONFIDENCE
from artglance.imaging.resize import fit
from artglance.recognizer import Recognizer

_SIDE = 400  # a copy shows at any size, and finding nothing costs less in a small picture


def lookalike_references(collection: Collection, picture: Image, own_id: str) -> dict[str, str]:
    """The paintings that it would be taken for if its own were not there, by reference key."""
    others = collection.updated([], [own_id]) if own_id in collection.paintings else collection
    small = fit(picture, _SIDE)
    result = Recognizer(others).recognize(small if min(small.shape[:2]) >= 16 else picture)
    tied = [each.evidence for each in result.suggestions if each.reason == "look_alike"]
    # Blank works tie with any large plain area, but only as guesses.
    sure = [each for each in (*result.matches, *tied) if each and each.confidence >= MIN_CONFIDENCE]
    return {match.reference: match.painting.id for match in sure}
