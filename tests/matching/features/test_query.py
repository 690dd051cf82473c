from dataclasses import replace

import pytest

from artglance import Options
from tests.matching.scenes import NO_PASSES, gallery, named, picture, view


@pytest.mark.parametrize(
    ("option", "find", "conditions"),
    [
        ("first_pass", "main", {}),
        ("first_pass_all", "all", {}),
        ("whole_pass", "main", {"fill": 0.3, "yaw": 30}),
        ("dense_quads", "main", {"fill": 0.4, "shake": 0.01}),
        ("straightened_quads", "main", {"yaw": 72}),
        ("straightened_quads_all", "all", {"yaw": 72}),
        ("last_pass", "main", {"glare": 1}),
        ("last_pass_all", "all", {"fill": 0.2}),
        ("tall_pass", "all", {"pitch": 62, "fill": 0.4}),
    ],
)
def test_each_pass_finds_what_it_is_for(option, find, conditions):
    photo = view(picture(6), **conditions).photo
    alone = replace(NO_PASSES, **{option: getattr(Options(), option)})
    assert named(gallery(), photo, alone, find=find) == ["p6"]
    assert named(gallery(), photo, NO_PASSES, find=find) == []
