import pytest

from artglance_server.search.text_search import TextSearch
from artglance_server.settings import Settings
from artglance_server.store import Store
from tests.server.samples import prepared


class Catalogue:
    """A real store, and a finder that follows it."""

    def __init__(self, store):
        self.store, self.finder = store, TextSearch(store)

    def add(self, painting_id, reference=None, **fields):
        with self.store.write() as writer:
            writer.add(painting_id, fields, [reference or prepared(0)])

    def search(self, query, *rooms, **options):
        return self.finder.search(query, 50, rooms, **options).ids


@pytest.fixture(scope="module")
def catalogue(tmp_path_factory):
    with Store.open(Settings(data=tmp_path_factory.mktemp("data"))) as store:
        yield Catalogue(store)


@pytest.fixture
def fresh(store):
    return Catalogue(store)
