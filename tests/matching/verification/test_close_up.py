from functools import cache

import cv2
import numpy as np

from artglance import Painting, Recognizer
from tests.matching.scenes import gallery, named, picture, view


@cache
def altarpiece(seed=0):
    """Sixty-four small scenes, so that each eighth has something to show."""
    rng = np.random.default_rng(seed)
    scenes = [cv2.resize(picture(n % 8 + 100), (280, 280)) for n in range(64)]
    parts = [
        np.rot90(s, rng.integers(4))[y:, x:][:140, :140]
        for s, (y, x) in zip(scenes, rng.integers(0, 140, (64, 2)), strict=True)
    ]
    whole = np.vstack([np.hstack(parts[row : row + 8]) for row in range(0, 64, 8)])
    grain = cv2.resize(rng.normal(0, 7, (240, 240)), whole.shape[:2], interpolation=cv2.INTER_CUBIC)
    return (whole + grain[..., None]).clip(0, 255).astype(np.uint8)


@cache
def holding(**fields):
    return gallery().add(Painting("altar", **fields), altarpiece())


def parts_of(work):
    return [
        cv2.resize(work[at : at + 105, 900 - at :][:, :140], (640, 480))
        for at in range(90, 900, 130)
    ]


def test_small_parts_of_a_large_work_are_named():
    large, small = holding(dimensions="3,2 x 3,2 m"), holding(dimensions="40 x 40 cm")
    assert sum(named(large, part) == ["altar"] for part in parts_of(altarpiece())) >= 6
    assert sum(named(small, part) == ["altar"] for part in parts_of(altarpiece())) <= 2


def test_the_outline_is_still_that_of_the_whole_work():
    photo = cv2.resize(altarpiece()[350:455, 480:620], (560, 420))
    match = Recognizer(holding(dimensions="3,2 x 3,2 m")).recognize(photo).matches[0]
    assert np.abs(match.outline[0] / 4 + (480, 350)).max() < 30
    assert named(holding(dimensions="3,2 x 3,2 m"), view(altarpiece()).photo) == ["altar"]
