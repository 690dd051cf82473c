"""The classic ways of ranking references against a photo. They exist to be compared."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
from sklearn.cluster import KMeans

from artglance import geometry, orb
from artglance.arrays import Array, Image, starts_of
from artglance.features.local import Features
from artglance.imaging.photo import Photo
from artglance.index import hamming, tfidf
from artglance.index.vocabulary import Vocabulary
from artglance.timing import Stopwatch

Describe = Callable[[Image], tuple[Any, Array | None]]
"""From a grey image to OpenCV's keypoints and their descriptors, binary or float."""

FEATURES = 500
RANKED = 20  # references, which leaves five paintings even if each has several
_FLOAT_WORDS = 8192
_FLOAT_SAMPLES_PER_WORD = 16
_FLOAT_ROUNDS = 4


class Ranking(NamedTuple):
    numbers: list[int]
    """References, the likeliest first."""
    named: bool
    """Whether the method stands by the first. One with no geometric check always does."""


def orb_features(count: int) -> Describe:
    return lambda grey: orb.detector(count).detectAndCompute(grey, None)


def sift(grey: Image) -> tuple[Any, Array | None]:
    keypoints, values = cv2.SIFT.create(FEATURES, 3, 0.01).detectAndCompute(grey, None)
    return keypoints, values


def root_sift(grey: Image) -> tuple[Any, Array | None]:
    keypoints, raw = sift(grey)
    return keypoints, None if raw is None else np.sqrt(raw / (raw.sum(1, keepdims=True) + 1e-6))


def optional_detector(name: str) -> Any:
    """OpenCV's BRISK or SURF, or None where this build leaves it out."""
    for module in (cv2, getattr(cv2, "xfeatures2d", None)):
        if create := getattr(module, f"{name}_create", None):
            try:
                return create()
            except cv2.error:  # most builds that list SURF refuse to run it
                return None
    return None


def strongest(detector: Any, describer: Any) -> Describe:
    def describe(grey: Image) -> tuple[Any, Array | None]:
        keypoints = sorted(detector.detect(grey), key=lambda keypoint: -keypoint.response)
        return describer.compute(grey, keypoints[:FEATURES]) if keypoints else ((), None)

    return describe


def _describe_photo(describe: Describe, photo: Photo, watch: Stopwatch) -> Features:
    with watch("features"):
        size = geometry.sized(photo.width, photo.height, orb.PHOTO_SIDE)
        return orb.as_features(*describe(photo.grey(*size)))


def _closeness(queries: Array, known: Array) -> Array:
    """(queries, known) half of |query|² less the squared distance: highest for the nearest."""
    closeness: Array = queries @ known.T
    closeness -= np.einsum("ij,ij->i", known, known) / 2
    return closeness


def _pairs(seen: Features, known: Features) -> tuple[Array, Array]:
    """The features of each that pass the ratio test together."""
    if len(known) < 2 or not len(seen):
        return np.empty(0, int), np.empty(0, int)
    if known.codes.dtype == np.uint8:
        return orb.distinct_pairs(*hamming.nearest(seen.codes, known.codes, 2))
    closeness = _closeness(seen.codes, known.codes)
    nearest, best = closeness.argmax(1)[:, None], closeness.max(1)
    np.put_along_axis(closeness, nearest, -np.inf, 1)
    squared = np.square(seen.codes).sum(1) - 2 * np.array([best, closeness.max(1)])
    return orb.distinct_pairs(np.sqrt(squared.clip(0)).T, nearest)


class Direct:
    """Match the photo against every reference, and count the matches that pass the ratio test."""

    def __init__(self, describe: Describe, references: Sequence[Features]) -> None:
        self._describe, self._references = describe, references
        self.index_bytes = sum(known.codes.nbytes for known in references)

    def rank(self, photo: Photo, watch: Stopwatch) -> Ranking:
        seen = _describe_photo(self._describe, photo, watch)
        with watch("search"):
            counts = np.array([len(_pairs(seen, known)[0]) for known in self._references])
            return Ranking(np.argsort(-counts, kind="stable")[:RANKED].tolist(), bool(counts.any()))


def _bags_of(words: Sequence[Array], size: int) -> tuple[tfidf.TfIdfIndex, int]:
    """The bags of the references' words, and their bytes."""
    table = tfidf.count_words(np.concatenate(words), starts_of([*map(len, words)]), size)
    held = table.data.nbytes + table.indices.nbytes + table.indptr.nbytes
    return tfidf.TfIdfIndex([table], np.ones(len(words), bool)), held


class OrbBag:
    """Rank by the tf-idf of ORB words alone."""

    def __init__(self, trained: Vocabulary, parents: int, references: Iterable[Features]) -> None:
        """Each word is filed under `parents` top words. With 0, every word is searched."""
        self._words = trained.words
        tops, filed = trained.coarse_words, trained.parents[:, :parents]
        self._two_level = Vocabulary(tops, trained.words, filed) if parents else None
        self._bags, held = _bags_of([self._assign(r.codes) for r in references], len(trained))
        self.index_bytes = held + trained.words.nbytes + filed.nbytes + tops.nbytes * bool(parents)

    def _assign(self, codes: Array) -> Array:
        if not self._two_level:
            return hamming.nearest(codes, self._words, 1)[1][:, 0]
        tops = self._two_level.nearest_coarse_words(codes, 1)
        return self._two_level.nearest_words(codes, tops, 1)[:, 0].clip(0)

    def rank(self, photo: Photo, watch: Stopwatch) -> Ranking:
        seen = _describe_photo(orb_features(orb.PHOTO_FEATURES), photo, watch)
        with watch("search"):
            return Ranking(self._bags.best(self._assign(seen.codes), RANKED), bool(len(seen)))


class RootSiftWords:
    """Rank by the tf-idf of RootSIFT words, then by RANSAC's inliers among the best."""

    def __init__(self, references: Sequence[Features]) -> None:
        self._references = references
        values = np.concatenate([known.codes for known in references if len(known)])
        self._words = _k_means(values, min(_FLOAT_WORDS, 1 + len(values) // 8))
        self._bags, held = _bags_of([*map(self._assign, references)], len(self._words))
        self.index_bytes = held + self._words.nbytes + values.nbytes + 8 * len(values)

    def _assign(self, found: Features) -> Array:
        return _closeness(found.codes, self._words).argmax(1) if len(found) else np.empty(0, int)

    def rank(self, photo: Photo, watch: Stopwatch) -> Ranking:
        seen = _describe_photo(root_sift, photo, watch)
        with watch("search"):
            shortlist = self._bags.best(self._assign(seen), RANKED)
        with watch("verify"):
            side = max(geometry.sized(photo.width, photo.height, orb.PHOTO_SIDE))
            inliers = {n: self._inliers(seen, self._references[n], side) for n in shortlist}
        shortlist.sort(key=lambda number: -inliers[number])
        return Ranking(shortlist, inliers[shortlist[0]] >= orb.MIN_INLIERS)

    @staticmethod
    def _inliers(seen: Features, known: Features, side: int) -> int:
        ours, theirs = _pairs(seen, known)
        far = known.keypoints[:, 0]
        corners = geometry.corners(far.real.max(initial=1), far.imag.max(initial=1))
        fitted = orb.ransac(known.keypoints[theirs], seen.keypoints[ours], corners, side)
        return len(fitted[1]) if fitted else 0


def _k_means(values: Array, count: int) -> Array:
    sample = np.random.default_rng(0).permutation(values)[: count * _FLOAT_SAMPLES_PER_WORD]
    sample = np.unique(sample, axis=0)
    count = min(count, len(sample))
    means = KMeans(count, init="random", n_init=1, max_iter=_FLOAT_ROUNDS, random_state=0)
    centres: Array = means.fit(sample).cluster_centers_
    return centres
