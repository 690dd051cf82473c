"""Labels and pixels together, from a photo to the answer."""

import pytest

from artglance.imaging.encode import encode_jpeg
from artglance.imaging.photo import Photo
from artglance.imaging.resize import fit
from artglance.recognizer import Recognizer
from artglance.simulation.paintings import paint
from artglance_server import recognition
from artglance_server.catalogue.ingest import prepare_pixels
from artglance_server.runtime.live_collection import load_collection
from tests.server.walls import beside, label, monochrome, wall

pytest.importorskip("onnxruntime", reason="needs the extra `text`")

PRINT = paint(5)
WORKS = {
    "blue1": (monochrome(1), "Blue No. 1", "Ada Lind"),
    "blue2": (monochrome(2), "Blue No. 2", "Ada Lind"),
    "first": (PRINT, "Harbour, first state", "Bo Marsh"),
    "second": (PRINT, "Harbour, second state", "Bo Marsh"),
    "garden": (paint(1), "Winter Garden", "Clara Voss"),
    "orchard": (paint(2), "The Orchard", "Dirk Hals"),
}


@pytest.fixture(scope="module")
def answer(catalogue):
    for painting_id, (picture, title, artist) in WORKS.items():
        catalogue.add(painting_id, prepare_pixels(picture, "default"), title=title, artist=artist)
    recognizer = Recognizer(load_collection(catalogue.store))

    def answer(photo, find="main"):
        result = recognition.recognize(recognizer, Photo(photo), find, (), catalogue.finder).result
        suggested = {each.painting.id: each.reason for each in result.suggestions}
        kept = {each: reason for each, reason in suggested.items() if reason != "near_miss"}
        return [match.painting.id for match in result.matches], kept

    return answer


@pytest.mark.parametrize("painting_id", ["blue1", "blue2", "first", "second"])
def test_a_label_chooses_between_look_alikes(answer, painting_id):
    picture, title, artist = WORKS[painting_id]
    assert answer(beside(picture, artist, title, turn=0.05)) == ([painting_id], {})


@pytest.mark.parametrize("pair", [("first", "second"), ("blue1", "blue2")])
def test_a_label_that_fits_both_chooses_neither(answer, pair):
    picture, _, artist = WORKS[pair[0]]
    assert answer(beside(picture, artist)) == ([], dict.fromkeys(pair, "look_alike"))


@pytest.mark.parametrize("picture", [paint(77), monochrome(1, (170, 30, 30)), monochrome(1)[:150]])
def test_a_label_alone_only_suggests(answer, picture):
    matches, suggested = answer(beside(picture, "Ada Lind", "Blue No. 1"))
    assert (matches, next(iter(suggested.items()))) == ([], ("blue1", "label"))


def test_a_label_never_overrides_the_pixels(answer):
    photo = beside(paint(1), "Dirk Hals", "The Orchard")
    assert answer(photo) == (["garden"], {"orchard": "label"})


def hung(*things):
    return encode_jpeg(wall(*things))


def test_a_neighbours_label_does_not_choose(answer):
    card = label("Bo Marsh", "Harbour, second state")
    small = fit(PRINT, 300)
    photo = hung((small, 490, 200), (card, 1050, 520), (small, 970, 200))
    assert answer(photo)[0] == []


def test_each_of_two_prints_takes_its_own_label(answer):
    small = fit(PRINT, 300)
    one, two = (label("Bo Marsh", f"Harbour, {nth} state") for nth in ("first", "second"))
    below = 220 + len(small)
    photo = hung((small, 490, 200), (two, 520, below), (small, 950, 200), (one, 980, below))
    assert answer(photo, "all")[0] == ["second", "first"]


def test_each_of_two_monochromes_takes_its_own_label(answer):
    blue = fit(monochrome(1), 380)
    one, two = label("Ada Lind", "Blue No. 1"), label("Ada Lind", "Blue No. 2")
    photo = hung((blue, 420, 120), (two, 520, 520), (blue, 900, 120), (one, 1000, 520))
    assert answer(photo)[0] == ["blue2"]
    assert answer(photo, "all")[0] == ["blue2", "blue1"]


def test_a_label_midway_between_two_monochromes_is_neither_ones(answer):
    blue, card = fit(monochrome(1), 380), label("Ada Lind", "Blue No. 1")
    photo = hung((blue, 380, 120), (card, 750, 400), (blue, 900, 120))
    assert answer(photo, "all")[0] == []
