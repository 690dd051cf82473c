import json

import cv2
import numpy as np
import pytest

from artglance.imaging.encode import encode_jpeg
from artglance.imaging.resize import fit
from artglance.simulation.objects import view_of
from artglance.simulation.paintings import paint
from artglance_server.errors import InvalidError
from artglance_server.importing.labelled_photos import read_labels
from artglance_server.quality.rating import rate
from artglance_server.runtime import jobs
from artglance_server.runtime.live_collection import load_collection
from artglance_server.shapes import Indexing
from tests.server.samples import photo, picture, prepared, wall


def framed(picture):
    for width, colour in ((90, (235, 230, 220)), (50, (90, 60, 30))):
        picture = cv2.copyMakeBorder(picture, *[width] * 4, cv2.BORDER_CONSTANT, value=colour)
    return picture


@pytest.mark.parametrize(
    ("image", "scores", "reason"),
    [
        (lambda: fit(paint(1), 90), range(3), "Too small"),
        (lambda: np.full((400, 500, 3), (30, 40, 160), np.uint8), [0], "Little detail"),
        (lambda: framed(paint(1, 300)), range(5), "Mostly frame"),
    ],
)
def test_a_poor_reference_is_rated_down_with_the_reason(image, scores, reason):
    rating = rate(image(), "default")
    assert rating.score in scores
    assert rating.reasons[0].startswith(reason)


def test_ratings_and_duplicates_come_after_the_import(museum):
    museum.image("scans/original.jpg", 1)
    museum.image("scans/other.jpg", 2)
    museum.run("import", museum.home / "scans")
    assert museum.records()["original"].references[0].rating is None
    assert "look-alikes: 0." in museum.run("check")

    (museum.home / "scans/copy.jpg").write_bytes(encode_jpeg(paint(1, 400)[10:-10, 10:-10], 60))
    museum.run("import", museum.home / "scans")
    with museum.store() as store:
        collection = load_collection(store)
        assert [jobs.rate_reference(store, collection) for _ in range(2)] == [True, False]
    lines = [json.loads(line) for line in museum.run("check", "--json").splitlines()]
    assert {line["id"]: line["lookalikes"] for line in lines} == {
        "copy": ["original"],
        "original": ["copy"],
        "other": [],
    }
    assert min(line["rating"] for line in lines) >= 3
    assert "look-alikes: 1." in museum.run("check")


def test_adding_a_duplicate_names_the_painting(server):
    assert server.add("first", picture(1))["lookalikes"] == []
    assert server.add("second", encode_jpeg(paint(1, 900)))["lookalikes"] == ["first"]
    assert server.add("third", picture(1))["lookalikes"] == ["first", "second"]


def test_evaluate_scores_photos_and_shows_each_miss(museum):
    museum.edit("add", "RF 1/2", {"title": "<script>"}, [prepared(1)])
    museum.edit("add", "b", {}, [prepared(2)])
    for name, content in {"1": photo(1), "2": photo(2), "wall": wall(), "text": b"text"}.items():
        (museum.home / f"{name}.jpg").write_bytes(content)
    rows = ["1.jpg;RF 1/2", "wall.jpg;RF 1/2", "wall.jpg;", "2.jpg;unknown", "text.jpg;b"]
    report = museum.home / "report.html"
    text = museum.run("evaluate", museum.sheet("Photo;ID", *rows), "--report", report, status=1)
    assert "Named first: 1 of 2.\nWrong names: 1." in text
    assert "Not scored" in text
    page = report.read_text()
    assert page.index("Wrong name:") < page.index("Missed:")
    assert (page.count("<section"), page.count("<img"), page.count("<script")) == (2, 4, 0)


def test_photos_can_be_labelled_by_their_names(museum):
    for name in ("1975_1_left.jpg", "7/IMG_0001.jpg", "unknown/IMG_0002.jpg"):
        museum.image(name, 1)
    labels = read_labels(museum.home, {"1975.1", "7"})
    assert [set(label.main) for label in labels] == [{"1975.1"}, {"7"}, set()]
    with pytest.raises(InvalidError, match="not named after a painting"):
        read_labels(museum.home, {"7"})


def test_an_object_is_rated_by_its_sides_and_not_for_its_backdrop():
    alone, among_many = (rate(view_of(1), "default", Indexing("round"), n) for n in (1, 6))
    assert (alone.score, among_many.score, among_many.reasons) == (3, 5, [])
    assert alone.reasons == ["It is known from too few sides. Add a video of a walk around it."]


def test_a_copy_and_a_twin_object_are_look_alikes_but_a_shared_room_is_not(museum):
    original = paint(1, 640)
    down, across = np.mgrid[: original.shape[0], : original.shape[1]].astype(np.float32)
    by_hand = across + 7 * np.sin(down / 23), down + 7 * np.sin(across / 19)
    pictures = {
        "original": original,
        "vase": view_of(1, 0, room=1),
        "copy": cv2.remap(original, *by_hand, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT),
        "twin": view_of(1, 15, room=2),
        "neighbour": view_of(2, 0, room=1),
    }
    warned = {}
    for name, pixels in pictures.items():
        (path := museum.home / f"{name}.jpg").write_bytes(encode_jpeg(pixels))
        shape = "flat" if name in ("original", "copy") else "round"
        museum.run("add", path, "--field", f"shape={shape}")
        warned[name] = museum.records()[name].references[0].lookalikes
    assert {name: ids for name, ids in warned.items() if ids} == {
        "copy": ["original"],
        "twin": ["vase"],
    }
