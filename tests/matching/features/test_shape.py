import cv2
import numpy as np

from artglance import Collection, Painting
from artglance.features.shape import looks_round
from artglance.methods import get_method
from artglance.simulation.objects import view_of
from tests.matching.scenes import picture, reference


def test_a_studio_picture_of_an_object_looks_round():
    assert all(looks_round(view_of(seed)) for seed in range(3))
    assert looks_round(cv2.cvtColor(view_of(0), cv2.COLOR_RGB2GRAY))


def test_paintings_do_not_look_round_whatever_their_outline():
    for seed in range(8):
        work = cv2.resize(picture(seed), (400, 400))
        oval = work * cv2.circle(np.zeros_like(work), (200, 200), 190, (1, 1, 1), -1)
        hung = [np.pad(each, [(60, 60), (60, 60), (0, 0)]) for each in (work, oval)]
        assert not any(map(looks_round, [work, *hung]))


def test_one_round_picture_decides_for_all_of_a_work():
    added = Collection().add(Painting("a"), view_of(1)).add(Painting("a"), view_of(1, 90, room=1))
    assert [added.reference(key).shape for key in added.reference_keys("a")] == ["round"] * 2


def test_a_curators_choice_overrules_the_picture():
    added = Collection().add(Painting("a", shape="flat"), view_of(1))
    assert added.reference(added.reference_keys("a")[0]).shape == "flat"


def test_a_method_knows_which_references_to_extract_again():
    suits = get_method().suits
    assert suits(reference(1), "", False)
    assert suits(reference(1), "flat", False)
    assert not suits(reference(1), "round", False)
    assert not suits(reference(1), "flat", True)
    assert get_method("orb").suits(reference(1), "round", True)
