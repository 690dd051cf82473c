from dataclasses import replace

import cv2
import numpy as np
import pytest

from artglance import Collection, Options, Painting, Recognizer
from artglance.collection import Entry
from artglance.explain import explain
from artglance.imaging.photo import Photo
from artglance.reference import COLOUR
from tests.matching.scenes import TRUSTING, gallery, named, picture, reference, suggested, view

SEEDS = (0, 3, 5, 6)


def copied(image, seed=0):
    """As a careful hand would: everything is there, a few pixels out of place."""
    height, width = image.shape[:2]
    slips = np.random.default_rng(seed).normal(0, 4.5, (14, 14, 2)).astype(np.float32)
    slips = cv2.resize(slips, (width, height), interpolation=cv2.INTER_CUBIC)
    return cv2.remap(
        image, np.indices((height, width), "f4")[::-1].transpose(1, 2, 0) + slips, None, 1
    )


def with_hues_turned(image, degrees):
    colours = cv2.cvtColor(image, cv2.COLOR_RGB2YCrCb).astype(np.float32)
    chroma = (colours[..., 1:] - 128) @ cv2.getRotationMatrix2D((0, 0), degrees, 1)[:, :2]
    colours[..., 1:] = chroma + 128
    return cv2.cvtColor(colours.clip(0, 255).astype(np.uint8), cv2.COLOR_YCrCb2RGB)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("other", [copied, lambda image: with_hues_turned(image, 150)])
def test_another_version_only_resembles_the_work_until_it_is_added(other, seed):
    version = other(picture(seed))
    photo = view(version, seed, yaw=15).photo
    result = Recognizer(gallery()).recognize(photo)
    assert (result.matches, suggested(result)) == ((), {(f"p{seed}", "similar")})
    assert result.suggestions[0].evidence.confidence < 0.5
    assert named(gallery(), photo, TRUSTING) == [f"p{seed}"]

    both = gallery().add(Painting("version"), version)
    assert named(both, photo) == ["version"]
    assert named(both, view(picture(seed), seed, yaw=15).photo) == [f"p{seed}"]


@pytest.mark.parametrize("light", [(1, 0.7, 0.35), (0.5, 1, 0.6), (0.45, 0.6, 1)])
def test_coloured_light_costs_nothing(light):
    for seed in SEEDS:
        photo = (view(picture(seed), seed).photo * light + 12).clip(0, 255).astype(np.uint8)
        (match,) = Recognizer(gallery()).recognize(photo).matches
        assert (match.painting.id, match.confidence > 0.98) == (f"p{seed}", True)


@pytest.mark.parametrize("left", [0, 0.3])
@pytest.mark.parametrize("tint", [(1, 1, 1), (1, 0.85, 0.6)])
def test_a_grey_sepia_or_faded_reference_costs_nothing(left, tint):
    for seed in SEEDS[:2]:
        grey = cv2.cvtColor(picture(seed), cv2.COLOR_RGB2GRAY)[..., None]
        old = ((grey + left * (picture(seed).astype(float) - grey)) * tint).astype(np.uint8)
        collection = Collection().add(Painting("old"), old)
        (match,) = Recognizer(collection).recognize(view(picture(seed)).photo).matches
        assert match.confidence > 0.98


def test_a_reference_with_no_colours_skips_that_check():
    channels = {key: value for key, value in reference(3).channels.items() if key is not COLOUR}
    older = Entry(Painting("older"), {"older": replace(reference(3), channels=channels)})
    photo = view(with_hues_turned(picture(3), 150)).photo
    assert named(Collection().updated([older]), photo) == ["older"]


def test_another_middle_rules_a_work_out_and_is_drawn():
    other = picture(3).copy()
    height, width = other.shape[:2]
    middle = np.s_[height // 4 : -height // 4, width // 4 : -width // 4]
    other[middle] = cv2.resize(picture(103), other[middle].shape[1::-1])
    photo = Photo(view(other).photo)
    result = Recognizer(gallery()).recognize(photo)
    assert (result.matches, suggested(result)) == ((), {("p3", "similar")})
    assert named(gallery(), photo, Options(max_replaced=np.inf)) == ["p3"]

    y, x = np.nonzero((explain(photo, result, None) == (255, 40, 60)).all(axis=2))
    off_centre = np.abs(np.array([x, y]).T - 16 - np.array([400, 300]) * 640 / 600).max(axis=1)
    assert len(x) > 500
    assert np.percentile(off_centre, 90) < 150


def test_confidence_falls_as_more_contradicts():
    mixes = [cv2.addWeighted(picture(3), 1 - s, copied(picture(3)), s, 0) for s in (0, 0.6, 1)]
    results = [Recognizer(gallery()).recognize(view(mix).photo) for mix in mixes]
    found = [r.matches[0] if r.matches else r.suggestions[0].evidence for r in results]
    assert found[0].confidence > found[1].confidence > found[2].confidence
