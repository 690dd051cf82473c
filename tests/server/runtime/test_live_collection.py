"""The index cache, the vocabulary and re-indexing."""

import dataclasses

import pytest

from artglance.formats import index_cache
from artglance.methods import METHODS, get_method
from artglance_server.errors import NewerDataError
from artglance_server.runtime.live_collection import LiveCollection, load_collection, ready_cache
from artglance_server.store import reindex
from tests.server.samples import add, named, prepared


def test_a_restart_loads_the_cache_and_rebuilds_a_damaged_one(store, monkeypatch):
    add(store, "a", 1)
    load_collection(store)
    file = store.settings.data / "cache" / index_cache.FILE
    saved = file.read_bytes()
    monkeypatch.setitem(METHODS, "default", dataclasses.replace(get_method(), extract=None))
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
    better = dataclasses.replace(get_method(), version=get_method().version + 1)
    monkeypatch.setitem(METHODS, "default", better)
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
