"""The catalogue store: the only truth. Indexes and bundles are made from it."""

from artglance_server.store.changes import Changes
from artglance_server.store.journal import Change
from artglance_server.store.links import Link
from artglance_server.store.listing import Filter
from artglance_server.store.records import Head, Record, ReferenceRecord
from artglance_server.store.store import Store
from artglance_server.store.writer import Writer

__all__ = [
    "Change",
    "Changes",
    "Filter",
    "Head",
    "Link",
    "Record",
    "ReferenceRecord",
    "Store",
    "Writer",
]
