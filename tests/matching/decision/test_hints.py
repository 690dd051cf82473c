import numpy as np
import pytest

from artglance import Recognizer
from tests.matching.scenes import WALL, gallery, picture, view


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
