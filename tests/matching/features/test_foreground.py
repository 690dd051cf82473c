import cv2
import numpy as np
import pytest

from artglance.features.foreground import find_object
from artglance.methods import get_method
from artglance.simulation.objects import view_of


@pytest.mark.parametrize("room", [None, 1])
def test_the_mask_is_the_object_without_its_plinth_or_room(room):
    truth = (view_of(2) != view_of(2)[0, 0]).any(axis=2)
    found = cv2.resize(find_object(view_of(2, room=room)), truth.shape[::-1]) > 0
    assert (found & truth).sum() > 0.8 * (found | truth).sum()


@pytest.mark.parametrize("size", [(16, 16), (16, 900), (900, 16, 3), (200, 200, 3)])
@pytest.mark.parametrize("spread", [1, 256])
def test_any_picture_gives_a_round_reference(size, spread):
    image = np.random.default_rng(0).integers(0, spread, size, np.uint8)
    assert get_method().extract(image, "round").shape == "round"
