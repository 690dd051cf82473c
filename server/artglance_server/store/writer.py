"""Changing the catalogue: many paintings in one transaction, under one revision.

Whatever changes a painting is noted in the journal here, so history has it whoever the caller is.
"""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from pydantic_core import to_jsonable_python
from sqlalchemy import delete, insert, select

from artglance.painting import recordings_in
from artglance_server import limits
from artglance_server.errors import ConflictError, InvalidError
from artglance_server.fields import PaintingFields, check_fields, check_id, fold, room_key
from artglance_server.store import recordings, settling
from artglance_server.store.anchors import anchored
from artglance_server.store.counts import read_days, write_days
from artglance_server.store.database import Database
from artglance_server.store.journal import ID, Change, leaves
from artglance_server.store.links import LinkWriter, read_memos
from artglance_server.store.merging import merged_fields
from artglance_server.store.records import ROOM_SIZES, PreparedReference, Record, read_works
from artglance_server.store.reference_writer import ReferenceWriter, next_position
from artglance_server.store.schema import deleted, former_ids, new_token, paintings, withdrawals
from artglance_server.store.transaction import PAINTING

_PLACING = ("hidden", "room", "picture_forbidden")
_SETTLED_BY = {"shape", "close_ups", "dimensions", "extra", "details"}

_DELETE = delete(paintings).where(paintings.c.id == PAINTING)
_PUBLISH = delete(withdrawals).where(withdrawals.c.id == PAINTING)
_WITHDRAWN = _PUBLISH.returning(withdrawals.c.was_public)


@contextmanager
def writing(database: Database, change: Change) -> Iterator["Writer"]:
    with database.writing() as connection:
        writer = Writer(connection, change)
        yield writer
        writer.finish()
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
        self,
        painting_id: str,
        values: Mapping[str, Any],
        prepared: Sequence[PreparedReference],
        audio: Mapping[str, bytes] = {},
    ) -> list[str]:
        """Returns the keys of its references. With none it can be browsed, but not recognized.

        `audio` holds, by name, any recordings that the fields name and the store lacks.
        """
        painting_id, fields = self._free_id(painting_id), check_fields(values)
        if len(prepared) > limits.REFERENCES:
            raise InvalidError(f"A painting can have at most {limits.REFERENCES} reference images.")
        work, keys = new_token(), [new_token() for _ in prepared]
        cover = keys[0] if keys else ""
        self._require_free_number(fields.label_number, work)
        recordings.keep(self.connection, work, recordings_in(vars(fields)), audio)
        details = anchored(fields.details, cover)
        # An export names its images by the keys that they had, and so do its details.
        exported = {
            each.origin.removesuffix(".jpg"): key for each, key in zip(prepared, keys, strict=True)
        }
        for detail in (each for each in details if each["picture"] != cover):
            detail["picture"] = exported.get(detail["picture"], detail["picture"])
        drawn = fields.model_copy(update={"details": details})
        self._insert_painting(work, painting_id, drawn, cover)
        for position, (key, reference) in enumerate(zip(keys, prepared, strict=True)):
            self._insert_reference(key, work, painting_id, position, reference)
        return keys

    def update(self, painting_id: str, values: Mapping[str, Any]) -> bool:
        """Set the given fields. Returns whether that changed anything."""
        return self.update_record(self.require(painting_id), values)

    def update_record(
        self, record: Record, values: Mapping[str, Any], audio: Mapping[str, bytes] = {}
    ) -> bool:
        """As `update`, for a record that was read in this transaction. `audio` is as for `add`."""
        new = check_fields({**dict(record.fields), **values})
        if new.label_number != record.fields.label_number:
            self._require_free_number(new.label_number, record.work)
        drawn = anchored(new.details, record.cover_reference, record.fields.details, record.drawn)
        return self.store_fields(record, new.model_copy(update={"details": drawn}), audio)

    def store_fields(
        self, record: Record, new: PaintingFields, audio: Mapping[str, bytes] = {}
    ) -> bool:
        """Set them all, with details as they are stored."""
        old, before = record.fields, record.stored
        changed = {name: value for name, value in new if value != before[name]}
        if not changed:
            return False
        heard = recordings_in(vars(new)) - recordings_in(before)
        recordings.keep(self.connection, record.work, heard, audio)
        for name, value in changed.items():
            self._note_field(record.work, name, before[name], value)
        if changed.keys() & _SETTLED_BY:
            self._unsettled.add(record.work)
        if changed.get("label_number"):
            self._numbered.add(changed["label_number"])
        columns = self._columns(record.id, new)
        if heard or changed.keys() & _PLACING:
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
        columns = {"folded": self._columns(new_id, record.fields)["folded"]}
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
            "fields": to_jsonable_python(record.stored),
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
        fields = check_fields(content["fields"])
        self._insert_painting(work, painting_id, fields, content["card"])
        self._unsettled.add(work)
        self._numbered.add(fields.label_number or 0)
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
        self.store_fields(target, merged_fields(source.stored, target.stored))
        for position, reference in enumerate(source.references, next_position(target)):
            self.move_reference(source, reference.key, reference.position, None)
            self.move_reference(target, reference.key, None, position)
        self.set_cover(target, target.cover_reference or source.cover_reference)
        if source.alignments:  # their anchors may be out of use, and so stay with the source
            self.touch(target.id, alignments={**source.alignments, **target.alignments})
        held = read_memos(self.connection, target.work)
        for name, memo in read_memos(self.connection, source.work).items():
            if name not in held:
                self.set_memo(source.work, name, None)
                self.set_memo(target.work, name, memo)
        days = read_days(self.connection, source.work)
        self.move_counts(source.work, source.work, days, None)
        self.move_counts(target.work, source.work, None, days)
        self.remove_record(replace(source, references=[]), merged_into=target.work)
        return self.settled(target.id)

    def move_counts(
        self, work: str, merged: str, before: dict[str, int] | None, after: dict[str, int] | None
    ) -> None:
        """`work` loses the counts `before` and gains those `after`. Both belong to `merged`."""
        days = Counter(read_days(self.connection, work))
        days.update(after)
        days.subtract(before)  # may dip below zero while a chain of merges is undone
        write_days(self.connection, work, days)
        self.journal.note(work, ("merged", merged), before, after)

    def settled(self, painting_id: str) -> Record:
        """The painting as it will be once this transaction is over."""
        self._settle()
        return self.require(painting_id)

    def resettle(self, works: Iterable[str]) -> None:
        self._unsettled.update(works)

    def finish(self) -> None:
        # Only now, since an undo or a merge may pass a number from one painting to another.
        for number in self._numbered:
            if len(holders := self._holders(number)) > 1:
                first, second, *_ = sorted(holders.values())
                raise ConflictError(
                    f"{first!r} and {second!r} would both have the label number {number}. "
                    "Change the one that has it now."
                )
        self._settle()

    def _settle(self) -> None:
        works, self._unsettled = sorted(self._unsettled), set()
        deadline = time.monotonic() + settling.SECONDS
        for record in read_works(self.connection, works).values():
            settling.settle(self, record, deadline)

    def _holders(self, number: int) -> dict[str, str]:
        """The ids of the paintings that have that label number, by work."""
        holders = select(paintings.c.work, paintings.c.id).filter_by(label_number=number)
        return dict(self.connection.execute(holders).all())

    def _require_free_number(self, number: int | None, work: str) -> None:
        for other, painting_id in self._holders(number).items() if number else ():
            if other != work:
                problem = f"{number} is on the label of {painting_id!r}; choose another"
                raise InvalidError(f"label_number: {problem}.", fields={"label_number": problem})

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
