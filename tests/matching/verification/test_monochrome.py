import numpy as np

from artglance import Painting, Recognizer
from tests.matching.scenes import gallery, suggested, view


def test_monochromes_are_only_ever_suggested():
    blue, red = (
        np.full((400, 300, 3), colour, np.uint8) for colour in ((20, 40, 160), (170, 30, 30))
    )
    collection = gallery().add(Painting("blue"), blue).add(Painting("red"), red)
    photo = view(blue, fill=0.6).photo
    result = Recognizer(collection).recognize(photo)
    assert (result.matches, suggested(result)) == ((), {("blue", "near_miss")})
    result = Recognizer(collection.add(Painting("twin"), blue)).recognize(photo)
    assert suggested(result) == {("blue", "look_alike"), ("twin", "look_alike")}
