import datetime
import shutil

import cv2
import numpy as np
import pytest

from artglance import Options, Recognizer, geometry
from artglance.errors import FormatError, ImageError
from artglance.formats.bundle import make_thumbnail
from artglance_edge import Frame, Glasses, LiveOptions
from tests.edge.samples import bundle_of, photo, picture
from tests.edge.walks import RATE, Wall, stroll
from tests.serving import eventually

BARE_WALL = np.full((480, 640, 3), 170, np.uint8)


@pytest.fixture
def glasses(gallery):
    with Glasses(gallery) as glasses:
        yield glasses


def announced(glasses, frames):
    events = (glasses.see(frame, at / RATE) for at, frame in enumerate(frames))
    return [event.painting and event.painting.id for event in events if event]


def filmed(seeds, route, **options):
    rng = np.random.default_rng(0)
    wall = Wall([picture(seed) for seed in seeds], rng, **options)
    return (frame for frame, _ in wall.film(route(wall.centres), rng, (480, 270)))


def test_a_walk_announces_each_painting_once_in_order(glasses):
    seeds = [0, 1, 2, 70, 3, 4, 5, 6]
    events = announced(glasses, filmed(seeds, lambda stops: stroll(stops, 0.4, 0.6)))
    assert [each for each in events if each] == [f"p{seed}" for seed in seeds if seed != 70]
    assert events[3] is None
    assert glasses.counts["tracked"] > 4 * glasses.counts["recognized"]


def test_looking_between_two_paintings_does_not_flicker(glasses):
    def route(stops):
        return [np.mean(stops) + 12 * np.sin(at / 3) for at in range(90)]

    events = announced(glasses, filmed([4, 12], route, gap=(0.1, 0.1)))
    assert len(events) == 1


def test_the_name_goes_when_an_unknown_neighbour_takes_the_centre(glasses):
    def route(stops):
        return stroll([stops[0], stops[1] - 90], 1.5, 0.6)

    assert announced(glasses, filmed([4, 70], route, gap=(0.1, 0.1))) == ["p4", None]


def test_the_outline_follows_the_painting(gallery):
    rng = np.random.default_rng(1)
    wall = Wall([picture(5)], rng)
    with Glasses(gallery, options=LiveOptions(recheck_seconds=60)) as glasses:
        path = wall.centres[0] + 80 * np.sin(np.arange(45) / 7)
        for at, (frame, to_frame) in enumerate(wall.film(path, rng)):
            glasses.see(frame, at / RATE)
            truth = geometry.project(to_frame, wall.outlines[0])
            assert np.abs(glasses.outline - truth).max() < 0.06 * geometry.area(truth) ** 0.5
    assert glasses.counts["recognized"] == 1


def test_someone_walking_past_is_not_turning_away(glasses):
    seen, hidden, away = [photo(3)] * 5, [BARE_WALL // 4] * 20, [BARE_WALL] * 45
    assert announced(glasses, seen + hidden + seen + away + seen) == ["p3", None, "p3"]


def test_unchanged_and_blurred_frames_are_not_recognized(glasses):
    shaken = [cv2.blur(np.roll(photo(3), 30 * at, 1), (61, 1)) for at in range(5)]
    assert announced(glasses, shaken + [photo(3)] * 40) == ["p3"]
    assert (glasses.counts["recognized"], glasses.counts["unchanged"]) == (1, 39)


def test_a_painting_that_stays_soft_is_recognized_all_the_same(glasses):
    assert announced(glasses, [cv2.blur(photo(3), (15, 15))] * 2) == ["p3"]
    assert glasses.counts["blurred"] == 1


def test_tap_mode_answers_each_tap_and_nothing_else(gallery):
    with Glasses(gallery, tap_only=True) as glasses:
        assert announced(glasses, [photo(3)] * 3) == []
        for frames, answer in [([BARE_WALL, photo(3), photo(4)], "p3"), ([photo(3)], "p3")]:
            glasses.tap()
            assert announced(glasses, frames) == [answer]
        glasses.tap()
        assert announced(glasses, [BARE_WALL] * 9) == [None]


def nv21(rgb):
    height, width = rgb.shape[:2]
    planes = cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420).ravel()
    chroma = planes[height * width :].reshape(2, -1)[::-1].T
    return Frame.nv21(planes[: height * width].tobytes() + chroma.tobytes(), width, height)


@pytest.mark.parametrize(
    "convert",
    [
        nv21,
        lambda rgb: Frame.of(rgb[..., ::-1], bgr=True),
        lambda rgb: Frame.of(cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA)),
    ],
)
def test_frames_come_in_any_usual_layout(glasses, convert):
    assert np.abs(convert(photo(6)).pixels().astype(int) - photo(6)).mean() < 4
    frames = [convert(np.roll(photo(6), 9 * at, 1)) for at in range(4)]
    assert announced(glasses, frames) == ["p6"]
    assert glasses.counts["tracked"] == 3


def test_frames_may_be_grey_and_change_size(glasses):
    assert announced(glasses, [photo(6), photo(6)[::2, ::2, 1], np.rot90(photo(6))]) == ["p6"]


def test_a_bad_frame_is_explained(glasses):
    with pytest.raises(ImageError, match="not a 640x480 NV21"):
        Frame.nv21(bytes(1000), 640, 480)
    for frame in (b"bytes", photo(1).astype(float), photo(1)[:4], np.zeros(9, np.uint8)):
        with pytest.raises(ImageError):
            glasses.see(frame)


def test_the_card_follows_the_visitors_language(glasses):
    event = glasses.see(photo(1))
    assert (event.painting.title, event.thumbnail) == ("Title 1", make_thumbnail(picture(1)))
    glasses.language = "it_CH"
    event = glasses.see(photo(1))
    assert (event.painting.title, event.painting.artist) == ("Titolo uno", "Anon")
    assert event.to_dict()["matches"][0]["painting"]["language"] == event.language == "it"
    assert glasses.see(photo(1)) is None


def test_a_loan_that_has_ended_is_not_announced(tmp_path):
    today = datetime.date.today()
    ends = [{"show_until": str(today + datetime.timedelta(days))} for days in (-1, 1)]
    bundle_of([1, 2], p1=ends[0], p2=ends[1]).save(tmp_path / "b")
    with Glasses(tmp_path / "b") as glasses:
        assert announced(glasses, [photo(1)] * 5 + [photo(2)] * 5) == ["p2"]


def test_a_bundle_may_be_copied_over_while_it_is_in_use(gallery, tmp_path):
    path = tmp_path / "b"
    with pytest.raises(FormatError, match="artglance-edge sync"):
        Glasses(path)
    shutil.copy(gallery, path)
    with Glasses(path) as glasses:
        path.write_bytes(b"")  # as `cp` begins
        assert glasses.see(photo(19)) is None
        path.write_bytes(b"".join(bundle_of([30]).chunks()))
        assert eventually(lambda: glasses.see(photo(30))).painting.id == "p30"


def test_matching_options_reach_the_recognizer(gallery, monkeypatch):
    given, mine = [], Options()

    def spy(collection, options):
        given.append(options)
        return Recognizer(collection, options)

    monkeypatch.setattr("artglance.formats.bundle.Recognizer", spy)
    with Glasses(gallery, matching=mine) as glasses:
        assert glasses.see(photo(3)).painting.id == "p3"
    assert given[0] is mine
