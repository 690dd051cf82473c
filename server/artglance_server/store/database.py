"""Connections, transactions and migrations: all that differs between SQLite and PostgreSQL."""

import errno
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import (
    URL,
    Connection,
    Engine,
    Table,
    create_engine,
    event,
    exc,
    inspect,
    make_url,
    text,
)

from artglance.errors import FormatError
from artglance_server.errors import (
    DamagedError,
    DiskFullError,
    InvalidError,
    NewerDataError,
    UnavailableError,
)
from artglance_server.private_files import restrict
from artglance_server.settings import Settings

T = TypeVar("T")

SQLITE_FILE = "catalogue.db"
MIGRATIONS = Path(__file__).with_name("migrations")
SCHEMA_VERSIONS = sorted(path.name[:4] for path in MIGRATIONS.glob("versions/[0-9]*.py"))
_MIGRATION_LOCK = 0x41727447  # any number, so long as every replica uses the same
_NOT_UTF8 = (
    "The PostgreSQL database must be in UTF-8. Make one with `createdb --encoding=UTF8 "
    "--template=template0 NAME`, and restore any backup into that."
)
# A read that waits on a lock holds a thread, and whoever waits behind that.
_READ_LOCK_TIMEOUT = "SET LOCAL lock_timeout = '2s'"


def sqlite_engine(path: Path) -> Engine:
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        # Transactions begin explicitly; the driver's own would not cover reads.
        connect_args={"isolation_level": None, "timeout": 30},
        max_overflow=-1,
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = FULL")  # durable before it is acknowledged
        connection.execute("PRAGMA journal_size_limit = 67108864")

    return engine


def _postgres_engine(address: str) -> Engine:
    try:
        url = make_url(address)
    except (exc.ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise InvalidError(
            "ARTGLANCE_DATABASE_URL must look like postgresql://user:password@host/database. "
            "Unset it to use SQLite in the data folder."
        )
    try:
        return create_engine(
            url.set(drivername="postgresql+psycopg"),
            connect_args={
                "connect_timeout": 3,
                "tcp_user_timeout": 10_000,
                "keepalives_idle": 10,
                "client_encoding": "utf8",
            },
            pool_pre_ping=True,
            pool_timeout=10,
            hide_parameters=True,
        )
    except ImportError:
        raise InvalidError('PostgreSQL needs: pip install "artglance[postgres]"') from None


@contextmanager
def translate_errors() -> Iterator[None]:
    """Turn the drivers' failures into errors that say what to do."""
    try:
        yield
    except (exc.IntegrityError, exc.DataError) as error:
        if getattr(error.orig, "sqlstate", None) == "22P05":  # a letter that its encoding lacks
            raise UnavailableError(_NOT_UTF8) from error
        raise  # a bug here, not a fault there
    except exc.DBAPIError as error:
        cause = str(error.orig).splitlines()[0]
        sqlite_name = getattr(error.orig, "sqlite_errorname", "")
        if sqlite_name.startswith(("SQLITE_FULL", "SQLITE_IOERR")) or (
            getattr(error.orig, "sqlstate", None) == "53100"
        ):
            raise DiskFullError from error
        if sqlite_name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise DamagedError.of(cause) from error
        raise UnavailableError(
            f"The database cannot be used ({cause}). Check it, then try again."
        ) from error
    except exc.TimeoutError as error:
        raise UnavailableError("The database is too busy. Try again shortly.") from error
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise DiskFullError from error
        raise


class Database:
    def __init__(self, engine: Engine, folder: Path | None = None) -> None:
        self.engine = engine
        self.folder = folder
        """The data folder, unless this is a passing copy."""
        self.is_sqlite = engine.dialect.name == "sqlite"
        self.unavailable = False
        """While set, calls fail at once. The worker clears it when the database answers again."""

    @classmethod
    def of(cls, settings: Settings) -> "Database":
        if settings.database_url:
            return cls(_postgres_engine(settings.database_url.get_secret_value()), settings.data)
        restrict(*settings.data.glob(f"{SQLITE_FILE}*"))  # an earlier release left them open
        return cls(sqlite_engine(settings.data / SQLITE_FILE), settings.data)

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        if self.unavailable:
            raise UnavailableError(
                "The database cannot be reached. Recognition goes on. Try again when it is back."
            )
        try:
            with translate_errors(), self.engine.connect() as connection:
                yield connection
        except FormatError as error:  # of features that were stored in it
            raise DamagedError.of(error) from error

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A connection on which every query sees the same moment."""
        with self._connected() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
                connection.exec_driver_sql(_READ_LOCK_TIMEOUT)
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A transaction, committed durably when the block ends."""
        with self._connected() as connection, connection.begin():
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def upsert(self, table: Table) -> Any:
        """An INSERT that has `on_conflict_do_update`."""
        if self.is_sqlite:
            from sqlalchemy.dialects import sqlite

            return sqlite.insert(table)
        from sqlalchemy.dialects import postgresql

        return postgresql.insert(table)

    def schema_version(self) -> str | None:
        """None for an empty database. Refuses one from a newer release."""
        with self.reading() as connection:
            if not inspect(connection).has_table("alembic_version"):
                if not self.is_sqlite and connection.scalar(text("SHOW server_encoding")) != "UTF8":
                    raise InvalidError(_NOT_UTF8)
                return None
            version = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
        if version is not None and version not in SCHEMA_VERSIONS:
            raise NewerDataError(f"schema {version}, not {SCHEMA_VERSIONS[-1]}")
        return None if version is None else str(version)

    def migrate(self) -> None:
        if self.schema_version() == SCHEMA_VERSIONS[-1]:
            return
        from alembic import command, config

        with self._connected() as connection, connection.begin():
            if self.is_sqlite:
                # SQLite alters a table by copying it, and dropping the old one would cascade.
                connection.detach()  # so that no one else gets it without foreign keys
                connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:  # replicas may start together
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
            alembic = config.Config(attributes={"connection": connection})
            alembic.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(alembic, "head")

    def scrub(self, tables: Sequence[Table]) -> None:
        """Rewrite the files without the rows that were deleted from `tables`."""
        with self._connected() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("VACUUM")
                busy, *_ = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()
                if busy:
                    raise UnavailableError("A long read, such as a backup, holds the database.")
            else:
                connection.execution_options(isolation_level="AUTOCOMMIT")
                for table in tables:  # ANALYZE, since the planner's statistics quote values
                    connection.exec_driver_sql(f"VACUUM (FULL, ANALYZE) {table.name}")

    def use_write_ahead_log(self) -> None:
        """Lets SQLite's readers carry on during a write."""
        if self.is_sqlite:
            with self._connected() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")


def in_chunks(items: Sequence[T], size: int = 900) -> Iterator[Sequence[T]]:
    """Slices short enough for an IN list on any SQLite."""
    return (items[start : start + size] for start in range(0, len(items), size))
