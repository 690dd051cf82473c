"""What lets a replica start while PostgreSQL is down: all that it last knew, beside its cache.

The index cache alone would not do. It is saved seldom, so it may show what has since been hidden.
"""

import hashlib
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from artglance.collection import Collection, Entry
from artglance.errors import FormatError
from artglance.formats import container, index_cache
from artglance.formats.atomic import write_atomically
from artglance.formats.delta import Delta
from artglance.methods import get_method
from artglance_server.errors import UnavailableError
from artglance_server.settings import Settings
from artglance_server.store import Head
from artglance_server.store.database import SCHEMA_VERSIONS
from artglance_server.store.keys import Key
from artglance_server.store.records import feature_kind

FILE = "cache/standby.arrays"
_KIND, _FORMAT = "standby file", 1
_BUSY_SHARE = 0.05  # of the time, while the catalogue keeps changing


@dataclass(frozen=True)
class Standby:
    delta: Delta
    """From the index cache to `head`."""
    head: Head
    keys: Sequence[Key]
    secret: bytes


def _origin(settings: Settings) -> str:
    address = settings.database_url.get_secret_value() if settings.database_url else ""
    return hashlib.scrypt(
        address.encode(), salt=SCHEMA_VERSIONS[-1].encode(), n=1024, r=8, p=1
    ).hex()


def load(settings: Settings, outage: UnavailableError) -> Standby:
    """Raises `outage` unless this release saved one, for this database and these public fields."""
    try:
        meta, arrays = container.unpack((settings.data / FILE).read_bytes(), _KIND, _FORMAT)
        if meta["origin"] != _origin(settings):
            raise outage
        delta, head = Delta.from_bytes(arrays["delta"].tobytes()), Head(**meta["head"])
        cached = index_cache.load(settings.data / "cache")[1]["cursor"]
    except (OSError, FormatError):
        raise outage from None
    if (
        cached != delta.since
        or head.kind != feature_kind(get_method(head.method))
        or not set(head.public_fields) <= {name.casefold() for name in settings.public_fields}
    ):
        raise outage
    head = replace(head, public_fields=tuple(head.public_fields))
    return Standby(delta, head, [Key(**key) for key in meta["keys"]], bytes.fromhex(meta["secret"]))


class Saver:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._saved: object = None
        self._rest_until = 0.0

    def save(
        self,
        base: tuple[Collection, str],
        now: Collection,
        head: Head,
        keys: Sequence[Key],
        secret: bytes,
        hurry: bool,
    ) -> None:
        """`base` is what the index cache holds, and its cursor."""
        (cached, since), start = base, time.monotonic()
        if self._saved == (since, head, keys) or (start < self._rest_until and not hurry):
            return
        removed = sorted(cached.paintings.keys() - now.paintings.keys())
        delta = Delta(since, head.cursor, head.revision, _changed(cached, now), removed, {})
        meta = {
            "origin": _origin(self._settings),
            "head": vars(head),
            "keys": [vars(key) for key in keys],
            "secret": secret.hex(),
        }
        arrays = {"delta": np.frombuffer(b"".join(delta.chunks()), np.uint8)}
        write_atomically(self._settings.data / FILE, container.chunks(_KIND, _FORMAT, meta, arrays))
        self._saved = since, head, keys
        self._rest_until = start + (time.monotonic() - start) / _BUSY_SHARE


def _changed(old: Collection, new: Collection) -> list[Entry]:
    entries = []
    for name, painting in new.paintings.items():
        if painting is not old.paintings.get(name):  # an edit makes a new object
            keys = new.reference_keys(name)
            lacking = {key: new.reference(key) for key in keys if not old.has_reference(key)}
            entries.append(Entry(painting, dict.fromkeys(keys) | lacking))
    return entries
