"""tests/formats migrates SQLite files. A PostgreSQL database is migrated where it stands."""

import datetime
import shutil
from contextlib import closing

from alembic import command, config
from sqlalchemy import MetaData, insert, select

from artglance_server.settings import Settings
from artglance_server.store import Store
from artglance_server.store.database import MIGRATIONS, Database
from tests.formats.test_release_1 import V1


def contents(settings):
    with Store.open(settings) as store:
        return (
            [
                (r.id, r.fields, r.references, store.master(r.cover_reference))
                for r in store.records()
            ],
            sorted((link.name, link.deleted, str(link.memo)) for link in store.links()),
            store.counts.summary(datetime.date(2000, 1, 1)),
        )


def test_the_first_release_on_postgresql_migrates_as_on_sqlite(postgres, tmp_path):
    shutil.copy(V1 / "catalogue.db", tmp_path)
    file, server = (
        Settings(data=tmp_path, database_url=url) for url in (None, postgres.new_database())
    )
    with closing(Database.of(file)) as old, closing(Database.of(server)) as new:  # noqa: SIM117
        with old.reading() as source, new.writing() as target:
            alembic = config.Config(attributes={"connection": target})
            alembic.set_main_option("script_location", str(MIGRATIONS))
            command.upgrade(alembic, "0001")
            tables = MetaData()
            tables.reflect(source, only=lambda name, _: name != "alembic_version")
            for table in tables.sorted_tables:
                for row in source.execute(select(table)).mappings():
                    target.execute(insert(table), dict(row))
    migrated = contents(server)
    assert all(migrated)
    assert migrated == contents(file)
