import hashlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from artglance import Collection, Painting
from artglance.collection import Entry
from artglance.errors import FormatError
from artglance.features import descriptor
from artglance.formats import container, index_cache
from artglance.index.vocabulary import Vocabulary
from artglance.reference import Reference
from tests.matching.hanging import entry, gallery, named, picture, reference, view


def as_bytes(collection):
    meta, arrays = collection.to_arrays()
    return container.pack("test", 1, meta | {"revision": 0}, arrays)


def test_a_snapshot_never_changes():
    photo, before = view(picture(3)).photo, gallery()
    after = before.remove("p3")
    assert (named(before, photo), named(after, photo)) == (["p3"], [])
    assert named(after.updated([entry(3)]), photo) == ["p3"]


def test_a_write_shares_what_it_does_not_change():
    after = gallery().updated([entry(50)], ["p1"])
    assert after.segments[0] is gallery().segments[0]
    assert [len(segment) for segment in after.segments] == [24, 1]
    assert named(after, view(picture(50)).photo) == ["p50"]


def test_an_edit_needs_no_features_but_a_new_reference_does():
    edited = gallery().updated([Entry(Painting("p1", title="New"), {"r1": None})])
    assert edited.paintings["p1"].title == "New"
    assert edited.segments == gallery().segments
    with pytest.raises(FormatError):
        gallery().updated([Entry(Painting("p1"), {"unheard of": None})])


def test_the_vocabulary_follows_the_size_of_the_collection():
    grown = gallery(1).updated(entry(seed) for seed in range(24))
    assert grown.needs_vocabulary
    assert len(grown.maintained().vocabulary) > 10 * len(gallery(1).vocabulary)
    assert not grown.maintained().needs_vocabulary
    assert not gallery().updated([], gallery().paintings).maintained().needs_vocabulary


changes = st.lists(st.tuples(st.integers(0, 11), st.sampled_from(["A", "B", None])), max_size=30)


@settings(max_examples=25)
@given(changes)
def test_any_changes_leave_what_a_fresh_collection_holds(steps):
    empty = Collection().compacted(gallery().vocabulary)
    collection, state = empty, {}
    for seed, room in steps:
        state[seed] = room
        added, removed = ([entry(seed, room=room)], []) if room else ([], [f"p{seed}"])
        collection = collection.updated(added, removed)
    fresh = empty.updated(entry(seed, room=room) for seed, room in state.items() if room)
    assert as_bytes(collection) == as_bytes(fresh)
    assert collection.rooms == fresh.rooms
    assert len(collection.segments) <= 4
    for seed, room in list(state.items())[:4] if collection.scope() else ():
        found = collection.scope().neighbours(reference(seed).codes[:20], 1, 3, 3)
        exact = {collection.scope().key(n) for n in found.references[found.distances == 0]}
        assert exact == ({f"r{seed}"} if room else set())


def test_the_cache_gives_the_same_collection(tmp_path):
    changed = gallery().updated([entry(50)], ["p1"])
    index_cache.save(changed, tmp_path, {"cursor": "x"})
    loaded, meta = index_cache.load(tmp_path)
    index_cache.save(Collection(), tmp_path, {})  # must not disturb the one that is mapped
    assert (meta, loaded.revision) == ({"cursor": "x"}, changed.revision)
    assert as_bytes(loaded) == as_bytes(changed)
    assert named(loaded, view(picture(50)).photo) == ["p50"]
    assert len(index_cache.load(tmp_path)[0]) == 0


def test_a_missing_or_damaged_cache_is_refused(tmp_path):
    with pytest.raises(FormatError):
        index_cache.load(tmp_path)
    index_cache.save(gallery(1), tmp_path, {})
    data = bytearray((tmp_path / index_cache.FILE).read_bytes())
    data[-200] ^= 1
    (tmp_path / index_cache.FILE).write_bytes(data)
    with pytest.raises(FormatError, match="checksum"):
        index_cache.load(tmp_path)


def test_references_and_vocabularies_survive_storage():
    stored = reference(0).to_bytes()
    assert len(stored) < 42_000
    for name, array in vars(Reference.from_bytes(stored)).items():
        assert np.array_equal(array, getattr(reference(0), name))
    assert Vocabulary.from_bytes(gallery().vocabulary.to_bytes()).id == gallery().vocabulary.id
    with pytest.raises(FormatError, match="not a vocabulary"):
        Vocabulary.from_bytes(stored)


def test_new_weights_come_with_a_new_version():
    """Stored codes are extracted again only if the version changes. Update both together."""
    weights = hashlib.sha256(descriptor.PROJECTION.read_bytes()).hexdigest()[:12]
    assert (Collection().method.version, weights) == (1, "387a281808e9")


def test_a_newer_format_is_refused():
    with pytest.raises(FormatError, match="Upgrade"):
        container.unpack(container.pack("test", 2, {}, {}), "test", 1)


@given(st.data())
def test_any_damage_to_a_container_is_noticed(data):
    whole = container.pack(
        "test", 1, {"a": "é"}, {"x": np.arange(9), "none": np.empty((0, 3), "f4")}
    )
    at, bit = data.draw(st.integers(0, len(whole) - 1)), data.draw(st.integers(0, 7))
    assert container.unpack(whole, "test", 1)[1]["x"].tolist() == list(range(9))
    for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1 << bit]) + whole[at + 1 :]):
        with pytest.raises(FormatError):
            container.unpack(damaged, "test", 1)
