"""Changing a painting's references, and the warnings about what they resemble."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import delete, insert, select, update

from artglance_server import limits
from artglance_server.errors import ConflictError, InvalidError
from artglance_server.store import schema
from artglance_server.store.journal import CARD
from artglance_server.store.records import PreparedReference, Record, lookup_form, no_reference
from artglance_server.store.schema import features, lookalikes, new_token, paintings, references
from artglance_server.store.transaction import PAINTING, Transaction

_RATE_AGAIN = update(references).values(rating=None)
_RATE_WARNED_AGAIN = _RATE_AGAIN.where(
    references.c.key.in_(select(lookalikes.c.key).where(lookalikes.c.painting_id == PAINTING))
)
_FORGET_WARNINGS = delete(lookalikes).where(lookalikes.c.painting_id == PAINTING)


class ReferenceWriter(Transaction):
    def add_reference(self, painting_id: str, prepared: PreparedReference) -> str:
        record = self.require(painting_id)
        if len(record.references) >= limits.REFERENCES:
            raise InvalidError(
                f"{record.id!r} has {limits.REFERENCES} references. Remove one first."
            )
        key = self._add_reference(record, next_position(record), prepared)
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
        self._unsettled.add(record.work)
        self._recount_views(record)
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

    def set_lookalikes(self, key: str, painting_ids: Sequence[str]) -> None:
        """Paintings and references that have gone in the meantime are passed over."""
        self.connection.execute(delete(lookalikes).where(lookalikes.c.key == key))
        pairs = (
            select(references.c.key, paintings.c.id)
            .join(paintings, paintings.c.id != references.c.painting_id)
            .where(references.c.key == key, paintings.c.id.in_(painting_ids))
        )
        self.connection.execute(insert(lookalikes).from_select(["key", "painting_id"], pairs))

    def _add_reference(self, record: Record, position: int, prepared: PreparedReference) -> str:
        key = new_token()
        self._insert_reference(key, record.work, record.id, position, prepared)
        self.journal.note(record.work, ("references", key), None, position)
        self._recount_views(record)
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

    def _recount_views(self, record: Record) -> None:
        """The rating of an object's view depends on how many there are."""
        if record.indexing.shape == "round":
            self.connection.execute(_RATE_AGAIN.filter_by(painting_id=record.id))

    def _reconsider_lookalikes(self, painting_id: str) -> None:
        """It has lost an image, so whatever resembled it is rated again."""
        if self.connection.execute(_RATE_WARNED_AGAIN, {"painting": painting_id}).rowcount:
            self.connection.execute(_FORGET_WARNINGS, {"painting": painting_id})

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
        self._unsettled.add(work)
        if prepared.lookalikes:
            self.set_lookalikes(key, prepared.lookalikes)


def next_position(record: Record) -> int:
    return max((reference.position for reference in record.references), default=-1) + 1
