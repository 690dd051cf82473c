"""What the store hands back, and the queries that read it."""

import datetime
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Row, func, or_, select

from artglance.methods import get_method
from artglance.painting import Painting
from artglance_server.catalogue.ingest import feature_kind
from artglance_server.errors import NotFoundError
from artglance_server.fields import PaintingFields, check_fields, fold
from artglance_server.store.database import in_chunks
from artglance_server.store.schema import lookalikes, match_counts, paintings, references, state

Sort = Literal["id", "title", "artist", "room", "changed"]


@dataclass(frozen=True)
class Head:
    """Where the catalogue stands."""

    revision: int
    token: str
    method: str
    vocabulary: str | None
    keys_token: str
    words_version: int
    public_fields: tuple[str, ...]
    kind: str
    """The kind of features that this release makes by `method`."""

    @property
    def cursor(self) -> str:
        """What a follower keeps in order to ask what has changed since."""
        return cursor_of(self.revision, self.token, self.kind)


def cursor_of(revision: int, token: str, kind: str) -> str:
    return f"{revision}-{token}{zlib.crc32(kind.encode()):08x}"


def read_head(connection: Connection, *, lock: bool = False) -> Head:
    row = connection.execute(select(state).with_for_update() if lock else select(state)).one()
    kind = feature_kind(get_method(row.method))
    return Head(
        revision=row.revision,
        token=row.token,
        method=row.method,
        vocabulary=row.vocabulary if row.vocabulary_features == kind else None,
        keys_token=row.keys_token,
        words_version=row.words_version,
        public_fields=tuple(row.public_fields),
        kind=kind,
    )


@dataclass(frozen=True)
class ReferenceRecord:
    key: str
    painting_id: str
    width: int
    height: int
    fingerprint: str
    origin: str
    rating: int | None
    reasons: list[str]
    lookalikes: list[str]
    words: str | None


@dataclass(frozen=True)
class Record:
    """A painting with everything private. Only admins see one."""

    id: str
    fields: PaintingFields
    references: list[ReferenceRecord]
    card: str
    revision: int


def public_view(record: Record, public_fields: Collection[str]) -> Painting | None:
    """The only way from the catalogue to kiosks, suggestions and bundles."""
    fields = record.fields
    if fields.hidden:
        return None
    return Painting(
        id=record.id,
        title=fields.title,
        artist=fields.artist,
        date=fields.date,
        medium=fields.medium,
        room=fields.room,
        description=fields.description,
        link=fields.link,
        credit=fields.credit,
        rights=fields.rights,
        show_from=fields.show_from.isoformat() if fields.show_from else None,
        show_until=fields.show_until.isoformat() if fields.show_until else None,
        extra={
            name: text for name, text in fields.extra.items() if name.casefold() in public_fields
        },
        translations=fields.translations,
        picture=None if fields.picture_forbidden else record.card,
    )


def lookup_form(text: str) -> str:
    """An id or key as it would be stored. What cannot be stored becomes something not found."""
    text = unicodedata.normalize("NFC", text.strip())
    return text.encode(errors="replace").decode().replace("\0", "\x01")


def no_painting(painting_id: str) -> NotFoundError:
    return NotFoundError(f"There is no painting with the id {painting_id[:200]!r}. Check the id.")


def no_reference(key: str) -> NotFoundError:
    return NotFoundError(f"There is no reference {key[:40]!r}. It may have just been replaced.")


def read_references(connection: Connection, *where: ColumnElement[bool]) -> list[ReferenceRecord]:
    alike = defaultdict(list)
    pairs = select(lookalikes).join(references).where(*where).order_by(lookalikes.c.painting_id)
    for key, other in connection.execute(pairs):
        alike[key].append(other)
    rows = connection.execute(select(references).where(*where).order_by(references.c.position))
    return [
        ReferenceRecord(key, owner, width, height, digest, origin, rating, why, alike[key], words)
        for key, owner, _, width, height, digest, origin, rating, why, words, _ in rows
    ]


def read_records(connection: Connection, ids: Sequence[str] | None = None) -> list[Record]:
    """Those of `ids` that exist, in that order; or else every painting."""
    if ids is None:
        return _read_records(connection)
    found = {
        record.id: record for chunk in in_chunks(ids) for record in _read_records(connection, chunk)
    }
    return [found[each] for each in ids if each in found]


def _read_records(connection: Connection, ids: Sequence[str] | None = None) -> list[Record]:
    query, owned = select(paintings).order_by(paintings.c.id), []
    if ids is not None:
        query, owned = query.where(paintings.c.id.in_(ids)), [references.c.painting_id.in_(ids)]
    rows = connection.execute(query).all()
    by_painting = defaultdict(list)
    for reference in read_references(connection, *owned) if rows else ():
        by_painting[reference.painting_id].append(reference)
    return [
        Record(row.id, _fields(row), by_painting[row.id], row.card, row.revision) for row in rows
    ]


BLANK = check_fields({})
_FIELD_COLUMNS = {
    name: list(paintings.c.keys()).index(name) for name in PaintingFields.model_fields
}


def _fields(row: Row[Any]) -> PaintingFields:
    # Checked when it was written. A later, stricter rule must not make it unreadable.
    return BLANK.model_copy(update={name: row[at] for name, at in _FIELD_COLUMNS.items()})


def on_view(day: datetime.date) -> ColumnElement[bool]:
    column = paintings.c
    return (
        ~column.hidden
        & or_(column.show_from.is_(None), column.show_from <= day)
        & or_(column.show_until.is_(None), column.show_until >= day)
    )


@dataclass(frozen=True)
class Filter:
    """Which paintings to list. Each default lets all through."""

    words: str = ""
    ids: Sequence[str] = ()
    rooms: Sequence[str] = ()
    hidden: bool | None = None
    on_view: datetime.date | None = None
    max_rating: int | None = None
    has_lookalikes: bool | None = None
    unmatched_since: datetime.date | None = None
    sort: Sort = "id"

    def conditions(self) -> list[ColumnElement[bool]]:
        column = paintings.c
        words = fold(lookup_form(self.words)).split()
        where = [column.folded.contains(word, autoescape=True) for word in words]
        if self.ids:
            where.append(column.id.in_([lookup_form(each) for each in self.ids]))
        if self.rooms:
            where.append(column.room.in_([lookup_form(room) for room in self.rooms]))
        if self.hidden is not None:
            where.append(column.hidden == self.hidden)
        if self.on_view:
            where.append(on_view(self.on_view))
        if self.max_rating is not None:
            weak = select(references.c.painting_id).group_by(references.c.painting_id)
            where.append(
                column.id.in_(weak.having(func.max(references.c.rating) <= self.max_rating))
            )
        if self.has_lookalikes is not None:
            warned = column.id.in_(select(references.c.painting_id).join(lookalikes))
            where.append(warned if self.has_lookalikes else ~warned)
        if self.unmatched_since:
            recent = match_counts.c.day >= self.unmatched_since
            where.append(column.id.not_in(select(match_counts.c.painting_id).where(recent)))
        return where


def read_page(
    connection: Connection, chosen: Filter, offset: int, limit: int | None
) -> tuple[list[Record], int]:
    where, column = chosen.conditions(), paintings.c
    order = column.revision.desc() if chosen.sort == "changed" else func.lower(column[chosen.sort])
    ids = select(column.id).where(*where).order_by(order, column.id).offset(offset).limit(limit)
    total = connection.execute(select(func.count()).select_from(paintings).where(*where))
    return read_records(connection, connection.scalars(ids).all()), total.scalar_one()
