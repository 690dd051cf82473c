import cv2
import numpy as np
import pytest

from artglance import Collection, Painting, Recognizer, geometry
from artglance.methods import get_method
from tests.matching.scenes import WALL, framed, named, picture, view


def room(middle, **conditions):
    """A framed work between two neighbours, which stay whatever hangs there."""
    wall = WALL
    for seed, x in ((30, -0.38), (31, 0.38)):
        wall = view(picture(seed), wall=wall, fill=0.22, shift=(x, 0)).photo
    return view(np.pad(middle, [(14, 14), (14, 14), (0, 0)]), wall=wall, fill=0.4, **conditions)


@pytest.mark.parametrize("conditions", [{}, {"yaw": 30, "roll": 6}, {"pitch": 25}], ids=str)
def test_only_the_work_confirms_a_reference_that_was_photographed_in_place(conditions):
    hung = room(picture(0), **conditions)
    collection = Collection().add(Painting("hung"), hung.photo)
    found = np.float32(get_method().extract(hung.photo).work_outline) * np.float32([800, 600])
    assert geometry.shared_area(found, hung.outline) > 0.95 * geometry.area(found)
    assert geometry.area(found) > 0.75 * geometry.area(hung.outline)

    seen = view(picture(0), yaw=-20)
    (match,) = Recognizer(collection).recognize(seen.photo).matches
    assert geometry.overlap(match.outline, seen.outline) > 0.95
    rehung = room(cv2.resize(picture(7), picture(0).shape[1::-1]), **conditions).photo
    for other in (rehung, view(picture(30)).photo):
        assert named(collection, other, find="all") == []


@pytest.mark.parametrize("seed", [0, 3, 4, 5])
def test_a_painted_rectangle_is_no_frame(seed):
    work = picture(seed).copy()
    height, width = work.shape[:2]
    cv2.rectangle(
        work, (width // 4, height // 4), (3 * width // 4, 3 * height // 4), (40, 25, 10), 8
    )
    assert get_method().extract(work).work_outline is None
    corner = view(work[3 * height // 5 :, : width // 3], fill=1.2).photo
    assert named(Collection().add(Painting("work"), work), corner) == ["work"]


def test_the_outline_of_a_scan_includes_its_frame():
    seen = view(framed(picture(0), "mat"), yaw=15)
    collection = Collection().add(Painting("scan"), framed(picture(0), "mat"))
    (match,) = Recognizer(collection).recognize(seen.photo).matches
    assert np.abs(match.outline - seen.outline).max() < 10
