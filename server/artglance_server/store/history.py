"""Reading the history and the deleted paintings, and taking changes back."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, func, select

from artglance_server.errors import ConflictError, NotFoundError
from artglance_server.form_words import form_words
from artglance_server.store.database import Database
from artglance_server.store.journal import Change, Edits, read_edits
from artglance_server.store.records import Record, lookup_form
from artglance_server.store.schema import deleted, former_ids, history, paintings, steps
from artglance_server.store.undo import Kept, undo
from artglance_server.store.writer import Writer, writing

_LISTED = 20  # paintings of each change in a page of changes
_NAMED = 4  # fields in a summary
_LARGEST_ID = 2**62
_VERBS = {
    "add": "Added",
    "delete": "Deleted",
    "restore": "Restored",
    "rename": "Renamed",
    "merge": "Merged",
    "crop": "Cropped a picture of",
    "references": "Changed the pictures of",
    "import": "Imported",
}


@dataclass(frozen=True)
class FieldChange:
    field: str
    path: list[str]
    before: Any
    after: Any


@dataclass(frozen=True)
class PaintingChange:
    id: str
    work: str
    title: str
    deleted: bool
    fields: list[FieldChange]


@dataclass(frozen=True)
class Entry:
    id: int
    time: datetime.datetime
    author: str
    action: str
    summary: str
    undoes: int | None
    undone_by: int | None
    count: int
    paintings: list[PaintingChange]


@dataclass(frozen=True)
class Undone:
    change: int | None
    """The undo's own id. None if everything was kept."""
    undid: int
    kept: list[Kept]


@dataclass(frozen=True)
class DeletedPainting:
    work: str
    id: str
    title: str
    artist: str
    room: str
    time: datetime.datetime | None
    author: str
    change: int | None
    merged_into: str | None
    restorable: bool
    cover_reference: str | None


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    def page(
        self, offset: int, limit: int, painting_id: str = "", work: str = ""
    ) -> tuple[list[Entry], int]:
        """Changes, newest first, and how many there are: all, or those of one painting."""
        with self._database.reading() as connection:
            work = _work_named(connection, painting_id) if painting_id else lookup_form(work)
            own = history.c.id.in_(select(steps.c.change).where(steps.c.work == work))
            where = [own] if work or painting_id else []
            query = select(history).where(*where).order_by(history.c.id.desc())
            rows = connection.execute(query.offset(offset).limit(limit)).all()
            total = connection.scalar(select(func.count()).select_from(history).where(*where))
            return [_entry(connection, row, _LISTED, work) for row in rows], total or 0

    def get(self, change_id: int, listed: int = _LISTED) -> Entry:
        with self._database.reading() as connection:
            return _entry(connection, _change(connection, change_id), listed)

    def undo(self, change_id: int | None, change: Change) -> Undone:
        """In one transaction. With no id, the latest in force, so that repeating it walks back."""
        with writing(self._database, change) as writer:
            undid, kept = _undo(writer, change_id)
        return Undone(change.id, undid, kept)

    def deleted(
        self, offset: int = 0, limit: int | None = None
    ) -> tuple[list[DeletedPainting], int]:
        """Newest first, and how many there are."""
        query = select(deleted).order_by(deleted.c.revision.desc(), deleted.c.id)
        with self._database.reading() as connection:
            rows = connection.execute(query.offset(offset).limit(limit)).all()
            total = connection.execute(select(func.count()).select_from(deleted)).scalar_one()
            return [_deleted_painting(connection, row) for row in rows], total

    def restore(self, work: str, painting_id: str | None, change: Change) -> Record:
        """Bring back a deleted painting, under its own id or another."""
        change.action = "restore"
        with writing(self._database, change) as writer:
            row = require_deleted(writer.connection, work)
            if row.content is None:
                raise ConflictError(
                    f"{row.id!r} was deleted before Artglance kept deleted paintings. Add it again."
                )
            if row.merged_into:
                raise ConflictError(
                    f"{row.id!r} was merged into another painting. Undo change {row.change}."
                )
            return writer.settled(writer.restore(row.work, painting_id or row.id).id)


def require_deleted(connection: Connection, work: str) -> Row[Any]:
    row = connection.execute(select(deleted).where(deleted.c.work == lookup_form(work))).first()
    if row is None:
        raise NotFoundError("That painting is not among the deleted. It was restored or purged.")
    return row


def _undo(writer: Writer, change_id: int | None) -> tuple[int, list[Kept]]:
    connection = writer.connection
    if change_id is None:
        in_force = history.c.undone_by.is_(None), history.c.depth % 2 == 0
        change_id = connection.scalar(select(func.max(history.c.id)).where(*in_force))
        if change_id is None:
            raise NotFoundError("There is no change to undo.")
    row, change = _change(connection, change_id), writer.journal.change
    change.action, change.undoes, change.root, change.depth = (
        "undo",
        row.id,
        row.root,
        row.depth + 1,
    )
    return row.id, undo(writer, row)


def _change(connection: Connection, change_id: int) -> Row[Any]:
    query = select(history).where(history.c.id == change_id)
    row = connection.execute(query).first() if 0 < change_id < _LARGEST_ID else None
    if row is None:
        raise NotFoundError(f"There is no change {change_id}. The history lists them.")
    return row


def _work_named(connection: Connection, painting_id: str) -> str:
    """The painting with that id, or else the last that had it."""
    for table in (paintings, former_ids):
        named = select(table.c.work).where(table.c.id == lookup_form(painting_id))
        if work := connection.scalar(named.order_by(table.c.revision.desc()).limit(1)):
            return str(work)
    return ""


def _moment(seconds: float) -> datetime.datetime:
    return datetime.datetime.fromtimestamp(seconds, datetime.UTC)


def _names(connection: Connection, works: Sequence[str]) -> dict[str, tuple[str, str, bool]]:
    """Each work's id and title, and whether it is deleted."""
    live = select(*paintings.c["work", "id", "title"]).where(paintings.c.work.in_(works))
    names = {row.work: (row.id, row.title, False) for row in connection.execute(live)}
    if len(names) < len(works):
        for row in connection.execute(select(deleted).where(deleted.c.work.in_(works))):
            names[row.work] = (row.id, row.content["fields"]["title"] if row.content else "", True)
    return names


def _entry(connection: Connection, row: Row[Any], listed: int, only: str = "") -> Entry:
    own = steps.c.change == row.id
    count = connection.scalar(select(func.count(steps.c.work.distinct())).where(own)) or 0
    first = select(steps.c.work).where(own).limit(listed)
    works = [only] if only else list(set(connection.scalars(first)))
    names = _names(connection, works)
    shown = [
        PaintingChange(names[work][0], work, *names[work][1:], _field_changes(edits))
        for work, edits in read_edits(connection, own, steps.c.work.in_(works)).items()
    ]
    shown.sort(key=lambda each: (not each.deleted, each.id))
    return Entry(
        id=row.id,
        time=_moment(row.time),
        author=row.author,
        action=row.action,
        summary=_summary(row, count, shown),
        undoes=row.undoes,
        undone_by=row.undone_by,
        count=count,
        paintings=shown,
    )


def _field_changes(edits: Edits) -> list[FieldChange]:
    named = (
        (list(path[1:] if path[0] == "fields" else path), edit)
        for path, edit in edits.items()
        if path[0] not in ("links", "merged")
    )
    return [FieldChange(".".join(path), path, *edit) for path, edit in named]


def _summary(row: Row[Any], count: int, shown: list[PaintingChange]) -> str:
    what = shown[0].id if count == len(shown) == 1 else f"{count:,} paintings"
    changes = [change for painting in shown for change in painting.fields]
    ids = [change for change in changes if change.field == "id"]
    if row.undoes:
        return f"Undid change {row.undoes}, of {what}"
    if row.action == "rename" and count == len(ids) == 1:
        return f"Renamed {ids[0].before} to {ids[0].after}"
    if row.action == "merge" and count == len(shown) == 2:
        source, target = sorted(shown, key=lambda each: all(f.field != "id" for f in each.fields))
        return f"Merged {source.id} into {target.id}"
    if row.action in _VERBS:
        return f"{_VERBS[row.action]} {what}"
    names = dict.fromkeys(form_words(change.path) for change in changes)
    first, more = ", ".join(list(names)[:_NAMED]), len(names) - _NAMED
    return f"Changed {first}{f' and {more} more' if more > 0 else ''} of {what}"


def _deleted_painting(connection: Connection, row: Row[Any]) -> DeletedPainting:
    content = row.content or {}
    fields = content.get("fields", {})
    target = row.merged_into and _names(connection, [row.merged_into])[row.merged_into][0]
    return DeletedPainting(
        work=row.work,
        id=row.id,
        title=fields.get("title", ""),
        artist=fields.get("artist", ""),
        room=fields.get("room", ""),
        time=row.time and _moment(row.time),
        author=row.author,
        change=row.change,
        merged_into=target,
        restorable=bool(content) and not target,
        cover_reference=content.get("card") or None,
    )
