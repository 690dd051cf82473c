from dataclasses import replace

import cv2
import numpy as np
import pytest

from artglance import Painting
from tests.matching.scenes import TRUSTING, WALL, gallery, named, picture, view


def test_one_shared_spot_names_nothing():
    ours = cv2.resize(picture(3), (640, 640))
    other = cv2.resize(picture(101), (640, 640))
    other[250:390, 250:390] = ours[250:390, 250:390]
    collection, photo = gallery(3).add(Painting("ours"), ours), view(other, fill=0.9).photo
    assert named(collection, photo) == named(collection, photo, TRUSTING) == []
    assert named(collection, photo, replace(TRUSTING, spot_detail=np.inf)) == ["ours"]


def test_a_label_on_a_bare_wall_is_no_close_up_of_anything():
    photo = cv2.rectangle(WALL.copy(), (280, 240), (520, 340), (250, 250, 250), -1)
    for row, words in enumerate(("Harbour at dusk", "Oil on canvas")):
        cv2.putText(photo, words, (295, 280 + 35 * row), 0, 0.7, (20, 20, 20), 2)
    assert named(gallery(), photo, find="all") == []


def test_narrow_and_striped_works():
    narrow = np.vstack([cv2.resize(picture(seed), (150, 220)) for seed in range(40, 44)])
    bars = np.random.default_rng(0).integers(0, 256, (2, 1, 40, 3), np.uint8)
    canvases = (cv2.resize(row, (640, 480), interpolation=cv2.INTER_NEAREST) for row in bars)
    stripes, others = (np.pad(canvas, [(12, 12), (12, 12), (0, 0)]) for canvas in canvases)
    collection = gallery().add(Painting("narrow"), narrow).add(Painting("stripes"), stripes)
    assert named(collection, view(narrow, yaw=20).photo) == ["narrow"]
    assert named(collection, view(stripes).photo) == ["stripes"]
    assert named(collection, view(others).photo) == []


@pytest.mark.parametrize("cells", [8, 20])
def test_colour_charts_on_one_grid_are_not_confused(cells):
    colours = np.random.default_rng(1).integers(0, 256, (6, cells, cells, 3), np.uint8)
    ours, *others = (cv2.resize(c, (640, 480), interpolation=cv2.INTER_NEAREST) for c in colours)
    collection = gallery().add(Painting("chart"), ours)
    assert named(collection, view(ours, yaw=10).photo) == ["chart"]
    assert [named(collection, view(other, yaw=10).photo) for other in others] == [[]] * 5


def test_a_dark_canvas_on_a_pale_wall_is_no_painted_square():
    squares = np.full((640, 420, 3), 215, np.uint8)
    squares[110:300, 170:360] = 20
    cv2.fillPoly(
        squares, [np.array([[110, 370], [240, 390], [220, 520], [90, 500]])], (190, 40, 30)
    )
    collection = gallery().add(Painting("squares"), squares)
    assert named(collection, view(squares, yaw=15).photo) == ["squares"]
    for seed in range(100, 104):
        assert named(collection, view(picture(seed) // 8, seed, yaw=15, fill=0.6).photo) == []
