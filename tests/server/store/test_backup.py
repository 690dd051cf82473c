from contextlib import closing

import pytest

from artglance.errors import ArtglanceError, FormatError
from artglance_server.errors import ConflictError
from artglance_server.runtime.live_collection import LiveCollection, load_collection
from artglance_server.store import Store, backup
from tests.server.samples import add, named


def restore(store, file, folder, replace=True):
    with closing(backup.unpack(file, folder)) as saved:
        return backup.restore(store, saved, replace=replace)


def test_a_restore_is_noticed_even_after_it_passes_the_old_revision(store, tmp_path):
    add(store, "a", 1)
    revoked, _ = store.keys.create("stolen", "admin")
    backup.back_up(store, tmp_path / "saved")
    add(store, "b", 2)
    store.keys.revoke(revoked.id)
    index = LiveCollection(store)
    with pytest.raises(ConflictError, match="--force"):
        restore(store, tmp_path / "saved", tmp_path, replace=False)
    restore(store, tmp_path / "saved", tmp_path)
    add(store, "c", 3)
    add(store, "d", 4)
    assert not store.knows(index.snapshot.head.cursor)
    assert sorted(index.catch_up().collection.paintings) == ["a", "c", "d"]
    assert sorted(load_collection(store).paintings) == ["a", "c", "d"]
    assert store.keys.all() == []


def test_a_backup_brings_back_everything(store, new_settings, tmp_path):
    add(store, "a", 1, 2, title="A", extra={"Value": "9"}, show_from="2001-01-01")
    add(store, "b", 3, hidden=True)
    store.keys.create("tablet", "kiosk")
    store.devices.record("glass", 1, ["2"])
    backup.back_up(store, tmp_path / "saved")
    with Store.open(new_settings()) as other:
        assert restore(other, tmp_path / "saved", tmp_path, replace=False) == 2
        assert other.records() == store.records()
        assert (other.keys.all(), other.devices.all()) == (store.keys.all(), store.devices.all())
        assert other.knows(store.head().cursor)
        assert named(load_collection(other), 2) == ["a"]

    whole = (tmp_path / "saved").read_bytes()
    middle = len(whole) // 2
    for damaged in (
        whole[:middle],
        whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :],
    ):
        (tmp_path / "bad").write_bytes(damaged)
        with pytest.raises(FormatError):
            backup.unpack(tmp_path / "bad", tmp_path)
    with pytest.raises(ArtglanceError, match="not a backup"):
        backup.back_up(store, tmp_path / "catalogue.db")
