"""Changing the catalogue: many paintings in one transaction, under one revision."""

import secrets
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, delete, func, insert, select, update

from artglance.index.vocabulary import Vocabulary
from artglance_server import limits
from artglance_server.errors import ConflictError, InvalidError
from artglance_server.fields import PaintingFields, check_fields, check_id, fold
from artglance_server.store import schema
from artglance_server.store.database import in_chunks
from artglance_server.store.records import (
    PreparedReference,
    Record,
    lookup_form,
    no_painting,
    no_reference,
    read_head,
    read_records,
)
from artglance_server.store.schema import features, paintings, references, withdrawals

_PLACING = ("hidden", "room", "picture_forbidden")


def new_token() -> str:
    return secrets.token_hex(8)


class Writer:
    """Every method checks before it writes, so a caller may catch an error and go on."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.head = read_head(connection, lock=True)
        self._raised = False

    def revision(self) -> int:
        """This transaction's revision. The first call raises the catalogue's to it."""
        revision = self.head.revision + 1
        if not self._raised:
            self._raised = True
            values = {"revision": revision, "token": new_token()}
            self.connection.execute(update(schema.state), values)
            self.connection.execute(insert(schema.revisions), values)
        return revision

    def get(self, painting_id: str) -> Record | None:
        return next(iter(read_records(self.connection, [lookup_form(painting_id)])), None)

    def require(self, painting_id: str) -> Record:
        return self.require_all([painting_id])[0]

    def require_all(self, ids: Sequence[str]) -> list[Record]:
        wanted = list(dict.fromkeys(map(lookup_form, ids)))
        records = read_records(self.connection, wanted)
        if missing := set(wanted) - {record.id for record in records}:
            raise no_painting(min(missing))
        return records

    def add(
        self, painting_id: str, values: Mapping[str, Any], prepared: Sequence[PreparedReference]
    ) -> list[str]:
        """Returns the keys of its references."""
        painting_id, fields = check_id(painting_id), check_fields(values)
        if not 1 <= len(prepared) <= limits.REFERENCES:
            raise InvalidError(f"A painting needs 1 to {limits.REFERENCES} reference images.")
        if self.get(painting_id):
            raise ConflictError(
                f"The id {painting_id!r} is taken. Choose another, or change that painting."
            )
        keys = [new_token() for _ in prepared]
        row = {"id": painting_id, "card": keys[0], "placed": self.revision()}
        self.connection.execute(insert(paintings), row | self._columns(painting_id, fields))
        for position, (key, reference) in enumerate(zip(keys, prepared, strict=True)):
            self._insert_reference(key, painting_id, position, reference)
        if not fields.hidden:
            self._publish(painting_id)
        return keys

    def update(self, painting_id: str, values: Mapping[str, Any]) -> bool:
        """Set the given fields. Returns whether that changed anything."""
        return self.update_record(self.require(painting_id), values)

    def update_record(self, record: Record, values: Mapping[str, Any]) -> bool:
        """As `update`, for a record that was read in this transaction."""
        old = record.fields
        new = check_fields({**dict(old), **values})
        if dict(new) == dict(old):
            return False
        columns = self._columns(record.id, new)
        if any(getattr(new, name) != getattr(old, name) for name in _PLACING):
            columns["placed"] = self.revision()
        if old.hidden and not new.hidden:
            self._publish(record.id)
        elif new.hidden and not old.hidden:
            self._withdraw(record)
        self.touch(record.id, **columns)
        return True

    def remove(self, painting_id: str) -> None:
        record = self.require(painting_id)
        self._reconsider_lookalikes(record.id)
        self.connection.execute(delete(paintings).where(paintings.c.id == record.id))
        self._withdraw(record)

    def add_reference(self, painting_id: str, prepared: PreparedReference) -> str:
        record = self.require(painting_id)
        if len(record.references) >= limits.REFERENCES:
            raise InvalidError(
                f"{record.id!r} has {limits.REFERENCES} references. Remove one first."
            )
        last = select(func.max(references.c.position)).where(references.c.painting_id == record.id)
        key = new_token()
        self._insert_reference(
            key, record.id, self.connection.execute(last).scalar_one() + 1, prepared
        )
        self.touch(record.id)
        return key

    def replace_reference(self, key: str, prepared: PreparedReference) -> str:
        """Put `prepared` in the place of `key`, under a new key."""
        record, new_key = self.owner(key), new_token()
        old = delete(references).where(references.c.key == key).returning(references.c.position)
        self._insert_reference(
            new_key, record.id, self.connection.execute(old).scalar_one(), prepared
        )
        self._reconsider_lookalikes(record.id)
        self._set_cover(
            record, new_key if record.cover_reference == key else record.cover_reference
        )
        return new_key

    def remove_reference(self, key: str) -> None:
        record = self.owner(key)
        others = [reference.key for reference in record.references if reference.key != key]
        if not others:
            raise ConflictError(
                f"That is the only reference of {record.id!r}. Add another first, "
                "or remove the painting."
            )
        self.connection.execute(delete(references).where(references.c.key == key))
        self._reconsider_lookalikes(record.id)
        self._set_cover(
            record, others[0] if record.cover_reference == key else record.cover_reference
        )

    def choose_cover(self, key: str) -> None:
        record = self.owner(key)
        if record.cover_reference != key:
            self._set_cover(record, key)

    def owner(self, key: str) -> Record:
        query = select(references.c.painting_id).where(references.c.key == lookup_form(key))
        painting_id = self.connection.scalar(query)
        if painting_id is None or lookup_form(key) != key:
            raise no_reference(key)
        return self.require(painting_id)

    def remember(self, painting_id: str, memo: Any) -> None:
        """Keep the importer's state for a painting, or with None forget it."""
        painting_id = lookup_form(painting_id)
        self.connection.execute(delete(schema.memos).where(schema.memos.c.id == painting_id))
        if memo is not None:
            self.connection.execute(insert(schema.memos), {"id": painting_id, "memo": memo})

    def recall(self, painting_id: str) -> Any:
        memos = schema.memos.c
        return self.connection.scalar(
            select(memos.memo).where(memos.id == lookup_form(painting_id))
        )

    def set_lookalikes(self, key: str, painting_ids: Sequence[str]) -> None:
        """Paintings and references that have gone in the meantime are passed over."""
        table = schema.lookalikes
        self.connection.execute(delete(table).where(table.c.key == key))
        pairs = (
            select(references.c.key, paintings.c.id)
            .join(paintings, paintings.c.id != references.c.painting_id)
            .where(references.c.key == key, paintings.c.id.in_(painting_ids))
        )
        self.connection.execute(insert(table).from_select(["key", "painting_id"], pairs))

    def set_public_fields(self, names: Sequence[str]) -> None:
        """Name the extra fields that visitors may see, in any letter case."""
        names = sorted({name.casefold() for name in names})
        differing = set(names) ^ set(self.head.public_fields)
        if not differing:
            return
        self.revision()
        self.connection.execute(update(schema.state), {"public_fields": names})
        rows = self.connection.execute(select(paintings.c.id, paintings.c.extra))
        affected = [row.id for row in rows if differing & set(map(str.casefold, row.extra))]
        for ids in in_chunks(affected):
            touched = update(paintings).where(paintings.c.id.in_(ids))
            self.connection.execute(touched, {"revision": self.revision()})

    def set_vocabulary(self, vocabulary: Vocabulary) -> None:
        self.revision()
        self.connection.execute(delete(schema.vocabularies))
        row = {"id": vocabulary.id, "data": vocabulary.to_bytes()}
        self.connection.execute(insert(schema.vocabularies), row)
        values = {"vocabulary": vocabulary.id, "vocabulary_features": self.head.kind}
        self.connection.execute(update(schema.state), values)

    def touch(self, painting_id: str, **columns: Any) -> None:
        """Mark a painting as changed at this revision."""
        changed = update(paintings).where(paintings.c.id == painting_id)
        self.connection.execute(changed, columns | {"revision": self.revision()})

    def _columns(self, painting_id: str, fields: PaintingFields) -> dict[str, Any]:
        titles = [texts.get("title", "") for texts in fields.translations.values()]
        folded = fold(" ".join([painting_id, fields.title, fields.artist, *titles]))
        return dict(fields) | {"folded": folded, "revision": self.revision()}

    def _set_cover(self, record: Record, key: str) -> None:
        placed = {"placed": self.revision()} if key != record.cover_reference else {}
        self.touch(record.id, card=key, **placed)

    def _reconsider_lookalikes(self, painting_id: str) -> None:
        """It has lost an image, so whatever resembled it is rated again."""
        naming = schema.lookalikes.c.painting_id == painting_id
        warned = references.c.key.in_(select(schema.lookalikes.c.key).where(naming))
        self.connection.execute(update(references).where(warned), {"rating": None})
        self.connection.execute(delete(schema.lookalikes).where(naming))

    def _publish(self, painting_id: str) -> None:
        self.connection.execute(delete(withdrawals).where(withdrawals.c.id == painting_id))

    def _withdraw(self, record: Record) -> None:
        earlier = delete(withdrawals).where(withdrawals.c.id == record.id)
        was_public = self.connection.scalar(earlier.returning(withdrawals.c.was_public))
        row = {"id": record.id, "revision": self.revision()}
        row["was_public"] = bool(was_public) or not record.fields.hidden
        self.connection.execute(insert(withdrawals), row)

    def _insert_reference(
        self, key: str, painting_id: str, position: int, prepared: PreparedReference
    ) -> None:
        values = vars(prepared) | {
            "key": key,
            "painting_id": painting_id,
            "position": position,
            "reasons": [],
            "revision": self.revision(),
            "data": prepared.features,
        }
        for table in (references, schema.pictures, features):
            row = {name: value for name, value in values.items() if name in table.c}
            self.connection.execute(insert(table), row)
        if prepared.lookalikes:
            self.set_lookalikes(key, prepared.lookalikes)
