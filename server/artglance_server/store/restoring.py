"""Bringing a backup back. It turns back the paintings, but neither access nor usage."""

import time
from collections import deque
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Table, delete, select, update

from artglance_server.errors import ConflictError, UnavailableError
from artglance_server.fields import PaintingFields
from artglance_server.store import schema
from artglance_server.store.backup import TABLES, back_up, copy_table, count_paintings
from artglance_server.store.database import Database
from artglance_server.store.journal import Change
from artglance_server.store.records import read_head, read_records
from artglance_server.store.schema import deleted, keys, match_counts, new_token, paintings
from artglance_server.store.store import Store
from artglance_server.store.visibility import status_of
from artglance_server.store.writer import Writer

_ACCESS_AND_USAGE = (keys, schema.devices, match_counts, schema.miss_counts, schema.count_batches)


@dataclass(frozen=True)
class Restored:
    paintings: int
    replaced: Path | None
    """A backup of what was there before, if anything was."""
    keys: list[str]
    """The names of the keys that came from the backup."""
    withheld: list[str]
    """Paintings that the backup shows, but that had since been taken off view or restricted."""
    withholding: int | None
    """The change that keeps them so."""


def restore(
    store: Store, backup: Database, *, replace: bool, damaged: Database | None = None
) -> Restored:
    """Swap the catalogue for the backup's in one transaction.

    `damaged` is the database that `store` has replaced. What can be read of it counts as today's.
    """
    with backup.reading() as source, store.database.writing() as target:
        head = read_head(target, lock=True)
        if not replace and (count := count_paintings(target)):
            raise ConflictError(
                f"The catalogue already has {count} paintings. "
                "Add --force to replace them, or restore into an empty --data folder."
            )
        replaced = _keep_copy(store) if _works(target) else None
        today = _read_today(damaged or store.database, source, salvaging=bool(damaged))
        in_place = [schema.state, *([] if damaged else today.tables)]
        tables = [table for table in TABLES if table not in in_place]
        for table in reversed(tables):
            target.execute(delete(table))
        for table in tables:
            if damaged and table in today.tables:
                with damaged.reading() as salvage:
                    copy_table(table, salvage, target)
            else:
                copy_table(table, source, target)
        for now, then in today.tokens.items():
            target.execute(update(match_counts).where(match_counts.c.work == now), {"work": then})
        target.execute(delete(keys).where(keys.c.id.in_(store.keys.revoked_here())))
        # Updated in place, since other writers are waiting for this row.
        state = source.execute(select(schema.state)).one()._asdict()
        target.execute(update(schema.state), state | {"keys_token": new_token()})

        writer = Writer(target, Change("restoring a backup"))
        writer.set_public_fields(head.public_fields)
        withheld = _withhold(writer, today.restrictions)
        writer.finish()
        return Restored(
            count_paintings(target),
            replaced,
            [] if keys in today.tables else list(target.scalars(select(keys.c.name))),
            withheld,
            writer.journal.change_id if writer.journal.save() else None,
        )


@dataclass
class _Today:
    """What a restore leaves as it is."""

    tables: list[Table] = field(default_factory=list)
    tokens: dict[str, str] = field(default_factory=dict)
    restrictions: dict[str, PaintingFields] = field(default_factory=dict)


def _read_today(database: Database, backup: Connection, *, salvaging: bool) -> _Today:
    """Nothing, if it is another catalogue than the backup's."""
    today, secret = _Today(), select(schema.state.c.secret)
    unreadable = suppress(UnavailableError) if salvaging else nullcontext()
    with unreadable, database.reading() as connection:
        if connection.scalar(secret) != backup.scalar(secret):
            return today
    with unreadable, database.reading() as connection:
        today.tokens = _retokened(connection, backup)
        today.restrictions = _restrictions(connection, today.tokens)
    for table in _ACCESS_AND_USAGE:
        with unreadable, database.reading() as connection:
            if salvaging:
                deque(connection.execute(select(table)), maxlen=0)  # can every row be read?
            today.tables.append(table)
    return today


def copies_in(folder: Path) -> list[Path]:
    """What restores have set aside in a data folder. Like any backup, it outlasts a purge."""
    return sorted([*folder.glob("replaced-*.zip"), *folder.glob("damaged-*")])


def _keep_copy(store: Store) -> Path:
    name = f"{time.strftime('replaced-%F-%H%M%S')}-{new_token()[:4]}.zip"
    back_up(store.database, path := store.settings.data / name)
    return path


def _works(connection: Connection) -> dict[str, str]:
    """The id of every work, deleted ones first."""
    queries = (select(*table.c["work", "id"]) for table in (deleted, paintings))
    return {work: name for query in queries for work, name in connection.execute(query)}


def _retokened(today: Connection, backup: Connection) -> dict[str, str]:
    """Today's token for a work, and the backup's. Release 0.1.0 had none, so they go by id."""
    now, then = _works(today), _works(backup)
    by_id = {name: work for work, name in then.items() if work not in now}
    return {w: by_id.pop(name) for w, name in now.items() if w not in then and name in by_id}


def _restrictions(
    connection: Connection, retokened: Mapping[str, str]
) -> dict[str, PaintingFields]:
    """By work, the fields of those that are off view or whose picture is forbidden."""
    return {
        retokened.get(record.work, record.work): record.fields
        for record in read_records(connection)
        if record.fields.picture_forbidden or status_of(record.fields) != "on_view"
    }


def _withhold(writer: Writer, restrictions: Mapping[str, PaintingFields]) -> list[str]:
    withheld = []
    for record in read_records(writer.connection):
        if today := restrictions.get(record.work):
            values: dict[str, Any] = {
                flag: True for flag in ("hidden", "picture_forbidden") if getattr(today, flag)
            }
            if status_of(today) in ("upcoming", "ended") and status_of(record.fields) == "on_view":
                values |= {"show_from": today.show_from, "show_until": today.show_until}
            if writer.update_record(record, values):
                withheld.append(record.id)
    return withheld
