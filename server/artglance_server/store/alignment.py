"""Finding where one picture of a work lies in another."""

from collections.abc import Mapping
from functools import cache

import cv2
import numpy as np
from sqlalchemy import Connection, select

from artglance import geometry
from artglance.arrays import Array
from artglance.imaging.decode import decode_image
from artglance.imaging.resize import to_grey
from artglance_server.store.anchors import Alignment
from artglance_server.store.schema import pictures, references

_SIDE, _FEATURES = 900, 4000
_FAINT = 0.01  # SIFT's contrast threshold, low enough for a dark or a pale work
_RATIO, _TOLERANCE, _MIN_INLIERS = 0.8, 4 / _SIDE, 15
_WHOLE = [0.0, 0.0, 1.0, 1.0]
SAME: Alignment = {"map": np.eye(3).tolist(), "within": _WHOLE}


class Aligner:
    """For the pictures of one work, those out of use included."""

    def __init__(self, connection: Connection, work: str) -> None:
        self._connection = connection
        own = select(*references.c["key", "width", "height", "original", "outline"])
        self._rows = {row.key: row for row in connection.execute(own.filter_by(work=work))}
        self._features = cache(self._extract)

    def align(self, known: Mapping[str, Alignment | None], key: str) -> Alignment | None:
        """From an anchor to `key`, by way of a picture whose alignment with it is `known`."""
        bridges = {each: way for each, way in known.items() if way and each in self._rows}
        for each, way in bridges.items():
            if self._whole(each) == self._whole(key):  # a crop's place is known exactly
                step = np.linalg.inv(self._to_whole(key)) @ self._to_whole(each)
                return {"map": (step @ way["map"]).tolist(), "within": way["within"]}
        for each, way in list(bridges.items())[:2]:
            if fitted := self._fit(each, key):
                step, agreeing = fitted
                shared = geometry.project(np.linalg.inv(way["map"]), agreeing)
                within = [*shared.min(axis=0).tolist(), *shared.max(axis=0).tolist()]
                return {"map": (step @ way["map"]).tolist(), "within": within}
        return None

    def _whole(self, key: str) -> str:
        return str(self._rows[key].original) if self._rows[key].original in self._rows else key

    def _to_whole(self, key: str) -> Array:
        """(3, 3) from a crop's shares to those of the picture that it was cut from."""
        whole = self._rows[self._whole(key)]
        if whole.key == key:
            return np.eye(3)
        corners = np.array(self._rows[key].outline) / (whole.width, whole.height)
        return geometry.from_rectangle(1, 1, corners.astype(np.float32))

    def _fit(self, source: str, target: str) -> tuple[Array, Array] | None:
        """The (3, 3) map between their shares, and the (n, 2) points of `source` that agree."""
        (points, codes), (others, other_codes) = self._features(source), self._features(target)
        if min(len(points), len(others)) < _MIN_INLIERS:
            return None
        nearest = cv2.BFMatcher().knnMatch(codes, other_codes, k=2)
        pairs = {a.trainIdx: a.queryIdx for a, b in nearest if a.distance < _RATIO * b.distance}
        if len(pairs) < _MIN_INLIERS:
            return None
        points, others = points[list(pairs.values())], others[list(pairs)]
        homography, inliers = cv2.findHomography(points, others, cv2.RANSAC, _TOLERANCE)
        if homography is None or inliers.sum() < _MIN_INLIERS:
            return None
        return homography, points[inliers.ravel() > 0]

    def _extract(self, key: str) -> tuple[Array, Array]:
        """(n, 2) places in shares of the picture, and their (n, 128) descriptors."""
        master = self._connection.execute(select(pictures.c.master).filter_by(key=key)).scalar_one()
        grey = to_grey(decode_image(master, _SIDE))
        sift = cv2.SIFT.create(_FEATURES, contrastThreshold=_FAINT)
        found, codes = sift.detectAndCompute(grey, None)
        places = np.array([each.pt for each in found]).reshape(-1, 2)
        return (places + 0.5) / grey.shape[::-1], codes
