import os
from types import SimpleNamespace

from artglance_server.catalogue.bundles import Spool
from tests.server.samples import add


def test_a_reply_is_made_once_and_pruned_only_when_nobody_is_about_to_open_it(store):
    def ask(request, data=b"made again"):
        made = SimpleNamespace(cursor=store.head().cursor, chunks=lambda: [data])
        return Spool(store).file_for([request], lambda: made)

    idle, wanted = ask("idle"), ask("wanted", b"first")
    for file in (idle, wanted):
        os.utime(file, (0, 0))
    assert ask("wanted") == wanted
    add(store, "a")
    assert ask("wanted").read_bytes() == b"made again"
    assert wanted.read_bytes() == b"first"
    assert not idle.exists()

    for number in range(12):
        os.utime(ask(number), (number, number))
    assert len([file for file in idle.parent.iterdir() if file.stat().st_mtime < 12]) <= 8
