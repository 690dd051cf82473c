"""Whether a new picture shows the painting that the catalogue already has."""

import numpy as np

from artglance.arrays import Image
from artglance.collection import Collection
from artglance.errors import ArtglanceError
from artglance.imaging.decode import decode_image
from artglance.imaging.resize import resize
from artglance.painting import Painting
from artglance_server import limits
from artglance_server.importing.images.load import Found
from artglance_server.store import Record, Store

_SIDE = 800
_PLAIN_SIDE, _PLAIN_DIFFERENCE = 32, 8  # pixels, and grey levels at the worst of them


def shows_same_work(store: Store, record: Record, found: Found) -> bool:
    """Either picture may be a crop of the other, so each is looked for in the other."""
    try:
        new = decode_image(found.file(), _SIDE, limits.REFERENCE_PIXELS)
        olds = (decode_image(store.master(each.key), _SIDE) for each in record.references)
        return any(_is_copy(old, new) or _is_in(old, new) or _is_in(new, old) for old in olds)
    except (ArtglanceError, OSError):
        return False


def _is_in(reference: Image, photo: Image) -> bool:
    from artglance.recognizer import Recognizer  # most nights never need it

    return bool(Recognizer(Collection().add(Painting(""), reference)).recognize(photo).matches)


def _is_copy(one: Image, other: Image) -> bool:
    """A plain work has nothing to recognize, but the same scan saved again still looks the same."""
    small = [resize(each, _PLAIN_SIDE, _PLAIN_SIDE).astype(int) for each in (one, other)]
    return bool(np.abs(small[0] - small[1]).max() <= _PLAIN_DIFFERENCE)
