"""Making bundles and deltas from the catalogue, once for all the devices that want the same."""

import hashlib
import json
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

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
_OPENING_SECONDS = 30  # for a reply to open its file, which it can then read even if pruned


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
    # The store sends a cover's features again whenever the cover changes, so the two go together.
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
        self._making = FileLock(self._folder.with_suffix(".lock"))
        self._pruning = FileLock(self._folder.with_suffix(".pruning.lock"))

    def file_for(self, request: Sequence[object], make: Callable[[], Bundle | Delta]) -> Path:
        """The current answer to `request`, which is made only if it has not been already."""
        name = hashlib.sha256(json.dumps(request).encode()).hexdigest()[:32]
        with translate_errors():
            self._folder.mkdir(parents=True, exist_ok=True)
            if path := self._claim(name):
                return path
            with self._making:
                if path := self._claim(name):  # made while we waited
                    return path
                made = make()
                self._prune(made.cursor)
                path = self._folder / f"{made.cursor}.{name}"
                write_atomically(path, made.chunks())
                return path

    def _claim(self, name: str) -> Path | None:
        """The current file of that name, if any, marked so that it is not pruned just now."""
        path = self._folder / f"{self._store.head().cursor}.{name}"
        with self._pruning, suppress(FileNotFoundError):
            os.utime(path)
            return path
        return None

    def _prune(self, cursor: str) -> None:
        with self._pruning:
            used = {file: file.stat().st_mtime for file in self._folder.iterdir()}
            current = sorted((file for file in used if file.stem == cursor), key=used.__getitem__)
            for file in used.keys() - current[1 - _FILES_KEPT :]:
                if time.time() - used[file] > _OPENING_SECONDS:
                    with suppress(OSError):
                        file.unlink()
