import pytest

from artglance import Options, Painting
from artglance.collection import Entry
from artglance.reference import CHANNELS, GLOBAL_DESCRIPTOR, Reference
from tests.matching.scenes import WALL, gallery, named, picture, reference, view


def without_features(seed, channels=CHANNELS):
    """As good as none, like a mirror-like work whose highlights all move."""
    known = reference(seed)
    kept = {channel: value for channel, value in known.channels.items() if channel in channels}
    bare = Reference(known.codes[:0], known.packed_keypoints[:0], known.bounds, kept)
    return gallery().updated([Entry(Painting("bare"), {"bare": bare})])


@pytest.mark.parametrize("roll", [0, 90])
def test_a_work_that_gets_no_votes_is_found_as_a_whole(roll):
    photo = view(picture(50), yaw=15, roll=roll, fill=0.6, wall=WALL | 250).photo
    assert named(without_features(50), photo) == ["bare"]
    assert named(without_features(50), photo, Options(global_distance=0)) == []


def test_a_reference_with_no_global_descriptor_skips_that_search():
    collection = without_features(50, set(CHANNELS) - {GLOBAL_DESCRIPTOR}).compacted()
    assert named(collection, view(picture(50)).photo) == []
