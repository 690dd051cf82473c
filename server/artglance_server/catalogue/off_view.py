"""The paintings that visitors' photos may not match, searchable for curators alone."""

import threading
from weakref import WeakKeyDictionary

from artglance.collection import Collection
from artglance_server.store import Store
from artglance_server.store.changes import read_off_view

_lock = threading.Lock()
_followed: WeakKeyDictionary[Store, tuple[Collection, str]] = WeakKeyDictionary()


def off_view_collection(store: Store) -> Collection:
    """Those that are hidden or have show dates, as if on view. Built when it is first needed."""
    with _lock:
        collection, cursor = _followed.get(store, (None, None))
        with store.database.reading() as connection:
            changes = read_off_view(connection, cursor)
        head = changes.head
        if collection is None or changes.reset:
            collection = Collection(head.method)
        if changes.entries or collection.paintings.keys() & changes.removed:
            # It borrows the catalogue's vocabulary, since a curator is waiting.
            if head.vocabulary not in (None, collection.vocabulary.id):
                collection = collection.compacted(store.vocabulary())
            collection = collection.updated(changes.entries, changes.removed)
            if collection.needs_compaction:
                collection = collection.compacted()
        _followed[store] = collection, head.cursor
        return collection
