"""What differs since a revision: how workers and replicas catch up. Devices use deltas.py."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, case, null, select

from artglance.collection import Entry
from artglance.painting import Painting
from artglance.reference import Reference
from artglance_server.fields import PaintingFields
from artglance_server.store.records import Head, cursor_of, read_head, read_records
from artglance_server.store.schema import features, paintings, references, revisions, withdrawals
from artglance_server.store.visibility import public_view


@dataclass(frozen=True)
class Changes:
    head: Head
    reset: bool
    """The follower's cursor is not from this history. It must start again from `entries`."""
    entries: list[Entry]
    """Paintings that are new or changed. Features that the follower already holds are None."""
    removed: list[str]
    """Those that the follower is to drop."""


def revision_of(connection: Connection, cursor: str | None, head: Head) -> int | None:
    """The revision that `cursor` names, if it is in this catalogue's own past."""
    match = re.match(r"([0-9]{1,15})-", cursor or "")
    if not match:
        return None
    revision = int(match[1])
    token = connection.scalar(select(revisions.c.token).where(revisions.c.revision == revision))
    return revision if token and cursor_of(revision, token, head.kind) == cursor else None


def read_changes(connection: Connection, cursor: str | None) -> Changes:
    head = read_head(connection)
    if cursor == head.cursor:
        return Changes(head, False, [], [])
    known = revision_of(connection, cursor, head)
    since = -1 if known is None else known
    changed = [paintings.c.revision > since, ~paintings.c.hidden]

    removed: list[str] = []
    if known is not None:
        withdrawn = select(withdrawals.c.id).where(withdrawals.c.revision > since)
        removed += connection.scalars(withdrawn.where(withdrawals.c.was_public))

    entries, unready = read_entries(connection, head, since, *changed)
    return Changes(head, known is None, entries, [] if known is None else removed + unready)


def read_entries(
    connection: Connection, head: Head, since: int, *chosen: ColumnElement[bool]
) -> tuple[list[Entry], list[str]]:
    """The chosen paintings for a follower at revision `since`, and the ids of any not ready."""
    lacking = (features.c.revision > since) | (paintings.c.placed > since)
    rows = connection.execute(
        select(features.c.key, case((lacking, features.c.data), else_=null()))
        .select_from(paintings.join(references).join(features))
        .where(*chosen, features.c.kind == head.kind)
    )
    held = {key: None if data is None else Reference.from_bytes(data) for key, data in rows}

    entries, unready = [], []
    ids = sorted(connection.scalars(select(paintings.c.id).where(*chosen)))
    for record in read_records(connection, ids):
        painting = public_view(record, head.public_fields)
        # A reference lacks features only while it waits to be indexed again.
        indexed = {it.feature_key: held[it.key] for it in record.references if it.key in held}
        if painting and (indexed or not record.references):
            entries.append(Entry(painting, indexed))
        else:
            unready.append(record.id)
    return entries, unready


def read_off_view(connection: Connection, cursor: str | None) -> Changes:
    """As `read_changes`, for paintings that are hidden or have show dates. Never for visitors."""
    head = read_head(connection)
    if cursor == head.cursor:
        return Changes(head, False, [], [])
    known, column = revision_of(connection, cursor, head), paintings.c
    since = -1 if known is None else known
    removed = [
        painting_id
        for table in (() if known is None else (paintings, withdrawals))
        for painting_id in connection.scalars(select(table.c.id).where(table.c.revision > since))
    ]
    restricted = column.hidden | column.show_from.is_not(None) | column.show_until.is_not(None)
    rows = connection.execute(
        select(column.id, features.c.key, features.c.data)
        .select_from(paintings.join(references).join(features))
        .where(column.revision > since, restricted, features.c.kind == head.kind)
    )
    held: dict[str, dict[str, Reference | None]] = {}
    for painting_id, key, data in rows:
        held.setdefault(painting_id, {})[key] = Reference.from_bytes(data)
    entries = [Entry(Painting(each), indexed) for each, indexed in held.items()]
    return Changes(head, known is None, entries, removed)


def only_method_changed(connection: Connection, seen: Head) -> bool:
    if (
        read_head(connection).kind == seen.kind
        or revision_of(connection, seen.cursor, seen) is None
    ):
        return False
    later = (select(t.c.id).where(t.c.revision > seen.revision) for t in (paintings, withdrawals))
    return all(connection.scalar(query.limit(1)) is None for query in later)


class Texts(NamedTuple):
    """What has changed in the words of the catalogue, private and hidden ones included."""

    head: Head
    reset: bool
    rows: list[tuple[str, dict[str, Any]]]
    """Each painting's id and fields, with what is written in its pictures under `words`."""
    deleted: list[str]


def read_texts(connection: Connection, seen: Head | None) -> Texts:
    head = read_head(connection)
    if seen and (seen.cursor, seen.words_version) == (head.cursor, head.words_version):
        return Texts(head, False, [], [])
    known = revision_of(connection, seen.cursor if seen else None, head)
    changed, deleted = [], []
    if seen and known is not None:
        edited = select(paintings.c.id).where(paintings.c.revision > known).correlate(None)
        read = select(references.c.painting_id).where(
            references.c.words_version > seen.words_version
        )
        changed.append(paintings.c.id.in_(edited.union(read.correlate(None))))
        gone = select(withdrawals.c.id).outerjoin(paintings, paintings.c.id == withdrawals.c.id)
        gone = gone.where(withdrawals.c.revision > known, paintings.c.id.is_(None))
        deleted = list(connection.scalars(gone))
    names = list(PaintingFields.model_fields)
    query = select(paintings.c.id, *(paintings.c[name] for name in names)).where(*changed)
    rows = {
        row[0]: dict(zip(names, row[1:], strict=True), words="")
        for row in connection.execute(query)
    }
    written = select(references.c.painting_id, references.c.words).join(paintings)
    for painting_id, words in connection.execute(written.where(*changed, references.c.words != "")):
        rows[painting_id]["words"] = f"{rows[painting_id]['words']} {words}".lstrip()
    return Texts(head, known is None, list(rows.items()), deleted)
