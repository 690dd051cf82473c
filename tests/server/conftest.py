import os

import pytest

from artglance_server.settings import Settings
from artglance_server.store import Store
from tests.postgres import BINARIES, Postgres
from tests.serving import Server


@pytest.fixture(autouse=True)
def own_settings(monkeypatch):
    """A developer's ARTGLANCE_DATABASE_URL must never be written to."""
    for name in [name for name in os.environ if name.startswith("ARTGLANCE_")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def postgres():
    if BINARIES is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Debian's postgresql package")
    with Postgres() as cluster:
        yield cluster


@pytest.fixture(params=["sqlite", "postgresql"])
def new_settings(request, tmp_path_factory):
    """Makes settings for one empty catalogue after another, on each kind of database."""
    cluster = request.getfixturevalue("postgres") if request.param == "postgresql" else None
    return lambda: Settings(
        data=tmp_path_factory.mktemp("data"), database_url=cluster and cluster.new_database()
    )


@pytest.fixture
def store(new_settings):
    with Store.open(new_settings()) as store:
        yield store


@pytest.fixture(scope="session")
def running_server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("served"), "--public-field", "period") as server:
        yield server


@pytest.fixture
def server(running_server):
    """A real server with an empty catalogue. It is shared, so do not stop it."""
    with Store.open(Settings(data=running_server.data)) as store:
        ids = [record.id for record in store.records()]
        with store.write() as writer:
            for painting_id in ids:
                writer.remove(painting_id)
    return running_server
