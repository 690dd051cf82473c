from dataclasses import replace

import numpy as np

from artglance import Options, Painting, Recognizer
from artglance.collection import Entry
from tests.matching.scenes import (
    gallery,
    named,
    picture,
    reference,
    suggested,
    view,
)


def test_a_copy_that_gets_no_votes_is_found_by_the_features_of_the_match():
    known = reference(3)
    right = known.keypoints[:, 0].real > 0.6 * known.bounds[2]
    copy = replace(known, codes=known.codes[right], packed_keypoints=known.packed_keypoints[right])
    collection = gallery().updated([Entry(Painting("copy"), {"copy": copy})])
    half_hidden = picture(3).copy()
    half_hidden[:, round(0.4 * half_hidden.shape[1]) :] = 90
    photo = view(half_hidden, noise=20).photo
    result = Recognizer(collection).recognize(photo)
    assert suggested(result) == {("p3", "look_alike"), ("copy", "look_alike")}
    assert named(collection, photo, Options(expansion_score=np.inf)) == ["p3"]
