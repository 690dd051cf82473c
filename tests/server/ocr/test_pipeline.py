import cv2
import numpy as np
import pytest

from artglance.imaging.decode import decode_image
from artglance.simulation.paintings import paint
from tests.server.walls import beside, label, wall

pytest.importorskip("onnxruntime", reason="needs the extra `text`")
from artglance_server.ocr.lines import group_labels
from artglance_server.ocr.pipeline import read_text

LINES = ["Berthe Morisot", "The Cradle, 1872"]


def read(image):
    return [[line.text for line in each.lines] for each in group_labels(read_text(image))]


def test_small_labels_are_found_and_kept_apart():
    dark = label("Edgar Degas", size=11, ink="#eee", card="#444")
    photo = wall((paint(1, 400), 440, 100), (label(*LINES, size=11), 900, 450), (dark, 250, 450))
    assert sorted(read(photo)) == [LINES, ["Edgar Degas"]]


def test_a_label_seen_aslant():
    assert read(wall((label(*LINES, size=20), 800, 100), turn=0.25)) == [LINES]


def test_a_label_seen_nearly_edge_on():
    narrow = cv2.resize(label(*LINES, size=24), None, fx=0.33, fy=1, interpolation=cv2.INTER_AREA)
    assert read(wall((narrow, 100, 100), size=(400, 300))) == [LINES]


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_camera_held_any_way_up(turns):
    photo = wall((label(*LINES, size=18), 100, 100), size=(400, 300))
    assert read(np.ascontiguousarray(np.rot90(photo, turns))) == [LINES]


def test_a_line_is_read_whole_when_the_first_look_finds_half_of_it():
    poster, words = np.array(paint(3, 480)), label("MOULIN ROUGE", size=30)
    poster[20 : 20 + len(words), 20 : 20 + words.shape[1]] = words
    assert read(decode_image(beside(poster, "Harbour"))) == [["MOULIN ROUGE"], ["Harbour"]]


def test_outlines_fit_the_ink():
    card = label("Berthe Morisot", size=40)
    rows, columns = np.nonzero(card[..., 0] < 128)
    (line,) = read_text(card)
    left, right = (word.outline for word in line.words)
    assert left[0] == pytest.approx([columns.min(), rows.min()], abs=4)
    assert right[2] == pytest.approx([columns.max(), rows.max()], abs=4)


@pytest.mark.parametrize("shape", [(16, 16), (16, 4000), (4000, 16), (300, 400)])
def test_noise_of_any_shape_is_not_text(shape):
    assert read(np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)) == []


def test_a_real_label_seven_pixels_high(shared):
    labels = read(decode_image(shared / "gallery/labels/beside-e065.jpg"))
    assert any("Paolino da Pistoia" in lines[0] for lines in labels)
