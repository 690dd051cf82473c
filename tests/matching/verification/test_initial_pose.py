import cv2
import numpy as np

from artglance import Options
from artglance.features.local import Features
from artglance.imaging.photo import Photo
from artglance.retrieval.shortlist import Candidate
from artglance.retrieval.voting import Votes
from artglance.verification.planar import verify_planar
from tests.matching.scenes import picture, reference, view


def test_votes_in_one_corner_are_snapped_to_the_frame():
    known, seen = reference(7), view(picture(7), yaw=55, pitch=25, fill=0.9)
    to_photo = cv2.getPerspectiveTransform(known.corners, seen.outline)
    stored = known.keypoints[np.argsort(np.abs(known.keypoints[:, 0]))[:3]]
    query = Features(stored, stored).mapped(to_photo).keypoints
    query[:, 1:] *= 1 + 0.3j  # the angle of a single feature is seldom exact
    numbers = np.zeros(3, int)
    candidate = Candidate(0, 30, Votes(numbers, numbers, np.full(3, 10, "f4"), stored, query))

    def detail(options):
        found = verify_planar(Photo(seen.photo), candidate, known, [seen.outline], options)
        return found.detail if found else 0

    assert detail(Options(snap_distance=0)) < Options().naming_detail < detail(Options())
