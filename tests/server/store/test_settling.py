"""Features follow a painting's shape and size, on workers and on devices."""

from sqlalchemy import update

from artglance.formats.delta import Delta
from artglance.simulation.objects import view_of
from artglance_server.catalogue.bundles import make_bundle, make_delta
from artglance_server.catalogue.ingest import prepare_pixels
from artglance_server.catalogue.pictures import Pictures
from artglance_server.runtime.jobs import JOBS
from artglance_server.runtime.live_collection import LiveCollection
from artglance_server.store import Change, schema, settling
from artglance_server.store.records import BLANK
from tests.server.samples import add, named


def indexed(collection, painting_id):
    references = map(collection.reference, collection.reference_keys(painting_id))
    return {(each.shape, each.close_ups) for each in references}


def test_a_change_and_its_undo_reach_workers_and_devices(store):
    add(store, "a", 1, 2)
    live = LiveCollection(store)
    bundle = make_bundle(store, live.catch_up(), ())

    def check(*expected):
        nonlocal bundle
        delta = make_delta(store, bundle.cursor, bundle.collection.vocabulary.id, ())
        bundle = Delta.from_bytes(b"".join(delta.chunks())).apply(bundle)
        for collection in (live.catch_up().collection, bundle.collection):
            assert indexed(collection, "a") == {expected}
            assert named(collection, 1) == ["a"]
        painting = bundle.collection.paintings["a"]
        assert bundle.thumbnail(painting)
        assert Pictures(store).public_jpeg(live.snapshot.collection, painting.picture, "card")

    for values, *expected in (
        ({"dimensions": "2 x 3 m"}, "flat", True),
        ({"extra": {"Classification": "Sculpture"}, "close_ups": False}, "round", False),
    ):
        with store.write() as writer:
            writer.update("a", values)
        check(*expected)
    for expected in (("flat", True), ("flat", False)):
        store.history.undo(None, Change())
        check(*expected)


def test_what_a_large_change_has_no_time_for_is_finished_later(store, monkeypatch):
    add(store, "a", 1)
    with monkeypatch.context() as patch:
        patch.setattr(settling, "SECONDS", -1)
        with store.write() as writer:
            writer.update("a", {"shape": "round"})
    live = LiveCollection(store)
    assert store.get("a").pending
    assert named(live.catch_up().collection, 1) == ["a"]
    store.settle_all()
    assert not store.get("a").pending
    assert indexed(live.catch_up().collection, "a") == {("round", False)}
    assert store.history.page(0, 9)[1] == 2


def test_one_studio_picture_makes_every_view_round(store):
    with store.write() as writer:
        writer.add("vase", {}, [prepare_pixels(view_of(1, 90, room=1), "default")])
    assert store.get("vase").indexing.shape == "flat"
    with store.write() as writer:
        writer.add_reference("vase", prepare_pixels(view_of(1), "default"))
    assert indexed(LiveCollection(store).snapshot.collection, "vase") == {("round", False)}


def test_a_picture_from_an_earlier_release_is_looked_at_in_the_background(store):
    as_flat = prepare_pixels(
        view_of(1), "default", fields=BLANK.model_copy(update={"shape": "flat"})
    )
    with store.write() as writer:
        writer.add("vase", {"shape": "flat"}, [as_flat])
    with store.database.writing() as connection:
        connection.execute(update(schema.paintings), {"shape": ""})
        connection.execute(update(schema.references), {"looks_round": None})
    live = LiveCollection(store)
    assert [JOBS["shapes"](store, live.snapshot.collection) for _ in range(2)] == [True, False]
    assert indexed(live.catch_up().collection, "vase") == {("round", False)}
