import datetime
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import PIL.Image
import pytest

import artglance
from artglance import Collection, Painting, Recognizer
from artglance.errors import ImageError, ImageTooLargeError, UnknownRoomError
from artglance.explain import explain
from artglance.imaging.encode import encode_jpeg
from artglance.imaging.photo import Photo
from tests.matching.scenes import WALL, entry, gallery, named, picture, view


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
    bulge = 1 + 0.5 * (x * x + y * y) / 400.0**2
    photo = view(picture(4), fill=1).photo
    assert named(gallery(), cv2.remap(photo, x * bulge + 400, y * bulge + 300, 1)) == ["p4"]


@pytest.mark.parametrize("size", [0, 1, 5, 24])
def test_unknown_paintings_and_blank_walls_match_nothing(size):
    for photo in (WALL, *(view(picture(seed), seed).photo for seed in range(100, 104))):
        assert named(gallery(size), photo, find="all") == []
    assert named(gallery(size), view(picture(0)).photo) == ["p0"][:size]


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
def test_odd_shapes_disturb_nothing_as_references_or_as_photos(shape):
    noise = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    collection = gallery().add(Painting("odd"), noise)
    for photo in (noise, encode_jpeg(noise), 0 * noise):
        assert set(named(collection, photo, find="all")) <= {"odd"}
    assert named(collection, 0 * noise, find="all") == []
    assert named(collection, view(picture(3)).photo) == ["p3"]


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


def test_a_narrow_picture_is_recognized_from_itself():
    narrow = cv2.resize(picture(40), (47, 333), interpolation=cv2.INTER_AREA)
    assert named(gallery().add(Painting("narrow"), narrow), narrow) == ["narrow"]


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L", "P", "CMYK"])
def test_pillow_images_serve_as_references_and_as_photos(mode):
    work, photo = (
        PIL.Image.fromarray(a).convert(mode) for a in (picture(1), view(picture(1)).photo)
    )
    assert named(Collection().add(Painting("work"), work), photo) == ["work"]
    assert (photo.mode, photo.size) == (mode, (800, 600))


def test_importing_and_using_the_library_leaves_the_process_alone():
    program = """
import tracemalloc, warnings, cv2, numpy, PIL.Image
state = lambda: (PIL.Image.MAX_IMAGE_PIXELS, list(warnings.filters), cv2.getNumThreads())
before = state()
tracemalloc.start()
from artglance import *
assert tracemalloc.get_traced_memory()[1] < 20e6
Recognizer(Collection()).recognize(numpy.zeros((99, 99), "uint8"))
assert state() == before
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
