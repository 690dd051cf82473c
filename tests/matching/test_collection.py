import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from artglance import Collection, Painting
from artglance.collection import Entry
from artglance.errors import FormatError
from tests.matching.scenes import as_bytes, entry, gallery, named, picture, reference, view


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
    for seed, room in list(state.items())[:4] if collection.searcher() else ():
        found = collection.searcher().neighbours(reference(seed).codes[:20], 1, 3, 3)
        exact = {collection.searcher().key(n) for n in found.references[found.distances == 0]}
        assert exact == ({f"r{seed}"} if room else set())


def test_a_saved_collection_loads_whole_and_can_be_changed(tmp_path):
    original = gallery().updated([entry(50, title="Été", extra={"Lender": "A"})], ["p1"])
    original.save(tmp_path / "works.bundle")
    loaded = Collection.load(str(tmp_path / "works.bundle"))
    (tmp_path / "works.bundle").write_bytes(b"")
    assert as_bytes(loaded) == as_bytes(original)
    assert named(loaded.add(Painting("new"), picture(60)), view(picture(60)).photo) == ["new"]
    assert named(loaded, view(picture(50)).photo) == ["p50"]
    with pytest.raises(FormatError):
        Collection.load(tmp_path / "works.bundle")


def test_a_reference_can_move_to_another_painting():
    merged = gallery().updated([Entry(Painting("both"), {"r1": None, "r2": None})], ["p1", "p2"])
    assert [named(merged, view(picture(seed)).photo) for seed in (1, 2)] == [["both"]] * 2
    codes = np.array([reference(seed).codes[0] for seed in (1, 2, 3)])
    first, second, third = merged.searcher().neighbours(codes, 1, 3, 3).paintings[:, 0]
    assert first == second != third
