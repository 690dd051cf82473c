import datetime
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

import artglance
from artglance import Collection, Painting, Recognizer
from artglance.errors import ImageError, ImageTooLargeError, UnknownRoomError
from artglance.explain import explain
from artglance.imaging.encode import encode_jpeg
from artglance.imaging.photo import Photo
from tests.matching.hanging import entry, framed, gallery, named, picture, view

WALL = np.full((600, 800, 3), 170, np.uint8)


def suggested(result):
    return {(s.painting.id, s.reason) for s in result.suggestions}


def test_public_names():
    names = "ArtglanceError Collection Match Options Painting Recognizer Result Suggestion"
    assert [getattr(artglance, name).__name__ for name in artglance.__all__] == names.split()


def test_files_in_and_plain_data_out(tmp_path):
    (tmp_path / "work.jpg").write_bytes(encode_jpeg(picture(1)))
    (tmp_path / "photo.jpg").write_bytes(encode_jpeg(view(picture(1), yaw=20).photo))
    collection = Collection().add(Painting("RF 1961/1", title="Harbour"), tmp_path / "work.jpg")
    reply = Recognizer(collection).recognize(str(tmp_path / "photo.jpg")).to_dict()
    assert reply["matches"][0]["painting"]["title"] == "Harbour"
    assert 0.9 < reply["matches"][0]["confidence"] <= 1
    assert (reply["width"], reply["height"], reply["hint"]) == (800, 600, None)
    assert list(reply["timings_ms"]) == ["decode", "features", "search", "verify"]


@pytest.mark.parametrize(
    "conditions",
    [
        {},
        {"yaw": 65},
        {"pitch": 55},
        {"roll": 90},
        {"roll": 215, "yaw": -30},
        {"fill": 0.12},
        {"fill": 2.8},
        {"shake": 0.03},
        {"exposure": 0.15, "noise": 4},
        {"glare": 1},
        {"hidden": 0.45},
    ],
    ids=str,
)
def test_hard_views_are_named_and_outlined(conditions):
    for seed in (0, 5, 10):
        seen = view(picture(seed), seed, **conditions)
        (match,) = Recognizer(gallery()).recognize(seen.photo).matches
        assert match.painting.id == f"p{seed}"
        size = np.linalg.norm(seen.outline[2] - seen.outline[0])
        assert np.linalg.norm(match.outline - seen.outline, axis=1).mean() < 0.04 * size


def test_fisheye():
    y, x = np.indices((600, 800), np.float32) - np.float32([300, 400])[:, None, None]
    bulge = 1 + 0.5 * (x * x + y * y) / 400**2
    photo = view(picture(4), fill=1).photo
    assert named(gallery(), cv2.remap(photo, x * bulge + 400, y * bulge + 300, 1)) == ["p4"]


@pytest.mark.parametrize("size", [0, 1, 5, 24])
def test_unknown_paintings_and_blank_walls_match_nothing(size):
    for photo in (WALL, *(view(picture(seed), seed).photo for seed in range(100, 104))):
        assert named(gallery(size), photo, find="all") == []
    assert named(gallery(size), view(picture(0)).photo) == ["p0"][:size]


def test_every_painting_in_view_with_the_main_one_first():
    wall = None
    for seed, fill, x in ((2, 0.3, -0.36), (3, 0.45, 0), (4, 0.3, 0.36)):
        wall = view(picture(seed), size=(1280, 600), wall=wall, fill=fill, shift=(x, 0)).photo
    everything = named(gallery(), wall, find="all")
    assert (everything[0], sorted(everything)) == ("p3", ["p2", "p3", "p4"])
    assert named(gallery(), wall) == ["p3"]

    result = Recognizer(gallery().remove("p3")).recognize(wall)
    assert not result.matches
    assert suggested(result) == {("p2", "to_the_side"), ("p4", "to_the_side")}


def test_a_label_on_a_bare_wall_is_no_close_up_of_anything():
    photo = cv2.rectangle(WALL.copy(), (280, 240), (520, 340), (250, 250, 250), -1)
    for row, words in enumerate(("Harbour at dusk", "Oil on canvas")):
        cv2.putText(photo, words, (295, 280 + 35 * row), 0, 0.7, (20, 20, 20), 2)
    assert named(gallery(), photo, find="all") == []


@pytest.mark.parametrize("style", ["carved", "mat", "oval"])
def test_a_frame_and_wall_never_make_a_match(style):
    collection = Collection().add(Painting("known"), framed(picture(0), style))
    assert named(collection, view(framed(picture(0), style), yaw=15).photo) == ["known"]
    for other in (picture(1), picture(2), picture(7), WALL):
        for conditions in ({"yaw": 15}, {"fill": 1}, {"fill": 1.5, "shift": (0.4, 0.4)}):
            photo = view(framed(other, style), **conditions).photo
            assert named(collection, photo, find="all") == [], conditions


@pytest.mark.parametrize("copies", [2, 7])
def test_copies_are_suggested_and_not_named(copies):
    collection = gallery()
    for number in range(1, copies):
        collection = collection.add(Painting(f"copy{number}"), picture(3))
    result = Recognizer(collection).recognize(view(picture(3), yaw=10).photo)
    assert (result.matches, result.hint) == ((), "look_alikes")
    assert [s.reason for s in result.suggestions] == ["look_alike"] * min(copies, 5)


def test_copies_cropped_differently_are_still_copies():
    height = picture(3).shape[0]
    collection = gallery().add(Painting("band"), picture(3)[height // 4 : -height // 4])
    result = Recognizer(collection).recognize(view(picture(3), fill=0.2).photo, "all")
    assert (result.matches, result.hint) == ((), "look_alikes")


def test_variants_of_one_composition_are_told_apart():
    variant = picture(3).copy()
    half = variant.shape[1] // 2
    variant[:, half:] = cv2.resize(picture(99), variant[:, half:].shape[1::-1])
    collection = gallery().add(Painting("variant"), variant)
    assert named(collection, view(variant, yaw=10).photo) == ["variant"]
    assert named(collection, view(picture(3), yaw=10).photo) == ["p3"]


def test_more_references_never_make_a_painting_harder_to_find():
    photos = [view(picture(6), s, yaw=50, shake=0.015, hidden=0.3).photo for s in range(3)]
    collection = gallery()
    for extra in [picture(6)] * 6 + [picture(90)]:
        assert [named(collection, photo) for photo in photos] == [["p6"]] * 3
        collection = collection.add(collection.paintings["p6"], extra)
    assert named(collection, view(picture(90)).photo) == ["p6"]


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


def test_monochromes_are_only_ever_suggested():
    blue, red = (
        np.full((400, 300, 3), colour, np.uint8) for colour in ((20, 40, 160), (170, 30, 30))
    )
    collection = gallery().add(Painting("blue"), blue).add(Painting("red"), red)
    photo = view(blue, fill=0.6).photo
    result = Recognizer(collection).recognize(photo)
    assert (result.matches, suggested(result)) == ((), {("blue", "near_miss")})
    result = Recognizer(collection.add(Painting("twin"), blue)).recognize(photo)
    assert suggested(result) == {("blue", "look_alike"), ("twin", "look_alike")}


@pytest.mark.parametrize(
    ("conditions", "hint"),
    [
        ({}, None),
        ({"exposure": 0.1}, "too_dark"),
        ({"shake": 0.06}, "blurred"),
        ({"fill": 0.1}, "too_far"),
        ({"glare": 1.5}, "glare"),
    ],
)
def test_hints(conditions, hint):
    dim = np.full((1, 1, 3), 120, np.uint8)
    photo = view(picture(100), wall=dim, **conditions).photo
    assert Recognizer(gallery()).recognize(photo).hint == hint


def test_a_blank_wall_has_no_hint():
    assert Recognizer(gallery()).recognize(WALL).hint is None


def test_rooms():
    photo = view(picture(2)).photo
    assert named(gallery(), photo, rooms=["A"]) == named(gallery(), photo, rooms="A") == ["p2"]
    assert named(gallery(), photo, rooms=["A", "B"]) == ["p2"]
    assert named(gallery(), photo, rooms=["B"]) == []
    moved = gallery().updated([entry(2, room="B")])
    assert (named(moved, photo, rooms=["A"]), named(moved, photo, rooms=["B"])) == ([], ["p2"])
    with pytest.raises(UnknownRoomError, match="A, B"):
        named(gallery(), photo, rooms=["A", "C"])


def test_copies_in_other_rooms_do_not_crowd_out_a_room():
    collection = gallery()
    for number in range(7):
        collection = collection.add(Painting(f"copy{number}", room="B"), picture(2))
    assert named(collection, view(picture(2)).photo, rooms=["A"]) == ["p2"]


@pytest.mark.parametrize(("day", "expected"), [(9, []), (10, ["p2"]), (20, ["p2"]), (21, [])])
@pytest.mark.parametrize("rooms", [(), ("A",)])
def test_show_dates(day, expected, rooms):
    loan = entry(2, room="A", show_from="2030-05-10", show_until="2030-05-20")
    photo, today = view(picture(2)).photo, datetime.date(2030, 5, day)
    assert named(gallery().updated([loan]), photo, rooms=rooms, today=today) == expected


@pytest.mark.parametrize(
    "photo",
    [b"", b"hello", encode_jpeg(WALL[:1, :1]), encode_jpeg(picture(0))[:9000], WALL / 255],
    ids=["empty", "text", "tiny", "truncated", "floats"],
)
def test_bad_photos(photo):
    with pytest.raises(ImageError):
        named(gallery(), photo)


def test_too_many_pixels():
    with pytest.raises(ImageTooLargeError):
        Photo(encode_jpeg(WALL), max_pixels=1000)


@pytest.mark.parametrize("shape", [(16, 16), (16, 5000), (5000, 16), (17, 31), (333, 47)])
def test_odd_shapes_work_as_references_and_as_photos(shape):
    noise = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    collection = gallery().add(Painting("odd"), noise)
    for photo in (noise, encode_jpeg(noise), 0 * noise):
        assert set(named(collection, photo, find="all")) <= {"odd"}


def test_threads_share_a_recognizer():
    photos = [view(picture(seed), seed).photo for seed in range(12)]
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda photo: named(gallery(), photo), photos))
    assert answers == [[f"p{seed}"] for seed in range(12)]


def test_explain_draws_the_outline_and_the_reference():
    seen = view(picture(1), yaw=25)
    photo = Photo(seen.photo)
    result = Recognizer(gallery()).recognize(photo)
    drawn = explain(photo, result, picture(1))
    x, y = np.rint(result.matches[0].outline[0] * 640 / 600 + 16).astype(int)
    assert drawn[y, x].tolist() == [60, 220, 120]
    assert drawn.shape[1] > explain(photo, result, None).shape[1] + 400
