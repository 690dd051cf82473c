import pytest

from artglance_server.catalogue.opening import open_catalogue
from artglance_server.errors import ConflictError, NotFoundError
from artglance_server.settings import Settings
from tests.server.samples import add


def test_a_new_method_is_remembered_and_its_indexing_is_reported(tmp_path):
    settings, reports = Settings(data=tmp_path), []

    def opened(method=None, create=False, switch=False):
        return open_catalogue(
            settings, method, lambda *done: reports.append(done), create=create, switch=switch
        )

    with pytest.raises(NotFoundError):
        opened()
    with opened(create=True) as store:
        add(store, "a", 1, 2)
    with pytest.raises(ConflictError, match="reindex --method orb"):
        opened("orb", create=True)
    opened("orb", switch=True).close()
    with opened() as store:
        assert store.method.name == "orb"
    assert reports == [(0, 2)]
