"""References as JPEG files, in the sizes that pages show."""

import datetime
from functools import lru_cache
from typing import Literal

from artglance.collection import Collection
from artglance.imaging.decode import decode_image
from artglance.imaging.encode import encode_jpeg
from artglance_server import limits
from artglance_server.errors import NotFoundError
from artglance_server.store import Store

Size = Literal["thumbnail", "card", "master"]


class Pictures:
    """The ones that visitors saw last are kept, since a key's picture never changes."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._recent = lru_cache(128)(self.jpeg)
        self._owner = lru_cache(1024)(self._read_owner)

    def jpeg(self, key: str, size: Size) -> bytes:
        if size == "thumbnail":
            return self._store.thumbnail(key)
        master = self._store.master(key)
        return master if size == "master" else encode_jpeg(decode_image(master, limits.CARD_SIDE))

    def public_jpeg(self, collection: Collection, key: str, size: Size) -> bytes:
        """Only the cover of a painting that is on view."""
        if collection.has_reference(key):
            painting = collection.paintings.get(self._owner(key, collection.revision))
            today = datetime.date.today().isoformat()
            if painting and painting.picture == key and painting.on_view(today):
                return self._recent(key, size)
        raise NotFoundError("That picture is no longer shown. Ask for the painting again.")

    def _read_owner(self, key: str, revision: int) -> str:
        """A rename or a merge changes it, so it is kept only for one revision."""
        return self._store.reference(key).painting_id
