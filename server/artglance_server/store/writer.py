"""Changing the catalogue: many paintings in one transaction, under one revision.

Whatever changes a painting is noted in the journal here, so history has it whoever the caller is.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from pydantic_core import to_jsonable_python
from sqlalchemy import Connection, Text, bindparam, delete, insert, select, update

from artglance.index.vocabulary import Vocabulary
from artglance_server import limits
from artglance_server.errors import ConflictError, InvalidError
from artglance_server.fields import PaintingFields, check_fields, check_id, fold, room_key
from artglance_server.store import schema
from artglance_server.store.counts import read_days, write_days
from artglance_server.store.database import Database, in_chunks
from artglance_server.store.journal import CARD, ID, Change, Journal, leaves
from artglance_server.store.links import differences, read_memos
from artglance_server.store.merging import merged_fields
from artglance_server.store.records import (
    ROOM_SIZES,
    PreparedReference,
    Record,
    lookup_form,
    no_painting,
    no_reference,
    read_head,
    read_records,
)
from artglance_server.store.schema import (
    deleted,
    features,
    former_ids,
    links,
    lookalikes,
    new_token,
    paintings,
    references,
    withdrawals,
)

_PLACING = ("hidden", "room", "picture_forbidden")

# Building a statement takes longer than running it, so those that bulk changes repeat are kept.
_ID = bindparam("painting", type_=Text)
_WORK_OF = select(paintings.c.work).where(paintings.c.id == _ID)
_TOUCH = update(paintings).where(paintings.c.id == _ID)
_DELETE = delete(paintings).where(paintings.c.id == _ID)
_PUBLISH = delete(withdrawals).where(withdrawals.c.id == _ID)
_WITHDRAWN = _PUBLISH.returning(withdrawals.c.was_public)
_RATE_AGAIN = update(references).values(rating=None)
_RATE_WARNED_AGAIN = _RATE_AGAIN.where(
    references.c.key.in_(select(lookalikes.c.key).where(lookalikes.c.painting_id == _ID))
)
_FORGET_WARNINGS = delete(lookalikes).where(lookalikes.c.painting_id == _ID)
_FORGET_LINK = delete(links).where(
    links.c.work == bindparam("work"), links.c.name == bindparam("name")
)


@contextmanager
def writing(database: Database, change: Change) -> Iterator["Writer"]:
    with database.writing() as connection:
        writer = Writer(connection, change)
        yield writer
        if recorded := writer.journal.save():
            writer.revision()  # a change's id is a revision, so each needs its own
    if recorded:
        change.id, change.time = writer.journal.change_id, writer.journal.time


class Writer:
    """Every method checks before it writes, so a caller may catch an error and go on."""

    def __init__(self, connection: Connection, change: Change) -> None:
        self.connection = connection
        self.head = read_head(connection, lock=True)
        self.journal = Journal(connection, change, self.head.revision + 1)
        self._raised = False
        self._vacated: set[str] = set()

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

    def work_of(self, painting_id: str) -> str | None:
        work: str | None = self.connection.scalar(_WORK_OF, {"painting": lookup_form(painting_id)})
        return work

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
        for position, reference in enumerate(source.references, _next_position(target)):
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

    def add_reference(self, painting_id: str, prepared: PreparedReference) -> str:
        record = self.require(painting_id)
        if len(record.references) >= limits.REFERENCES:
            raise InvalidError(
                f"{record.id!r} has {limits.REFERENCES} references. Remove one first."
            )
        key = self._add_reference(record, _next_position(record), prepared)
        self.set_cover(record, record.cover_reference or key)
        return key

    def replace_reference(self, key: str, prepared: PreparedReference) -> str:
        """Put `prepared` in the place of `key`, under a new key."""
        record = self.owner(key)
        new_key = self._add_reference(record, record.reference(key).position, prepared)
        self._retire(record, key, new_key)
        return new_key

    def restore_original(self, key: str) -> Record:
        """Put the whole picture back in the place of a crop."""
        record = self.owner(key)
        reference = record.reference(key)
        if reference.original:
            self.move_reference(record, reference.original.key, None, reference.position)
            self._retire(record, key, reference.original.key)
        return self.require(record.id)

    def remove_reference(self, key: str) -> None:
        record = self.owner(key)
        others = [reference.key for reference in record.references if reference.key != key]
        if not others:
            raise ConflictError(
                f"That is the only reference of {record.id!r}. Add another first, "
                "or remove the painting."
            )
        self._retire(record, key, others[0])

    def move_reference(
        self, record: Record, key: str, before: int | None, after: int | None
    ) -> None:
        """Take a stored reference from one position to another. At None it is out of use."""
        self.journal.note(record.work, ("references", key), before, after)
        if after is None:
            own = references.c.key == key, references.c.painting_id == record.id
            self.connection.execute(update(references).where(*own), {"painting_id": None})
            self._reconsider_lookalikes(record.id)
            self.touch(record.id)
        else:
            self._attach([key], painting_id=record.id, position=after, work=record.work)
            crop = references.alias()
            whole = references.c.key.in_(select(crop.c.original).where(crop.c.key == key))
            self.connection.execute(update(references).where(whole), {"work": record.work})
            self.touch(record.id, placed=self.revision())

    def choose_cover(self, key: str) -> None:
        self.set_cover(self.owner(key), key)

    def set_cover(self, record: Record, key: str) -> None:
        if key != record.cover_reference:
            self.journal.note(record.work, CARD, record.cover_reference, key)
            self.touch(record.id, card=key, placed=self.revision())

    def owner(self, key: str) -> Record:
        query = select(references.c.painting_id).where(references.c.key == lookup_form(key))
        painting_id = self.connection.scalar(query)
        if painting_id is None or lookup_form(key) != key:
            raise no_reference(key)
        return self.require(painting_id)

    def remember(self, painting_id: str, memo: Any, name: str | None = None) -> None:
        """Keep the importer's state for a painting, or with None forget it.

        `name` is what the source calls the painting, if not its id.
        """
        if (work := self.work_of(painting_id)) is None:
            raise no_painting(painting_id)
        self.set_memo(work, lookup_form(name or painting_id), memo)

    def recall(self, painting_id: str, name: str | None = None) -> Any:
        memos = read_memos(self.connection, self.work_of(painting_id) or "")
        return memos.get(lookup_form(name or painting_id))

    def set_memo(self, work: str, name: str, memo: Any) -> None:
        link = {"work": work, "name": name}
        old = self.connection.scalars(_FORGET_LINK.returning(links.c.memo), link).all()
        if memo is not None:
            self.connection.execute(insert(links), link | {"memo": memo})
        for path, before, after in differences(old or None, None if memo is None else [memo]):
            self.journal.note(work, ("links", name, *path), before, after)

    def set_lookalikes(self, key: str, painting_ids: Sequence[str]) -> None:
        """Paintings and references that have gone in the meantime are passed over."""
        self.connection.execute(delete(lookalikes).where(lookalikes.c.key == key))
        pairs = (
            select(references.c.key, paintings.c.id)
            .join(paintings, paintings.c.id != references.c.painting_id)
            .where(references.c.key == key, paintings.c.id.in_(painting_ids))
        )
        self.connection.execute(insert(lookalikes).from_select(["key", "painting_id"], pairs))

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
        changed = {"painting": painting_id, "revision": self.revision()}
        self.connection.execute(_TOUCH, columns | changed)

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

    def _add_reference(self, record: Record, position: int, prepared: PreparedReference) -> str:
        key = new_token()
        self._insert_reference(key, record.work, record.id, position, prepared)
        self.journal.note(record.work, ("references", key), None, position)
        self.touch(record.id)
        return key

    def _retire(self, record: Record, key: str, next_cover: str) -> None:
        self.move_reference(record, key, record.reference(key).position, None)
        if record.cover_reference == key:
            self.set_cover(record, next_cover)

    def _attach(self, keys: Sequence[str], **columns: Any) -> None:
        """The catalogue has changed while they were away, so they are rated again."""
        self.connection.execute(delete(lookalikes).where(lookalikes.c.key.in_(keys)))
        self.connection.execute(_RATE_AGAIN.where(references.c.key.in_(keys)), columns)

    def _reconsider_lookalikes(self, painting_id: str) -> None:
        """It has lost an image, so whatever resembled it is rated again."""
        if self.connection.execute(_RATE_WARNED_AGAIN, {"painting": painting_id}).rowcount:
            self.connection.execute(_FORGET_WARNINGS, {"painting": painting_id})

    def _publish(self, painting_id: str) -> None:
        self.connection.execute(_PUBLISH, {"painting": painting_id})

    def _withdraw(self, record: Record) -> None:
        was_public = self.connection.scalar(_WITHDRAWN, {"painting": record.id})
        row = {"id": record.id, "revision": self.revision()}
        row["was_public"] = bool(was_public) or not record.fields.hidden
        self.connection.execute(insert(withdrawals), row)

    def _insert_reference(
        self, key: str, work: str, painting_id: str, position: int, prepared: PreparedReference
    ) -> None:
        values = vars(prepared) | {
            "key": key,
            "work": work,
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


def _next_position(record: Record) -> int:
    return max((reference.position for reference in record.references), default=-1) + 1
