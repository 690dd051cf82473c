import pytest

from artglance import Recognizer
from tests.matching.scenes import WALL, gallery, named, picture, suggested, view


@pytest.mark.parametrize("fill", [0.2, 0.3])
def test_the_neighbour_of_an_unknown_work_is_only_a_suggestion(fill):
    alone = view(picture(2), wall=WALL, fill=0.35, shift=(0.28, 0)).photo
    assert named(gallery(), alone) == ["p2"]
    for seed in (100, 101, 102):
        both = view(picture(seed), wall=alone, fill=fill, shift=(-0.04, 0)).photo
        result = Recognizer(gallery()).recognize(both)
        assert (result.matches, suggested(result)) == ((), {("p2", "to_the_side")})
        assert named(gallery(), both, find="all") == ["p2"]


def test_bare_wall_between_a_known_work_and_an_unknown_one_leaves_the_known_one_main():
    wall = view(picture(100), wall=WALL, fill=0.35, shift=(-0.28, 0)).photo
    assert named(gallery(), view(picture(2), wall=wall, fill=0.35, shift=(0.28, 0)).photo) == ["p2"]
