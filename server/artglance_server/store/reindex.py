"""Extracting features again from the masters, for another method or a better version of it."""

from collections.abc import Callable
from contextlib import suppress

from sqlalchemy import Connection, delete, exists, func, insert, select, update

from artglance.imaging.decode import decode_image
from artglance.methods import Method
from artglance.reference import Reference
from artglance_server import limits
from artglance_server.errors import NewerDataError, NotFoundError
from artglance_server.shapes import Indexing
from artglance_server.store.records import feature_kind
from artglance_server.store.schema import features, references, state, vocabularies
from artglance_server.store.store import Store

BATCH = 32  # references in one transaction: under a second of work


def _lacking(connection: Connection, method: Method) -> list[str]:
    kind = features.c.kind == feature_kind(method)
    # Counting is much quicker than joining, and nearly always settles it.
    total = connection.scalar(select(func.count()).select_from(references))
    if total == connection.scalar(select(func.count()).select_from(features).where(kind)):
        return []
    for stored in connection.scalars(select(features.c.kind).distinct()):
        name, _, version = stored.rpartition("/")
        if name == method.name and int(version) > method.version:
            raise NewerDataError(f"features {stored}, not {feature_kind(method)}")
    indexed = exists().where(features.c.key == references.c.key, kind)
    return list(connection.scalars(select(references.c.key).where(~indexed)))


def unindexed(store: Store, method: Method) -> list[str]:
    """The keys of references that have no features by this version of `method`."""
    with store.database.reading() as connection:
        return _lacking(connection, method)


def features_of(store: Store, method: Method, feature_key: str) -> Reference:
    key, _, way = feature_key.partition(".")
    master = decode_image(store.master(key), limits.MASTER_SIDE, limits.REFERENCE_PIXELS)
    return Indexing.named(way).extract(method, master)


def extract(store: Store, method: Method, keys: list[str]) -> None:
    """Store features for these references. Followers get them if `method` is the one in use."""
    extracted = {}
    with store.database.reading() as connection:
        indexing = select(references.c.key, references.c.indexing).where(references.c.key.in_(keys))
        ways = dict(connection.execute(indexing).all())
    for key in ways:
        with suppress(NotFoundError):
            extracted[key] = features_of(store, method, f"{key}.{ways[key]}")
    kind = feature_kind(method)
    with store.write() as writer:
        connection, in_use = writer.connection, writer.head.kind == kind
        owners = indexing.add_columns(references.c.painting_id)
        for key, way, owner in connection.execute(owners).all():
            if key not in extracted or way != ways[key]:  # changed in the meantime
                continue
            versions = features.c.kind.startswith(f"{method.name}/")
            connection.execute(delete(features).where(features.c.key == key, versions))
            revision = writer.revision() if in_use else writer.head.revision
            row = {
                "key": key,
                "kind": kind,
                "revision": revision,
                "data": extracted[key].to_bytes(),
            }
            connection.execute(insert(features), row)
            found = {"work_outline": extracted[key].work_outline}
            connection.execute(update(references).where(references.c.key == key), found)
            if in_use and owner:
                writer.touch(owner)


def reindex(
    store: Store, method: Method, report: Callable[[int, int], None] = lambda done, total: None
) -> None:
    """Index every reference by `method`, then switch to it. Until then the old method serves."""
    while True:
        keys = unindexed(store, method)
        for done in range(0, len(keys), BATCH):
            report(done, len(keys))
            extract(store, method, keys[done : done + BATCH])
        if store.head().method == method.name:
            return
        with store.write() as writer:
            connection = writer.connection
            if _lacking(connection, method):
                continue  # added in the meantime
            writer.revision()
            connection.execute(update(state), {"method": method.name, "vocabulary": None})
            connection.execute(delete(features).where(features.c.kind != feature_kind(method)))
            connection.execute(delete(vocabularies))
            connection.execute(update(references), {"rating": None, "reasons": []})
            return
