from dataclasses import replace

import numpy as np
import pytest

from artglance import Painting
from artglance.collection import Entry
from tests.matching.scenes import NO_PASSES, WALL, entry, gallery, named, picture, reference, view


def with_copies(count, seed, **fields):
    """They come first in the index, where they win every tie."""
    copies = [Entry(Painting(f"c{n}", **fields), {f"c{n}": reference(seed)}) for n in range(count)]
    return gallery().updated([*copies, entry(seed, room="A")]).compacted()


@pytest.mark.parametrize("count", [7, 40])
@pytest.mark.parametrize("rooms", [(), ("A",)])
def test_works_that_are_gone_do_not_crowd_out_the_one_on_view(count, rooms):
    photo, by_votes = view(picture(2), yaw=20).photo, replace(NO_PASSES, whole_pass=(248, 420))
    off_view = with_copies(count, 2, room="A", show_until="2001-01-01")
    deleted = off_view.updated([], [f"c{n}" for n in range(count)])
    for collection in (off_view, deleted):
        assert named(collection, photo, by_votes, rooms=rooms) == ["p2"]


def test_nor_do_they_crowd_out_its_global_descriptor():
    photo = view(picture(50), fill=0.6, wall=WALL | 250).photo
    collection = with_copies(7, 50, show_until="2001-01-01")
    assert named(collection, photo, replace(NO_PASSES, global_distance=815)) == ["p50"]


def test_masking_finds_the_neighbours_that_removing_would():
    masked = gallery().updated([], [f"p{seed}" for seed in range(20)])
    codes = reference(3).codes[:200]
    found = [c.searcher().neighbours(codes, 5, 999, 9999) for c in (masked, masked.compacted())]
    assert np.array_equal(found[0].distances, found[1].distances)


def test_every_set_of_rooms_shares_the_indexes_of_its_rooms():
    collection = gallery().updated([entry(50, room="C")])
    alone, together = collection.searcher(["A"]), collection.searcher(["A", "C"])
    assert alone.reference(0).codes.base is together.reference(0).codes.base
    for seed, expected in ((2, ["p2"]), (50, ["p50"]), (3, [])):
        assert named(collection, view(picture(seed)).photo, rooms=["A", "C"]) == expected
