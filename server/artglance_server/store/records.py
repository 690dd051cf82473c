"""What the store hands back, and the queries that read it."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, func, select

from artglance.methods import Method, get_method
from artglance.text import normal_name
from artglance_server.errors import NotFoundError
from artglance_server.fields import PaintingFields, check_fields
from artglance_server.shapes import Indexing, indexing_of
from artglance_server.store.anchors import Alignments, on_cover
from artglance_server.store.database import in_chunks
from artglance_server.store.schema import lookalikes, paintings, references, state


@dataclass(frozen=True)
class PreparedReference:
    """An image as it is stored, with its features."""

    master: bytes
    thumbnail: bytes
    features: bytes
    kind: str
    width: int
    height: int
    fingerprint: str
    """Identifies the source, so that an import can tell whether it has changed."""
    origin: str
    """Its file name or URL, for curators."""
    lookalikes: Sequence[str] = ()
    """Other paintings that it is already known to resemble."""
    work_outline: Sequence[Sequence[float]] | None = None
    """Where the work lies within the master, as shares of its sides. None if it fills it."""
    original: str | None = None
    outline: Sequence[Sequence[float]] | None = None
    """For a crop: the key of the whole picture, and the corners in it."""
    indexing: str = ""
    looks_round: bool | None = None


def feature_kind(method: Method) -> str:
    """Features of different kinds cannot be compared."""
    return f"{method.name}/{method.version}"


@dataclass(frozen=True)
class Head:
    """Where the catalogue stands."""

    revision: int
    token: str
    method: str
    vocabulary: str | None
    words_version: int
    public_fields: tuple[str, ...]
    kind: str
    """The kind of features that this release makes by `method`."""
    purged: int = 0
    """The revision of the last purge."""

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
        words_version=row.words_version,
        public_fields=tuple(row.public_fields),
        kind=kind,
        purged=row.purged,
    )


@dataclass(frozen=True)
class Original:
    """The whole picture that a reference was cut from, and where."""

    key: str
    width: int
    height: int
    outline: list[list[float]]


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
    position: int = 0
    work_outline: list[list[float]] | None = None
    original: Original | None = None
    indexing: str = ""
    """The name of the Indexing that its features were extracted by."""
    looks_round: bool | None = None

    @property
    def feature_key(self) -> str:
        """Its key in collections, where a key names one set of features for good."""
        return f"{self.key}.{self.indexing}" if self.indexing else self.key


def stored_key(feature_key: str) -> str:
    """The key of the reference whose features a collection holds under that one."""
    return lookup_form(feature_key).partition(".")[0]


@dataclass(frozen=True)
class Record:
    """A painting with everything private. Only admins see one."""

    id: str
    fields: PaintingFields
    references: list[ReferenceRecord]
    cover_reference: str
    """The key of the reference that visitors see. Empty if it has no references."""
    revision: int
    work: str
    """Identifies it for good, whatever becomes of its id."""
    drawn: list[Any] = field(default_factory=list)
    """Its details as they are stored. Those in `fields` are placed on the cover."""
    alignments: Alignments = field(default_factory=dict)
    pending: bool = False
    """Its features or alignments wait for background work."""

    @property
    def stored(self) -> dict[str, Any]:
        """Its fields as the database and the history hold them."""
        return dict(self.fields) | {"details": self.drawn}

    @property
    def indexing(self) -> Indexing:
        """How its references are to be indexed."""
        return indexing_of(self.fields, (each.looks_round for each in self.references))

    @property
    def cover_feature_key(self) -> str | None:
        return self.reference(self.cover_reference).feature_key if self.cover_reference else None

    def is_not_cover(self, key: str) -> bool:
        """A sort key that puts the cover first."""
        return key != self.cover_reference

    def reference(self, key: str) -> ReferenceRecord:
        return next(each for each in self.references if each.key == key)

    @property
    def etag(self) -> str:
        return f'"{self.work}-{self.revision}"'


def lookup_form(text: str) -> str:
    """An id or key as it would be stored. What cannot be stored becomes something not found."""
    return normal_name(text).replace("\0", "\x01")


def no_painting(painting_id: str) -> NotFoundError:
    return NotFoundError(f"There is no painting with the id {painting_id[:200]!r}. Check the id.")


def no_reference(key: str) -> NotFoundError:
    return NotFoundError(f"There is no reference {key[:40]!r}. It may have just been replaced.")


ROOM_SIZES = select(paintings.c.room, func.count()).where(paintings.c.room != "").group_by("room")
IN_USE = references.c.painting_id.is_not(None)
_whole = references.alias("whole")
_OWN = [
    each.name for each in fields(ReferenceRecord) if each.name not in ("lookalikes", "original")
]
_REFERENCES = (
    select(*(references.c[name] for name in _OWN))
    .add_columns(*_whole.c["key", "width", "height"], references.c.outline)
    .outerjoin_from(references, _whole, _whole.c.key == references.c.original)
    .where(IN_USE)
    .order_by(references.c.position, references.c.key)
)


def read_references(connection: Connection, *where: ColumnElement[bool]) -> list[ReferenceRecord]:
    alike = defaultdict(list)
    pairs = select(lookalikes).join(references).where(*where).order_by(lookalikes.c.painting_id)
    for key, other in connection.execute(pairs):
        alike[key].append(other)
    found = []
    for row in connection.execute(_REFERENCES.where(*where)):
        own = dict(zip(_OWN, row, strict=False))
        original = Original(*row[len(_OWN) :]) if row[len(_OWN)] else None
        found.append(ReferenceRecord(**own, lookalikes=alike[own["key"]], original=original))
    return found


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
    return [_record(row, by_painting[row.id]) for row in rows]


def _record(row: Row[Any], own: list[ReferenceRecord]) -> Record:
    values = _fields(row)
    if drawn := values.details:
        shape = indexing_of(values, (each.looks_round for each in own)).shape
        shown = on_cover(drawn, row.card, row.alignments, is_round=shape == "round")
        values = values.model_copy(update={"details": shown})
    about = row.card, row.revision, row.work
    return Record(row.id, values, own, *about, drawn, row.alignments, row.pending)


def read_works(connection: Connection, works: Sequence[str]) -> dict[str, Record]:
    """Those of `works` that are not deleted."""
    ids = [
        painting_id
        for chunk in in_chunks(works)
        for painting_id in connection.scalars(
            select(paintings.c.id).where(paintings.c.work.in_(chunk))
        )
    ]
    return {record.work: record for record in read_records(connection, ids)}


BLANK = check_fields({})
_FIELD_COLUMNS = {
    name: list(paintings.c.keys()).index(name) for name in PaintingFields.model_fields
}


def _fields(row: Row[Any]) -> PaintingFields:
    # Checked when it was written. A later, stricter rule must not make it unreadable.
    return BLANK.model_copy(update={name: row[at] for name, at in _FIELD_COLUMNS.items()})
