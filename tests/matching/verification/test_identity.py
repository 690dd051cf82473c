import cv2

from artglance import Painting, Recognizer
from tests.matching.scenes import gallery, named, picture, view


def test_copies_cropped_differently_are_still_copies():
    height = picture(3).shape[0]
    collection = gallery().add(Painting("band"), picture(3)[height // 4 : -height // 4])
    result = Recognizer(collection).recognize(view(picture(3), fill=0.2).photo, "all")
    assert (result.matches, result.hint) == ((), "look_alikes")


def test_variants_of_one_composition_are_told_apart():
    variant = picture(3).copy()
    half = variant.shape[1] // 2
    variant[:, half:] = cv2.resize(picture(99), variant[:, half:].shape[1::-1])
    collection = gallery().add(Painting("variant"), variant)
    assert named(collection, view(variant, yaw=10).photo) == ["variant"]
    assert named(collection, view(picture(3), yaw=10).photo) == ["p3"]
