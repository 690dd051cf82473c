"""Whatever happens to a catalogue, a bundle that follows it equals a fresh one."""

import random
import shutil
from contextlib import suppress
from functools import cache

import pytest

pytest.importorskip("sqlalchemy", reason="needs the server's store in the same process")

from artglance.errors import ArtglanceError
from artglance.formats.bundle import Bundle
from artglance.formats.delta import Delta
from artglance.methods import get_method
from artglance.recognizer import Recognizer
from artglance_edge import sync
from artglance_edge.download import RetryPolicy
from artglance_server.catalogue.bundles import UnknownCursorError, make_bundle, make_delta
from artglance_server.catalogue.ingest import prepare_pixels
from artglance_server.runtime.live_collection import LiveCollection
from artglance_server.settings import Settings
from artglance_server.store import Store, reindex
from tests.edge.faults import Relay
from tests.edge.samples import jpeg, photo, picture
from tests.postgres import BINARIES, Postgres
from tests.serving import Server, eventually

ROOMS = [(), ("A",), ("A", "B")]


@cache
def prepared(seed):
    return prepare_pixels(picture(seed), "default")


def as_bytes(thing):
    return b"".join(thing.chunks())


def follow(store, data, rooms):
    old = Bundle.from_bytes(data)
    delta = make_delta(store, old.cursor, old.collection.vocabulary.id, rooms)
    return as_bytes(Delta.from_bytes(as_bytes(delta)).apply(old))


def change(store, index, rng):
    name, image = rng.choice(["a", "b", "RF 1/2", "Инв. 7"]), prepared(rng.randrange(8))
    fields = {
        "room": rng.choice("ABC"),
        "hidden": rng.random() < 0.3,
        "picture_forbidden": rng.random() < 0.4,
        "title": str(rng.random()),
        "extra": {"Period": "Baroque", "Value": str(rng.random())},
        "show_until": rng.choice([None, "2001-01-01"]),
        "translations": {"it": {"title": str(rng.random())}},
    }
    collection = index.catch_up().collection
    with suppress(ArtglanceError), store.write() as writer:
        if not (record := writer.get(name)):
            writer.add(name, fields, [image])
            return
        key = rng.choice(record.references).key
        edit = dict(rng.sample(sorted(fields.items()), 2))
        actions = [
            lambda: writer.remove(name),
            lambda: writer.add_reference(name, image),
            lambda: writer.replace_reference(key, image),
            lambda: writer.remove_reference(key),
            lambda: writer.choose_cover(key),
            lambda: writer.set_public_fields(rng.sample(["Period", "Value"], rng.randrange(3))),
            lambda: writer.set_vocabulary(collection.train_vocabulary()),
        ]
        rng.choice([*actions, *[lambda: writer.update(name, edit)] * 5])()


@pytest.mark.parametrize("seed", range(3))
def test_a_synced_bundle_is_a_fresh_one_byte_for_byte(tmp_path, seed):
    rng = random.Random(seed)
    with Store.open(Settings(data=tmp_path)) as store:
        index = LiveCollection(store)
        devices = {rooms: as_bytes(make_bundle(store, index.snapshot, rooms)) for rooms in ROOMS}
        for _ in range(60):
            change(store, index, rng)
            for rooms in (rooms for rooms in ROOMS if rng.random() < 0.25):
                devices[rooms] = follow(store, devices[rooms], rooms)
                assert devices[rooms] == as_bytes(make_bundle(store, index.catch_up(), rooms))


def test_a_restored_catalogue_cannot_pass_for_the_one_it_replaced(tmp_path):
    def add(folder, seed):
        with Store.open(Settings(data=tmp_path / folder)) as store:
            with store.write() as writer:
                writer.add(f"p{seed}", {}, [prepared(seed)])
            return make_bundle(store, LiveCollection(store).snapshot, ())

    add("live", 0)
    shutil.copytree(tmp_path / "live", tmp_path / "restored")
    ours, theirs = add("live", 1), add("restored", 2)
    assert ours.collection.revision == theirs.collection.revision
    with Store.open(Settings(data=tmp_path / "restored")) as store:
        with pytest.raises(UnknownCursorError):
            follow(store, as_bytes(ours), ())
        assert follow(store, as_bytes(theirs), ()) == as_bytes(theirs)


def test_a_change_of_method_needs_a_whole_bundle(tmp_path):
    with Store.open(Settings(data=tmp_path)) as store:
        with store.write() as writer:
            writer.add("p0", {}, [prepared(0)])
        index = LiveCollection(store)
        before = as_bytes(make_bundle(store, index.snapshot, ()))
        reindex.reindex(store, get_method("orb"))
        with pytest.raises(UnknownCursorError):
            follow(store, before, ())
        after = as_bytes(make_bundle(store, index.catch_up(), ()))
        with store.write() as writer:
            writer.add("p1", {}, [prepare_pixels(picture(1), "orb")])
        index.maintain()
        collection = Bundle.from_bytes(follow(store, after, ())).collection
    assert collection.method.name == "orb"
    assert Recognizer(collection).recognize(photo(1)).matches[0].painting.id == "p1"


@pytest.mark.skipif(BINARIES is None, reason="needs Debian's postgresql package")
def test_a_device_can_go_from_replica_to_replica(tmp_path):
    path = tmp_path / "device.bundle"
    with Postgres() as cluster:
        env = {"ARTGLANCE_DATABASE_URL": (url := cluster.new_database())}
        with Server(tmp_path / "1", env=env) as first, Server(tmp_path / "2", env=env) as second:
            for seed in range(3):
                first.add(f"p{seed}", jpeg(seed))
            with Store.open(Settings(data=tmp_path / "3", database_url=url)) as store:
                LiveCollection(store).maintain()
                eventually(lambda: store.head().vocabulary)
            key = first.make_key("edge")
            with Relay(first.port, ("cut", 50_000), ("cut", 0)) as relay:
                with pytest.raises(ArtglanceError):
                    sync(relay.url, path, key=key, retry=RetryPolicy(60, 0, 0))
                assert sync(second.url, path, key=key).received < path.stat().st_size - 45_000
            second.add("p3", jpeg(3))
            assert sync(first.url, path, key=key).outcome == "updated"
            assert path.read_bytes() == second.client.get("/bundle").content
