"""Catching up by revision, the index cache, re-indexing and backups."""

import dataclasses
import random
from contextlib import closing, suppress

import pytest

from artglance import cascade
from artglance.errors import ArtglanceError, FormatError
from artglance.formats import index_cache
from artglance.methods import get_method
from artglance.recognizer import Recognizer
from artglance_server.errors import ConflictError, NewerDataError
from artglance_server.runtime.live_collection import LiveCollection, load_collection, ready_cache
from artglance_server.store import Store, backup, reindex
from tests.server.samples import add, photo, prepared


def named(collection, seed):
    return [match.painting.id for match in Recognizer(collection).recognize(photo(seed)).matches]


def change_something(writer, rng):
    painting_id, reference = rng.choice("abcd"), prepared(rng.randrange(3))
    fields = rng.choice(
        [{"room": rng.choice("12")}, {"hidden": rng.random() < 0.5}, {"title": str(rng.random())}]
    )
    record = writer.get(painting_id)
    if record is None:
        writer.add(painting_id, {"extra": {"a": "1", "b": "2"}, **fields}, [reference])
        return
    key = rng.choice(record.references).key
    with suppress(ConflictError):
        rng.choice(
            [
                *[lambda: writer.update(painting_id, fields)] * 4,
                lambda: writer.remove(painting_id),
                lambda: writer.add_reference(painting_id, reference),
                lambda: writer.replace_reference(key, reference),
                lambda: writer.remove_reference(key),
                lambda: writer.choose_cover(key),
                lambda: writer.set_public_fields(rng.sample("ab", rng.randrange(3))),
            ]
        )()


class Follower:
    def __init__(self, rooms):
        self.rooms, self.cursor, self.held = rooms, None, {}

    def catch_up(self, store):
        changes = store.changes(self.cursor, self.rooms)
        old = {} if changes.reset else self.held
        self.held = {name: value for name, value in old.items() if name not in changes.removed}
        for entry in changes.entries:
            name = entry.painting.id
            features = {
                key: old[name][1][key] if sent is None else sent.to_bytes()
                for key, sent in entry.references.items()
            }
            self.held[name] = (entry.painting, features)
        self.cursor = changes.head.cursor
        return self.held


def test_a_follower_at_any_revision_catches_up_to_what_a_new_one_sees(store):
    rng = random.Random(0)
    followers = [Follower(rooms) for rooms in ([], [], ["1"], ["2"])]
    seen, texts = None, {}
    for _ in range(120):
        with store.write() as writer:
            for _ in range(rng.randint(1, 2)):
                change_something(writer, rng)
        follower = rng.choice(followers)
        assert follower.catch_up(store) == Follower(follower.rooms).catch_up(store)
        if rng.random() < 0.3:
            for reference in store.unread(1):
                store.set_words(reference.key, reference.key)
            seen, _, rows, deleted = store.texts(seen)
            texts = {name: row for name, row in texts.items() if name not in deleted} | dict(rows)
            assert texts == dict(store.texts(None).rows)


def test_an_edit_sends_no_features_and_a_hidden_painting_sends_nothing(store):
    [key] = add(store, "a")
    cursor = store.head().cursor
    add(store, "secret", hidden=True)
    add(store, "also secret", hidden=True)
    with store.write() as writer:
        writer.update("a", {"title": "A", "extra": {"Value": "9"}})
        writer.remove("also secret")
    changes = store.changes(cursor)
    [entry] = changes.entries
    assert (entry.references, entry.painting.extra, changes.removed) == ({key: None}, {}, [])


def test_a_cursor_from_elsewhere_starts_afresh(store):
    for cursor in ["", "x", "0-", "1-0", "9" * 15 + "-a", "9" * 40 + "-a", "-1-a"]:
        assert store.changes(cursor).reset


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


def test_a_restart_loads_the_cache_and_rebuilds_a_damaged_one(store, monkeypatch):
    add(store, "a", 1)
    load_collection(store)
    file = store.settings.data / "cache" / index_cache.FILE
    saved = file.read_bytes()
    monkeypatch.setattr(cascade, "METHOD", dataclasses.replace(cascade.METHOD, extract=None))
    assert named(LiveCollection(store).snapshot.collection, 1) == ["a"]
    assert file.read_bytes() == saved
    for damaged in (saved[:-200] + bytes(100) + b"x" * 100, saved[:50], b""):
        file.unlink()
        file.write_bytes(damaged)
        assert named(LiveCollection(store).snapshot.collection, 1) == ["a"]
        assert list(index_cache.load(file.parent)[0].paintings) == ["a"]


def test_a_worker_adopts_the_vocabulary_that_another_process_trains(store):
    worker = LiveCollection(store)
    with store.write() as writer:
        for seed in range(12):
            writer.add(f"p{seed}", {}, [prepared(seed)])
    assert worker.catch_up().collection.needs_vocabulary
    maintenance = LiveCollection(store)
    assert maintenance.maintain()
    assert not maintenance.maintain()
    add(store, "late", 12)
    worker.adopt_cache()
    collection = worker.snapshot.collection
    assert collection.vocabulary.id == store.head().vocabulary
    assert (named(collection, 3), named(collection, 12)) == (["p3"], ["late"])


def test_better_features_are_extracted_again_from_the_masters(store, monkeypatch):
    add(store, "a", 1)
    load_collection(store)
    cursor = store.head().cursor
    better = dataclasses.replace(cascade.METHOD, version=cascade.METHOD.version + 1)
    monkeypatch.setattr(cascade, "METHOD", better)
    assert len(reindex.unindexed(store, better)) == 1
    reindex.reindex(store, better)
    assert reindex.unindexed(store, better) == []
    assert store.changes(cursor).reset
    assert named(load_collection(store), 1) == ["a"]
    monkeypatch.undo()
    with pytest.raises(NewerDataError):
        reindex.reindex(store, store.method)


def test_the_old_method_serves_until_the_new_index_is_saved_or_a_painting_changes(store):
    add(store, "a", 1)
    add(store, "b", 2)
    worker, other = LiveCollection(store), LiveCollection(store)
    reindex.reindex(store, get_method("orb"))
    assert worker.follow().collection.method.name == "default"
    load_collection(store)
    worker.adopt_cache()
    assert worker.follow().collection.method.name == "orb"
    with store.write() as writer:
        writer.remove("b")
    collection = other.follow().collection
    assert (collection.method.name, list(collection.paintings)) == ("orb", ["a"])


def test_a_ready_cache_is_not_opened_until_something_changes(store, monkeypatch):
    add(store, "a")
    ready_cache(store)
    monkeypatch.setattr(index_cache, "load", None)
    ready_cache(store)
    add(store, "b")
    with pytest.raises(TypeError):
        ready_cache(store)


def test_the_cache_follows_an_import_that_outweighs_it(store):
    for seeds in (range(6), range(6, 9)):
        for seed in seeds:
            with store.write() as writer:
                writer.add(f"p{seed}", {}, [prepared(seed)])
        load_collection(store)
        assert len(index_cache.load(store.settings.data / "cache")[0]) == seeds.stop
    assert not LiveCollection(store).maintain()
