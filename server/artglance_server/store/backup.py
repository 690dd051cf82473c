"""Backups: a zip file that holds the catalogue as one SQLite database, wherever it came from."""

import tempfile
import zipfile
import zlib
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, Table, delete, func, insert, select, update

from artglance.errors import FormatError
from artglance.formats.atomic import replace_durably
from artglance_server.errors import ConflictError
from artglance_server.store import schema
from artglance_server.store.database import SQLITE_FILE, Database, sqlite_engine, translate_errors
from artglance_server.store.schema import new_token
from artglance_server.store.store import Store

_TABLES = [table for table in schema.metadata.sorted_tables if table is not schema.leases]


def _copy(table: Table, source: Connection, target: Connection) -> None:
    size = 16 if table is schema.pictures else 500
    for rows in source.execute(select(table).execution_options(yield_per=size)).partitions():
        target.execute(insert(table), [row._asdict() for row in rows])


def _count(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(schema.paintings)).scalar_one()


def _is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.namelist() == [SQLITE_FILE]
    except zipfile.BadZipFile:
        return False


def back_up(store: Store, path: Path) -> int:
    """Write the catalogue as it is at one moment. Returns how many paintings it has."""
    if path.exists() and path.stat().st_size and not _is_backup(path):
        raise ConflictError(f"{path} exists and is not a backup. Choose another name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with (
        translate_errors(),
        tempfile.TemporaryDirectory(dir=path.parent, prefix=".backup-") as folder,
    ):
        copy, packed = Path(folder, SQLITE_FILE), Path(folder, "backup.zip")
        with closing(Database(sqlite_engine(copy))) as database:
            database.migrate()
            with store.database.reading() as source, database.writing() as target:
                for table in _TABLES:
                    _copy(table, source, target)
                count = _count(target)
        packed.touch(0o600)  # it holds private fields
        with zipfile.ZipFile(packed, "w") as archive:  # for its checksum; JPEG does not shrink
            archive.write(copy, SQLITE_FILE)
        replace_durably(packed, path)
    return count


def unpack(path: Path, folder: Path) -> Database:
    """The backup, checked and upgraded, as a database in `folder`."""
    try:
        with translate_errors(), zipfile.ZipFile(path) as archive:
            archive.extract(SQLITE_FILE, folder)
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, NotImplementedError):
        raise FormatError(
            f"{path} is damaged, or was not made by `artglance backup`. Nothing was changed."
        ) from None
    database = Database(sqlite_engine(folder / SQLITE_FILE))
    try:
        database.migrate()
    except BaseException:
        database.close()
        raise
    return database


def restore(store: Store, backup: Database, *, replace: bool) -> int:
    """Swap the catalogue for the backup's in one transaction. Returns how many paintings it has."""
    secret = select(schema.state.c.secret)
    with backup.reading() as source, store.write() as writer:
        target = writer.connection
        if not replace and (count := _count(target)):
            raise ConflictError(
                f"The catalogue already has {count} paintings. "
                "Add --force to replace them, or restore into an empty --data folder."
            )
        # Going back in time must neither revive a revoked key nor lock out a newer kiosk.
        kept = [schema.keys] if source.scalar(secret) == target.scalar(secret) else []
        tables = [table for table in _TABLES if table not in (schema.state, *kept)]
        for table in reversed(tables):
            target.execute(delete(table))
        for table in tables:
            _copy(table, source, target)
        # Updated in place, since other writers are waiting for this row.
        state = source.execute(select(schema.state)).one()._asdict()
        target.execute(update(schema.state), state | {"keys_token": new_token()})
        return _count(target)
