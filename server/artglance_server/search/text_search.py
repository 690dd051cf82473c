"""Search by words, as the API and the commands call it."""

import threading
from collections.abc import Sequence
from contextlib import suppress

from artglance_server.errors import UnavailableError
from artglance_server.search import ranking
from artglance_server.search.index import WordIndex, admitting
from artglance_server.store import Store


class TextSearch:
    """Follows the store by itself. Any number of threads may share one."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._index: WordIndex | None = None
        self._lock = threading.Lock()

    def index(self) -> WordIndex:
        """Current, or the last one while the database is unavailable."""
        with self._lock:
            if self._index is None:
                self._index = WordIndex.open(self._store).caught_up(self._store)
            else:
                with suppress(UnavailableError):
                    self._index = self._index.caught_up(self._store)
            return self._index

    def search(
        self,
        query: str,
        count: int,
        rooms: Sequence[str] = (),
        *,
        everything: bool = False,
        hidden: bool | None = None,
    ) -> ranking.Found:
        """What visitors may find, or with `everything` what an admin may."""
        admits = admitting(rooms, on_view=not everything, hidden=hidden)
        return ranking.search(self.index(), query, admits, count, private=everything)
