"""Opening the store, and reading from it."""

import secrets
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

from sqlalchemy import Column, ColumnElement, Select, insert, select, update

from artglance.index.vocabulary import Vocabulary
from artglance.methods import DEFAULT_METHOD, Method, get_method
from artglance.painting import Painting
from artglance_server.settings import Settings
from artglance_server.store import schema
from artglance_server.store.changes import (
    Changes,
    Texts,
    only_method_changed,
    read_changes,
    read_texts,
    revision_of,
)
from artglance_server.store.counts import Counts
from artglance_server.store.database import Database, in_chunks, translate_errors
from artglance_server.store.devices import Devices
from artglance_server.store.history import History
from artglance_server.store.imports import Imports
from artglance_server.store.journal import Change
from artglance_server.store.keys import Keys
from artglance_server.store.leases import Leases
from artglance_server.store.links import Link, read_links
from artglance_server.store.listing import Filter, read_page
from artglance_server.store.recordings import Recordings
from artglance_server.store.records import (
    IN_USE,
    ROOM_SIZES,
    Head,
    Record,
    ReferenceRecord,
    lookup_form,
    no_painting,
    no_reference,
    read_head,
    read_records,
    read_references,
    stored_key,
)
from artglance_server.store.schema import new_token, paintings, pictures, references, state
from artglance_server.store.visibility import public_view
from artglance_server.store.writer import Writer, writing


class Store:
    """Safe to share between threads. Each process opens its own."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = database = Database.of(settings)
        self.keys, self.devices = Keys(database), Devices(database)
        self.counts, self.leases = Counts(database), Leases(database)
        self.history, self.imports = History(database), Imports(database)
        self.recordings = Recordings(database)

    @classmethod
    def open(cls, settings: Settings, method: str = DEFAULT_METHOD) -> "Store":
        """Open the catalogue, upgrading it if need be. A new one will use `method`."""
        get_method(method)
        with translate_errors():
            settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        store = cls(settings)
        try:
            store.database.migrate()
            store._initialize(method)
        except BaseException:
            store.close()
            raise
        return store

    def _initialize(self, method: str) -> None:
        with self.database.reading() as connection:
            if connection.scalar(select(state.c.id)):
                return
        self.database.use_write_ahead_log()
        start = {"revision": 0, "token": new_token()}
        row = {"id": 1, "method": method, "words_version": 0, "public_fields": [], **start}
        row |= {"keys_token": new_token(), "secret": secrets.token_hex(32)}
        first = self.database.upsert(state).values(row).on_conflict_do_nothing()
        with self.database.writing() as connection:
            if connection.scalar(first.returning(state.c.id)):
                connection.execute(insert(schema.revisions), start)

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def write(self, change: Change | None = None) -> AbstractContextManager[Writer]:
        """One transaction. It raises one revision, or none if it changes nothing.

        History records it under `change`, which several transactions may share.
        """
        return writing(self.database, change or Change())

    def head(self) -> Head:
        with self.database.reading() as connection:
            return read_head(connection)

    @property
    def method(self) -> Method:
        return get_method(self.head().method)

    def secret(self) -> bytes:
        """Signs picture URLs. Every replica has the same."""
        with self.database.reading() as connection:
            return bytes.fromhex(connection.execute(select(state.c.secret)).scalar_one())

    def changes(self, cursor: str | None) -> Changes:
        """What a follower at `cursor` must do to be current."""
        with self.database.reading() as connection:
            return read_changes(connection, cursor)

    def knows(self, cursor: str | None) -> bool:
        """Whether `cursor` is from this catalogue's own past."""
        with self.database.reading() as connection:
            return revision_of(connection, cursor, read_head(connection)) is not None

    def only_method_changed(self, seen: Head) -> bool:
        """Whether the catalogue has switched method since `seen`, and changed no painting."""
        with self.database.reading() as connection:
            return only_method_changed(connection, seen)

    def texts(self, seen: Head | None) -> Texts:
        """As `changes`, for an index of words that was last brought up to `seen`."""
        with self.database.reading() as connection:
            return read_texts(connection, seen)

    def vocabulary(self) -> Vocabulary | None:
        table = schema.vocabularies
        with self.database.reading() as connection:
            current = table.c.id == read_head(connection).vocabulary
            data = connection.scalar(select(table.c.data).where(current))
        return None if data is None else Vocabulary.from_bytes(data)

    def get(self, painting_id: str) -> Record:
        for record in self.records([painting_id]):
            return record
        raise no_painting(painting_id)

    def records(self, ids: Sequence[str] | None = None) -> list[Record]:
        """Those of `ids` that exist, or else every painting. Hidden ones are included."""
        with self.database.reading() as connection:
            return read_records(connection, ids and [lookup_form(each) for each in ids])

    def page(
        self, chosen: Filter, offset: int = 0, limit: int | None = None
    ) -> tuple[list[Record], int]:
        """Some of the chosen paintings, and how many there are in all."""
        with self.database.reading() as connection:
            return read_page(connection, chosen, offset, limit)

    def public_view(self, record: Record) -> Painting | None:
        return public_view(record, self.head().public_fields)

    def rooms(self) -> dict[str, int]:
        """How many paintings each room has, on view or not."""
        with self.database.reading() as connection:
            return dict(connection.execute(ROOM_SIZES).all())

    def reference(self, key: str) -> ReferenceRecord:
        with self.database.reading() as connection:
            for reference in read_references(connection, references.c.key == stored_key(key)):
                return reference
        raise no_reference(key)

    def master(self, key: str) -> bytes:
        return self._picture(pictures.c.master, key)

    def thumbnail(self, key: str) -> bytes:
        return self._picture(pictures.c.thumbnail, key)

    def _picture(self, column: Column[bytes], key: str) -> bytes:
        with self.database.reading() as connection:
            data = connection.scalar(select(column).where(pictures.c.key == stored_key(key)))
        if data is None:
            raise no_reference(key)
        return data

    def thumbnails(self, keys: Sequence[str]) -> dict[str, bytes]:
        """Those that are still in use, by their keys in a collection."""
        asked = {stored_key(key): key for key in keys}
        query = select(pictures.c.key, pictures.c.thumbnail).join(references).where(IN_USE)
        with self.database.reading() as connection:
            return {
                asked[key]: data
                for chunk in in_chunks(list(asked))
                for key, data in connection.execute(query.where(pictures.c.key.in_(chunk)))
            }

    def links(self) -> list[Link]:
        """All that the importer remembers, of deleted works first."""
        with self.database.reading() as connection:
            return read_links(connection)

    def settle_next(self) -> bool:
        """Finish a painting that a large change left pending. Returns whether there was one."""
        return self._settle(select(paintings.c.work).where(paintings.c.pending))

    def settle_all(self) -> None:
        while self.settle_next():
            pass

    def infer_next_shape(self) -> bool:
        """As `settle_next`, for a painting that was stored before shapes were inferred."""
        unseen = references.c.looks_round.is_(None)
        return self._settle(select(references.c.work).where(unseen, IN_USE))

    def _settle(self, waiting: Select[Any]) -> bool:
        with self.database.reading() as connection:
            work = connection.scalar(waiting.limit(1))
        if work:
            with self.write() as writer:
                writer.resettle([work])
        return bool(work)

    # What background work finds out about references. None of it raises a revision.

    def unrated(self, limit: int) -> list[ReferenceRecord]:
        return self._waiting(references.c.rating.is_(None), limit)

    def unread(self, limit: int) -> list[ReferenceRecord]:
        return self._waiting(references.c.words_version.is_(None), limit)

    def _waiting(self, condition: ColumnElement[bool], limit: int) -> list[ReferenceRecord]:
        with self.database.reading() as connection:
            waiting = select(references.c.key).where(condition, IN_USE)
            keys = connection.scalars(waiting.limit(limit)).all()
            return read_references(connection, references.c.key.in_(keys)) if keys else []

    def set_rating(self, key: str, rating: int, reasons: Sequence[str]) -> None:
        with self.database.writing() as connection:
            values = {"rating": rating, "reasons": list(reasons)}
            connection.execute(update(references).where(references.c.key == key), values)

    def set_words(self, key: str, words: str) -> None:
        with self.write() as writer:
            version = {"words_version": writer.head.words_version + 1}
            writer.connection.execute(update(state), version)
            reference = update(references).where(references.c.key == key)
            writer.connection.execute(reference, {"words": words.replace("\0", ""), **version})
