"""References as JPEG files, in the sizes that pages show."""

import datetime
import threading
from functools import lru_cache
from typing import Literal
from weakref import WeakKeyDictionary

from artglance.collection import Collection
from artglance.imaging.decode import decode_image
from artglance.imaging.encode import encode_jpeg
from artglance.painting import Painting
from artglance_server import limits
from artglance_server.errors import NotFoundError
from artglance_server.store import Store

Size = Literal["thumbnail", "card", "master"]


class Pictures:
    """The ones that visitors saw last are kept, since a key's picture never changes."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._shrinking = threading.Semaphore(2)  # anyone may ask, and kiosks need the cores
        self._recent = lru_cache(128)(self.jpeg)
        self._cards: WeakKeyDictionary[Collection, dict[str | None, Painting]] = WeakKeyDictionary()

    def jpeg(self, key: str, size: Size) -> bytes:
        if size == "thumbnail":
            return self._store.thumbnail(key)
        master = self._store.master(key)
        if size == "master":
            return master
        with self._shrinking:
            return encode_jpeg(decode_image(master, limits.CARD_SIDE))

    def public_jpeg(self, collection: Collection, key: str, size: Size) -> bytes:
        """Only the cover of a painting that is on view."""
        if (cards := self._cards.get(collection)) is None:
            cards = self._cards[collection] = {p.picture: p for p in collection.paintings.values()}
        if key in cards and cards[key].on_view(datetime.date.today().isoformat()):
            return self._recent(key, size)
        raise NotFoundError("That picture is no longer shown. Ask for the painting again.")
