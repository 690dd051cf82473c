import cv2
import numpy as np

from artglance import Collection, Painting
from artglance.simulation.objects import view_of
from artglance.walk_around import pick_views
from tests.matching.scenes import WALL, named


def filmed(angles):
    return ((0.1 + 0.4 * at, view_of(1, degrees, room=1)) for at, degrees in enumerate(angles))


def test_a_whole_walk_gives_a_few_views_that_name_every_side():
    walk = pick_views(filmed(range(0, 361, 20)))
    assert walk.gap == ""
    assert 4 <= len(walk.views) <= 9
    enrolled = Collection().add(Painting("vase", shape="round"), *walk.views)
    assert all(named(enrolled, view_of(1, d, room=5)) == ["vase"] for d in range(10, 360, 70))


def test_a_walk_there_and_back_leaves_a_gap():
    assert "did not come round" in pick_views(filmed([*range(0, 211, 30), 140, 70, 30, 0])).gap


def test_losing_the_object_is_reported_with_its_time():
    assert "second 1," in pick_views(filmed([0, 10, 190, 200])).gap


def test_standing_still_gives_the_one_sharp_view():
    sharp = view_of(1, room=1)
    frames = [cv2.blur(sharp, (9, 1)), sharp, cv2.blur(sharp, (1, 9))] * 4
    (kept,) = pick_views((at / 10, frame) for at, frame in enumerate(frames)).views
    assert np.array_equal(kept, sharp)


def test_a_film_of_nothing_gives_no_views():
    assert pick_views([]).views == pick_views([(0, WALL), (1, WALL)]).views == []
