from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from artglance import Collection, Options, Painting, Recognizer, geometry
from artglance.collection import Entry
from artglance.explain import explain
from artglance.features import multiview
from artglance.features.query import QueryPasses
from artglance.imaging.photo import Photo
from artglance.methods import get_method
from artglance.retrieval import shortlist
from artglance.retrieval.voting import Votes
from artglance.simulation.objects import view_of
from tests.matching.scenes import NO_PASSES, WALL, gallery, named, picture, view

NO_FINE_PASSES = replace(NO_PASSES, round_passes=(), turned_pass=(32, 0))


@cache
def side(seed, degrees=0, shape="round"):
    return get_method().extract(view_of(seed, degrees, room=1), shape)


def museum(*degrees, shape="round"):
    views = {f"v{each}": side(1, each, shape) for each in degrees or [0]}
    return gallery().updated(
        [Entry(Painting("vase"), views), Entry(Painting("urn"), {"u": side(2)})]
    )


@pytest.mark.parametrize("degrees", [-70, 75])
def test_an_object_is_named_from_far_around_it_in_another_room(degrees):
    photo = view_of(1, degrees, room=5)
    assert named(museum(), photo) == ["vase"]
    assert named(museum(shape="flat"), photo) == []


def test_its_far_side_needs_a_reference_of_its_own():
    back = view_of(1, 190, room=5)
    assert (named(museum(), back), named(museum(0, 160), back)) == ([], ["vase"])


def test_paintings_and_objects_share_a_bundle(tmp_path):
    museum().save(tmp_path / "mixed.bundle")
    loaded = Collection.load(tmp_path / "mixed.bundle")
    assert named(loaded, view(picture(3)).photo) == ["p3"]
    assert named(loaded, view_of(2, 30)) == ["urn"]


def test_the_outline_is_around_the_object_and_can_be_explained():
    photo = view_of(1, 35)
    result = Recognizer(museum()).recognize(photo)
    left, top, width, height = cv2.boundingRect((photo != photo[0, 0]).any(axis=2).view(np.uint8))
    truth, match = geometry.corners(width, height) + np.float32([left, top]), result.matches[0]
    assert match.shape == "round"
    assert geometry.shared_area(match.outline, truth) > 0.85 * geometry.area(truth)
    assert geometry.area(match.outline) < 1.6 * geometry.area(truth)
    assert all(geometry.contains(truth, x * 480, y * 640) for x, y in match.pairs[:, 0])
    assert explain(Photo(photo), result, view_of(1, room=1)).shape[1] > 2 * photo.shape[1]


@pytest.mark.parametrize("leak", [np.s_[:0], np.s_[45:, 15:35], np.s_[15:40, 5:20]])
def test_the_plinth_and_the_room_never_confirm(leak, monkeypatch):
    """Not even where the mask takes some of them for the object."""
    mask = cv2.resize(multiview.find_object(view_of(1, room=1)), (48, 64), interpolation=0)
    mask[leak] = 170
    monkeypatch.setattr(multiview, "find_object", lambda _: mask)
    alone = Collection().add(Painting("vase", shape="round"), view_of(1, room=1))
    assert named(alone, view_of(1, 10, room=1)) == ["vase"]
    assert named(alone, view_of(7, 3, room=1)) == []


def test_a_camera_aimed_at_the_plinth_means_the_object():
    photo = np.roll(view_of(1, 20, room=1), -170, axis=0)[:620]
    photo[-150:] = photo[-151:-301:-1]
    assert named(museum(), photo) == ["vase"]


def test_views_pool_what_each_of_them_sees():
    photo, strict = view_of(1, 80), Options(ample_detail=999)
    alone = [Recognizer(museum(d), strict).recognize(photo).matches[0].strength for d in (0, 160)]
    strict = replace(strict, naming_detail=1.15 * max(alone))
    assert named(museum(0), photo, strict) == named(museum(160), photo, strict) == []
    assert named(museum(0, 160), photo, strict) == ["vase"]


def test_two_casts_are_look_alikes():
    casts = museum().updated([Entry(Painting("cast"), {"c": side(1, 20)})])
    assert Recognizer(casts).recognize(view_of(1, 10)).hint == "look_alikes"


def test_finer_passes_are_made_only_where_there_are_objects(monkeypatch):
    assert named(museum(), view_of(1, 40), NO_PASSES) == ["vase"]
    assert named(museum(), view_of(1, 40), NO_FINE_PASSES) == []
    monkeypatch.setattr(QueryPasses, "for_objects", None)
    monkeypatch.setattr(QueryPasses, "for_close_ups", None)
    assert named(gallery(), WALL) == named(museum().remove("vase").remove("urn"), WALL) == []


def test_direct_matching_finds_a_view_that_the_index_passed_over(monkeypatch):
    cast = Votes.cast

    def without_the_back(features, found):
        """As when the rest of a large catalogue outbids it."""
        votes = cast(features, found)
        return votes[np.flatnonzero(votes.references != back)]

    collection = museum(0, 160)
    searcher = collection.searcher()
    back = next(number for number in searcher.views if searcher.key(number) == "v160")
    monkeypatch.setattr(shortlist, "Votes", SimpleNamespace(cast=without_the_back))
    assert named(collection, view_of(1, 180), Options(direct_score=0)) == ["vase"]
    assert named(collection, view_of(1, 180), Options(direct_views=0)) == []


def test_other_objects_of_the_same_mottled_stone_are_not_named():
    assert not any(named(museum(), view_of(seed, room=5)) for seed in range(3, 7))


@pytest.mark.parametrize(
    ("shape", "close_ups", "most"),
    [("round", False, 100), ("round", True, 160), ("flat", True, 160)],
)
def test_the_busiest_reference_keeps_to_its_budget(shape, close_ups, most):
    noise = np.random.default_rng(0).integers(0, 256, (500, 500, 3), np.uint8)
    image = np.pad(cv2.resize(noise, (1100, 1100)), [(70, 70), (70, 70), (0, 0)])
    extracted = get_method().extract(image, shape, close_ups)
    assert len(extracted.to_bytes()) + 2 * len(extracted.codes) <= 1000 * most
