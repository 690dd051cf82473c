import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from artglance import geometry, keypoint_packing
from artglance.features.local import Features

BOX = geometry.corners(200, 150)
generators = st.integers(0, 2**32).map(np.random.default_rng)


def any_view(rng):
    turn = np.exp(1j * rng.uniform(0, 7))
    outline = (BOX + rng.uniform(-20, 20, (4, 2))) @ [1, 1j] * turn * rng.uniform(0.7, 1.4)
    return geometry.from_rectangle(200, 150, outline[:, None].view(float).astype(np.float32))


@given(generators)
def test_a_homography_is_fitted_through_noise_and_strays(rng):
    homography, source = any_view(rng), rng.uniform(0, (200, 150), (80, 2))
    target = geometry.project(homography, source) + rng.normal(0, 0.3, (80, 2))
    target[:10] += rng.uniform(-20, 20, (10, 2))
    fitted = geometry.fit_homography(source, target, np.ones(80), 1.5)
    assert np.abs(geometry.project(fitted, BOX) - geometry.project(homography, BOX)).max() < 3


@given(generators)
def test_views_are_plausible_and_mirror_images_and_slivers_are_not(rng):
    homography = any_view(rng)
    assert geometry.is_plausible(homography, BOX)
    assert not geometry.is_plausible(homography @ geometry.scaling(-1, 1, 200), BOX)
    assert not geometry.is_plausible(homography @ geometry.scaling(1, 0.05), BOX)
    assert not geometry.is_plausible(homography * np.nan, BOX)


@given(generators)
def test_packed_frames_stay_close(rng):
    axes = rng.uniform(1.2, 30, 50) * np.exp(1j * rng.uniform(0, 7, 50))
    frames = np.column_stack([rng.uniform(0, 200, (50, 2)) @ [1, 1j], axes, 1j * axes])
    stretch = geometry.scaling(*rng.uniform(0.6, 2, 2), -300, 40)
    frames = Features(axes, frames.astype(np.complex64)).mapped(stretch).keypoints
    error = np.abs(
        keypoint_packing.unpack(keypoint_packing.to_numbers(keypoint_packing.pack(frames))) - frames
    )
    assert error[:, 0].max() < 0.71
    assert (error[:, 1:] < 0.18 * np.abs(frames[:, 1:])).all()
