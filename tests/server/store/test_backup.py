import datetime
import shutil
from contextlib import closing

import pytest

from artglance.errors import ArtglanceError, FormatError
from artglance_server.errors import ConflictError
from artglance_server.runtime.live_collection import LiveCollection, load_collection
from artglance_server.settings import Settings
from artglance_server.store import Change, Store, backup, restoring
from tests.formats.test_release_1 import V1
from tests.server.samples import add, named


def restore(store, file, folder, replace=True):
    with closing(backup.unpack(file, folder)) as saved:
        return restoring.restore(store, saved, replace=replace)


def test_a_restore_is_noticed_even_after_it_passes_the_old_revision(store, tmp_path):
    add(store, "a", 1)
    revoked, _ = store.keys.create("stolen", "edge")
    backup.back_up(store.database, tmp_path / "saved")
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
    backup.back_up(store.database, tmp_path / "saved")
    with Store.open(new_settings()) as other:
        assert restore(other, tmp_path / "saved", tmp_path, replace=False).paintings == 2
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
        backup.back_up(store.database, tmp_path / "catalogue.db")


def test_a_restore_turns_back_neither_access_nor_counts_and_keeps_a_copy(store, tmp_path):
    def count(matches):
        store.counts.add({(today, "a", store.head().revision): matches}, {(today, ""): 1})

    today = datetime.date.today()
    for painting_id in ("a", "hidden", "ended", "forbidden"):
        add(store, painting_id, title="Old", extra={"Lender": "X"})
    with store.write() as writer:
        writer.set_public_fields(["Lender"])
    count(1)
    backup.back_up(store.database, tmp_path / "saved")
    live = LiveCollection(store)
    with store.write() as writer:
        writer.set_public_fields([])
        writer.update("a", {"title": "New"})
        writer.update("hidden", {"hidden": True})
        writer.update("ended", {"show_until": "2001-01-01"})
        writer.update("forbidden", {"picture_forbidden": True})
    count(10)

    restored = restore(store, tmp_path / "saved", tmp_path)
    shown = live.catch_up().collection.paintings
    assert (shown["a"].title, shown["a"].extra) == ("Old", {})
    assert "hidden" not in shown
    assert (shown["ended"].show_until, shown["forbidden"].picture) == ("2001-01-01", None)
    assert store.counts.summary(today)["days"] == [{"day": today, "matches": 11, "no_matches": 2}]

    store.history.undo(restored.withholding, Change())
    assert not store.get("hidden").fields.hidden
    restore(store, restored.replaced, tmp_path)
    assert store.get("a").fields.title == "New"
    with Store.open(Settings(data=tmp_path / "empty")) as empty:
        restore(empty, tmp_path / "saved", tmp_path)
        assert load_collection(empty).paintings["a"].extra == {}


def test_counts_and_hiding_outlast_a_restore_from_the_first_release(tmp_path):
    shutil.copy(V1 / "catalogue.db", tmp_path)
    with Store.open(Settings(data=tmp_path)) as store:
        counts = store.counts.summary(datetime.date(2000, 1, 1))
        painting_id = counts["paintings"][0]["id"]
        with store.write() as writer:
            writer.update(painting_id, {"hidden": True})
        assert restore(store, V1 / "backup.zip", tmp_path / "unpacked").withheld == [painting_id]
        assert store.counts.summary(datetime.date(2000, 1, 1)) == counts
