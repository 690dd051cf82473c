import os

import pytest

from tests import serving
from tests.edge.samples import bundle_of

# On the minimal stack, the server that these tests sync from runs in an environment of its own.
serving.COMMAND[0] = os.environ.get("SERVER_PYTHON", serving.COMMAND[0])


@pytest.fixture(scope="session")
def gallery(tmp_path_factory):
    """A bundle file of the paintings p0 to p19."""
    path = tmp_path_factory.mktemp("gallery") / "gallery.bundle"
    italian = {"artist": "Anon", "room": "A", "translations": {"it": {"title": "Titolo uno"}}}
    bundle_of(range(20), p1=italian, p2={"picture": None, "room": "B"}).save(path)
    return path
