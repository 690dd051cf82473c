import pytest

from artglance import Painting, Recognizer
from tests.matching.scenes import gallery, named, picture, suggested, view


def test_every_painting_in_view_with_the_main_one_first():
    wall = None
    for seed, fill, x in ((2, 0.3, -0.36), (3, 0.45, 0), (4, 0.3, 0.36)):
        wall = view(picture(seed), size=(1280, 600), wall=wall, fill=fill, shift=(x, 0)).photo
    everything = named(gallery(), wall, find="all")
    assert (everything[0], sorted(everything)) == ("p3", ["p2", "p3", "p4"])
    assert named(gallery(), wall) == ["p3"]

    result = Recognizer(gallery().remove("p3")).recognize(wall)
    assert not result.matches
    assert suggested(result) == {("p2", "to_the_side"), ("p4", "to_the_side")}


@pytest.mark.parametrize("copies", [2, 7])
def test_copies_are_suggested_and_not_named(copies):
    collection = gallery()
    for number in range(1, copies):
        collection = collection.add(Painting(f"copy{number}"), picture(3))
    result = Recognizer(collection).recognize(view(picture(3), yaw=10).photo)
    assert (result.matches, result.hint) == ((), "look_alikes")
    assert [s.reason for s in result.suggestions] == ["look_alike"] * min(copies, 5)
