"""Changing the catalogue: many paintings in one transaction, under one revision.

Whatever changes a painting is noted in the journal here, so history has it whoever the caller is.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from pydantic_core import to_jsonable_python
from sqlalchemy import delete, insert, select

from artglance_server import limits
from artglance_server.errors import ConflictError, InvalidError
from artglance_server.fields import PaintingFields, check_fields, check_id, fold, room_key
from artglance_server.store.counts import read_days, write_days
from artglance_server.store.database import Database
from artglance_server.store.journal import ID, Change, leaves
from artglance_server.store.links import LinkWriter, read_memos
from artglance_server.store.merging import merged_fields
from artglance_server.store.records import ROOM_SIZES, PreparedReference, Record
from artglance_server.store.reference_writer import ReferenceWriter, next_position
from artglance_server.store.schema import deleted, former_ids, new_token, paintings, withdrawals
from artglance_server.store.transaction import PAINTING

_PLACING = ("hidden", "room", "picture_forbidden")

_DELETE = delete(paintings).where(paintings.c.id == PAINTING)
_PUBLISH = delete(withdrawals).where(withdrawals.c.id == PAINTING)
_WITHDRAWN = _PUBLISH.returning(withdrawals.c.was_public)


@contextmanager
def writing(database: Database, change: Change) -> Iterator["Writer"]:
    with database.writing() as connection:
        writer = Writer(connection, change)
        yield writer
        if recorded := writer.journal.save():
            writer.revision()  # a change's id is a revision, so each needs its own
    if recorded:
        change.id, change.time = writer.journal.change_id, writer.journal.time


class Writer(ReferenceWriter, LinkWriter):
    """Every method checks before it writes, so a caller may catch an error and go on."""

    def room_named(self, room: str, apart_from: Sequence[Record] = ()) -> str:
        """`room` as other paintings already spell it, if any do."""
        rooms = dict(self.connection.execute(ROOM_SIZES).all())
        others = Counter(rooms) - Counter(record.fields.room for record in apart_from)
        same = [name for name, _ in others.most_common() if room_key(name) == room_key(room)]
        return room if room in same or not same else same[0]

    def add(
        self, painting_id: str, values: Mapping[str, Any], prepared: Sequence[PreparedReference]
    ) -> list[str]:
        """Returns the keys of its references. With none it can be browsed, but not recognized."""
        painting_id, fields = self._free_id(painting_id), check_fields(values)
        if len(prepared) > limits.REFERENCES:
            raise InvalidError(f"A painting can have at most {limits.REFERENCES} reference images.")
        work, keys = new_token(), [new_token() for _ in prepared]
        self._insert_painting(work, painting_id, fields, keys[0] if keys else "")
        for position, (key, reference) in enumerate(zip(keys, prepared, strict=True)):
            self._insert_reference(key, work, painting_id, position, reference)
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
        for name, value in new:
            if value != getattr(old, name):
                self._note_field(record.work, name, getattr(old, name), value)
        columns = self._columns(record.id, new)
        if any(getattr(new, name) != getattr(old, name) for name in _PLACING):
            columns["placed"] = self.revision()
        if old.hidden and not new.hidden:
            self._publish(record.id)
        elif new.hidden and not old.hidden:
            self._withdraw(record)
        self.touch(record.id, **columns)
        return True

    def rename(self, painting_id: str, new_id: str) -> Record:
        record = self.require(painting_id)
        if check_id(new_id) == record.id:
            return record
        new_id = self._free_id(new_id)
        self._vacate(record)
        # To followers it is a new painting, so they are sent its features again.
        columns = self._columns(new_id, record.fields)
        self.touch(record.id, id=new_id, placed=self.revision(), **columns)
        self._arrive(record.work, new_id, record.fields)
        return self.require(new_id)

    def remove(self, painting_id: str) -> None:
        """Its id is free at once. All else is kept until it is purged."""
        self.remove_record(self.require(painting_id))

    def remove_record(self, record: Record, merged_into: str | None = None) -> None:
        self._reconsider_lookalikes(record.id)
        self.connection.execute(_DELETE, {"painting": record.id})
        self._vacate(record)
        content = {
            "fields": to_jsonable_python(dict(record.fields)),
            "card": record.cover_reference,
            "references": [reference.key for reference in record.references],
        }
        journal = self.journal
        row = {"work": record.work, "id": record.id, "content": content, "merged_into": merged_into}
        when = {"revision": self.revision(), "time": journal.time, "change": journal.change_id}
        self.connection.execute(insert(deleted), row | when | {"author": journal.author})

    def restore(self, work: str, painting_id: str) -> Record:
        """Bring a deleted work back under that id."""
        painting_id, kept = self._free_id(painting_id), deleted.c.work == work
        content = self.connection.execute(select(deleted.c.content).where(kept)).scalar_one()
        self._insert_painting(work, painting_id, check_fields(content["fields"]), content["card"])
        self.connection.execute(delete(deleted).where(kept))
        self._attach(content["references"], painting_id=painting_id)
        return self.require(painting_id)

    def merge(self, source_id: str, target_id: str) -> Record:
        """Give the target all that the source has, and delete the source."""
        source, target = self.require(source_id), self.require(target_id)
        if source.id == target.id:
            raise InvalidError("A painting cannot be merged with itself. Choose another.")
        if len(source.references) + len(target.references) > limits.REFERENCES:
            raise InvalidError(
                f"Together they have over {limits.REFERENCES} references. Remove some first."
            )
        self.update_record(target, merged_fields(source.fields, target.fields))
        for position, reference in enumerate(source.references, next_position(target)):
            self.move_reference(source, reference.key, reference.position, None)
            self.move_reference(target, reference.key, None, position)
        self.set_cover(target, target.cover_reference or source.cover_reference)
        held = read_memos(self.connection, target.work)
        for name, memo in read_memos(self.connection, source.work).items():
            if name not in held:
                self.set_memo(source.work, name, None)
                self.set_memo(target.work, name, memo)
        days = read_days(self.connection, source.work)
        self.move_counts(source.work, source.work, days, None)
        self.move_counts(target.work, source.work, None, days)
        self.remove_record(replace(source, references=[]), merged_into=target.work)
        return self.require(target.id)

    def move_counts(
        self, work: str, merged: str, before: dict[str, int] | None, after: dict[str, int] | None
    ) -> None:
        """`work` loses the counts `before` and gains those `after`. Both belong to `merged`."""
        days = Counter(read_days(self.connection, work))
        days.update(after)
        days.subtract(before)  # may dip below zero while a chain of merges is undone
        write_days(self.connection, work, days)
        self.journal.note(work, ("merged", merged), before, after)

    def _free_id(self, painting_id: str) -> str:
        painting_id = check_id(painting_id)
        if self.work_of(painting_id):
            raise ConflictError(
                f"The id {painting_id!r} is taken. Choose another, or change that painting."
            )
        return painting_id

    def _note_field(self, work: str, name: str, old: Any, new: Any) -> None:
        before, after = (
            dict(leaves(to_jsonable_python(side), ("fields", name))) for side in (old, new)
        )
        for path in before | after:
            self.journal.note(work, path, before.get(path), after.get(path))

    def _columns(self, painting_id: str, fields: PaintingFields) -> dict[str, Any]:
        titles = [texts.get("title", "") for texts in fields.translations.values()]
        folded = fold(" ".join([painting_id, fields.title, fields.artist, *titles]))
        return dict(fields) | {"folded": folded, "revision": self.revision()}

    def _insert_painting(
        self, work: str, painting_id: str, fields: PaintingFields, cover: str
    ) -> None:
        row = {"id": painting_id, "work": work, "card": cover, "placed": self.revision()}
        self.connection.execute(insert(paintings), row | self._columns(painting_id, fields))
        self._arrive(work, painting_id, fields)

    def _arrive(self, work: str, painting_id: str, fields: PaintingFields) -> None:
        self.journal.note(work, ID, None, painting_id)
        if not fields.hidden:
            self._publish(painting_id)

    def _vacate(self, record: Record) -> None:
        self.journal.note(record.work, ID, record.id, None)
        self._withdraw(record)
        if record.id not in self._vacated:  # whoever had it in between was never seen with it
            self._vacated.add(record.id)
            row = {"id": record.id, "revision": self.revision(), "work": record.work}
            self.connection.execute(insert(former_ids), row)

    def _publish(self, painting_id: str) -> None:
        self.connection.execute(_PUBLISH, {"painting": painting_id})

    def _withdraw(self, record: Record) -> None:
        was_public = self.connection.scalar(_WITHDRAWN, {"painting": record.id})
        row = {"id": record.id, "revision": self.revision()}
        row["was_public"] = bool(was_public) or not record.fields.hidden
        self.connection.execute(insert(withdrawals), row)
