import pytest

from artglance import Collection, Painting
from tests.matching.scenes import WALL, framed, named, picture, view


@pytest.mark.parametrize("style", ["carved", "mat", "oval"])
def test_a_frame_and_wall_never_make_a_match(style):
    collection = Collection().add(Painting("known"), framed(picture(0), style))
    assert named(collection, view(framed(picture(0), style), yaw=15).photo) == ["known"]
    for other in (picture(1), picture(2), picture(7), WALL):
        for conditions in ({"yaw": 15}, {"fill": 1}, {"fill": 1.5, "shift": (0.4, 0.4)}):
            photo = view(framed(other, style), **conditions).photo
            assert named(collection, photo, find="all") == [], conditions
