"""Resting the gaze on a detail shows it."""

import cv2
import numpy as np
import pytest

from artglance import geometry
from artglance.errors import FormatError
from artglance.formats.bundle import Bundle
from artglance_edge import Glasses
from tests.edge.samples import bundle_of, picture

RATE = 10
SPOTS = {"Moon": (0.3, 0.3), "Sail": (0.7, 0.7)}


def detail(title, /, **more):
    outline = (geometry.corners(0.16, 0.16) - 0.08 + SPOTS[title]).tolist()
    texts = {"title": title, "text": f"About the {title}", "audio": "", "transcript": ""}
    placed = {"outline": outline, "places": {"key3": outline}}
    return {**texts, **placed, "translations": {"it": {"title": f"{title}a"}}, **more}


def looking_at(x, y):
    """A frame whose middle is on that share of the painting."""
    height, width = picture(3).shape[:2]
    shift = np.float32([[0.7, 0, 320 - 0.7 * x * width], [0, 0.7, 240 - 0.7 * y * height]])
    return cv2.warpAffine(picture(3), shift, (640, 480), borderValue=(170, 170, 170))


def test_a_second_on_a_detail_shows_it_and_a_glance_does_not(tmp_path):
    bundle_of([3, 4], p3={"details": [*map(detail, SPOTS)]}).save(tmp_path / "bundle")
    stops = [(SPOTS["Sail"], 0.7), (SPOTS["Moon"], 1.5), ((0.5, 0.5), 0.2), (SPOTS["Moon"], 0.5)]
    path = [spot for spot, seconds in [*stops, ((0.5, 0.5), 1)] for _ in range(int(seconds * RATE))]
    with Glasses(tmp_path / "bundle", language="it") as glasses:
        seen = (glasses.see(looking_at(*spot), at / RATE) for at, spot in enumerate(path))
        events = list(filter(None, seen))
    assert [each.detail and each.detail["title"] for each in events] == [None, "Moona", None]
    assert {each.painting.id for each in events} == {"p3"}
    assert 1 <= events[1].frame / RATE - 0.7 < 1.3
    assert events[1].to_dict()["detail"]["text"] == "About the Moon"


@pytest.mark.parametrize(
    "damage", [{"title": 5}, {"places": {"key3": [[1, 2, 3]]}}, {"translations": []}]
)
def test_a_bundle_with_a_damaged_detail_is_refused(damage):
    data = b"".join(bundle_of([3], p3={"details": [detail("Moon", **damage)]}).chunks())
    with pytest.raises(FormatError):
        Bundle.from_bytes(data)
