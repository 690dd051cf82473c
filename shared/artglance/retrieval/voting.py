"""Votes: features of the photo, each paired with one of its nearest stored features."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from artglance import keypoint_packing
from artglance.arrays import Array
from artglance.features.local import Features
from artglance.index.searcher import Neighbours

_NEAR, _UNRELATED = 0.21, 0.34  # shares of a code's bits, between which unrelated codes begin
_COMMONPLACE = 0.15  # the weight left to a close feature that many other paintings also have


@dataclass(frozen=True)
class Votes:
    references: Array
    """(n,) numbers in the searcher."""
    paintings: Array
    """(n,) numbers that are equal for the references of one painting."""
    weights: Array
    """(n,) float32."""
    stored: Array
    """(n, 3) complex64 keypoints in the reference."""
    query: Array
    """The same in the photo."""

    @classmethod
    def cast(cls, features: Features, found: Neighbours) -> Votes:
        """A vote weighs its lead over the last neighbour, unless that is its own painting's."""
        bits, k = 8 * features.codes.shape[1], found.distances.shape[1]
        distances = np.minimum(found.distances, _UNRELATED * bits, dtype=np.float32)
        last, own = distances[:, -1:], found.paintings == found.paintings[:, -1:]
        crowding = np.maximum(_NEAR * bits - last, 0)
        own[:, -1] = own[:, 0]
        weights = (last - distances + crowding * np.where(own, 1, _COMMONPLACE)) * (128 / bits)
        kept = np.flatnonzero(weights > 0)
        return cls(
            found.references.ravel()[kept],
            found.paintings.ravel()[kept],
            weights.ravel()[kept].astype(np.float32),
            keypoint_packing.unpack(found.keypoints.ravel()[kept]),
            features.keypoints.take(kept // k, axis=0),
        )

    @classmethod
    def none(cls) -> Votes:
        numbers, keypoints = np.empty(0, np.int64), np.empty((0, 3), np.complex64)
        return cls(numbers, numbers, np.empty(0, np.float32), keypoints, keypoints)

    def __getitem__(self, which: Array) -> Votes:
        return Votes(*(array.take(which, axis=0) for array in vars(self).values()))

    def joined(self, other: Votes) -> Votes:
        """Both sets, with each stored feature's heaviest vote alone."""
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        both = Votes(*(np.concatenate(pair) for pair in pairs))
        order = np.argsort(-both.weights, kind="stable")
        feature = both.stored[order, 0].view(np.int64) + both.references[order]
        return both[order[np.unique(feature, return_index=True)[1]]]
