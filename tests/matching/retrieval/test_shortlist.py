import numpy as np

from artglance.retrieval.shortlist import Shortlist
from artglance.retrieval.voting import Votes
from tests.matching.scenes import gallery, named, picture, view


def test_a_few_votes_that_agree_beat_many_that_scatter():
    rng = np.random.default_rng(0)

    def keypoints(count):
        axes = 3 * np.exp(1j * rng.uniform(0, 7, count))
        return np.array([rng.uniform(0, 170, (count, 2)) @ [1, 1j], axes, 1j * axes], "c8").T

    stored, numbers = keypoints(46), np.repeat([0, 1], [6, 40])
    query = np.vstack([stored[:6] * 2j + [300, 0, 0], keypoints(40)]).astype("c8")
    votes = Votes(numbers, numbers, np.full(46, 10, np.float32), stored, query)
    best, *_ = Shortlist(votes).candidates(0)
    assert (best.reference, best.score) == (0, 60)


def test_more_references_never_make_a_painting_harder_to_find():
    photos = [view(picture(6), s, yaw=50, shake=0.015, hidden=0.3).photo for s in range(3)]
    collection = gallery()
    for extra in [picture(6)] * 6 + [picture(90)]:
        assert [named(collection, photo) for photo in photos] == [["p6"]] * 3
        collection = collection.add(collection.paintings["p6"], extra)
    assert named(collection, view(picture(90)).photo) == ["p6"]
