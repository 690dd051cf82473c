import cv2
import numpy as np
import pytest

from artglance.simulation.paintings import paint


@pytest.mark.parametrize("seed", range(4))
def test_a_seed_is_one_scene_at_any_size(seed):
    small, large = paint(seed, 320), paint(seed)
    assert large.dtype == np.uint8
    assert (max(small.shape[:2]), max(large.shape[:2]), large.shape[2]) == (320, 640, 3)
    assert np.array_equal(large, paint(seed))
    shrunk = cv2.resize(large, small.shape[1::-1], interpolation=cv2.INTER_AREA)
    assert np.corrcoef(small.ravel(), shrunk.ravel())[0, 1] > 0.85


def test_no_two_pictures_share_their_detail():
    greys = [cv2.resize(paint(seed, 128)[..., 1], (64, 64)).astype(float) for seed in range(100)]
    alike = np.corrcoef([np.diff(grey).ravel() for grey in greys])
    assert np.triu(alike, 1).max() < 0.3
