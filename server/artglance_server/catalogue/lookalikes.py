"""Which other paintings a picture duplicates or closely resembles."""

from artglance import geometry
from artglance.arrays import Image
from artglance.collection import Collection
from artglance.decision.selection import MIN_CONFIDENCE
from artglance.imaging.resize import fit
from artglance.recognizer import Recognizer
from artglance_server.catalogue.off_view import off_view_collection
from artglance_server.shapes import Shape
from artglance_server.store import Store
from artglance_server.store.records import stored_key

# A copy shows at any size, and finding nothing costs less in a small picture. Objects need more.
_SIDE = {"flat": 400, "round": 900}
_BEHIND = 0.5  # a painting that covers less of an object's picture only hangs behind it


def lookalike_references(
    store: Store, collection: Collection, picture: Image, own_id: str, shape: Shape = "flat"
) -> dict[str, str]:
    """The paintings that it would be taken for, or called similar to, by reference key.

    Those that are not on view count too, since they may be one day.
    """
    found = _resembled(collection, picture, own_id, shape)
    off_view = off_view_collection(store)
    return found | _resembled(off_view, picture, own_id, shape) if off_view.paintings else found


def _resembled(collection: Collection, picture: Image, own_id: str, shape: Shape) -> dict[str, str]:
    others = collection.updated([], [own_id]) if own_id in collection.paintings else collection
    small = fit(picture, _SIDE[shape])
    result = Recognizer(others).recognize(small if min(small.shape[:2]) >= 16 else picture)
    tied = [each.evidence for each in result.suggestions if each.reason == "look_alike"]
    # Blank works tie with any large plain area, but only as guesses.
    sure = [each for each in (*result.matches, *tied) if each and each.confidence >= MIN_CONFIDENCE]
    sure += [it.evidence for it in result.suggestions if it.evidence and it.reason == "similar"]
    least = _BEHIND * result.width * result.height if shape == "round" else 0
    return {
        stored_key(match.reference): match.painting.id
        for match in sure
        if match.shape == "round" or geometry.area(match.outline) >= least
    }
