"""Making bundles and deltas from the catalogue, once for all the devices that want the same."""

import hashlib
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock

from artglance.formats.atomic import write_atomically
from artglance.formats.bundle import Bundle
from artglance.formats.delta import Delta
from artglance.index.vocabulary import Vocabulary
from artglance_server.errors import ServerError
from artglance_server.runtime.live_collection import Snapshot
from artglance_server.store import Head, Store
from artglance_server.store.database import translate_errors

_FILES_KEPT = 8


class UnknownCursorError(ServerError):
    code, status = "unknown_cursor", 410

    def __init__(self) -> None:
        super().__init__(
            "The bundle is from another catalogue, or from before a restore or a re-index, "
            "so no delta leads from it."
        )


def make_bundle(store: Store, snapshot: Snapshot, rooms: tuple[str, ...]) -> Bundle:
    collection, head = snapshot.collection, snapshot.head
    if rooms:
        elsewhere = [p.id for p in collection.paintings.values() if p.room not in rooms]
        collection = collection.updated([], elsewhere, collection.revision)
    collection = collection.compacted(_newer_vocabulary(store, head, collection.vocabulary.id))
    pictures = [p.picture for p in collection.paintings.values() if p.picture]
    return Bundle(collection, store.thumbnails(pictures), head.cursor, rooms)


def make_delta(store: Store, since: str, vocabulary: str, rooms: tuple[str, ...]) -> Delta:
    """What a device lacks whose bundle has the cursor `since` and the vocabulary of that id."""
    changes = store.changes(since, rooms) if store.knows(since) else None
    if changes is None or changes.reset:
        raise UnknownCursorError
    head = changes.head
    # The store sends a card's features again whenever the card changes, so the two go together.
    pictures = [
        key for e in changes.entries if (key := e.painting.picture) and e.references.get(key)
    ]
    return Delta(
        since=since,
        cursor=head.cursor,
        revision=head.revision,
        entries=changes.entries,
        removed=sorted(changes.removed),
        thumbnails=store.thumbnails(pictures),
        vocabulary=_newer_vocabulary(store, head, vocabulary),
    )


def _newer_vocabulary(store: Store, head: Head, held: str) -> Vocabulary | None:
    if head.vocabulary in (None, held):
        return None
    vocabulary = store.vocabulary()
    # If it was replaced a moment ago, that raised a revision, and the next sync brings it.
    return vocabulary if vocabulary and vocabulary.id == head.vocabulary else None


class Spool:
    """Replies as files, so that slow devices hold no memory and a download can resume."""

    def __init__(self, store: Store) -> None:
        self._store, self._folder = store, store.settings.data / "cache" / "sync"

    def open(self, request: Sequence[object], make: Callable[[], Bundle | Delta]) -> BinaryIO:
        """The current answer to `request`, which is made only if it has not been already."""
        name = hashlib.sha256(json.dumps(request).encode()).hexdigest()[:32]
        with translate_errors():
            with suppress(FileNotFoundError):
                return self._path(self._store.head().cursor, name).open("rb")
            self._folder.mkdir(parents=True, exist_ok=True)
            with FileLock(self._folder.with_suffix(".lock")):
                path = self._path(self._store.head().cursor, name)
                if not path.exists():
                    made = make()
                    path = self._path(made.cursor, name)
                    self._prune(made.cursor)
                    write_atomically(path, made.chunks())
                return path.open("rb")

    def _path(self, cursor: str, name: str) -> Path:
        return self._folder / f"{cursor}.{name}"

    def _prune(self, cursor: str) -> None:
        files = sorted(self._folder.iterdir(), key=lambda file: -file.stat().st_mtime)
        kept = [file for file in files if file.stem == cursor][: _FILES_KEPT - 1]
        for file in set(files) - set(kept):
            with suppress(OSError):
                file.unlink()
