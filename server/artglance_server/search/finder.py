"""What the API and the commands call: search by words, and recognition helped by labels."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from time import perf_counter
from typing import TYPE_CHECKING, Any

from artglance.collection import Collection
from artglance.imaging.photo import Photo
from artglance.options import Find
from artglance.results import Result
from artglance_server.errors import UnavailableError
from artglance_server.ocr.extra import require_extra
from artglance_server.search import ranking
from artglance_server.search.index import WordIndex, admitting
from artglance_server.store import Store

if TYPE_CHECKING:
    from artglance_server.runtime.worker import Worker


class Finder:
    """Follows the store by itself. Any number of threads may share one."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._index: WordIndex | None = None
        self._lock = threading.Lock()

    def index(self) -> WordIndex:
        """Current, or the last one while the database is away."""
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

    def read_label(
        self,
        result: Result,
        photo: Photo,
        collection: Collection,
        *,
        find: Find,
        rooms: Sequence[str],
    ) -> tuple[Result, list[dict[str, Any]]]:
        """`result` in the light of the photo's labels, and the lines that were read."""
        require_extra()
        from artglance_server.labels.pipeline import with_labels

        start = perf_counter()
        result, labels = with_labels(result, photo, collection, find, rooms, self.index())
        timings = {**result.timings_ms, "text": round(1000 * (perf_counter() - start), 2)}
        text = [line.to_dict() for label in labels for line in label.lines]
        return replace(result, timings_ms=timings), text


def finder_of(service: "Worker") -> Finder:
    """For `service.part`, so that a worker's calls share one index."""
    return Finder(service.store)
