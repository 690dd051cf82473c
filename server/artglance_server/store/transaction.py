"""One transaction of a change: its revision, its journal, and the paintings as it sees them."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Text, bindparam, delete, insert, select, update

from artglance.index.vocabulary import Vocabulary
from artglance_server.store import schema
from artglance_server.store.database import in_chunks
from artglance_server.store.journal import Change, Journal
from artglance_server.store.records import Record, lookup_form, no_painting, read_head, read_records
from artglance_server.store.schema import new_token, paintings

# Building a statement takes longer than running it, so those that bulk changes repeat are kept.
PAINTING = bindparam("painting", type_=Text)
_WORK_OF = select(paintings.c.work).where(paintings.c.id == PAINTING)
_TOUCH = update(paintings).where(paintings.c.id == PAINTING)


class Transaction:
    def __init__(self, connection: Connection, change: Change) -> None:
        self.connection = connection
        self.head = read_head(connection, lock=True)
        self.journal = Journal(connection, change, self.head.revision + 1)
        self._raised = False
        self._vacated: set[str] = set()
        self._unsettled: set[str] = set()
        """The works whose features or details may no longer fit their fields and pictures."""
        self._numbered: set[int] = set()
        """The label numbers that it has given to paintings."""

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

    def touch(self, painting_id: str, **columns: Any) -> None:
        """Mark a painting as changed at this revision."""
        changed = {"painting": painting_id, "revision": self.revision()}
        self.connection.execute(_TOUCH, columns | changed)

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
