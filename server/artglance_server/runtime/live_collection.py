"""Keeping a searchable collection in step with the store, by way of a cache on disk."""

import logging
import os
import threading
import weakref
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock

from artglance.collection import Collection, Entry
from artglance.errors import FormatError
from artglance.formats import index_cache
from artglance.index.segment import Segment
from artglance.methods import get_method
from artglance_server.errors import DiskFullError
from artglance_server.runtime.standby import Standby
from artglance_server.store import Changes, Head, Store
from artglance_server.store.records import feature_kind
from artglance_server.store.reindex import features_of

log = logging.getLogger(__name__)

TRAINING_LEASE_SECONDS = 120


@dataclass(frozen=True)
class Snapshot:
    collection: Collection
    head: Head


class _MappedFile:
    """Reading a mapped file that has been cut short kills the process, so it is checked first."""

    def __init__(self, path: Path) -> None:
        self._descriptor = os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, self._descriptor)
        self._opened = os.fstat(self._descriptor)

    def is_intact(self) -> bool:
        now, then = os.fstat(self._descriptor), self._opened
        return now.st_size == then.st_size and now.st_mtime_ns == then.st_mtime_ns


class LiveCollection:
    """One process's collection. Searches take `snapshot`, which is replaced and never changed."""

    def __init__(self, store: Store, *, share: bool = True, standby: Standby | None = None) -> None:
        """With `standby`, it starts from that and the cache, and asks the store nothing."""
        self._store = store
        self._folder = store.settings.data / "cache"
        self._file_lock = FileLock(store.settings.data / "cache.lock")
        self._lock = threading.Lock()
        self._stamp: tuple[int, int] | None = None
        self._unsaved = False
        self._cached: Sequence[Segment] = ()
        self._mapped: _MappedFile | None = None
        self.base: tuple[Collection, str] | None = None
        """What the cache file holds, and its cursor."""
        if standby:
            self.snapshot = self._resumed(standby)
            return
        # Workers start together. One builds a missing cache and the rest then share it.
        with self._file_lock:
            self.snapshot = self._load() or self._rebuilt(store.changes(None))
            if self._unsaved and share:
                self._save(self.snapshot)

    def is_readable(self) -> bool:
        """False if something has written into the cache file. Then `catch_up` before searching."""
        return self._mapped is None or self._mapped.is_intact()

    def catch_up(self) -> Snapshot:
        with self._lock:
            if not self.is_readable():
                self.snapshot = self._rebuilt(self._store.changes(None))
                self._mapped = self.base = None
                log.warning("The index cache was altered while in use. The index was rebuilt.")
            self.snapshot = self._advanced(self.snapshot.collection, self.snapshot.head.cursor)
            return self.snapshot

    def follow(self) -> Snapshot:
        """As `catch_up`, but after a change of method wait for the cache rather than build one."""
        snapshot = self.snapshot
        return snapshot if self._store.only_method_changed(snapshot.head) else self.catch_up()

    def adopt_cache(self) -> None:
        """Switch to the cache if another process has saved a new one."""
        if _stamp_of(self._folder) != self._stamp and (loaded := self._load()):
            loaded.collection.prepare()
            with self._lock:
                self.snapshot = self._advanced(loaded.collection, loaded.head.cursor)

    def maintain(self, *, take_turns: bool = False) -> bool:
        """Train, compact and save, as far as each is due. Slow. Returns whether any was.

        With `take_turns`, leave all of it to any other process that is training.
        """
        self.adopt_cache()
        snapshot = self.catch_up()
        if snapshot.collection.needs_vocabulary and not _vocabulary_differs(snapshot):
            lease = self._store.leases.held("vocabulary", TRAINING_LEASE_SECONDS)
            with suppress(DiskFullError), lease as held:
                if take_turns and not held:
                    return False
                self._train(snapshot)
            snapshot = self.catch_up()
        collection = snapshot.collection
        if _vocabulary_differs(snapshot):
            collection = collection.compacted(self._store.vocabulary())
        elif collection.needs_compaction or self._unsaved or self._outgrown(collection):
            collection = collection.compacted()
        else:
            return False
        self.snapshot = Snapshot(collection, snapshot.head)
        self._save(self.snapshot)
        return True

    def _outgrown(self, collection: Collection) -> bool:
        """Whether additions have swallowed the cached segment, leaving nothing to compact."""
        return list(collection.segments[:1]) != list(self._cached)

    def _train(self, snapshot: Snapshot) -> None:
        vocabulary = snapshot.collection.train_vocabulary()
        with self._store.write() as writer:
            now, then = writer.head, snapshot.head
            undisturbed = (now.kind, now.vocabulary) == (then.kind, then.vocabulary)
            if undisturbed and vocabulary.id != now.vocabulary:
                writer.set_vocabulary(vocabulary)

    def _advanced(self, collection: Collection, cursor: str) -> Snapshot:
        changes = self._store.changes(cursor)
        if changes.reset:
            return self._rebuilt(changes)
        if changes.head.cursor != cursor:
            collection = collection.updated(changes.entries, changes.removed, changes.head.revision)
        return Snapshot(collection, changes.head)

    def _rebuilt(self, everything: Changes) -> Snapshot:
        head = everything.head
        empty = Collection(head.method).compacted(self._store.vocabulary())
        self._unsaved = True
        return Snapshot(empty.updated(everything.entries, (), head.revision), head)

    def _load(self) -> Snapshot | None:
        try:
            collection, cursor, mapped = self._map()
        except (FormatError, OSError) as error:
            if self._stamp:
                log.warning("The index cache is unusable, so it will be rebuilt: %s", error)
            self._unsaved = True
            return None
        self._unsaved, self._cached = False, collection.segments
        snapshot = self._advanced(collection, cursor)
        self._mapped, self.base = mapped, None if self._unsaved else (collection, cursor)
        return snapshot

    def _map(self) -> tuple[Collection, str, _MappedFile]:
        with self._file_lock:
            self._stamp = _stamp_of(self._folder)
            mapped = _MappedFile(self._folder / index_cache.FILE)
            collection, meta = index_cache.load(self._folder)
        return collection, meta["cursor"], mapped

    def _resumed(self, standby: Standby) -> Snapshot:
        collection, cursor, self._mapped = self._map()
        if cursor != (delta := standby.delta).since:
            raise FormatError("The standby file was made for another index cache.")
        self._cached, self.base = collection.segments, (collection, cursor)
        return Snapshot(
            collection.updated(delta.entries, delta.removed, delta.revision), standby.head
        )

    def _save(self, snapshot: Snapshot) -> None:
        self._unsaved, self._cached = False, snapshot.collection.segments[:1]
        try:
            with self._file_lock:
                if self._store.head().purged > snapshot.head.revision:
                    self._unsaved = True  # it may hold what has just been purged
                    return
                for leftover in self._folder.glob(".*.partial"):  # of a process that was killed
                    leftover.unlink()
                index_cache.save(
                    snapshot.collection, self._folder, {"cursor": snapshot.head.cursor}
                )
        except OSError as error:
            log.warning("The index cache was not saved, so starting will be slower: %s", error)
            return
        # The mapped file is shared with other processes; what was built in memory is not.
        self.snapshot = self._load() or snapshot


def _stamp_of(folder: Path) -> tuple[int, int] | None:
    """Changes whenever the cache is saved."""
    try:
        status = (folder / index_cache.FILE).stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


def _vocabulary_differs(snapshot: Snapshot) -> bool:
    return snapshot.head.vocabulary not in (None, snapshot.collection.vocabulary.id)


def load_collection(store: Store) -> Collection:
    """The current collection at its best, for a command. Leaves the cache ready for `serve`."""
    return snapshot_by(store, None).collection


def snapshot_by(store: Store, method_name: str | None) -> Snapshot:
    """As `load_collection`. One by another method is made in memory, and nothing is stored."""
    live = LiveCollection(store, share=False)
    live.maintain()
    own, head = live.snapshot.collection, live.snapshot.head
    if method_name is None or method_name == head.method:
        return live.snapshot
    method = get_method(method_name)
    entries = [
        Entry(each, {key: features_of(store, method, key) for key in own.reference_keys(each.id)})
        for each in own.paintings.values()
    ]
    collection = Collection(method.name).updated(entries, (), head.revision).maintained()
    other = replace(head, method=method.name, kind=feature_kind(method), vocabulary=None)
    return Snapshot(collection, other)


def ready_cache(store: Store) -> None:
    """As `load_collection`, but quick when nothing has changed since it was last called."""
    folder = store.settings.data / "cache"
    marker = folder / "ready"
    with suppress(OSError):
        if marker.read_bytes() == f"{store.head().cursor} {_stamp_of(folder)}".encode():
            return
    live = LiveCollection(store, share=False)
    live.maintain()
    with suppress(OSError):
        marker.write_text(f"{live.snapshot.head.cursor} {_stamp_of(folder)}")
