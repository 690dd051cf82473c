"""Backups: a zip file that holds the catalogue as one SQLite database, wherever it came from."""

import os
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import Connection, Table, func, insert, select

from artglance.errors import FormatError
from artglance.formats.atomic import replace_durably
from artglance_server.errors import ConflictError, UnavailableError
from artglance_server.settings import Settings
from artglance_server.store import schema
from artglance_server.store.database import SQLITE_FILE, Database, sqlite_engine, translate_errors

_PASSING = (schema.leases, schema.sign_in_links)
TABLES = [table for table in schema.metadata.sorted_tables if table not in _PASSING]


def copy_table(table: Table, source: Connection, target: Connection) -> None:
    size = 16 if table is schema.pictures else 500
    for rows in source.execute(select(table).execution_options(yield_per=size)).partitions():
        target.execute(insert(table), [row._asdict() for row in rows])


def count_paintings(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(schema.paintings)).scalar_one()


def _is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.namelist() == [SQLITE_FILE]
    except zipfile.BadZipFile:
        return False


@contextmanager
def opened_for_backup(settings: Settings, backup: Path) -> Iterator[Database]:
    """The database, or a passing copy beside `backup` if its folder cannot be written."""
    file = settings.data / SQLITE_FILE
    if settings.database_url or all(os.access(path, os.W_OK) for path in (settings.data, file)):
        with closing(Database.of(settings)) as database:
            database.migrate()
            yield database
        return
    backup.parent.mkdir(parents=True, exist_ok=True)
    with (
        translate_errors(),
        tempfile.TemporaryDirectory(dir=backup.parent, prefix=".backup-") as folder,
    ):
        _copy_unwritable(file, copy := Path(folder, SQLITE_FILE))
        with closing(Database(sqlite_engine(copy))) as database:
            database.migrate()
            yield database


def _copy_unwritable(file: Path, copy: Path) -> None:
    """SQLite can read it in place only through the -shm file of a process that has it open."""
    if not Path(f"{file}-shm").exists():
        for part in file.parent.glob(f"{file.name}*"):
            shutil.copyfile(part, copy.with_name(part.name))
        return
    try:
        with (
            closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True)) as source,
            closing(sqlite3.connect(copy)) as target,
        ):
            source.backup(target)
    except sqlite3.Error as error:
        raise UnavailableError(f"{file} could not be copied ({error}).") from error


def back_up(catalogue: Database, path: Path) -> int:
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
            with catalogue.reading() as source, database.writing() as target:
                for table in TABLES:
                    copy_table(table, source, target)
                count = count_paintings(target)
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
