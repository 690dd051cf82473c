"""Making bundles and deltas from the catalogue, once for all the devices that want the same."""

import hashlib
import json
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from weakref import WeakKeyDictionary

from filelock import FileLock

from artglance.collection import Collection
from artglance.formats.atomic import write_atomically
from artglance.formats.bundle import Bundle
from artglance.formats.delta import Delta
from artglance.index.vocabulary import Vocabulary
from artglance.painting import Painting
from artglance.rooms import check_rooms
from artglance_server.errors import ServerError
from artglance_server.runtime.live_collection import Snapshot
from artglance_server.store import Head, Store
from artglance_server.store.database import translate_errors
from artglance_server.store.deltas import Window, read_delta
from artglance_server.store.records import feature_kind, lookup_form

_FILES_KEPT = 8
_OPENING_SECONDS = 30  # for a reply to open its file, which it can then read even if pruned

_digests: WeakKeyDictionary[Collection, dict[object, str]] = WeakKeyDictionary()


class UnknownCursorError(ServerError):
    code, status = "unknown_cursor", 410

    def __init__(self) -> None:
        super().__init__(
            "The bundle is from another catalogue, or from before a restore, a purge or an "
            "upgrade, so no delta leads from it."
        )


def bundled(collection: Collection, rooms: Sequence[str], window: Window) -> dict[str, Painting]:
    """The paintings that a bundle of these rooms, or of all, holds."""
    return {
        each.id: each
        for each in collection.paintings.values()
        if (not rooms or each.room in rooms) and window.meets(each.show_from, each.show_until)
    }


def contents_digest(collection: Collection, rooms: Sequence[str]) -> str:
    """Changes when today's bundle would tell a visitor something else, and for no other edit."""
    known, window = _digests.setdefault(collection, {}), Window.from_today()
    if (asked := (tuple(rooms), window)) not in known:
        digest = hashlib.sha256(feature_kind(collection.method).encode())
        for name, painting in sorted(bundled(collection, rooms, window).items()):
            held = painting.to_dict(), collection.reference_keys(name)
            digest.update(json.dumps(held, sort_keys=True).encode())
        known[asked] = digest.hexdigest()
    return known[asked]


def check_bundle_rooms(collection: Collection, rooms: Sequence[str], window: Window) -> None:
    check_rooms(rooms, {each.room for each in bundled(collection, (), window).values()} - {""})


def make_bundle(
    store: Store, snapshot: Snapshot, rooms: tuple[str, ...], window: Window | None = None
) -> Bundle:
    collection, head, window = snapshot.collection, snapshot.head, window or Window.from_today()
    if others := collection.paintings.keys() - bundled(collection, rooms, window).keys():
        collection = collection.updated([], others, collection.revision)
    collection = collection.compacted(_newer_vocabulary(store, head, collection.vocabulary.id))
    pictures = [p.picture for p in collection.paintings.values() if p.picture]
    return Bundle(collection, store.thumbnails(pictures), window.cursor(head), rooms)


def make_delta(
    store: Store, since: str, vocabulary: str, rooms: tuple[str, ...], window: Window | None = None
) -> Delta:
    """What a device lacks whose bundle has the cursor `since` and the vocabulary of that id."""
    window = window or Window.from_today()
    with store.database.reading() as connection:
        changes = read_delta(connection, since, [lookup_form(room) for room in rooms], window)
    if changes is None:
        raise UnknownCursorError
    head = changes.head
    # The store sends a cover's features again whenever the cover changes, so the two go together.
    pictures = [
        key for e in changes.entries if (key := e.painting.picture) and e.references.get(key)
    ]
    return Delta(
        since=since,
        cursor=window.cursor(head),
        revision=head.revision,
        entries=changes.entries,
        removed=changes.removed,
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
        path = self._folder / f"{Window.from_today().cursor(self._store.head())}.{name}"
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
